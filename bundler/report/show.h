// What `show` says of a wheel: its tag, what limits it, and what it loads. The JSON has auditwheel's fields.
#pragma once

#include <string>
#include <vector>

#include "base/text/output_format.h"
#include "bundler/contents/wheel_contents.h"
#include "bundler/machine/system_libraries.h"

namespace truewheel {

struct ShowOptions {
  SystemOptions system;
  OutputFormat format = OutputFormat::text;
  bool check_isa = true;
  bool allow_pure = false;
};

struct ShowReport {
  std::string text;
  std::vector<std::string> warnings;
};

ShowReport show_report(const WheelContents& wheel, const MemberAccess& access, const ShowOptions& options);

/// The JSON for a wheel that cannot be shown.
std::string show_error_json(const WheelName& wheel, const std::string& error);

}  // namespace truewheel
