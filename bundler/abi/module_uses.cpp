#include "bundler/abi/module_uses.h"

#include <algorithm>
#include <optional>
#include <set>

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/contents/member_places.h"
#include "formats/python/certain_imports.h"
#include "formats/python/import_statement.h"
#include "formats/python/installed_path.h"

namespace truewheel {
namespace {

constexpr std::string_view path_openers[] = {
    "CDLL",   "PyDLL",        "LoadLibrary",         "load_library",
    "dlopen", "load_dynamic", "ExtensionFileLoader", "spec_from_file_location"};

struct SourceFacts {
  std::set<std::string_view> imported_words;
  std::vector<std::string_view> literals;
  bool opens_paths = false;
};

SourceFacts facts_of_source(std::string_view text) {
  SourceFacts facts;
  for_each_statement(text, [&](const Statement& statement) {
    if (statement.tokens[0].is("__all__")) return;  // Its literals are no paths.
    const std::vector<std::string> imports = modules_imported_by(statement.tokens);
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
  const std::string text = access_.text_if_readable(member);
  const std::string folder = relative_to_site(installed_folder(member));
  const SourceFacts facts = facts_of_source(text);
  const auto some_literal_has = [&](std::string_view part) {
    return std::ranges::any_of(facts.literals, [&](std::string_view literal) { return has_text(literal, part); });
  };
  if (facts.opens_paths) opens_paths_ = true;

  const bool is_package = folder.empty() || base_name(member) == "__init__.py";
  std::optional<std::set<std::string>> certain;
  for (const ExtensionModule& module : modules_) {
    if (!has_text(text, module.name)) continue;
    if (some_literal_has(module.name)) record(module, facts.opens_paths ? ModuleUse::opened : ModuleUse::mentioned);
    if (!facts.imported_words.contains(module.name)) continue;
    record(module, ModuleUse::mentioned);
    if (!certain) certain = certain_imports(text, replace_all(folder, "/", "."), ImportFailure::not_found);
    if (is_in_site_packages(module.path) && certain->contains(module.full_name())) {
      record(module, is_package ? ModuleUse::imported_by_package : ModuleUse::imported);
    }
  }
}

void ModuleUses::record(const ExtensionModule& module, ModuleUse use) {
  uses_[&module] = std::max(uses_[&module], use);
}

}  // namespace truewheel
