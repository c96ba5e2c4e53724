// The libraries of the build machine, or of a sysroot that stands in for the target machine.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "bundler/machine/sysroot.h"
#include "formats/elf/elf_file.h"

namespace truewheel {

struct SystemLibrary {
  std::string path;  // On this machine, with symlinks resolved.
  ElfFile elf;
};

/// What one candidate path holds.
struct Probe {
  const SystemLibrary* library = nullptr;
  std::string rejection;  // Why a file that is there will not do; empty when none is.
};

struct SystemOptions {
  std::string sysroot;
  /// Colon-separated folders that replace the system's own and switch off `LD_LIBRARY_PATH`.
  std::optional<std::string> ldpaths;
};

/// Knows where the target's loader looks, and reads each library once.
class SystemLibraries {
 public:
  SystemLibraries(const Architecture& architecture, Libc libc, const SystemOptions& options);

  const Architecture& architecture() const { return architecture_; }
  const Sysroot& sysroot() const { return sysroot_; }
  /// `AUDITWHEEL_LD_LIBRARY_PATH` then `LD_LIBRARY_PATH`, as folders on this machine.
  const std::vector<std::string>& environment_folders() const { return environment_folders_; }
  /// ld.so.conf and the trusted folders, or musl's path file, as folders on this machine.
  const std::vector<std::string>& default_folders() const { return default_folders_; }
  /// Replaces `$LIB`, which each distribution compiles into its loader, and `$PLATFORM`.
  std::string expand_tokens(const std::string& entry) const;
  /// The folders to try for a manifest's `search`. With a sysroot, this machine's come last.
  std::vector<std::string> search_folders(const std::vector<std::string>& given) const;

  Probe probe(const std::string& host_path);

  struct Lookup {
    const SystemLibrary* library = nullptr;
    std::string path;                   // Where it was found, with links unresolved.
    std::vector<std::string> searched;  // Each folder tried, with the reason a file there was skipped.
  };
  /// Looks for a library: in `first_folders`, then where `dlopen` would. A name with `/` is a path.
  Lookup find(const std::string& name, const std::vector<std::string>& first_folders = {});

 private:
  const Architecture& architecture_;
  Libc libc_;
  Sysroot sysroot_;
  std::string lib_token_;
  std::vector<std::string> environment_folders_;
  std::vector<std::string> default_folders_;
  std::map<std::string, Probe> probes_;
  std::map<std::string, std::unique_ptr<SystemLibrary>> libraries_;
};

}  // namespace truewheel
