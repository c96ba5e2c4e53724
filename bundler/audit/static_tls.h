#pragma once

#include "bundler/audit/finding.h"
#include "bundler/process/load_graph.h"

namespace truewheel {

/// Modules and libraries that `dlopen` refuses for their initial-exec thread-local data, or for that of what they need.
void audit_static_tls(const LoadGraph& graph, Findings& findings);

}  // namespace truewheel
