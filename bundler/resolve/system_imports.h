// Imports whose version, if they have one, does not say which system they need. Their names must.
#pragma once

#include <functional>
#include <vector>

#include "bundler/resolve/resolution.h"

namespace truewheel {

struct SystemImport {
  const Binary* binary;
  const Import* import;
};

/// Of the required imports that `is_of_interest` picks, those that only the system's runtime libraries can meet:
/// nothing in the wheel defines them, and their binary is never loaded with a library that was not read, which could.
std::vector<SystemImport> imports_left_to_system(const Resolution& resolution,
                                                 const std::function<bool(const Import&)>& is_of_interest);

struct LateMuslImport {
  const Binary* binary;
  std::string_view symbol;
  std::string_view release;
};

/// Those that came with a release of musl after `release`.
std::vector<LateMuslImport> imports_after_musl(const Resolution& resolution, std::string_view release);

}  // namespace truewheel
