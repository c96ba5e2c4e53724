#include "runtime/doctor/wheel_findings.h"

#include <unistd.h>

#include <algorithm>

#include "base/text/text.h"
#include "formats/elf/layout.h"
#include "runtime/doctor/as_wheel.h"

namespace truewheel {
namespace {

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

}  // namespace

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
  Finding& added = findings.add(finding);
  for (const auto& [code, remedy] : remedies) {
    if (code != finding.code) continue;
    added.remedy = remedy;
    added.joint_remedy.clear();
  }
}

}  // namespace truewheel
