// The libraries of the build machine, or of a sysroot that stands in for the target machine.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "bundler/machine/sysroot.h"
#include "formats/elf/elf_file.h"
#include "formats/elf/ld_cache.h"

namespace truewheel {

struct SystemLibrary {
  std::string path;  // On this machine, with symlinks resolved.
  ElfFile elf;
};

/// What one candidate path holds.
struct Probe {
  const SystemLibrary* library = nullptr;
  std::string rejection;  // Why a file that is there will not do; empty when none is.
  /// The real loader takes the file, even if it then fails on it. glibc's passes over only other architectures.
  bool stops_loader = false;
};

struct SystemOptions {
  std::string sysroot;
  /// Colon-separated folders that replace the system's own and switch off `LD_LIBRARY_PATH`.
  std::optional<std::string> ldpaths;
  /// Find only what the real loader would. A repair goes on where the loader gives up, since its edits mend the cause.
  bool exact = false;
  /// `AUDITWHEEL_LD_LIBRARY_PATH`, which no loader reads.
  bool reads_auditwheel_path = true;
};

/// Knows where the target's loader looks, and reads each library once.
class SystemLibraries {
 public:
  SystemLibraries(const Architecture& architecture, Libc libc, const SystemOptions& options);

  const Architecture& architecture() const { return architecture_; }
  const Sysroot& sysroot() const { return sysroot_; }
  bool is_exact() const { return exact_; }
  /// `AUDITWHEEL_LD_LIBRARY_PATH` then `LD_LIBRARY_PATH`, as folders on this machine.
  const std::vector<std::string>& environment_folders() const { return environment_folders_; }
  /// The loader's last resort, as folders on this machine: where ld.so.cache has the name, the folders of ld.so.conf,
  /// and those that are built in; or musl's path file. DF_1_NODEFLIB skips the built-in ones and all below them.
  std::vector<std::string> system_folders(const std::string& name, bool skips_built_in = false) const;
  /// Whether the library is where a distribution's own packages put theirs, so that no set-up is needed to find it.
  bool has_built_in(const std::string& name);
  bool is_built_in(const std::string& host_folder) const;
  /// Replaces `$LIB`, which each distribution compiles into its loader, and `$PLATFORM`.
  std::string expand_tokens(const std::string& entry) const;
  /// The folders to try for a manifest's `search`. With a sysroot, this machine's come last.
  std::vector<std::string> search_folders(const std::vector<std::string>& given) const;

  Probe probe(const std::string& host_path);
  /// Later probes reject that file, by whatever path they reach it. `path` is its `SystemLibrary::path`.
  void pass_over(const std::string& path, const std::string& reason) { passed_over_.emplace(path, reason); }
  /// Sorted. Each folder is listed once.
  const std::vector<std::string>& names_in(const std::string& host_folder);

  struct Lookup {
    const SystemLibrary* library = nullptr;
    std::string path;                   // Where it was found, with links unresolved.
    std::vector<std::string> searched;  // Each folder tried, with the reason a file there was skipped.
  };
  /// Looks for a library: in `first_folders`, then where `dlopen` would. A name with `/` is a path.
  Lookup find(const std::string& name, const std::vector<std::string>& first_folders = {});

 private:
  const Probe& read_candidate(const std::string& host_path);
  void add_listed(const std::string& list, std::string_view separators, std::vector<std::string>& folders) const;

  const Architecture& architecture_;
  Libc libc_;
  Sysroot sysroot_;
  bool exact_;
  std::string lib_token_;
  std::vector<std::string> environment_folders_;
  std::optional<LdCache> cache_;
  std::vector<std::string> configured_folders_;
  std::vector<std::string> built_in_folders_;
  std::map<std::string, std::vector<std::string>> listings_;
  std::map<std::string, Probe> probes_;
  std::map<std::string, std::string> passed_over_;
  std::map<std::string, std::unique_ptr<SystemLibrary>> libraries_;
};

}  // namespace truewheel
