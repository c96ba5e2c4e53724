#pragma once

#include <string_view>

namespace truewheel {

/// Whether a requirement's specifier, such as `>=2.1,!=2.3.*`, allows an installed version (PEP 440). A pre-release
/// counts like any other, as it does for installers once it is installed. Empty text, `@ URL` and text that cannot be
/// read rule nothing out.
bool specifier_allows(std::string_view specifier, std::string_view version);

}  // namespace truewheel
