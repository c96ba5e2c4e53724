// The platform tags of an edited wheel. Whether they are earned is for the audit of the output to say.
#pragma once

#include <string>
#include <vector>

#include "bundler/policy/target.h"

namespace truewheel {

/// The tags in `--plat` values, which may be joined by `.` as in a file name. Refuses any but Linux tags and `any`.
std::vector<std::string> parse_platforms(const std::vector<std::string>& values);
/// Gives the wheel's architecture to the tags that name none.
std::vector<std::string> complete_platforms(const std::vector<std::string>& platforms, const WheelContents& wheel);

/// The machine that a tag names; `usual_libc` stands in for plain `linux`. Refuses a tag under which no binary runs.
Target target_of_platform(const std::string& platform, Libc usual_libc);

/// Refuses tags under which a binary that runs today would become mere data.
void require_binaries_run(const WheelContents& wheel, const std::vector<std::string>& platforms);

}  // namespace truewheel
