#include "repair/wheel/inputs.h"

#include "base/system/file.h"

namespace truewheel {

void require_not_an_input(const std::string& report, std::vector<std::string> wheels, const ManifestSources& manifest) {
  wheels.insert(wheels.end(), manifest.paths.begin(), manifest.paths.end());
  for (const std::string& input : wheels) {
    if (same_file(input, report)) refuse("the report would replace the input `{}`", input);
  }
}

}  // namespace truewheel
