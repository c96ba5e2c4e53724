#include "bundler/audit/python_abi.h"

namespace truewheel {

void audit_python_abi(const WheelContents& /*wheel*/, const MemberAccess& /*access*/, const Resolution& /*resolution*/,
                      Findings& /*findings*/) {}

}  // namespace truewheel
