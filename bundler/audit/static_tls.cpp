#include "bundler/audit/static_tls.h"

namespace truewheel {

void audit_static_tls(const LoadGraph& /*graph*/, Findings& /*findings*/) {}

}  // namespace truewheel
