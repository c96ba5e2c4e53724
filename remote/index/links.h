// The files that an index links to instead of hosting them, such as AMD's ROCm wheels beside PyTorch's.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/python/metadata.h"
#include "remote/index/package_index.h"

namespace truewheel {

/// Refuses an address where `what` belongs, without repeating it: it may hold a password.
void refuse_address(std::string_view text, std::string_view what);

/// A requirement that an index can answer: with a valid specifier and no URL. Anything else is refused.
Requirement parse_index_requirement(std::string_view text);

/// The requirements in a requirements file, without its comments and `--hash` options. Other options are errors.
std::vector<std::string> requirement_lines(std::string_view text);

/// One text for each GPU architecture if `text` holds `{gfx}`, and otherwise `text` alone.
std::vector<std::string> for_each_gpu_arch(const std::string& text, const std::vector<std::string>& archs);

/// What those extras pin, following the extras that the distribution asks of itself. A missing extra is an error
/// if `required`, and otherwise a warning; a requirement that is not pinned is left out with a warning.
std::vector<Requirement> pinned_by_extras(const Metadata& metadata, const std::vector<std::string>& extras,
                                          bool required = true);

/// The METADATA of the newest wheel that matches.
Metadata newest_metadata(PackageIndex& index, const Requirement& requirement, const FileFilter& filter);

/// The files of `asked` and `pinned`, and of whatever their own extras pin in each version. Only a wheel says what its
/// extras are: without one they are an error in `asked`, which the user wrote, and a warning in `pinned`.
std::vector<ListedFile> find_links(PackageIndex& index, const std::vector<Requirement>& asked,
                                   const std::vector<Requirement>& pinned, const FileFilter& filter);

}  // namespace truewheel
