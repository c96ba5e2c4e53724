// A search path counts folders from the file's own, but an installer chooses the folder of each scheme by itself.
//
//   From, to                    Holds                                   Does not hold
//   purelib, platlib            in a virtual environment                where they are `lib` and `lib64`
//   site-packages, data         in most environments                    after `pip install --target`, or from `lib64`
//   scripts, data               everywhere: `bin` is in the data folder
#pragma once

#include "bundler/audit/audit_rules.h"
#include "bundler/audit/finding.h"
#include "bundler/resolve/resolution.h"

namespace truewheel {

/// Whether one member is in purelib and the other in platlib.
bool are_in_different_sites(const std::string& member, const std::string& other, bool root_is_purelib);

/// Needs that are reached by a path into or out of site-packages, or between purelib and platlib.
void audit_schemes(const WheelContents& wheel, const Resolution& resolution, Findings& findings);

/// With `--site-packages`: siblings that are installed in the other of purelib and platlib.
void audit_sibling_schemes(const WheelContents& wheel, const Resolution& resolution, const AuditRules& rules,
                           Findings& findings);

}  // namespace truewheel
