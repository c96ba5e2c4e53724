// Paths are resolved here as they would be under chroot, against a record of what has been made so far. The kernel is
// only given paths with no symlink in them, so no package can write through a link to a place outside the root.
//
// Symlinks are made first, the shallowest leading: glibc installs into /lib64, which another package makes a link to
// /usr/lib64, and the two require each other, so no order of packages would do.
#include "remote/rpm/file_tree.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "base/errors/error.h"
#include "base/text/path_walk.h"
#include "base/text/posix_path.h"

namespace truewheel {
namespace {

using Kind = PayloadEntry::Kind;

unsigned safe_mode(const PayloadEntry& entry) {
  return (entry.mode & 0755) | (entry.kind == Kind::folder ? 0700 : 0600);
}

class Tree {
 public:
  explicit Tree(std::string root) : root_(std::move(root)) { nodes_[""] = {Kind::folder}; }

  /// Returns the entry's place.
  std::string add(const PayloadEntry& entry, const std::string& package) {
    if (entry.kind == Kind::folder) {
      std::string path = resolve(entry.path);
      make_folder(path, package);
      if (!path.empty()) set_mode(path, safe_mode(entry));
      return path;
    }
    const std::string folder = resolve(folder_of(entry.path));
    make_folder(folder, package);
    std::string path = join_path(folder, base_name(entry.path));
    const std::string target = entry.kind == Kind::symlink ? confine(folder, entry.content) : "";
    const auto [node, is_new] = nodes_.try_emplace(path, Node{entry.kind, package, target});
    if (!is_new) {
      const bool same =
          node->second.kind == entry.kind && node->second.target == target &&
          (entry.kind == Kind::symlink || same_bytes(File::open(on_disk(path)), File::open(bytes_of(entry))));
      if (!same) fail_clash(path);
    } else if (entry.kind == Kind::symlink) {
      if (symlink(target.c_str(), on_disk(path).c_str()) != 0) fail_errno("cannot make the link");
    } else {
      place_file(entry, path);
    }
    return path;
  }

 private:
  struct Node {
    Kind kind;
    std::string package;
    std::string target;
  };

  std::string on_disk(const std::string& path) const { return join_path(root_, path); }

  std::string bytes_of(const PayloadEntry& entry) const {
    const auto moved = moved_.find(entry.content);
    return moved == moved_.end() ? entry.content : moved->second;
  }

  [[noreturn]] void fail_clash(const std::string& path) const {
    fail("{} has something else at `/{}`; `--exclude` one of the two", nodes_.at(path).package, path);
  }

  /// The place that `path` leads to, with no symlink in it. Its tail need not exist.
  std::string resolve(const std::string& path) const {
    const WalkedPath walked = walk_path(path, [&](const std::string& place) -> PathEntry {
      const auto node = nodes_.find(place);
      if (node == nodes_.end() || node->second.kind != Kind::symlink) return {};
      return {.link_target = node->second.target};
    });
    if (walked.end == WalkedPath::End::cycle) fail("its folder is a loop of symlinks");
    return walked.place;
  }

  /// A target that only climbs real folders and then descends cannot leave the root, if every other link is like it.
  std::string confine(const std::string& folder, const std::string& target) const {
    const std::string whole = (target.starts_with('/') ? "" : "/" + folder + "/") + target + "/";
    const size_t last_climb = whole.rfind("/../");
    const size_t descent = last_climb == std::string::npos ? 0 : last_climb + 3;
    const std::string place = normal_path("/" + resolve(whole.substr(0, descent)) + whole.substr(descent)).substr(1);
    const std::string way = relative_path(folder, place);
    return way.empty() ? "." : way;
  }

  void make_folder(const std::string& path, const std::string& package) {
    if (const auto node = nodes_.find(path); node != nodes_.end()) {
      if (node->second.kind != Kind::folder) fail_clash(path);
      return;
    }
    if (path.size() > PATH_MAX) fail("its links lead to a path of more than {} bytes", PATH_MAX);
    make_folder(folder_of(path), package);
    if (mkdir(on_disk(path).c_str(), 0700) != 0) fail_errno("cannot make its folder");
    set_mode(path, 0755);
    nodes_[path] = {Kind::folder, package};
  }

  void set_mode(const std::string& path, unsigned mode) const {
    if (chmod(on_disk(path).c_str(), mode) != 0) fail_errno("cannot set its mode");
  }

  void place_file(const PayloadEntry& entry, const std::string& path) {
    const std::string destination = on_disk(path);
    const auto [first, is_first] = moved_.try_emplace(entry.content, destination);
    const int status = is_first ? rename(entry.content.c_str(), destination.c_str())
                                : link(first->second.c_str(), destination.c_str());
    if (status != 0) fail_errno("cannot write it");
    set_mode(path, safe_mode(entry));
    const timespec times[2] = {{entry.modified, 0}, {entry.modified, 0}};
    if (utimensat(AT_FDCWD, destination.c_str(), times, 0) != 0) fail_errno("cannot set its time");
  }

  std::string root_;
  std::map<std::string, Node> nodes_;
  std::map<std::string, std::string> moved_;  // From scratch files to where they went.
};

}  // namespace

std::vector<std::vector<std::string>> write_file_tree(std::span<const Payload> payloads, const std::string& root) {
  std::multimap<ptrdiff_t, std::pair<const PayloadEntry*, const Payload*>> in_order;
  for (const Payload& payload : payloads) {
    for (const PayloadEntry& entry : payload.entries) {
      const ptrdiff_t turn = entry.kind == Kind::symlink ? std::ranges::count(entry.path, '/') : PTRDIFF_MAX;
      in_order.insert({turn, {&entry, &payload}});
    }
  }
  Tree tree(root);
  std::vector<std::vector<std::string>> files(payloads.size());
  for (const auto& [turn, item] : in_order) {
    const PayloadEntry& entry = *item.first;
    const std::string& package = item.second->package;
    const std::string place =
        with_context(fmt::format("{}: `/{}`", package, entry.path), [&] { return tree.add(entry, package); });
    if (entry.kind == Kind::file) files[item.second - payloads.data()].push_back("/" + place);
  }
  return files;
}

}  // namespace truewheel
