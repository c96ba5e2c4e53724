#include "formats/python/torch_build.h"

#include "base/text/text.h"

namespace truewheel {

TorchBuild parse_torch_build(std::string_view version_py) {
  return {.version = quoted_value(version_py, "__version__"),
          .cuda = quoted_value(version_py, "cuda"),
          .hip = quoted_value(version_py, "hip")};
}

std::string quoted_value(std::string_view text, std::string_view name) {
  for (const std::string_view line : split_lines(text)) {
    if (trim(line.substr(0, line.find_first_of(":="))) != name) continue;
    const size_t open = line.find_first_of("'\"");
    if (open == std::string_view::npos) return "";
    return std::string(line.substr(open + 1, line.find(line[open], open + 1) - open - 1));
  }
  return "";
}

}  // namespace truewheel
