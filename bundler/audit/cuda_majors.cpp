#include "bundler/audit/cuda_majors.h"

namespace truewheel {

void audit_cuda_majors(const WheelContents& /*wheel*/, const LoadGraph& /*graph*/, ImportOrder& /*order*/,
                       const AuditRules& /*rules*/, Findings& /*findings*/) {}

}  // namespace truewheel
