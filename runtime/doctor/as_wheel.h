// The audit of `check`, over a distribution that is installed.
//
// The audit takes a wheel, so one is put together from RECORD and the disk. It has this environment's tags in place of
// its own, and a file outside site-packages gets a scheme: `../../../bin/tool` is `installed.data/data/bin/tool`.
#pragma once

#include "runtime/doctor/examination.h"

namespace truewheel {

struct AsWheel {
  WheelContents contents;
  MemberAccess access;
  std::optional<std::vector<Distribution>> others;
};

/// A wheel that is tagged for the environment's Python and machine, and that requires its `lenders` in any version.
AsWheel as_wheel(const Installed& installed, const InstalledSet& lenders, const Environment& environment);
/// The path in RECORD of one of its members.
std::string recorded_for(const std::string& member);

/// By its own tags. A wheel for any platform may carry binaries for several, and choose as it runs.
bool is_tagged_for_one_platform(const Installed& installed);

/// Every finding of `audit_binaries` for that wheel, with members named as RECORD names them.
std::vector<Finding> audit_as_wheel(const Installed& installed, const InstalledSet& lenders,
                                    const Environment& environment);

}  // namespace truewheel
