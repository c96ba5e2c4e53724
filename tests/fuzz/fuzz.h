// What the targets share. Input may be refused with an `Error`; any other exception, and any broken rule, is a finding.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string_view>

#include "base/errors/error.h"

namespace truewheel {

/// Each target defines this.
void fuzz(std::string_view input);

inline void require(bool holds, const char* rule) {
  if (holds) return;
  std::fprintf(stderr, "broken rule: %s\n", rule);
  std::abort();
}

/// What `action` returns, or nothing when it refuses its input.
template <typename Action>
auto unless_refused(const Action& action) -> std::optional<decltype(action())> {
  try {
    return action();
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace truewheel

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {  // NOLINT: libFuzzer names it.
  truewheel::fuzz({reinterpret_cast<const char*>(data), size});
  return 0;
}
