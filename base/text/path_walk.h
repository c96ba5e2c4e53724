// Resolves a path as the kernel would under chroot (path_resolution(7)): `..` and absolute links stay below the root.
// With `/lib64 -> /usr/lib64`, the path `/lib64/../share` leads to `usr/share`.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace truewheel {

/// The kernel's own limit.
constexpr size_t max_link_hops = 40;

struct WalkedPath {
  enum class End { found, absent, cycle };
  End end = End::found;
  std::string place;               // Relative to the root, with no link in it.
  std::vector<std::string> links;  // Each one followed, in order.
};

/// What is at one place.
struct PathEntry {
  bool exists = true;
  std::optional<std::string> link_target;
};

/// `look_at` is asked about each place on the way, relative to the root.
WalkedPath walk_path(std::string_view path, const std::function<PathEntry(const std::string& place)>& look_at);

}  // namespace truewheel
