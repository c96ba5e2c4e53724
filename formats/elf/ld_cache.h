// `/etc/ld.so.cache`, in which ldconfig tells glibc's loader where the system's libraries are (glibc's dl-cache.h).
//
// It is a header, then an entry for each library with the offsets of its name and path, then those strings. Numbers are
// in the target's byte order. Before glibc 2.32, ldconfig put a table in an older format first, which is skipped.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace truewheel {

/// From a library's name to its paths, in the order that the loader tries them.
using LdCache = std::multimap<std::string, std::string>;

/// Leaves out the builds for newer processors. Fails on a file that the loader would ignore.
LdCache parse_ld_cache(std::string_view bytes, bool big_endian);

}  // namespace truewheel
