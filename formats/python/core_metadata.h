// The rules of METADATA's fields (https://packaging.python.org/en/latest/specifications/core-metadata/), as twine and
// PyPI enforce them through the library `packaging`. Installers enforce few of them.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "formats/python/metadata.h"

namespace truewheel {

/// Each names its field. The text is taken to be UTF-8.
std::vector<std::string> core_metadata_defects(const Metadata& metadata);

/// Whether `License-File` is a field of the format that the metadata states. setuptools wrote it long before it was,
/// so twine drops it from older formats.
bool has_licence_files(const Metadata& metadata);

/// The label and the URL of a `Project-URL`.
std::pair<std::string, std::string> split_project_url(std::string_view value);

}  // namespace truewheel
