// Applies patches to a set of files: the members of a wheel, or a source folder.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/patch/unified_diff.h"

namespace truewheel {

/// The largest file that a patch may change.
constexpr size_t max_patched_size = 64 << 20;

struct Patch {
  std::string name;  // For messages.
  std::vector<FilePatch> files;
};

Patch read_patch(const std::string& path);

/// A file's text, or nothing when there is no such file.
using TextReader = std::function<std::optional<std::string>(const std::string&)>;

/// The new text of each file that the patches change, applied in order. A patch that is already there in full is
/// passed over, so that a rerun is safe; one that is there in part is an error.
std::map<std::string, std::string> patched_texts(const std::vector<Patch>& patches, const TextReader& read);

}  // namespace truewheel
