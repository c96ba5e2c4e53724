// Where a member is once the wheel is installed, in the terms of formats/python/installed_path.h.
#pragma once

#include <string>
#include <string_view>

namespace truewheel {

std::string installed_folder(std::string_view member);
/// Whether it is installed in site-packages, as `x.data/platlib/a.so` is and `x.data/data/lib/a.so` is not.
bool is_in_site(std::string_view member);
/// `pkg/a.so` for `x.data/platlib/pkg/a.so`. It starts with `..` for a member outside site-packages.
std::string path_from_site(std::string_view member);
/// Whether it is a build for newer processors, which glibc's loader picks by itself in place of the baseline copy.
bool is_hwcaps_build(std::string_view member);

}  // namespace truewheel
