#include "runtime/environment/python_code.h"

#include <algorithm>
#include <cstring>

#include "base/system/file.h"
#include "base/system/parallel.h"
#include "base/text/text.h"
#include "base/text/utf8.h"

namespace truewheel {
namespace {

/// torch has 50 MB of Python, which `memmem` searches several times faster than `find` does.
size_t find_in_code(std::string_view code, std::string_view text, size_t from = 0) {
  const void* found = memmem(code.data() + from, code.size() - from, text.data(), text.size());
  return found == nullptr ? std::string_view::npos : static_cast<size_t>(static_cast<const char*>(found) - code.data());
}

/// The line that holds the byte at `at`, without its comment. Within `import (...)`, from the statement's start.
std::string_view statement_at(std::string_view code, size_t at) {
  const size_t bracket = code.find_last_of("()", at);
  const bool is_in_list =
      bracket != std::string_view::npos && code[bracket] == '(' && trim(code.substr(0, bracket)).ends_with(" import");
  const size_t start = code.rfind('\n', is_in_list ? bracket : at) + 1;
  return code.substr(start, code.find_first_of("#\n", at) - start);
}

bool imports_at_top_level(std::string_view code, std::string_view module) {
  for (size_t at = find_in_code(code, module); at != std::string_view::npos; at = find_in_code(code, module, at + 1)) {
    const std::string_view statement = statement_at(code, at);
    if (!statement.starts_with("import ") && !statement.starts_with("from ")) continue;
    if (contains(split_list(statement, " \t\r\n.,();"), module)) return true;
  }
  return false;
}

}  // namespace

bool PythonCode::mentions(std::string_view text) {
  return std::ranges::any_of(texts(),
                             [&](const std::string& code) { return find_in_code(code, text) != std::string::npos; });
}

bool PythonCode::always_imports(std::string_view module) {
  return std::ranges::any_of(texts(),
                             [&](const std::string& code) { return imports_at_top_level(without_mark(code), module); });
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
