// `index list` and `index fetch`.
#pragma once

#include <string>
#include <vector>

#include "base/text/output_format.h"
#include "remote/index/package_index.h"

namespace truewheel {

/// The files for requirements as the user typed them. Extras are refused.
std::vector<ListedFile> find_asked(PackageIndex& index, const std::vector<std::string>& requirements,
                                   FileFilter filter);

std::string file_list(const std::vector<ListedFile>& files, OutputFormat format);

/// Prints the path of each file. One is kept as soon as it is checked, so that a rerun starts where this one stopped.
void fetch_files(const PackageIndex& index, const std::vector<ListedFile>& files, const std::string& folder,
                 bool overwrite);

}  // namespace truewheel
