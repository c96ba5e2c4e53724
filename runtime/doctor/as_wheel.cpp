#include "runtime/doctor/as_wheel.h"

#include <unistd.h>

#include <algorithm>

#include "base/bytes/digest.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/audit/audit.h"
#include "formats/elf/layout.h"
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

/// The audit knows only the libraries that every machine has. This one's may be newer, or preloaded.
bool binds_here(const DiskFile& file, const MachineLoader& loader) {
  return std::ranges::all_of(loader.loads(), [&](const Load& load) {
    return !contains(load.scope, &file) || std::ranges::all_of(file.elf->imports, [&](const Import& import) {
      const bool is_of_python = import.name.starts_with("Py") || import.name.starts_with("_Py");
      return !import.is_required() || (is_of_python && loader.interpreter() == nullptr) ||
             load.meets(*file.elf, import, loader.target().libc);
    });
  });
}

/// That is reported, and explains its unbound symbols.
bool lacks_a_library(const DiskFile& file, const MachineLoader& loader) {
  const auto is_absent = [&](const Link& link) {
    return link.needer == &file && link.library == nullptr && loader.installed_as(*link.name).empty();
  };
  return std::ranges::any_of(loader.loads(),
                             [&](const Load& load) { return std::ranges::any_of(load.links, is_absent); });
}

/// A wheel for any platform may carry binaries for several, and choose as it runs.
bool is_tagged_for_one_platform(const Installed& installed) {
  return !contains(tags_in(dist_info_text(installed.distribution, "/WHEEL").value_or(""), 2), "any");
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
  return relative_path(site_path(""), installed_path(member));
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

bool matters_here(const Finding& finding, const Installed& installed, const Environment& environment) {
  const MachineLoader& loader = environment.loader;
  const auto file = [&] { return loader.file_of(installed, finding.member); };
  switch (finding.code) {
    case FindingCode::cuda_majors:
    case FindingCode::distribution_unread:
    case FindingCode::elf_damaged:
    case FindingCode::import_order:
    case FindingCode::module_unused:
    case FindingCode::python_abi:
    case FindingCode::static_tls:
    case FindingCode::unloadable:
      return true;
    case FindingCode::symbol_missing:
      return file() == nullptr || !binds_here(*file(), loader);
    case FindingCode::symbol_unproven:
      return file() != nullptr && !binds_here(*file(), loader) && !lacks_a_library(*file(), loader);
    case FindingCode::wrong_architecture:
      return is_tagged_for_one_platform(installed);
    case FindingCode::page_alignment:
      return file() != nullptr && largest_page_size(*file()->elf) < static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
    case FindingCode::executable_stack:
      return loader.target().libc == Libc::glibc && compare_naturally(environment.libc_version, "2.41") >= 0;
    default:
      return false;
  }
}

const DiskFile* file_stopped_by(const Finding& finding, const Installed& installed, const MachineLoader& loader) {
  constexpr FindingCode codes[] = {FindingCode::symbol_missing, FindingCode::unloadable, FindingCode::executable_stack,
                                   FindingCode::page_alignment};
  return finding.is_error() && contains(codes, finding.code) ? loader.file_of(installed, finding.member) : nullptr;
}

void add_as_optional(const Finding& finding, Findings& findings) {
  findings.add(FindingCode::plugin_unmet, finding.member, finding.message, finding.subjects).cause =
      finding.kind().name;
}

void add_for_user(const Finding& finding, Findings& findings) {
  constexpr std::pair<FindingCode, std::string_view> remedies[] = {
      {FindingCode::cuda_majors, "Install builds for one CUDA major version."},
      {FindingCode::import_order, "It loads only in that order."},
      {FindingCode::python_abi, "Install the distribution again, with the environment's own Python."},
      {FindingCode::wrong_architecture, "Install the distribution again, on this machine."},
  };
  Finding& added = findings.add(finding.code, "", "") = finding;
  for (const auto& [code, remedy] : remedies) {
    if (code != finding.code) continue;
    added.remedy = remedy;
    added.joint_remedy.clear();
  }
}

}  // namespace truewheel
