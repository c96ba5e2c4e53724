// What keeps the dynamic loader from loading a binary, though every library that it needs is there.
#pragma once

#include "bundler/audit/finding.h"
#include "bundler/resolve/resolution.h"

namespace truewheel {

/// Files that no loader takes, and needs that something stands in the way of.
void audit_loading(const Resolution& resolution, Findings& findings);

/// What needs a later musl than ordinary systems with the tag `musllinux_1_2` have.
void audit_musl_release(const Resolution& resolution, Findings& findings);

}  // namespace truewheel
