#include "bundler/plan/one_site.h"

#include <set>
#include <unordered_set>
#include <utility>

#include "base/text/text.h"
#include "bundler/audit/schemes.h"
#include "bundler/loader/search_order.h"
#include "bundler/loader/search_path.h"
#include "bundler/plan/tags.h"
#include "formats/python/installed_path.h"

namespace truewheel {
namespace {

bool has_link_across(const Plan& plan, bool root_is_purelib) {
  for (const auto& [needer, suppliers] : plan.suppliers) {
    for (const auto& [name, supplier] : suppliers) {
      if (are_in_different_sites(needer, supplier, root_is_purelib)) return true;
    }
  }
  return false;
}

/// Python would find only one half of such a package.
bool has_package_in_both(const WheelContents& wheel, const Plan& plan, bool root_is_purelib) {
  std::map<std::string_view, std::string_view> schemes;
  const auto is_in_both = [&](const std::string& member) {
    const std::string_view scheme = scheme_of(member, root_is_purelib);
    if (scheme != "purelib" && scheme != "platlib") return false;
    const std::string_view rest = scheme_path(member).rest;
    return schemes.emplace(rest.substr(0, rest.find('/')), scheme).first->second != scheme;
  };
  return std::ranges::any_of(wheel.members, is_in_both, &Member::name) ||
         std::ranges::any_of(plan.additions, is_in_both, &Addition::member);
}

/// The lines that set a variable or preload a library take the way from their own file.
bool starts_up_across(const WheelContents& wheel, const Manifest& declarations, bool root_is_purelib) {
  const std::string_view other = root_is_purelib ? "platlib" : "purelib";
  const auto is_in_other = [&](const std::string& member) { return scheme_path(member).scheme == other; };
  return declarations.has_start_up() && (std::ranges::any_of(wheel.members, is_in_other, &Member::name) ||
                                         std::ranges::any_of(declarations.files, is_in_other, &FileRule::dest));
}

/// Whether all the binaries are in purelib, and one searches a folder of another distribution, which must be there too.
bool relies_on_purelib(const WheelContents& wheel, bool root_is_purelib) {
  InstalledFolders own_folders(&wheel);
  bool searches_another = false;
  for (const Member& member : wheel.members) {
    if (!member.is_binary()) continue;
    const std::string_view scheme = scheme_of(member.name, root_is_purelib);
    if (scheme == "platlib") return false;
    if (scheme != "purelib") continue;
    for (const std::string& folder : folders_in_wheel(member.elf->search_path(), member.name)) {
      if (is_in_site_packages(folder) && !own_folders.has(folder)) searches_another = true;
    }
  }
  return searches_another;
}

struct SiteMove {
  std::string from;
  std::string to;

  std::string name(const std::string& member) const {
    const SchemePath path = scheme_path(member);
    return path.scheme == from ? in_scheme(member, to, path.rest) : member;
  }
  std::string glob(const std::string& pattern) const { return replace_all(pattern, "/" + from + "/", "/" + to + "/"); }
};

void follow_members(const SiteMove& move, Manifest& declarations) {
  const auto follow = [&](std::string& pattern) { pattern = move.glob(pattern); };
  for (Pattern& pattern : declarations.optional_members) follow(pattern.glob);
  for (SiblingRule& rule : declarations.siblings) std::ranges::for_each(rule.needed_by, follow);
  for (LibraryRule& rule : declarations.libraries) {
    rule.member = move.name(rule.member);
    std::ranges::for_each(rule.needed_by, follow);
  }
  for (FileRule& rule : declarations.files) {
    rule.dest = move.name(rule.dest);
    for (std::string& member : rule.members) member = move.name(member);
  }
}

void move_members(const WheelContents& wheel, const SiteMove& move, Plan& plan) {
  std::unordered_set<std::string_view> taken;  // A file that both sites have stays in both.
  for (const Member& member : wheel.members) taken.insert(member.name);
  for (const Member& member : wheel.members) {
    if (const std::string name = move.name(member.name); !taken.contains(name)) plan.renames[member.name] = name;
  }
  for (Addition& addition : plan.additions) addition.member = move.name(addition.member);
  for (auto& [needer, suppliers] : std::exchange(plan.suppliers, {})) {
    for (auto& [name, supplier] : suppliers) supplier = move.name(supplier);
    plan.suppliers[move.name(needer)] = std::move(suppliers);
  }
}

}  // namespace

void plan_one_site(const WheelContents& wheel, Manifest& declarations, Plan& plan) {
  const bool root_is_purelib =
      says_root_is_purelib(plan.edited_text(wheel.dist_info + "/WHEEL").value_or(wheel.wheel_info));
  if (!has_link_across(plan, root_is_purelib) && !has_package_in_both(wheel, plan, root_is_purelib) &&
      !starts_up_across(wheel, declarations, root_is_purelib)) {
    return;
  }

  const bool to_purelib = relies_on_purelib(wheel, root_is_purelib);
  const SiteMove move = to_purelib ? SiteMove{"platlib", "purelib"} : SiteMove{"purelib", "platlib"};
  if (root_is_purelib != to_purelib) {
    set_wheel_field(wheel, "Root-Is-Purelib", {to_purelib ? "true" : "false"}, "its root joins " + move.to, plan);
  }
  move_members(wheel, move, plan);
  follow_members(move, declarations);
}

}  // namespace truewheel
