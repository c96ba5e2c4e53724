#include "runtime/environment/python_code.h"

#include <algorithm>
#include <cstring>

#include "base/system/file.h"
#include "base/system/parallel.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "formats/python/certain_imports.h"

namespace truewheel {
namespace {

/// torch has 50 MB of Python, which `memmem` searches several times faster than `find` does.
bool code_has(std::string_view code, std::string_view text) {
  return memmem(code.data(), code.size(), text.data(), text.size()) != nullptr;
}

bool has_opener(std::string_view code) {
  constexpr std::string_view openers[] = {"CDLL(", "LoadLibrary(", "load_library(", "_dynamic_lib("};
  return std::ranges::any_of(openers, [&](std::string_view opener) { return code_has(code, opener); });
}

}  // namespace

bool PythonCode::mentions(std::string_view text) {
  return std::ranges::any_of(sources(), [&](const Source& source) { return code_has(source.text, text); });
}

bool PythonCode::always_imports(const std::string& module) {
  const auto names_it = [&](const std::string& name) { return ("." + name).ends_with("." + module); };
  return std::ranges::any_of(sources(), [&](const Source& source) {
    if (!code_has(source.text, module)) return false;
    const std::string package = replace_all(folder_of(source.recorded), "/", ".");
    std::set<std::string> imports = certain_imports(source.text, package, ImportFailure::not_loaded);
    imports.erase(package);  // `from . import` names it, and it may share the module's name.
    return std::ranges::any_of(imports, names_it);
  });
}

bool PythonCode::opens_libraries() {
  return std::ranges::any_of(sources(), has_opener, &Source::text);
}

bool PythonCode::may_open(std::string_view text) {
  return std::ranges::any_of(
      sources(), [&](const Source& source) { return code_has(source.text, text) && has_opener(source.text); });
}

const std::vector<PythonCode::Source>& PythonCode::sources() {
  if (sources_) return *sources_;
  std::vector<Source>& sources = sources_.emplace();
  for (const RecordRow& row : installed_.record) {
    if (row.path.ends_with(".py") && !has_text(row.path, "/tests/")) sources.push_back({row.path});
  }
  parallel_for(sources.size(), [&](size_t i) {
    sources[i].text = read_file_if_present(installed_.path_of(sources[i].recorded)).value_or("");
  });
  return sources;
}

}  // namespace truewheel
