#pragma once

#include "bundler/plan/plan.h"
#include "repair/wheel/wheel.h"

namespace truewheel {

/// Fails unless `output` is a ZIP that the strictest readers take, and differs from `input` in exactly the planned
/// members and RECORD. All others must keep their CRC, size, mode and order.
/// The writer copies those CRCs from the input's headers, so this finds a wrong plan or order, and not a wrong copy.
void require_only_planned_changes(const Wheel& input, const Plan& plan, const Wheel& output);

}  // namespace truewheel
