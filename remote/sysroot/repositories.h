#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/system/scratch.h"
#include "remote/rpm/repodata.h"

namespace truewheel {

/// RPM repositories, each a folder or an HTTP address. Nothing is read until it is asked for, and every file but
/// `repomd.xml` is held to the checksum that listed it.
class Repositories {
 public:
  /// As in dnf, `$basearch` in an address stands for the architecture.
  Repositories(const std::vector<std::string>& addresses, const Architecture& architecture);

  size_t count() const { return addresses_.size(); }

  const std::vector<RpmPackage>& packages();

  /// Primary metadata lists few paths. This adds the `wanted` ones from the file lists, which are far larger.
  void add_paths(const std::function<bool(const std::string&)>& wanted);

  /// Passes `use` the path of a verified copy of the file. A download goes to `scratch` and is removed afterwards.
  void with_file(size_t repository, const RepositoryFile& file, ScratchFolder& scratch,
                 const std::function<void(const std::string&)>& use) const;

 private:
  std::string read_metadata(size_t repository, const RepositoryFile& file) const;

  std::vector<std::string> addresses_;
  const Architecture& architecture_;
  std::vector<RepositoryIndex> indexes_;
  std::vector<RpmPackage> packages_;  // In the order of their repositories.
};

}  // namespace truewheel
