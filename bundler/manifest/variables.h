#pragma once

#include <string>
#include <string_view>

namespace truewheel {

/// Replaces `${NAME}` and `${NAME:-default}` from the environment; `$${` stands for a literal `${`.
/// A variable that is unset or empty and has no default is an error.
std::string expand_environment(std::string_view text);

}  // namespace truewheel
