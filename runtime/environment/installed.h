// The distributions of an environment, with their binaries as they are on disk.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "bundler/contents/wheel_contents.h"
#include "formats/python/distribution.h"
#include "formats/python/record.h"

namespace truewheel {

/// A file that RECORD lists, and that is ELF or is named as a library.
struct InstalledBinary {
  RecordRow row;
  std::optional<uint64_t> size;        // Nothing when it is absent.
  std::shared_ptr<const ElfFile> elf;  // Null when it is absent, damaged or not ELF.
  std::string damage;
};

struct Installed {
  Distribution distribution;
  std::vector<RecordRow> record;
  std::vector<InstalledBinary> binaries;
  /// Why some or all of its files are not known, as the end of a sentence about it.
  std::string unread;
  /// Whether the disk should be as RECORD says. conda and the system's packagers move and patch files afterwards.
  bool keeps_record = true;
  bool is_editable = false;

  /// "torch 2.16.0".
  std::string label() const { return distribution.name + " " + distribution.version; }
  /// On this machine.
  std::string path_of(const std::string& recorded) const;
  /// Whether a library of that name could be among the files that are not known.
  bool may_hide(const std::string& library) const;
};

/// A file of its `.dist-info`, such as `/RECORD`. Nothing when it is absent; one that cannot be read is an error.
std::optional<std::string> own_text(const Distribution& distribution, const std::string& slash_and_name);

/// Reads the tables of every binary, on all cores. A distribution that an earlier folder has too is left out.
std::vector<Installed> read_installed(const std::vector<std::string>& sites);

/// The first of that name, in any spelling; or null.
const Installed* find_installed(const std::vector<Installed>& installed, const std::string& name);

}  // namespace truewheel
