#include "remote/sysroot/sysroot.h"

#include <cstdio>
#include <set>

#include "base/log/log.h"
#include "base/system/parallel.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "remote/rpm/file_tree.h"

namespace truewheel {
namespace {

void add_required_paths(Repositories& repositories, const PackageRequest& request) {
  std::set<std::string> paths(request.wanted.begin(), request.wanted.end());
  for (const RpmPackage& package : repositories.packages()) {
    for (const Capability& required : package.requirements) {
      if (!has_text(required.name, "/")) continue;
      paths.insert(required.name);
      for (const std::string& word : split_list(required.name, "( )")) paths.insert(word);  // Of a boolean one.
    }
  }
  repositories.add_paths([&paths](const std::string& path) { return paths.contains(path); });
}

void move_into_place(const std::string& from, const std::string& to) {
  if (std::rename(from.c_str(), to.c_str()) != 0) fail_errno("cannot create `" + to + "`");
}

}  // namespace

std::vector<LockedPackage> resolve_request(Repositories& repositories, const PackageRequest& request,
                                           const Architecture& architecture) {
  Closure closure = choose_packages(repositories.packages(), request, architecture);
  if (closure.lacks_path) {
    add_required_paths(repositories, request);
    closure = choose_packages(repositories.packages(), request, architecture);
  }
  if (!closure.problems.empty()) {
    fail(
        "cannot choose the packages:\n  {}\nAdd the repository that has what is missing with `--repo`, or leave a "
        "requirement out with `--exclude NAME`.",
        join(closure.problems, "\n  "));
  }
  for (const std::string& glob : closure.unused_exclusions) log_warning("`--exclude {}` matched nothing", glob);
  std::vector<LockedPackage> chosen;
  for (const RpmPackage* package : closure.packages) {
    with_context(package->label(), [package] { require_fetchable(package->file); });
    chosen.push_back({package->label(), package->repository, package->file});
  }
  return chosen;
}

void require_vacant(const std::string& folder) {
  if (is_folder(folder) ? !list_named_folder(folder).empty() : real_path(folder) || read_link(folder)) {
    fail("`{}` is there already and is not an empty folder. Remove it, or choose another `--dest`.", folder);
  }
}

void unpack_packages(const Repositories& repositories, const std::vector<LockedPackage>& packages,
                     const std::string& folder) {
  // A folder that is there already may be a mount point, which nothing can be renamed onto.
  const bool fill_in_place = is_folder(folder);
  const std::string parent = fill_in_place ? folder : folder_of(absolute_path(folder));
  make_folders(parent);
  ScratchFolder scratch(parent);

  uint64_t total_size = 0;
  for (const LockedPackage& package : packages) total_size += package.file.size.value_or(0);
  Progress progress("unpacking", total_size);
  std::vector<Payload> payloads(packages.size());
  parallel_for(packages.size(), [&](size_t index) {
    const LockedPackage& package = packages[index];
    repositories.with_file(package.repository, package.file, scratch, [&](const std::string& path) {
      payloads[index] = {package.label, read_payload(path, scratch)};
    });
    progress.advance(package.file.size.value_or(0));
  });

  const std::string root = scratch.new_path();
  make_folders(root);
  write_file_tree(payloads, root);
  sync_tree(root);
  if (fill_in_place) {
    for (const std::string& name : list_folder(root)) move_into_place(join_path(root, name), join_path(folder, name));
  } else {
    move_into_place(root, folder);
  }
  sync_folder(parent);
}

}  // namespace truewheel
