#include "remote/sysroot/sysroot.h"

#include <algorithm>

#include "base/log/log.h"
#include "base/system/parallel.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "cli/commands/commands.h"

namespace truewheel {
namespace {

PackageRequest read_request(const Arguments& arguments) {
  PackageRequest request{.with_dependencies = !arguments.has("--no-deps")};
  for (const std::string& text : arguments.values("PACKAGE")) add_unique(request.wanted, std::string(trim(text)));
  for (const std::string& glob : arguments.values("--exclude")) add_unique(request.excluded, std::string(trim(glob)));
  std::ranges::sort(request.wanted);
  std::ranges::sort(request.excluded);
  return request;
}

/// The lock file's packages, provided that the command line asks for nothing else.
SysrootLock read_matching_lock(const std::string& path, const Arguments& arguments) {
  SysrootLock lock = read_lock_file(path);
  const PackageRequest request = read_request(arguments);
  if ((request != PackageRequest{} && request != lock.request) ||
      (arguments.has("--arch") && chosen_architecture(arguments).name != lock.architecture)) {
    fail("`{}` was made for another request: {} on {}{}{}. Add `--update-lock` to choose again.", path,
         join_quoted(lock.request.wanted), lock.architecture, lock.request.excluded.empty() ? "" : ", excluding ",
         join_quoted(lock.request.excluded));
  }
  for (const LockedPackage& package : lock.packages) {
    if (package.repository >= arguments.values("--repo").size()) {
      fail("`{}` takes {} from repository {}. Give every `--repo`, in the order it was made with.", path, package.label,
           package.repository + 1);
    }
  }
  return lock;
}

std::string chosen_destination(const Arguments& arguments) {
  std::string folder = arguments.value("--dest").value_or("");
  while (folder.size() > 1 && folder.ends_with('/')) folder.pop_back();
  if (folder.empty()) refuse("`--dest` must name the folder to fill");
  require_vacant(folder);
  return folder;
}

ExitStatus run_sysroot(const Arguments& arguments) {
  if (const auto jobs = arguments.number("--jobs", 1, 1024)) set_job_count(static_cast<unsigned>(*jobs));
  const std::optional<std::string> lock_path = arguments.value("--lock");
  if (arguments.has("--update-lock") && !lock_path) refuse("`--update-lock` needs `--lock FILE`");
  const bool locked = lock_path && is_file(*lock_path) && !arguments.has("--update-lock");
  if (!locked && !arguments.has("PACKAGE")) refuse("name a package, or a `--lock` file that exists");
  const bool dry_run = arguments.has("--dry-run");
  const std::string folder = dry_run ? "" : chosen_destination(arguments);

  SysrootLock lock = locked ? read_matching_lock(*lock_path, arguments)
                            : SysrootLock{std::string(chosen_architecture(arguments).name), read_request(arguments)};
  const Architecture* architecture = architecture_named(lock.architecture);
  if (!architecture) fail("`{}` is for the unknown architecture `{}`", *lock_path, lock.architecture);
  Repositories repositories(arguments.values("--repo"), *architecture);
  if (!locked) lock.packages = resolve_request(repositories, lock.request, *architecture);

  if (!dry_run) {
    std::optional<PendingFile> new_lock;
    if (lock_path && !locked) new_lock.emplace(*lock_path).file().append(lock_file_text(lock));
    unpack_packages(repositories, lock.packages, folder);
    if (new_lock) new_lock->commit();
    log_info("unpacked {} into `{}`", counted(lock.packages.size(), "package", "packages"), folder);
  }
  for (const LockedPackage& package : lock.packages) print_data(printable(package.label) + "\n");
  return ExitStatus::done;
}

}  // namespace

Command sysroot_command() {
  return {
      .name = "sysroot",
      .summary = "Unpack RPM packages and all they need into a folder, for `repair --sysroot`.",
      .examples = {"truewheel sysroot --repo $BASEOS -d el8 numactl-libs",
                   "truewheel sysroot --repo $ROCM --repo $BASEOS -d rocm --lock rocm.lock rocm-core=6.4 rocblas"},
      .options =
          {{.names = "PACKAGE",
            .help = "A name, soname or path, with `=VERSION` or `>=VERSION` if need be",
            .repeatable = true},
           {.names = "--repo",
            .value = "DIR_OR_URL",
            .help = "An RPM repository; may be repeated",
            .repeatable = true,
            .required = true},
           {.names = "-d,--dest", .value = "DIR", .help = "The folder to fill; it must be absent or empty"},
           architecture_option(),
           {.names = "--exclude",
            .value = "GLOB",
            .help = "A package or requirement to leave out; may be repeated",
            .repeatable = true},
           {.names = "--no-deps", .help = "Take only the packages named"},
           {.names = "--lock", .value = "FILE", .help = "Take the packages that FILE lists; write it if it is absent"},
           {.names = "--update-lock", .help = "Choose again, and rewrite the lock file"},
           {.names = "--dry-run", .help = "Print the packages and write nothing"},
           {.names = "-j,--jobs", .value = "N", .help = "Packages to work on at once; by default one for each core"}},
      .run = run_sysroot};
}

}  // namespace truewheel
