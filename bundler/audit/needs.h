#pragma once

#include "bundler/audit/audit_rules.h"
#include "bundler/audit/finding.h"
#include "bundler/process/import_order.h"

namespace truewheel {

/// Whether each needed library is supplied, within reach, and has the symbol versions that are asked of it.
void audit_needs(LoadGraph& graph, ImportOrder& order, Findings& findings);

}  // namespace truewheel
