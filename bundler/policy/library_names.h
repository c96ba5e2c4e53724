// What the name of a library's file tells.
//
// A repair puts a dash and eight digits of a hash before the first dot, so `libgio-2.0.so.0` is bundled as
// `libgio-2-1a2b3c4d.0.so.0`. A wheel that was repaired twice may have two hashes there.
#pragma once

#include <string>
#include <string_view>

namespace truewheel {

/// `libx` for `libx-1a2b3c4d`.
inline std::string without_bundling_hashes(std::string stem) {
  constexpr size_t length = 9;
  while (stem.size() > length && stem.find_last_not_of("0123456789abcdef") == stem.size() - length &&
         stem[stem.size() - length] == '-') {
    stem.resize(stem.size() - length);
  }
  return stem;
}

/// `libgio-2.0.so.0` for `libgio-2-1a2b3c4d.0.so.0`.
inline std::string name_without_hashes(const std::string& name) {
  const std::string stem = name.substr(0, name.find('.'));
  return without_bundling_hashes(stem) + name.substr(stem.size());
}

/// What follows `.so.`, or "".
inline std::string version_in_name(const std::string& name) {
  constexpr std::string_view mark = ".so.";
  const size_t at = name.find(mark);
  return at == std::string::npos ? "" : name.substr(at + mark.size());
}

}  // namespace truewheel
