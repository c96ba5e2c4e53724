// The tokens in a search path entry, which the two loaders read differently.
//
// glibc knows `$ORIGIN`, `$LIB` and `$PLATFORM`, each also in braces. Without braces a token ends at the first
// character that cannot be part of a name, and before glibc 2.28 only at a slash. Any other `$` is plain text.
// musl knows only `$ORIGIN`, whatever follows it, and ignores the whole path if it has any other `$`.
//
//   Entry            glibc 2.28           glibc 2.27           musl
//   $ORIGIN/lib      /pkg/lib             /pkg/lib             /pkg/lib
//   $ORIGIN.libs     /pkg.libs            plain text           /pkg.libs
//   $ORIGIN_libs     plain text           plain text           /pkg_libs
//   $ORIGIN/$LIB     /pkg/lib64 or kin    /pkg/lib64 or kin    no path at all
#pragma once

#include <string>
#include <string_view>

#include "formats/elf/architecture.h"

namespace truewheel {

/// The entry as that loader means it, spelt so that every loader agrees: a token that is not a whole part of the path
/// gets braces, and `/$ORIGIN` loses its idle slash. The functions below take entries in this spelling.
std::string portable_spelling(std::string_view entry, Libc libc);

/// Replaces `$NAME` and `${NAME}`.
std::string replace_token(const std::string& entry, const std::string& token, std::string_view value);

/// Whether the entry starts at the file's own folder.
bool starts_at_origin(std::string_view entry);

/// Whether it has a token whose value differs between glibc systems, or one that makes musl ignore the path.
bool has_unportable_token(const std::string& entry, Libc libc);

}  // namespace truewheel
