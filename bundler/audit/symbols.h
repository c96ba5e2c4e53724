// The findings about imports that nothing defines.
#pragma once

#include "bundler/audit/finding.h"
#include "bundler/process/symbol_verdict.h"

namespace truewheel {

void audit_symbols(const WheelContents& wheel, LoadGraph& graph, ImportOrder& order, Findings& findings);

/// The `symbol-missing` finding for a verdict of that kind.
Finding missing_symbol_finding(const SymbolVerdict& verdict, Libc libc);

}  // namespace truewheel
