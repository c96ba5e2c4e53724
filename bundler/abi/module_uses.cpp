#include "bundler/abi/module_uses.h"

#include <algorithm>
#include <set>
#include <span>

#include "base/errors/error.h"
#include "base/log/log.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "formats/python/installed_path.h"
#include "formats/python/source_tokens.h"

namespace truewheel {
namespace {

constexpr std::string_view path_openers[] = {
    "CDLL",   "PyDLL",        "LoadLibrary",         "load_library",
    "dlopen", "load_dynamic", "ExtensionFileLoader", "spec_from_file_location"};

/// The full name for `..a.b` in the package `folder`, which is a path from site-packages.
std::string absolute_module(std::string_view name, std::string folder) {
  const size_t dots = std::min(name.find_first_not_of('.'), name.size());
  if (dots == 0) return std::string(name);
  for (size_t level = 1; level < dots; ++level) folder = folder_of(folder);
  const std::string package = replace_all(folder, "/", ".");
  const std::string_view joint = package.empty() || dots == name.size() ? "" : ".";
  return fmt::format("{}{}{}", package, joint, name.substr(dots));
}

/// `from a import b as c, d` may load `a`, `a.b` and `a.d`. Nothing for a statement that is no import.
std::vector<std::string> modules_imported_by(std::span<const SourceToken> tokens, const std::string& folder) {
  const auto keyword = std::ranges::find_if(tokens, [](const SourceToken& token) { return token.is("import"); });
  if (keyword == tokens.end() || (keyword != tokens.begin() && !tokens.front().is("from"))) return {};
  std::vector<std::string> names;
  std::string prefix;
  if (keyword != tokens.begin()) {
    std::string source;
    for (const SourceToken& token : std::span(tokens.begin() + 1, keyword)) source += token.value;
    prefix = names.emplace_back(absolute_module(source, folder)) + ".";
  }
  names.push_back(prefix);
  bool is_alias = false;
  for (const SourceToken& token : std::span(keyword + 1, tokens.end())) {
    if (token.is(",")) names.push_back(prefix);
    if (token.is(",") || token.is("as")) {
      is_alias = token.is("as");
    } else if (!is_alias && !token.is("(") && !token.is(")")) {
      names.back() += token.value;
    }
  }
  return names;
}

struct SourceFacts {
  std::set<std::string> certain_imports;
  std::set<std::string_view> imported_words;
  std::vector<std::string_view> literals;
  bool opens_paths = false;
};

SourceFacts facts_of_source(std::string_view text, const std::string& folder) {
  SourceFacts facts;
  for_each_statement(text, [&](const Statement& statement) {
    const std::vector<std::string> imports = modules_imported_by(statement.tokens, folder);
    if (statement.indent == 0) facts.certain_imports.insert(imports.begin(), imports.end());
    for (const SourceToken& token : statement.tokens) {
      if (token.kind == SourceToken::Kind::text) {
        if (!has_text(token.value, " ")) facts.literals.push_back(token.value);  // The others are prose.
        continue;
      }
      if (!imports.empty()) facts.imported_words.insert(token.value);
      if (contains(path_openers, token.value)) facts.opens_paths = true;
    }
  });
  return facts;
}

}  // namespace

ModuleUse ModuleUses::of(const ExtensionModule& module) {
  if (!is_read_) {
    for (const Member& member : wheel_.members) {
      if (member.name.ends_with(".py") && member.size > 0) read_source(member.name);
    }
    is_read_ = true;
  }
  if (opens_paths_) record(module, ModuleUse::maybe_opened);
  return uses_[&module];
}

void ModuleUses::read_source(const std::string& member) {
  std::string text;
  try {
    text = access_.text(member);
  } catch (const Error& error) {
    log_debug("{}", error.what());  // The audit of the archive reports it.
    return;
  }
  const std::string folder = relative_path(site_path(""), folder_of(installed_path(member)));
  const SourceFacts facts = facts_of_source(text, folder);
  const auto some_literal_has = [&](std::string_view part) {
    return std::ranges::any_of(facts.literals, [&](std::string_view literal) { return has_text(literal, part); });
  };
  if (facts.opens_paths) opens_paths_ = true;

  const bool is_package = folder.empty() || base_name(member) == "__init__.py";
  for (const ExtensionModule& module : modules_) {
    if (!has_text(text, module.name)) continue;
    if (some_literal_has(module.name)) record(module, facts.opens_paths ? ModuleUse::opened : ModuleUse::mentioned);
    if (facts.imported_words.contains(module.name)) record(module, ModuleUse::mentioned);
    if (is_in_site_packages(module.path) && facts.certain_imports.contains(module.full_name())) {
      record(module, is_package ? ModuleUse::imported_by_package : ModuleUse::imported);
    }
  }
}

void ModuleUses::record(const ExtensionModule& module, ModuleUse use) {
  uses_[&module] = std::max(uses_[&module], use);
}

}  // namespace truewheel
