#include "bundler/audit/torch_pin.h"

namespace truewheel {

void audit_torch_pin(const WheelContents& /*wheel*/, const LoadGraph& /*graph*/, const AuditRules& /*rules*/,
                     Findings& /*findings*/) {}

}  // namespace truewheel
