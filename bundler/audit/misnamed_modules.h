// A file that defines a module which the package imports, under a name that Python never looks for.
//
// CMake and Cargo write `lib_ext.so` unless they are told otherwise. It has `PyInit__ext`, and `import _ext` fails.
#pragma once

#include "bundler/abi/module_uses.h"
#include "bundler/audit/finding.h"

namespace truewheel {

void audit_misnamed_modules(const WheelContents& wheel, const MemberAccess& access, const Resolution& resolution,
                            Findings& findings);

}  // namespace truewheel
