// Slash-separated paths as text. Nothing here looks at a file system.
#pragma once

#include <string>
#include <string_view>

namespace truewheel {

std::string base_name(std::string_view path);
/// What precedes the first dot of the file's name: `libx` for `lib/libx.so.1`.
std::string stem_of(std::string_view path);
/// "" for a bare name, "/" for a name in the root.
std::string folder_of(std::string_view path);
std::string join_path(std::string_view folder, std::string_view name);
/// Without `.`, doubled or trailing slashes, and with `..` folded. A relative path keeps leading `..`; "." becomes "".
std::string normal_path(std::string_view path);
/// The way from one normal folder to another; "" when they are the same.
std::string relative_path(std::string_view from, std::string_view to);
/// True for a relative path with no empty, `.` or `..` part, backslash or control character.
bool is_plain_relative_path(std::string_view path);
/// The same, with no slash.
bool is_plain_file_name(std::string_view name);

}  // namespace truewheel
