#include "formats/python/import_statement.h"

#include <algorithm>

#include "base/text/text.h"

namespace truewheel {
namespace {

/// The names of `a.b as c, d`, or of `(a, b)`.
std::vector<std::string> imported_names(std::span<const SourceToken> list) {
  std::vector<std::string> names(1);
  bool is_alias = false;
  for (const SourceToken& token : list) {
    if (token.is(",")) names.emplace_back();
    is_alias = (is_alias || token.is("as")) && !token.is(",");
    if (!is_alias && (token.kind == SourceToken::Kind::word || token.is("."))) names.back() += token.value;
  }
  std::erase(names, "");
  return names;
}

}  // namespace

std::vector<std::string> modules_imported_by(std::span<const SourceToken> statement) {
  constexpr size_t longest_module_name = 1000;
  if (statement[0].is("import")) return imported_names(statement.subspan(1));
  if (!statement[0].is("from")) return {};
  std::string base;
  size_t at = 1;
  for (; at < statement.size() && !statement[at].is("import"); ++at) base += statement[at].value;
  if (at == statement.size() || base.size() > longest_module_name) return {};
  std::vector<std::string> modules{base};
  if (!base.ends_with('.')) base += '.';
  for (const std::string& name : imported_names(statement.subspan(at + 1))) modules.push_back(base + name);
  return modules;
}

std::string absolute_module_name(const std::string& name, std::string package) {
  const size_t levels = std::min(name.find_first_not_of('.'), name.size());
  if (levels == 0) return name;
  for (size_t level = 1; level < levels; ++level) package.resize(has_text(package, ".") ? package.rfind('.') : 0);
  return package + (levels == name.size() || package.empty() ? "" : ".") + name.substr(levels);
}

}  // namespace truewheel
