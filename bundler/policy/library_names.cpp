#include "bundler/policy/library_names.h"

#include <string_view>

namespace truewheel {

std::string without_bundling_hashes(std::string stem) {
  constexpr size_t length = 9;
  while (stem.size() > length && stem.find_last_not_of("0123456789abcdef") == stem.size() - length &&
         stem[stem.size() - length] == '-') {
    stem.resize(stem.size() - length);
  }
  return stem;
}

std::string version_in_name(const std::string& name) {
  constexpr std::string_view mark = ".so.";
  const size_t at = name.find(mark);
  return at == std::string::npos ? "" : name.substr(at + mark.size());
}

}  // namespace truewheel
