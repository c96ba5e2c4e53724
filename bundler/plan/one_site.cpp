#include "bundler/plan/one_site.h"

#include "base/text/text.h"
#include "bundler/audit/schemes.h"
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

std::string in_platlib(const std::string& member) {
  const SchemePath path = scheme_path(member);
  return path.scheme == "purelib" ? in_scheme(member, "platlib", path.rest) : member;
}

void follow_members(Manifest& declarations) {
  const auto follow = [](std::string& name_or_glob) {
    name_or_glob = replace_all(name_or_glob, "/purelib/", "/platlib/");
  };
  for (Pattern& pattern : declarations.optional_members) follow(pattern.glob);
  for (SiblingRule& rule : declarations.siblings) std::ranges::for_each(rule.needed_by, follow);
  for (LibraryRule& rule : declarations.libraries) {
    rule.member = in_platlib(rule.member);
    std::ranges::for_each(rule.needed_by, follow);
  }
  for (FileRule& rule : declarations.files) {
    rule.dest = in_platlib(rule.dest);
    std::ranges::transform(rule.members, rule.members.begin(), in_platlib);
  }
}

}  // namespace

void plan_one_site(const WheelContents& wheel, Manifest& declarations, Plan& plan) {
  const bool root_is_purelib =
      says_root_is_purelib(plan.edited_text(wheel.dist_info + "/WHEEL").value_or(wheel.wheel_info));
  if (!has_link_across(plan, root_is_purelib) && !has_package_in_both(wheel, plan, root_is_purelib)) return;

  if (root_is_purelib) set_wheel_field(wheel, "Root-Is-Purelib", {"false"}, "its root joins platlib", plan);
  for (const Member& member : wheel.members) {
    if (scheme_path(member.name).scheme == "purelib") plan.renames[member.name] = in_platlib(member.name);
  }
  for (Addition& addition : plan.additions) addition.member = in_platlib(addition.member);
  for (auto& [needer, suppliers] : std::exchange(plan.suppliers, {})) {
    for (auto& [name, supplier] : suppliers) supplier = in_platlib(supplier);
    plan.suppliers[in_platlib(needer)] = std::move(suppliers);
  }
  follow_members(declarations);
}

}  // namespace truewheel
