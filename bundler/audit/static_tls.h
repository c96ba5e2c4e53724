#pragma once

#include "bundler/audit/finding.h"
#include "bundler/process/import_order.h"

namespace truewheel {

/// Modules and libraries that `dlopen` refuses for their initial-exec thread-local data, or for that of what they need.
void audit_static_tls(const LoadGraph& graph, ImportOrder& order, Findings& findings);

}  // namespace truewheel
