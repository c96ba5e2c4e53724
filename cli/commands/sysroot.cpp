#include <algorithm>

#include "base/log/log.h"
#include "base/text/text.h"
#include "cli/commands/commands.h"
#include "cli/options/shared.h"
#include "remote/sysroot/sysroot_job.h"

namespace truewheel {
namespace {

namespace sysroot_flag {
constexpr ValueList packages{"PACKAGE", "", "A name, soname or path, with `=VERSION` or `>=VERSION` if need be"};
constexpr ValueList repositories{"--repo", "DIR_OR_URL", "An RPM repository; may be repeated", {.required = true}};
constexpr OptionalValue dest{"-d,--dest", "DIR", "The folder to fill; it must be absent or empty"};
constexpr ValueList exclude{"--exclude", "GLOB", "A package or requirement to leave out; may be repeated"};
constexpr Switch no_deps{"--no-deps", "Take only the packages named"};
constexpr OptionalValue lock{"--lock", "FILE", "Take the packages that FILE lists; write it if it is absent"};
constexpr Switch update_lock{"--update-lock", "Choose again, and rewrite the lock file"};
constexpr Switch dry_run{"--dry-run", "Print the packages and write nothing"};
constexpr Number jobs{"-j,--jobs", "N", "Packages to work on at once; by default one for each core", 1, 1024};
}  // namespace sysroot_flag

ExitStatus run_sysroot(const Arguments& arguments) {
  using namespace sysroot_flag;
  apply_jobs(arguments, jobs);
  if (arguments[update_lock] && !arguments[lock]) refuse("`--update-lock` needs `--lock FILE`");
  SysrootJob job{
      .request = {distinct_values(arguments, packages), distinct_values(arguments, exclude), !arguments[no_deps]},
      .repositories = arguments[repositories],
      .architecture = arguments[shared_flag::package_arch],
      .folder = arguments[dest].value_or(""),
      .lock_path = arguments[lock],
      .update_lock = arguments[update_lock],
      .dry_run = arguments[dry_run]};
  std::ranges::sort(job.request.wanted);  // A lock file suits a request in any order.
  std::ranges::sort(job.request.excluded);
  for (const LockedPackage& package : make_sysroot(job)) print_data(printable(package.label) + "\n");
  return ExitStatus::done;
}

}  // namespace

Command sysroot_command() {
  using namespace sysroot_flag;
  return {.name = "sysroot",
          .summary = "Unpack RPM packages and all they need into a folder, for `repair --sysroot`.",
          .examples = {"truewheel sysroot --repo $BASEOS -d el8 numactl-libs",
                       "truewheel sysroot --repo $ROCM --repo $BASEOS -d rocm --lock rocm.lock rocm-core=6.4 rocblas"},
          .options = {packages, repositories, dest, shared_flag::package_arch, exclude, no_deps, lock, update_lock,
                      dry_run, jobs},
          .run = run_sysroot};
}

}  // namespace truewheel
