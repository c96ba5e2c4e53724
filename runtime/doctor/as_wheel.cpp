#include "runtime/doctor/as_wheel.h"

#include <unordered_map>
#include "base/bytes/digest.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/audit/audit.h"
#include "bundler/contents/member_places.h"
#include "formats/python/installed_path.h"

namespace truewheel {
namespace {

/// RECORD gives a file outside site-packages by the way there, and a wheel by its scheme.
constexpr std::string_view way_to_prefix = "../../../";
constexpr std::string_view scheme_of_prefix = "installed.data/data/";

/// Nothing for a file outside the environment.
std::optional<std::string> member_for(const std::string& recorded) {
  if (!recorded.starts_with("../")) return recorded;
  const std::string prefix = site_path(way_to_prefix) + "/";
  const std::string path = site_path(recorded);
  if (!path.starts_with(prefix)) return std::nullopt;
  return join_path(scheme_of_prefix.substr(0, scheme_of_prefix.size() - 1), path.substr(prefix.size()));
}

std::vector<std::string> tags_in(const std::string& wheel_info, size_t part) {
  std::vector<std::string> found;
  for (const std::string& tag : Metadata(wheel_info).values("Tag")) {
    const std::vector<std::string> parts = split(tag, '-');
    if (parts.size() != 3) continue;
    for (const std::string& each : split(parts[part], '.')) add_unique(found, each);
  }
  return found;
}

std::optional<std::string> dist_info_text(const Distribution& distribution, const std::string& slash_and_name) {
  return read_file_if_present(distribution.dist_info + slash_and_name);
}

WheelName name_here(const Distribution& distribution, const std::string& wheel_info, const Environment& environment) {
  WheelName name{.distribution = replace_all(distribution.name, "-", "_"),
                 .version = distribution.version,
                 .pythons = tags_in(wheel_info, 0),
                 .abis = tags_in(wheel_info, 1),
                 .platforms = {most_lenient_policy(environment.loader.target()).name}};
  const Python& python = environment.python;
  if (python.implementation == "cpython") {
    const std::vector<std::string> numbers = split(python.version, '.');
    name.pythons = {"cp" + numbers.at(0) + numbers.at(1)};
    name.abis = {name.pythons[0] + python.abi_flags};
  }
  if (name.pythons.empty()) name.pythons = {"py3"};
  if (name.abis.empty()) name.abis = {"none"};
  return name;
}

/// What is installed is what gets loaded, so versions and markers have no say.
std::string metadata_here(const Installed& installed, const InstalledSet& lenders) {
  std::vector<std::string> names;
  for (const Installed* lender : lenders) add_unique(names, lender->distribution.name);
  for (const Requirement& requirement : requirements_of(installed.distribution.metadata())) {
    if (extras_in_marker(requirement.marker).empty()) add_unique(names, requirement.name);
  }
  Metadata metadata = installed.distribution.metadata();
  metadata.set("Requires-Dist", names);
  return metadata.text();
}

void add_members(const Installed& installed, WheelContents& wheel) {
  std::unordered_map<std::string_view, const InstalledBinary*> binaries;
  for (const InstalledBinary& binary : installed.binaries) binaries.emplace(binary.row.path, &binary);
  for (const RecordRow& row : installed.record) {
    const std::optional<std::string> name = member_for(row.path);
    if (!name || has_text(*name, "__pycache__/")) continue;
    Member member{.name = *name, .size = parse_unsigned(row.size).value_or(0)};
    if (const auto found = binaries.find(row.path); found != binaries.end()) {
      const InstalledBinary& binary = *found->second;
      if (!binary.size) continue;
      member.elf = binary.elf;
      if (!binary.damage.empty()) wheel.archive.damaged.push_back({*name, binary.damage, true});
    }
    wheel.members.push_back(std::move(member));
  }
}

WheelContents contents_here(const Installed& installed, const InstalledSet& lenders, const Environment& environment) {
  const Distribution& distribution = installed.distribution;
  WheelContents wheel{.dist_info = base_name(distribution.dist_info),
                      .metadata = metadata_here(installed, lenders),
                      .wheel_info = dist_info_text(distribution, "/WHEEL").value_or(""),
                      .declarations = dist_info_text(distribution, declarations_file)};
  wheel.name = name_here(distribution, wheel.wheel_info, environment);
  add_members(installed, wheel);
  return wheel;
}

MemberAccess access_on_disk(const Installed& installed) {
  const auto path = [&installed](const std::string& member) { return installed.path_of(recorded_for(member)); };
  return {[path](const std::string& member) { return read_file_if_present(path(member)).value_or(""); },
          [path](const std::string& member, const std::string& algorithm) {
            return digest_of(File::open(path(member)), algorithm);
          }};
}

}  // namespace

AsWheel as_wheel(const Installed& installed, const InstalledSet& lenders, const Environment& environment) {
  std::vector<Distribution> others;
  for (const Installed& other : environment.installed) {
    if (&other != &installed && !other.record.empty()) others.push_back(other.distribution);
  }
  return {contents_here(installed, lenders, environment), access_on_disk(installed), std::move(others)};
}

std::string recorded_for(const std::string& member) {
  if (!member.starts_with(scheme_of_prefix)) return member;
  return path_from_site(member);
}

bool is_tagged_for_one_platform(const Installed& installed) {
  return !contains(tags_in(dist_info_text(installed.distribution, "/WHEEL").value_or(""), 2), "any");
}

std::vector<Finding> audit_as_wheel(const Installed& installed, const InstalledSet& lenders,
                                    const Environment& environment) {
  Findings findings;
  const auto audit = [&] {
    AsWheel wheel = as_wheel(installed, lenders, environment);
    audit_binaries(wheel.contents, wheel.access, {.installed = std::move(wheel.others), .check_isa = false}, findings);
  };
  succeeds(FindingCode::distribution_unread, findings, audit);

  std::vector<Finding> found = findings.all();
  for (Finding& finding : found) {
    finding.member = recorded_for(finding.member);
    finding.message = replace_all(finding.message, std::string(scheme_of_prefix) + "lib/", "../../");
    finding.message = replace_all(finding.message, scheme_of_prefix, way_to_prefix);
  }
  return found;
}

}  // namespace truewheel
