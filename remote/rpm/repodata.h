// The XML that describes an RPM repository. `repodata/repomd.xml` locates the other files, with their checksums:
// "primary" lists packages with what they provide and require, and "filelists", which may be absent, every path.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formats/elf/architecture.h"
#include "remote/rpm/capability.h"

namespace truewheel {

/// A file of a repository and what it must hash to.
struct RepositoryFile {
  std::string location;  // From the top of the repository.
  std::string algorithm;
  std::string checksum;  // In hexadecimal.
  std::optional<uint64_t> size;
};

/// Fails unless the location stays inside the repository and the checksum is of a kind worth checking.
void require_fetchable(const RepositoryFile& file);

struct RepositoryIndex {
  RepositoryFile primary;
  std::optional<RepositoryFile> filelists;
};

struct RpmPackage {
  std::string name;
  RpmVersion version;
  std::string architecture;
  size_t repository = 0;  // Its place among the repositories given.
  RepositoryFile file;
  std::vector<Capability> provides;      // Its own name and its known paths too.
  std::vector<Capability> requirements;  // The name of a boolean one is its whole text.
  std::vector<Capability> script_requirements;

  /// "numactl-libs-2.0.16-4.el8.x86_64"
  std::string label() const;
};

RepositoryIndex parse_repomd(std::string xml);

/// The packages that can be installed on `architecture`.
std::vector<RpmPackage> parse_primary(std::string xml, const Architecture& architecture);

/// Adds to each package's `provides` those of its paths that are `wanted`.
void add_listed_paths(std::string filelists_xml, const std::function<bool(const std::string&)>& wanted,
                      std::span<RpmPackage> packages);

/// The name under which rpmbuild lists a shared library.
std::string soname_capability(const std::string& soname, const Architecture& architecture);

}  // namespace truewheel
