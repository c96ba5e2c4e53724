// Loads installed binaries on paper, as this machine's dynamic loader would in this process's environment.
//
// The audit of a wheel asks what holds on every user's machine. Here there is one machine, so each need has one answer:
// a file on its disk, or none. The search order is that of bundler/loader/search_order.h. The interpreter counts as
// the file that opens each library, so its DT_RPATH is inherited (conda relies on that) and what it has loaded is
// there.
#pragma once

#include <deque>
#include <map>
#include <unordered_map>

#include "base/system/file.h"
#include "bundler/loader/search_order.h"
#include "bundler/policy/target.h"
#include "runtime/environment/installed.h"

namespace truewheel {

/// A file where the loader may look.
struct DiskFile {
  std::string path;
  std::shared_ptr<const ElfFile> elf;  // Null when it is damaged or not ELF.
  const Installed* owner = nullptr;    // Null for a file that no RECORD lists.
  std::string recorded;                // Its path in the owner's RECORD.
  ExpandedPath search_path;

  /// The recorded path, else the whole one.
  std::string name() const;
  /// "`torch/lib/libc10.so` of torch 2.16.0", or "`/usr/lib/libz.so.1`".
  std::string label() const;
  bool is_module() const { return is_extension_module(*elf, path); }
};

/// One DT_NEEDED entry, and its answer.
struct Link {
  const DiskFile* needer;
  const std::string* name;
  const DiskFile* library = nullptr;      // Null when the load fails here.
  const DiskFile* obstacle = nullptr;     // The search ends on this file, which cannot be loaded.
  bool is_by_variable = false;            // `LD_LIBRARY_PATH` led to the library.
  const DiskFile* shadowed = nullptr;     // The installed file that it would be without that variable.
  bool is_earlier = false;                // The packages' code has loaded the library before, so no search is made.
  const DiskFile* forestalled = nullptr;  // What `LD_LIBRARY_PATH` would have led to, but for that.
};

/// A process that opens or starts one file, and nothing else.
struct Load {
  const DiskFile* root;
  std::vector<Link> links;
  std::vector<const DiskFile*> scope;  // Every file in which a symbol is looked for.

  bool meets(const ElfFile& user, const Import& import, Libc libc) const;
};

class MachineLoader {
 public:
  /// `interpreter` is "" when it is not known. The results point into `installed`.
  MachineLoader(const std::string& interpreter, const std::vector<Installed>& installed);

  /// The interpreter's architecture and libc, or else this machine's.
  const Target& target() const { return target_; }
  /// Null when it is not known, or is no ELF file.
  const DiskFile* interpreter() const { return interpreter_; }
  /// One for each installed module and program, and each installed library that none of the others loads.
  const std::vector<Load>& loads() const { return loads_; }
  /// Null when the target cannot load it.
  const DiskFile* file_of(const InstalledBinary& binary) const;
  const DiskFile* file_of(const Installed& owner, const std::string& recorded) const;
  /// The installed libraries that have this file name or SONAME.
  std::vector<const DiskFile*> installed_as(const std::string& name) const;
  /// What `dlopen` in the interpreter would get, or null.
  const DiskFile* open(const std::string& name);
  /// Whether the library is known to be in the process already, so that nothing can come before it.
  bool is_settled(const Link& link) const;

  /// Replaces the load of `root` with one in a process that has opened these first.
  void reload_after(const std::vector<const DiskFile*>& opened, const DiskFile& root);

 private:
  struct Opened : LoadedFile {
    const DiskFile* file;
  };
  /// What a process holds: its files, and the answer to each name that it has looked for.
  struct Process {
    std::vector<const DiskFile*> files;
    std::unordered_map<std::string, Link> by_name;
  };

  void add_installed(const Installed& installed);
  void start_interpreter(const std::string& path);
  void load_all();
  void reload_after_lender(Load& alone);
  Load load(const DiskFile& root, Process& process, const LoadedFile* opener);
  Link search(const std::string& name, const Opened& needer);
  const DiskFile* file_at(const std::string& folder, const std::string& name);
  DiskFile& store(DiskFile file);

  Target target_;
  SystemLibraries system_;
  std::deque<DiskFile> files_;
  std::unordered_map<std::string, std::optional<FileIdentity>> folders_;
  /// Not by the file's own identity: hard links to one file each have their own `$ORIGIN`.
  std::map<std::pair<FileIdentity, std::string>, const DiskFile*> by_place_;
  std::unordered_map<const InstalledBinary*, const DiskFile*> by_binary_;
  std::multimap<std::string, const DiskFile*> by_name_;
  std::vector<const DiskFile*> installed_;
  const DiskFile* interpreter_ = nullptr;
  ExpandedPath no_path_;
  Opened in_python_{{&no_path_, nullptr}, nullptr};
  Process python_;
  std::vector<Load> loads_;
};

}  // namespace truewheel
