#include "formats/python/specifier.h"

#include "formats/python/version.h"

namespace truewheel {

bool specifier_allows(std::string_view specifier, std::string_view version) {
  const std::optional<Version> parsed = parse_version(version);
  return !parsed || !is_specifier(specifier) || Specifier(specifier).allows(*parsed);
}

}  // namespace truewheel
