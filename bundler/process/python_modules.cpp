#include "bundler/process/python_modules.h"

#include <algorithm>
#include <span>

#include "base/errors/error.h"
#include "base/log/log.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "formats/elf/library_names.h"
#include "formats/python/installed_path.h"
#include "formats/python/requirement.h"

namespace truewheel {
namespace {

std::string path_in_site(const std::string& member) {
  return scheme_path(member).scheme.empty() ? member : relative_path(site_path(""), installed_path(member));
}

/// Nothing for a folder that no dotted name leads to.
std::optional<std::string> dotted_folder(const std::string& path) {
  const std::string folder = folder_of(path);
  if (has_text(folder, ".")) return std::nullopt;
  return replace_all(folder, "/", ".");
}

void list_module(const PackageFile& file, const std::string& path, std::map<std::string, PythonModule>& modules) {
  const std::optional<std::string> package = dotted_folder(path);
  if (!package) return;
  const std::string stem = stem_of(path);
  const bool is_package = stem == "__init__";
  const std::string name = is_package ? *package : *package + (package->empty() ? "" : ".") + stem;
  PythonModule& module = modules[name];
  if (module.is_package && !is_package) return;
  if (module.name.empty() || module.is_package != is_package) module = {name, is_package, {file.distribution}};
  if (path.ends_with(".py")) {
    module.source = file;
  } else {
    module.binaries.push_back(file);
  }
}

}  // namespace

std::string package_of(const std::string& member) {
  return dotted_folder(path_in_site(member)).value_or("");
}

const PythonModule* PythonModules::find(const std::string& name) {
  const auto look_in = [&](const Distribution* owner) -> const PythonModule* {
    const auto& modules = listing(owner).modules;
    const auto found = modules.find(name);
    return found == modules.end() ? nullptr : &found->second;
  };
  if (const PythonModule* own = look_in(nullptr)) return own;
  for (const Distribution* owner : owners_of(name.substr(0, name.find('.')))) {
    if (const PythonModule* module = look_in(owner)) return module;
  }
  return nullptr;
}

const SourceOutline& PythonModules::outline(const PythonModule& module) {
  const auto [known, is_new] = outlines_.try_emplace(&module);
  if (is_new) known->second = outline_of(text_of(module));
  return known->second;
}

std::vector<const PythonModule*> PythonModules::mentioning(std::string_view text) {
  std::vector<const PythonModule*> found;
  for (const auto& [name, module] : listing(nullptr).modules) {
    if (has_text(text_of(module), text)) found.push_back(&module);
  }
  return found;
}

std::vector<PackageFile> PythonModules::libraries_meant_by(const Distribution* owner, const std::string& literal) {
  const std::string name = base_name(literal);
  const auto& libraries = listing(owner).libraries;
  std::vector<PackageFile> found;
  if (has_text(name, "*")) {
    if (!has_text(name, ".so") && name.size() < std::string_view("lib?*").size()) return {};
    for (const auto& [stem, library] : libraries) {
      if (glob_matches(name, base_name(library.path))) found.push_back(library);
    }
    return found;
  }
  const std::string stem = name.substr(0, name.find_first_of(".{%"));
  for (const std::string& spelling : {stem, "lib" + stem}) {
    const auto [first, last] = libraries.equal_range(spelling);
    for (auto library = first; library != last; ++library) found.push_back(library->second);
  }
  if (!found.empty() || !installed_ || !is_named_as_library(name)) return found;
  for (const Distribution& other : *installed_) {
    for (const std::string& path : other.libraries_named(name)) found.push_back({&other, path});
  }
  return found;
}

const PythonModules::Listing& PythonModules::listing(const Distribution* owner) {
  const auto [known, is_new] = listings_.try_emplace(owner);
  Listing& result = known->second;
  if (!is_new) return result;
  const auto list = [&](const std::string& name) {
    if (name.ends_with(".py") || name.ends_with(".so")) {
      list_module({owner, name}, owner == nullptr ? path_in_site(name) : name, result.modules);
    }
    if (has_text(name, ".so") && is_named_as_library(name))
      result.libraries.emplace(stem_of(name), PackageFile{owner, name});
  };
  if (owner != nullptr) {
    std::ranges::for_each(owner->files(), list);
  } else {
    std::ranges::for_each(wheel_.members, list, &Member::name);
  }
  return result;
}

const std::vector<const Distribution*>& PythonModules::owners_of(const std::string& top_level) {
  if (owners_) return (*owners_)[top_level];
  owners_.emplace();
  for (const Distribution& distribution : installed_ ? std::span(*installed_) : std::span<const Distribution>()) {
    if (distribution.name == normal_name(wheel_.name.distribution)) continue;  // The wheel replaces it.
    for (const std::string& path : distribution.files()) {
      if (!path.ends_with(".py") && !path.ends_with(".so")) continue;
      auto& owners = (*owners_)[path.substr(0, path.find_first_of("/."))];
      if (owners.empty() || owners.back() != &distribution) owners.push_back(&distribution);
    }
  }
  return (*owners_)[top_level];
}

const std::string& PythonModules::text_of(const PythonModule& module) {
  const auto [known, is_new] = texts_.try_emplace(&module);
  const auto& [distribution, path] = module.source;
  if (!is_new || path.empty()) return known->second;
  try {
    known->second = distribution != nullptr ? distribution->text(path).value_or("") : access_.text(path);
  } catch (const Error& error) {
    log_debug("{}", error.what());  // Damage is another audit's to report.
  }
  return known->second;
}

}  // namespace truewheel
