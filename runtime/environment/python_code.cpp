#include "runtime/environment/python_code.h"

#include <algorithm>
#include <cstring>

#include "base/system/file.h"
#include "base/system/parallel.h"
#include "base/text/text.h"
#include "formats/python/import_statement.h"

namespace truewheel {
namespace {

/// torch has 50 MB of Python, which `memmem` searches several times faster than `find` does.
bool code_has(std::string_view code, std::string_view text) {
  return memmem(code.data(), code.size(), text.data(), text.size()) != nullptr;
}

bool imports_at_top_level(std::string_view code, std::string_view module) {
  bool is_imported = false;
  for_each_statement(code, [&](const Statement& statement) {
    if (statement.indent > 0) return;
    for (const std::string& name : modules_imported_by(statement.tokens)) {
      if (contains(split(name, '.'), module)) is_imported = true;
    }
  });
  return is_imported;
}

}  // namespace

bool PythonCode::mentions(std::string_view text) {
  return std::ranges::any_of(texts(), [&](const std::string& code) { return code_has(code, text); });
}

bool PythonCode::always_imports(std::string_view module) {
  return std::ranges::any_of(
      texts(), [&](const std::string& code) { return code_has(code, module) && imports_at_top_level(code, module); });
}

bool PythonCode::opens_libraries() {
  return mentions("CDLL(") || mentions("LoadLibrary(") || mentions("load_library(") || mentions("_dynamic_lib(");
}

const std::vector<std::string>& PythonCode::texts() {
  if (texts_) return *texts_;
  std::vector<std::string> paths;
  for (const RecordRow& row : installed_.record) {
    if (row.path.ends_with(".py") && !has_text(row.path, "/tests/")) paths.push_back(installed_.path_of(row.path));
  }
  std::vector<std::string>& texts = texts_.emplace(paths.size());
  parallel_for(paths.size(), [&](size_t i) { texts[i] = read_file_if_present(paths[i]).value_or(""); });
  return texts;
}

}  // namespace truewheel
