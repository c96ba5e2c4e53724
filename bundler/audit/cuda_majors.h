#pragma once

#include "bundler/audit/audit_rules.h"
#include "bundler/audit/finding.h"
#include "bundler/process/import_order.h"

namespace truewheel {

void audit_cuda_majors(const WheelContents& wheel, const LoadGraph& graph, ImportOrder& order, const AuditRules& rules,
                       Findings& findings);

}  // namespace truewheel
