#pragma once

#include "bundler/audit/audit_rules.h"
#include "bundler/audit/finding.h"
#include "bundler/process/load_graph.h"

namespace truewheel {

void audit_torch_pin(const WheelContents& wheel, const LoadGraph& graph, const AuditRules& rules, Findings& findings);

}  // namespace truewheel
