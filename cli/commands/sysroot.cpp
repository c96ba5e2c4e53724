#include <algorithm>

#include "base/log/log.h"
#include "base/text/text.h"
#include "cli/commands/commands.h"
#include "cli/options/network.h"
#include "cli/options/shared.h"
#include "remote/sysroot/sysroot_job.h"

namespace truewheel {
namespace {

namespace sysroot_flag {
constexpr ValueList packages{
    "PACKAGE", "",
    "A package's name, or a soname or path that it provides. A version may follow, as in `rocm-core=6.4` or "
    "`rocm-core<7`; otherwise the newest is taken. None is needed if the `--lock` file exists."};
constexpr ValueList repositories{shared_flag::repositories.names,
                                 shared_flag::repositories.value,
                                 "Take packages from this RPM repository, which holds `repodata/repomd.xml`. Of two "
                                 "equal packages, the earlier repository's is taken.",
                                 {.required = true}};
constexpr OptionalValue dest{
    "-d,--dest", "DIR", "Unpack into this folder, which must be absent or empty. Only `--dry-run` can do without it."};
constexpr OptionalValue arch = reworded(shared_flag::arch,
                                        "Take the packages of this architecture, such as `x86_64` or `aarch64`. "
                                        "`noarch` packages always qualify, and `x86_64_v2` ones do for `x86_64`.");
constexpr ValueList exclude{"--exclude", "GLOB",
                            "Leave out the packages and requirements that match, with whatever only they need."};
constexpr Switch no_deps{"--no-deps", "Take only the packages that are named, even if they conflict."};
constexpr OptionalValue lock{
    "--lock", "FILE",
    "Take exactly the packages that this file lists. If it does not exist, record the choice in it, with checksums."};
constexpr Switch update_lock{"--update-lock", "Choose the packages again, and rewrite the `--lock` file."};
constexpr Switch dry_run{"--dry-run", "Print the chosen packages, and write nothing."};
constexpr Number jobs = reworded(shared_flag::jobs, "Fetch and unpack this many packages at once.");
}  // namespace sysroot_flag

ExitStatus run_sysroot(const Arguments& arguments) {
  using namespace sysroot_flag;
  apply_jobs(arguments);
  if (arguments[update_lock] && !arguments[lock]) refuse("`--update-lock` needs `--lock FILE`");
  SysrootJob job{
      .request = {distinct_values(arguments, packages), distinct_values(arguments, exclude), !arguments[no_deps]},
      .repositories = arguments[repositories],
      .architecture = arguments[arch],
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
          .summary = "Unpack RPM packages, with all that they need, into a folder.",
          .description = R"(
            Give the folder to `truewheel repair --sysroot`, to bundle libraries that were built for an older glibc or
            for another architecture. The packages that were taken are printed.

            Neither root nor rpm is needed, and no package's scripts are run. Checksums are verified, but GPG
            signatures are not.)",
          .options = {packages, repositories, dest, arch, exclude, no_deps, lock, update_lock, dry_run, jobs},
          .variables = network_variables(),
          .examples = {{"Get libnuma as an older distribution built it.",
                        "truewheel sysroot --repo https://example.org/baseos -d el8 numactl-libs"},
                       {"Get rocBLAS of ROCm 6.4, and the same packages next time.",
                        "truewheel sysroot --repo https://example.org/rocm --repo https://example.org/baseos -d rocm "
                        "--lock rocm.lock rocm-core=6.4 rocblas"}},
          .run = run_sysroot};
}

}  // namespace truewheel
