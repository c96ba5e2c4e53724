// Where members land once a wheel is installed. Search paths must be worked out there, not in the archive:
// `x.data/platlib/pkg/ext.so` becomes `pkg/ext.so`.
//
// Installed paths are absolute paths in an imaginary environment, unrelated to any folder of this machine.
#pragma once

#include <string>
#include <string_view>

namespace truewheel {

std::string installed_path(std::string_view member);

/// The installed path of a folder given relative to site-packages, such as `nvidia/cu13/lib` or `../..`.
std::string site_path(std::string_view relative);
bool is_in_site_packages(std::string_view installed);
bool is_script(std::string_view installed);

/// The search path entry that leads from one installed folder to another: `$ORIGIN/../x.libs`.
std::string origin_entry(std::string_view from_folder, std::string_view to_folder);
/// The reverse. It also knows `lib/python3.12/site-packages` for the environment's site-packages.
std::string folder_reached(const std::string& entry, std::string_view from_folder);
/// Replaces `$NAME` and `${NAME}` in a search path entry.
std::string replace_token(const std::string& entry, const std::string& token, std::string_view value);
/// Whether the loader takes a search path entry to start at the file's own folder.
bool starts_at_origin(std::string_view entry);

}  // namespace truewheel
