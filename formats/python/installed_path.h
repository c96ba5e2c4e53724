// Where members land once a wheel is installed. Search paths must be worked out there, not in the archive:
// `x.data/platlib/pkg/ext.so` becomes `pkg/ext.so`.
//
// Installed paths are absolute paths in an imaginary environment, unrelated to any folder of this machine.
#pragma once

#include <string>
#include <string_view>

namespace truewheel {

/// `x.data/scripts/tool` in its three parts. A member at the wheel's root has only the last.
struct SchemePath {
  std::string_view data_folder;
  std::string_view scheme;
  std::string_view rest;
};

/// The result points into `member`.
SchemePath scheme_path(std::string_view member);
/// The name for `rest` in another scheme of the `.data` folder that holds `member`.
std::string in_scheme(std::string_view member, std::string_view scheme, std::string_view rest);

/// `wheel_info` is the text of WHEEL.
bool says_root_is_purelib(std::string_view wheel_info);
/// "purelib", "platlib", "scripts" and so on, also for a member at the root. The first two are one folder in a virtual
/// environment, and `lib` and `lib64` in the system's Python of Fedora and its kin. Installed paths take them for one.
std::string_view scheme_of(std::string_view member, bool root_is_purelib);

std::string installed_path(std::string_view member);

/// The installed path of a folder given relative to site-packages, such as `nvidia/cu13/lib` or `../..`.
std::string site_path(std::string_view relative);
/// The reverse, which is how RECORD spells an installed path: `pkg/ext.so`, or `../../../bin/tool`.
std::string relative_to_site(std::string_view installed);
bool is_in_site_packages(std::string_view installed);
bool is_script(std::string_view installed);

/// The search path entry that leads from one installed folder to another: `$ORIGIN/../x.libs`.
std::string origin_entry(std::string_view from_folder, std::string_view to_folder);
/// The reverse. It also knows `lib/python3.12/site-packages` for the environment's site-packages.
std::string folder_reached(const std::string& entry, std::string_view from_folder);

}  // namespace truewheel
