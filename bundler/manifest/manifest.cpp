#include "bundler/manifest/manifest.h"

#include <algorithm>
#include <functional>
#include <unordered_map>

#include "base/errors/error.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/gpu/compatibility.h"
#include "bundler/gpu/gpu.h"
#include "formats/python/requirement.h"

namespace truewheel {
namespace {

template <typename Rule, typename Key>
Rule& slot_for(std::vector<Rule>& rules, const Rule& rule, Key key) {
  const auto found = std::ranges::find(rules, std::invoke(key, rule), key);
  return found == rules.end() ? rules.emplace_back() : *found;
}

}  // namespace

bool GpuGapRule::is_about(const Gpu& single) const {
  const auto is_it = [&](const Gpu& any) {
    return any.capability == single.capability && any.processor == single.processor &&
           (any.features.empty() || any.features == single.features);
  };
  const auto stands_for_it = [&](const Gpu& named) { return std::ranges::any_of(single_gpus(named), is_it); };
  return gpu_archs.empty() || std::ranges::any_of(parse_gpu_lists(gpu_archs), stands_for_it);
}

void Manifest::add(std::vector<LibraryRule> rules) {
  std::unordered_map<std::string, size_t> places;
  for (size_t i = 0; i < libraries.size(); ++i) places.emplace(libraries[i].name, i);
  for (LibraryRule& rule : rules) {
    const auto [place, is_new] = places.emplace(rule.name, libraries.size());
    LibraryRule& slot = is_new ? libraries.emplace_back() : libraries[place->second];
    if (rule.member.empty()) rule.member = slot.member;
    slot = std::move(rule);
  }
}

void Manifest::add(FileRule rule) {
  for (FileRule& earlier : files) {
    std::erase_if(earlier.variables, [&](const std::string& name) { return contains(rule.variables, name); });
  }
  FileRule& slot = slot_for(files, rule, &FileRule::dest);
  if (rule.members.empty()) rule.members = slot.members;
  slot = std::move(rule);
}

void Manifest::add(SiblingRule rule) {
  SiblingRule& slot =
      slot_for(siblings, rule, [](const SiblingRule& any) { return normal_name(any.distribution) + " " + any.dir; });
  slot = std::move(rule);
}

void Manifest::include(const std::string& name_or_path) {
  const std::string name = base_name(name_or_path);
  if (!is_plain_relative_path(name)) refuse("`--include` takes a library's name or path, not `{}`", name_or_path);
  LibraryRule& rule = slot_for(libraries, {.name = name}, &LibraryRule::name);
  rule.name = name;
  if (name != name_or_path) rule.path = name_or_path;
  rule.optional = false;
  if (rule.origin.kind == Origin::Kind::wheel || rule.origin.place.empty()) rule.origin = {.place = "--include"};
}

bool Manifest::is_fixed_folder(const std::string& entry) const {
  return entry.starts_with('/') && contains(fixed_folders, normal_path(entry));
}

const SiblingRule* Manifest::sibling_with(const std::string& library) const {
  const auto found =
      std::ranges::find_if(siblings, [&](const SiblingRule& any) { return any_glob_matches(any.libraries, library); });
  return found == siblings.end() ? nullptr : &*found;
}

bool Manifest::has_start_up() const {
  return std::ranges::any_of(libraries, &LibraryRule::preload) ||
         std::ranges::any_of(files, [](const FileRule& rule) { return !rule.variables.empty(); });
}

std::vector<std::string> promised_gpu_names(const std::vector<std::string>& lists) {
  if (lowercase(trim(join(lists, " "))) == "none") return {};
  const std::vector<Gpu> gpus = parse_gpu_lists(lists);
  if (gpus.empty()) fail("the list of GPUs is empty; to promise none, write `none`");
  return gpu_names(gpus);
}

bool is_glob(const std::string& pattern) {
  return pattern.find_first_of("*?[\\") != std::string::npos;
}

bool glob_covers(const std::string& glob, const std::string& path) {
  return glob_matches(glob, path) || glob_matches(join_path(glob, "*"), path);
}

const Pattern* matching_pattern(const std::vector<Pattern>& patterns, const std::string& text) {
  const auto found = std::ranges::find_if(patterns, [&](const Pattern& any) { return glob_matches(any.glob, text); });
  return found == patterns.end() ? nullptr : &*found;
}

}  // namespace truewheel
