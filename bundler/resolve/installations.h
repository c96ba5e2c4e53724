// Where an installer accepts a wheel, in the terms of markers.
//
// `cp312-cp312-manylinux_2_28_aarch64` has one installation: CPython 3.12 on aarch64 Linux, with any patch release and
// kernel. `cp310-abi3` and `py3-none` have one for each minor release that `Requires-Python` allows, future ones too.
#pragma once

#include <string>
#include <vector>

#include "bundler/contents/wheel_contents.h"
#include "formats/python/marker.h"

namespace truewheel {

struct Installation {
  std::string python;         // "3.12"; empty when the tags do not say.
  MarkerVariables variables;  // Without `extra`.
};

/// Never empty. They differ only in the variables that have `python` in their names, oldest first.
std::vector<Installation> installations_of(const WheelContents& wheel);

}  // namespace truewheel
