#pragma once

namespace truewheel {

/// For people, or for programs.
enum class OutputFormat { text, json };

}  // namespace truewheel
