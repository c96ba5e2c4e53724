// The two halves of prioritized text, on files: what the linker is told, and the count of what it did.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sdk/text_order/text_order.h"

namespace truewheel {

/// Prints the ordering file, or writes it to `output` if that has other text.
void write_ordering_file(const std::string& list, Linker linker, const std::optional<std::string>& output);

/// Prints a line for each link map. Fails when the maps together have none of the list placed, or less than
/// `least_share` of it, and warns of less than half.
void report_placement(const std::string& list, const std::vector<std::string>& maps, double least_share);

}  // namespace truewheel
