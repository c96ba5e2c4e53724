#include "bundler/audit/declared_libraries.h"

#include <set>

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "formats/python/installed_path.h"

namespace truewheel {

LibraryMembers::LibraryMembers(const WheelContents& wheel) {
  for (const Member& member : wheel.members) {
    if (!member.elf) continue;
    by_place_.emplace(installed_path(member.name), &member);
    by_file_name_.emplace(base_name(member.name), &member);
  }
}

const Member* LibraryMembers::named(const std::string& member) const {
  const auto found = by_place_.find(installed_path(member));
  return found == by_place_.end() ? nullptr : found->second;
}

bool LibraryMembers::has_place_of(const std::string& member) const {
  return named(member) != nullptr;
}

const Member* LibraryMembers::member_for(const LibraryRule& rule, const std::string& lib_dir) const {
  const Member* recorded = rule.member.empty() ? nullptr : named(rule.member);
  if (recorded != nullptr || (rule.origin.kind == Origin::Kind::wheel && !rule.member.empty())) return recorded;
  const Member* first = named(join_path(rule.dest.empty() ? lib_dir : rule.dest, rule.name));
  if (first != nullptr || !rule.dest.empty()) return first;

  const auto consider = [&](const std::string& start, const auto& fits) {
    for (auto at = by_file_name_.lower_bound(start); at != by_file_name_.end() && at->first.starts_with(start); ++at) {
      if (fits(at->first) && (first == nullptr || at->second < first)) first = at->second;
    }
  };
  consider(rule.name, [&](const std::string& name) {
    return name == rule.name || (rule.use_soname && name.starts_with(rule.name + "."));
  });
  const size_t dot = std::min(rule.name.find('.'), rule.name.size());
  const std::string stem = rule.name.substr(0, dot) + "-";
  const std::string hashed_rest = dot < rule.name.size() ? "????????.*" : "????????";
  if (rule.rename)
    consider(stem, [&](const std::string& name) { return glob_matches(hashed_rest, name.substr(stem.size())); });
  return first;
}

OpenedLibraries::OpenedLibraries(const std::vector<LibraryRule>& rules) {
  for (const LibraryRule& rule : rules) {
    by_name_[rule.name].push_back(&rule);
    for (const std::string& alias : rule.aliases) by_name_[alias].push_back(&rule);
    for (const std::string& glob : rule.needed_by)
      (is_glob(glob) ? by_opener_glob_ : by_opener_)[glob].push_back(&rule);
  }
}

std::vector<const LibraryRule*> OpenedLibraries::opened_by(const Binary& binary) const {
  if (binary.elf->dynamic.empty()) return {};
  std::set<const LibraryRule*> opened;
  const auto add = [&](const std::unordered_map<std::string, Rules>& index, const std::string& key) {
    if (const auto found = index.find(key); found != index.end())
      opened.insert(found->second.begin(), found->second.end());
  };
  for (const std::string& name : binary.dlopen_names) add(by_name_, name);
  for (const std::string& name : binary.elf->filtees) add(by_name_, name);
  add(by_opener_, binary.member);
  for (const auto& [glob, rules] : by_opener_glob_) {
    if (glob_matches(glob, binary.member)) opened.insert(rules.begin(), rules.end());
  }
  return {opened.begin(), opened.end()};
}

bool is_copy_of(const Binary& binary, const LibraryRule& rule, const std::string& member) {
  return binary.member == member ||
         (folder_of(binary.member) == folder_of(member) && contains(rule.aliases, base_name(binary.member)));
}

}  // namespace truewheel
