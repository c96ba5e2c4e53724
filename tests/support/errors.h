#pragma once

#include <string>

#include "base/errors/error.h"

namespace truewheel {

/// The message of the `Error` that `action` throws, or "" when it throws none.
template <typename Action>
std::string error_of(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

}  // namespace truewheel
