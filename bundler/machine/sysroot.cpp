#include "bundler/machine/sysroot.h"

#include <unistd.h>

#include <set>

#include "base/errors/error.h"
#include "base/system/file.h"
#include "base/text/path_walk.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

/// The libraries, programs and data that a machine's own packages install. They are never the target's.
bool belongs_to_system(const std::string& path) {
  return any_glob_matches({"/bin/*",
                           "/sbin/*",
                           "/etc/*",
                           "/lib/*",
                           "/lib32/*",
                           "/lib64/*",
                           "/usr/bin/*",
                           "/usr/sbin/*",
                           "/usr/include/*",
                           "/usr/lib/*",
                           "/usr/lib32/*",
                           "/usr/lib64/*",
                           "/usr/libexec/*",
                           "/usr/share/*",
                           "/usr/local/bin/*",
                           "/usr/local/sbin/*",
                           "/usr/local/etc/*",
                           "/usr/local/include/*",
                           "/usr/local/lib/*",
                           "/usr/local/lib64/*",
                           "/usr/local/libexec/*",
                           "/usr/local/share/*",
                           "/usr/local/cuda*",
                           "/opt/rocm*",
                           "/opt/amdgpu/*"},
                          normal_path(path) + "/");
}

}  // namespace

Sysroot::Sysroot(const std::string& folder) {
  if (folder.empty()) return;
  if (!is_folder(folder)) refuse("the sysroot `{}` is not a folder", folder);
  folder_ = real_path(folder).value_or(folder);
  if (folder_ == "/") folder_.clear();
}

bool Sysroot::holds(const std::string& host_path) const {
  return host_path == folder_ || host_path.starts_with(folder_ + "/");
}

std::string Sysroot::host_path(const std::string& path) const {
  return holds(path) ? path : folder_ + path;
}

std::string Sysroot::target_path(const std::string& host_path) const {
  return holds(host_path) ? host_path.substr(folder_.size()) : host_path;
}

std::vector<std::string> Sysroot::candidates_for(const std::string& path) const {
  if (holds(path) || belongs_to_system(path)) return {host_path(path)};
  return {host_path(path), path};
}

std::optional<std::string> Sysroot::find(const std::string& path) const {
  for (const std::string& candidate : candidates_for(path)) {
    if (std::optional<std::string> found = resolve(candidate)) return found;
  }
  return std::nullopt;
}

std::optional<std::string> Sysroot::resolve(const std::string& host_path) const {
  const std::string root = holds(host_path) ? folder_ : "";
  const auto on_machine = [&](const std::string& place) { return join_path(root.empty() ? "/" : root, place); };
  const WalkedPath walked = walk_path(host_path.substr(root.size()), [&](const std::string& place) -> PathEntry {
    const std::string path = on_machine(place);
    std::optional<std::string> target = read_link(path);
    // A path of this machine may lead into the sysroot, whose absolute links stay inside it all the same.
    if (target && target->starts_with('/') && root.empty() && holds(path)) target = folder_ + *target;
    return {target || access(path.c_str(), F_OK) == 0, std::move(target)};
  });
  if (walked.end == WalkedPath::End::absent) return std::nullopt;
  if (walked.end == WalkedPath::End::found) {
    const std::string real = on_machine(walked.place);
    const bool strays_to_system = !holds(real) && belongs_to_system(real) && !belongs_to_system(host_path);
    return strays_to_system ? std::nullopt : std::optional(real);
  }

  std::set<std::string> cycle;  // The first links may only lead to it.
  for (size_t i = walked.links.size() / 2; i < walked.links.size(); ++i) cycle.insert(on_machine(walked.links[i]));
  fail("a cycle of symlinks through {}", join_quoted(cycle));
}

std::string Sysroot::resolve_inside(const std::string& path) const {
  return resolve(folder_ + path).value_or("");
}

std::string Sysroot::text_inside(const std::string& path) const {
  return read_file_if_present(resolve_inside(path)).value_or("");
}

}  // namespace truewheel
