#pragma once

#include <optional>
#include <string>
#include <vector>

namespace truewheel {

/// Maps the target's absolute paths to files of this machine.
class Sysroot {
 public:
  /// `folder` is "" for this machine itself. Any other must exist.
  explicit Sysroot(const std::string& folder = "");

  /// Resolved and without a trailing slash; "" for this machine.
  const std::string& folder() const { return folder_; }
  bool holds(const std::string& host_path) const;
  /// A path of the target as a path on this machine. One that is already inside the sysroot stays.
  std::string host_path(const std::string& path) const;
  /// The reverse.
  std::string target_path(const std::string& host_path) const;
  /// An absolute path that the user or a file names, as the paths to try: inside the sysroot, then on this machine,
  /// where a cross build's own files lie. This machine's system folders and GPU toolkits are never tried.
  std::vector<std::string> candidates_for(const std::string& path) const;
  /// The first of those that exists, resolved.
  std::optional<std::string> find(const std::string& path) const;
  /// Resolves the symlinks of a path on this machine. Inside the sysroot, absolute links and `..` stay inside it.
  /// Nothing when the file is absent, or when links lead past a sysroot to this machine's system folders. A cycle of
  /// links is an error that names it.
  std::optional<std::string> resolve(const std::string& host_path) const;
  /// The same for an absolute path of the target, which is looked for only inside the sysroot. "" when it is absent.
  std::string resolve_inside(const std::string& path) const;
  /// The text of that file; "" when it is absent or the user may not read it.
  std::string text_inside(const std::string& path) const;

 private:
  std::string folder_;
};

}  // namespace truewheel
