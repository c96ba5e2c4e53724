#include "bundler/process/python_modules.h"

#include <algorithm>
#include <span>

#include "base/errors/error.h"
#include "base/log/log.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/contents/member_places.h"
#include "formats/elf/library_names.h"
#include "formats/python/installed_path.h"
#include "formats/python/requirement.h"

namespace truewheel {
namespace {

std::string path_in_site(const std::string& member) {
  return scheme_path(member).scheme.empty() ? member : path_from_site(member);
}

/// Nothing for a folder that no dotted name leads to.
std::optional<std::string> dotted_folder(const std::string& path) {
  const std::string folder = folder_of(path);
  if (has_text(folder, ".")) return std::nullopt;
  return replace_all(folder, "/", ".");
}

bool is_library_file(const std::string& path) {
  return has_text(path, ".so") && is_named_as_library(path);
}

/// What follows the stem in a literal: nothing, a library's suffix, or a gap that is filled later. Not `.dll`.
bool could_end_library(const std::string& ending) {
  return ending.empty() || ending == "." || has_text(ending, ".so") || ending.find_first_of("{%*") <= 1;
}

std::vector<PackageFile> with_stem(const std::multimap<std::string, PackageFile>& libraries, const std::string& stem) {
  std::vector<PackageFile> found;
  const auto [first, last] = libraries.equal_range(stem);
  for (auto library = first; library != last; ++library) found.push_back(library->second);
  return found;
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
  for (const Distribution* owner : index().owners[name.substr(0, name.find('.'))]) {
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

LibraryMention PythonModules::libraries_meant_by(const Distribution* owner, const std::string& literal) {
  const std::string name = base_name(literal);
  const std::string stem = name.substr(0, name.find_first_of(".{%"));
  const std::string ending = name.substr(stem.size());
  if (stem.empty() || !could_end_library(ending)) return {};
  const bool has_library_ending = has_text(ending, ".so");
  const auto& libraries = listing(owner).libraries;
  if (has_text(stem, "*")) {
    if (!has_library_ending && !stem.starts_with("lib")) return {};
    LibraryMention matches{.is_plain = true};
    for (const auto& [any_stem, library] : libraries) {
      if (glob_matches(name, base_name(library.path))) matches.files.push_back(library);
    }
    return matches;
  }
  std::vector<PackageFile> files = with_stem(libraries, stem);
  if (!files.empty()) return {files, has_library_ending || stem.starts_with("lib")};
  if (!has_library_ending) return {with_stem(libraries, "lib" + stem)};
  files = with_stem(index().libraries, stem);
  const std::string pattern = name.substr(0, name.find_first_of("{%")) + "*";
  std::erase_if(files, [&](const PackageFile& file) { return !glob_matches(pattern, base_name(file.path)); });
  // Only one is opened, so of `libcupti.so.12` and `libcupti.so.13` neither is certain.
  const auto differs = [&](const PackageFile& file) { return base_name(file.path) != base_name(files[0].path); };
  if (std::ranges::any_of(files, differs)) files.clear();
  // `lib{name}.so` says nothing of which library it is.
  return {files, stem != "lib"};
}

const PythonModules::Listing& PythonModules::listing(const Distribution* owner) {
  const auto [known, is_new] = listings_.try_emplace(owner);
  Listing& result = known->second;
  if (!is_new) return result;
  const auto list = [&](const std::string& name) {
    if (name.ends_with(".py") || name.ends_with(".so")) {
      list_module({owner, name}, owner == nullptr ? path_in_site(name) : name, result.modules);
    }
    if (is_library_file(name)) result.libraries.emplace(stem_of(name), PackageFile{owner, name});
  };
  if (owner != nullptr) {
    std::ranges::for_each(owner->files(), list);
  } else {
    std::ranges::for_each(wheel_.members, list, &Member::name);
  }
  return result;
}

PythonModules::Index& PythonModules::index() {
  if (index_) return *index_;
  Index& result = index_.emplace();
  for (const Distribution& distribution : installed_ ? std::span(*installed_) : std::span<const Distribution>()) {
    if (distribution.name == normal_name(wheel_.name.distribution)) continue;  // The wheel replaces it.
    for (const std::string& path : distribution.files()) {
      if (is_library_file(path)) result.libraries.emplace(stem_of(path), PackageFile{&distribution, path});
      if (!path.ends_with(".py") && !path.ends_with(".so")) continue;
      auto& owners = result.owners[path.substr(0, path.find_first_of("/."))];
      if (owners.empty() || owners.back() != &distribution) owners.push_back(&distribution);
    }
  }
  return result;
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
