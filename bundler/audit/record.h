#pragma once

#include "bundler/contents/wheel_contents.h"
#include "repair/wheel/wheel.h"

namespace truewheel {

struct RecordFault {
  std::string member;
  std::string message;
};

/// Where RECORD and the members disagree. Members that were not hashed are compared by size alone.
std::vector<RecordFault> record_faults(const Wheel& wheel, const WheelContents& contents);

}  // namespace truewheel
