#pragma once

#include "bundler/audit/audit_rules.h"
#include "bundler/audit/finding.h"
#include "bundler/process/import_order.h"

namespace truewheel {

/// Loading a binary must not bring the libraries of two CUDA major versions into one process.
void audit_cuda_majors(const LoadGraph& graph, ImportOrder& order, const AuditRules& rules, Findings& findings);

}  // namespace truewheel
