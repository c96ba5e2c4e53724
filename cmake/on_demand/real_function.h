// Finds the functions of the library TRUEWHEEL_SONAME, which is loaded when the first is called. See ../OnDemand.cmake.
#pragma once

#include <dlfcn.h>

#include <stdexcept>
#include <string>

namespace {

/// A failure is not a `truewheel::Error`, which callers would take for a fault of the member or address at hand.
inline void* real_address(const char* name, const char* purpose) {
  void* const library = dlopen(TRUEWHEEL_SONAME, RTLD_LAZY | RTLD_LOCAL);
  void* const address = library == nullptr ? nullptr : dlsym(library, name);
  if (address != nullptr) return address;
  const char* const cause = dlerror();
  throw std::runtime_error(std::string(purpose) + " needs `" TRUEWHEEL_SONAME "`, which cannot be loaded: " +
                           (cause != nullptr ? cause : name));
}

}  // namespace

/// The library's own function of that name. The source file says in `purpose` what the library is for.
#define REAL(name)                                                                                   \
  ([] {                                                                                              \
    static auto* const function = reinterpret_cast<decltype(&(name))>(real_address(#name, purpose)); \
    return function;                                                                                 \
  }())
