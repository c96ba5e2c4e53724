// SPDX licence expressions as PEP 639 takes them, such as `MIT OR (Apache-2.0 WITH LLVM-exception)`.
#pragma once

#include <string>
#include <string_view>

namespace truewheel {

/// The expression with SPDX's letter case and spacing. Fails, with the cause, on any other text.
std::string normal_licence_expression(std::string_view text);

}  // namespace truewheel
