// Python environments of this machine, found by their layout. No Python runs.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace truewheel {

/// The site-packages folders of `VIRTUAL_ENV`, `CONDA_PREFIX` and the Python on `PATH`, in that order.
std::vector<std::string> active_site_folders();

/// The nearest folder above a file that has distributions installed in it.
std::optional<std::string> site_folder_above(const std::string& path);

}  // namespace truewheel
