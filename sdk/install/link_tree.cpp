#include "sdk/install/link_tree.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <set>

#include "base/system/file.h"
#include "base/system/scratch.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

/// Lists, one to a line, the paths that belong to the tree.
constexpr std::string_view contents_name = ".truewheel-tree";

/// Parallel builds may lay out one tree at the same time.
class FolderLock {
 public:
  explicit FolderLock(const std::string& folder)
      : descriptor_(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
    if (descriptor_ < 0) fail_errno(fmt::format("cannot open `{}`", folder));
    flock(descriptor_, LOCK_EX);  // Some network file systems have no locks; the tree is still written.
  }
  ~FolderLock() { close(descriptor_); }
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

 private:
  int descriptor_;
};

/// Whether `name` can be reached without following a link out of the tree.
bool stays_inside(const std::string& folder, const std::string& name) {
  if (!is_plain_relative_path(name)) return false;
  for (std::string parent = folder_of(name); !parent.empty(); parent = folder_of(parent)) {
    if (read_link(join_path(folder, parent))) return false;
  }
  return true;
}

bool is_current(const LinkTree& tree, const std::string& folder, const std::string& name) {
  const std::string path = join_path(folder, name);
  const std::optional<std::string> target = read_link(path);
  if (const auto link = tree.links.find(name); link != tree.links.end()) return target == link->second;
  const auto file = tree.files.find(name);
  return file != tree.files.end() && !target && read_file_if_present(path) == file->second;
}

void remove_stale(const LinkTree& tree, const std::string& folder, const std::set<std::string>& names) {
  for (const std::string& name : names) {
    if (!stays_inside(folder, name) || is_current(tree, folder, name)) continue;
    unlink(join_path(folder, name).c_str());
    for (std::string parent = folder_of(name); !parent.empty(); parent = folder_of(parent)) {
      if (rmdir(join_path(folder, parent).c_str()) != 0) break;
    }
  }
}

void add_entry(const LinkTree& tree, const std::string& folder, const std::string& name) {
  const std::string path = join_path(folder, name);
  if (!stays_inside(folder, name)) fail("`{}` lies behind a symlink; remove `{}` and run again", path, folder);
  if (is_current(tree, folder, name)) return;
  make_folders(folder_of(path));
  if (const auto link = tree.links.find(name); link == tree.links.end()) {
    write_file_atomically(path, tree.files.at(name));
  } else if (symlink(link->second.c_str(), path.c_str()) != 0) {
    fail_errno(fmt::format("cannot make the link `{}`", path));
  }
}

}  // namespace

bool is_link_tree(const std::string& folder) {
  return is_file(join_path(folder, contents_name));
}

void write_link_tree(const LinkTree& tree, const std::string& folder) {
  make_folders(folder);
  const FolderLock lock(folder);
  if (!is_link_tree(folder) && !list_folder(folder).empty()) {
    refuse("`{}` is not empty and truewheel did not make it; name a new folder", folder);
  }
  const std::string contents_path = join_path(folder, contents_name);
  const std::string old_contents = read_file_if_present(contents_path).value_or("");
  const std::vector<std::string> old_names = split(old_contents, '\n');
  remove_stale(tree, folder, {old_names.begin(), old_names.end()});

  std::set<std::string> names;
  for (const auto& [name, target] : tree.links) names.insert(name);
  for (const auto& [name, bytes] : tree.files) names.insert(name);
  // The list comes first, so that an interrupted run leaves nothing that the next would not own.
  const std::string contents = join(names, "\n") + "\n";
  if (contents != old_contents) write_file_atomically(contents_path, contents);
  for (const std::string& name : names) add_entry(tree, folder, name);
}

}  // namespace truewheel
