// What `check --pypi` adds. It leaves out whether the description renders, which `twine check` shows, and all that
// depends on PyPI's state: the project's name and quota, the files that it has, and whether it takes the newest
// `Metadata-Version` yet.
#pragma once

#include "bundler/audit/finding.h"
#include "bundler/contents/wheel_contents.h"

namespace truewheel {

/// What PyPI demands of an upload. Its limits on the size of the file are in size_budget.h.
void audit_pypi_rules(const WheelContents& wheel, const MemberAccess& access, Findings& findings);

}  // namespace truewheel
