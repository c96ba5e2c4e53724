// musl has no symbol versions, so the names that a file imports are all that tells which release it needs.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace truewheel {

/// The release that brought the function, such as "1.2.3", if that is 1.2.0 or later.
std::optional<std::string_view> first_musl_with(const std::string& symbol);

/// Whether it is one of glibc's functions that compilers and headers call unasked, and that no musl has.
bool is_glibc_only(const std::string& symbol);

inline bool some_musl_lacks(const std::string& symbol) {
  return first_musl_with(symbol) || is_glibc_only(symbol);
}

}  // namespace truewheel
