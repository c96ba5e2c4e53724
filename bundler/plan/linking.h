// The edits that make each binary find, from its installed place, exactly the files that were resolved for it.
#pragma once

#include "formats/elf/elf_edit.h"
#include "bundler/resolve/resolution.h"

namespace truewheel {

/// The search path that the `[[search-path]]` tables give a member, if any covers it.
std::optional<std::vector<std::string>> declared_search_path(const std::string& member, const Manifest& manifest,
                                                             const std::string& lib_dir);

struct Linking {
  ElfEdit edit;
  std::vector<std::string> reasons;
  /// Set for a program in the scripts folder, which has no fixed place relative to site-packages and so must move
  /// there.
  std::string moved_to;
};

struct LinkingRules {
  const Manifest& manifest;
  std::map<const LibraryRule*, const Binary*> declared;  // The binary that meets each declaration.
  std::string scripts_dir;
  std::set<std::string> places;  // The installed path of every binary.
};

/// Every binary must have its member by now. A file that needs no change gets an empty edit.
Linking plan_linking(const Binary& binary, const LinkingRules& rules, Problems& problems);

/// The script that stands in for a moved program.
std::string launcher_script(const std::string& program);

}  // namespace truewheel
