// Which distribution's copy of a library a file is pointed at, when it has no `$ORIGIN` path to any.
//
// torch requires NVIDIA's `libcupti.so.13`, and triton, which keeps a copy for itself. The first of these decides:
//   1. the file that the loader finds on this machine, through an absolute search path or `LD_LIBRARY_PATH`;
//   2. the copy whose place such a path names in another environment, such as the build's, which may be gone;
//   3. a copy in a distribution whose version is allowed;
//   4. the copy that has the most of the symbols that the users import;
//   5. one that will be loaded anyway: the wheel's other files reach it, or else another required distribution does;
//   6. the one in the nearest requirement.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "bundler/resolve/required.h"
#include "bundler/resolve/resolution.h"

namespace truewheel {

struct CopyChoice {
  std::vector<const SiblingRule*> copies;  // Nearest first. Each has the one library, of a required distribution.
  std::vector<const SiblingRule*> reached_by_others;
  std::vector<const Binary*> users;
  std::vector<std::string> found_here;  // The files that this machine's loader gives the users.
};

const SiblingRule* choose_sibling_copy(const CopyChoice& choice, const std::vector<RequiredDistribution>& required,
                                       const Target& target);

/// Null for a damaged file too, which the audit of siblings reports.
std::shared_ptr<const ElfFile> elf_unless_damaged(const Distribution& distribution, const std::string& path);

/// Offers each library of a distribution, with its path, until `found` returns true. Damaged ones are passed over.
bool any_library_of(const Distribution& distribution,
                    const std::function<bool(const ElfFile&, const std::string& path)>& found);

}  // namespace truewheel
