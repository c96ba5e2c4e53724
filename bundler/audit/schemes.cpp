#include "bundler/audit/schemes.h"

#include <set>

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/contents/member_places.h"
#include "formats/python/installed_path.h"

namespace truewheel {
namespace {

/// Whether each entry that leads to the library climbs out of site-packages and back in, as
/// `$ORIGIN/../../site-packages/x.libs` does. Debian calls that folder otherwise.
bool is_reached_only_from_outside(const Binary& binary, const Binary& library) {
  const std::string own_folder = installed_folder(binary.member);
  std::vector<std::string> ways = binary.search_path.certain();
  std::erase_if(ways, [&](const std::string& entry) {
    return folder_reached(entry, own_folder) != installed_folder(library.member);
  });
  return !ways.empty() &&
         std::ranges::all_of(ways, [](const std::string& entry) { return has_text(entry, "/site-packages"); }) &&
         !has_text(library.member, "site-packages/");
}

/// Where the path from the binary to the library fails, or "".
std::string_view where_path_fails(const Binary& binary, const Binary& library, bool root_is_purelib) {
  if (are_in_different_sites(binary.member, library.member, root_is_purelib)) {
    return "where purelib and platlib differ, as `lib` and `lib64` do on Fedora";
  }
  const bool crosses = is_in_site(binary.member) != is_in_site(library.member);
  if (crosses || (is_in_site(binary.member) && is_reached_only_from_outside(binary, library))) {
    return "after `pip install --target`, or where site-packages is elsewhere than in a virtual environment";
  }
  return "";
}

}  // namespace

bool are_in_different_sites(const std::string& member, const std::string& other, bool root_is_purelib) {
  return scheme_of(member, root_is_purelib) != scheme_of(other, root_is_purelib) && is_in_site(member) &&
         is_in_site(other);
}

void audit_schemes(const WheelContents& wheel, const Resolution& resolution, Findings& findings) {
  const bool root_is_purelib = wheel.root_is_purelib();
  std::set<const Binary*> reported;
  for (const Binary* binary : resolution.binaries) {
    for (const Need& need : binary->needs) {
      if (need.binary == nullptr || !need.reached) continue;
      const std::string_view where = where_path_fails(*binary, *need.binary, root_is_purelib);
      if (where.empty() || !reported.insert(need.binary).second) continue;
      Finding& finding = findings.add(FindingCode::scheme_crossing, need.binary->member,
                                      fmt::format("the search path from `{}` to `{}` leads nowhere {}", binary->member,
                                                  need.binary->member, where));
      if (are_in_different_sites(binary->member, need.binary->member, root_is_purelib)) {
        finding.remedy = "`truewheel repair` puts both in one of them.";
      }
    }
  }
}

void audit_sibling_schemes(const WheelContents& wheel, const Resolution& resolution, const AuditRules& rules,
                           Findings& findings) {
  if (!rules.installed) return;
  const bool root_is_purelib = wheel.root_is_purelib();
  std::map<std::string, std::set<std::string_view>> needed_from;  // Each distribution, with its needers' schemes.
  for (const Binary* binary : resolution.binaries) {
    for (const Need& need : binary->needs) {
      if (need.sibling == nullptr || !is_in_site(binary->member)) continue;
      needed_from[normal_name(need.sibling->distribution)].insert(scheme_of(binary->member, root_is_purelib));
    }
  }
  std::map<std::string_view, std::vector<std::string>> apart;
  for (const Distribution& distribution : *rules.installed) {
    auto needers = needed_from.extract(distribution.name);
    if (!needers) continue;
    const std::string wheel_info = distribution.text(base_name(distribution.dist_info) + "/WHEEL").value_or("");
    const std::string_view scheme = says_root_is_purelib(wheel_info) ? "purelib" : "platlib";
    needers.mapped().erase(scheme);
    if (!needers.mapped().empty()) apart[scheme].push_back(distribution.name);
  }
  for (const auto& [scheme, names] : apart) {
    findings.add(FindingCode::sibling_scheme, "",
                 fmt::format("the libraries of {} are installed in {}, and the files that need them are not. No search "
                             "path leads there where purelib and platlib differ, as `lib` and `lib64` do on Fedora",
                             join_quoted(names), scheme));
  }
}

}  // namespace truewheel
