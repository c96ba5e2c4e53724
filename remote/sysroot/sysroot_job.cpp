#include "remote/sysroot/sysroot_job.h"

#include "base/log/log.h"
#include "base/system/scratch.h"
#include "base/text/text.h"
#include "remote/sysroot/sysroot.h"

namespace truewheel {
namespace {

/// The lock file's packages, provided that the command line asks for nothing else.
SysrootLock read_matching_lock(const std::string& path, const SysrootJob& job) {
  SysrootLock lock = read_lock_file(path);
  const PackageRequest& request = job.request;
  if ((request != PackageRequest{} && request != lock.request) ||
      (job.architecture && chosen_architecture(job.architecture).name != lock.architecture)) {
    fail("`{}` was made for another request: {} on {}{}{}. Add `--update-lock` to choose again.", path,
         join_quoted(lock.request.wanted), lock.architecture, lock.request.excluded.empty() ? "" : ", excluding ",
         join_quoted(lock.request.excluded));
  }
  for (const LockedPackage& package : lock.packages) {
    if (package.repository >= job.repositories.size()) {
      fail("`{}` takes {} from repository {}. Give every `--repo`, in the order it was made with.", path, package.label,
           package.repository + 1);
    }
  }
  return lock;
}

std::string chosen_destination(const SysrootJob& job) {
  std::string folder = job.folder;
  while (folder.size() > 1 && folder.ends_with('/')) folder.pop_back();
  if (folder.empty()) refuse("`--dest` must name the folder to fill");
  require_vacant(folder);
  return folder;
}

}  // namespace

std::vector<LockedPackage> make_sysroot(const SysrootJob& job) {
  const bool locked = job.lock_path && is_file(*job.lock_path) && !job.update_lock;
  if (!locked && job.request.wanted.empty()) refuse("name a package, or a `--lock` file that exists");
  const std::string folder = job.dry_run ? "" : chosen_destination(job);

  SysrootLock lock = locked ? read_matching_lock(*job.lock_path, job)
                            : SysrootLock{std::string(chosen_architecture(job.architecture).name), job.request};
  const Architecture* architecture = architecture_named(lock.architecture);
  if (architecture == nullptr) fail("`{}` is for the unknown architecture `{}`", *job.lock_path, lock.architecture);
  Repositories repositories(job.repositories, *architecture);
  if (!locked) lock.packages = resolve_request(repositories, lock.request, *architecture);
  if (job.dry_run) return lock.packages;

  std::optional<PendingFile> new_lock;
  if (job.lock_path && !locked) new_lock.emplace(*job.lock_path).file().append(lock_file_text(lock));
  unpack_packages(repositories, lock.packages, folder);
  if (new_lock) new_lock->commit();
  log_info("unpacked {} into `{}`", counted(lock.packages.size(), "package", "packages"), folder);
  return lock.packages;
}

}  // namespace truewheel
