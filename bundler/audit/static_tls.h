#pragma once

#include "bundler/audit/finding.h"
#include "bundler/process/load_graph.h"

namespace truewheel {

void audit_static_tls(const LoadGraph& graph, Findings& findings);

}  // namespace truewheel
