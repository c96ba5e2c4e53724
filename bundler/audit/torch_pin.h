#pragma once

#include "bundler/audit/audit_rules.h"
#include "bundler/audit/finding.h"
#include "bundler/process/load_graph.h"

namespace truewheel {

/// A wheel that binds to torch's unstable ABI must allow only one minor release of torch.
void audit_torch_pin(const WheelContents& wheel, LoadGraph& graph, const AuditRules& rules, Findings& findings);

}  // namespace truewheel
