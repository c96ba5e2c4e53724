// The one error mechanism: throw `Error`, add context on the way up, print it in `main`.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace truewheel {

/// `refused` is bad usage or a policy refusal, as auditwheel has it.
enum class ExitStatus { done = 0, failed = 1, refused = 2 };

class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, ExitStatus status = ExitStatus::failed)
      : std::runtime_error(message), status_(status) {}
  ExitStatus status() const { return status_; }

 private:
  ExitStatus status_;
};

template <typename... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...), ExitStatus::refused);
}

/// Fails with "`what`: <the text of errno>".
[[noreturn]] void fail_errno(const std::string& what);

/// Runs `action`; an `Error` that leaves it gains the prefix "`context`: ".
template <typename Action>
decltype(auto) with_context(const std::string& context, Action&& action) {
  try {
    return std::forward<Action>(action)();
  } catch (const Error& error) {
    if (std::string_view(error.what()).starts_with(context + ": ")) throw;  // A deeper step has named it already.
    throw Error(context + ": " + error.what(), error.status());
  }
}

/// Gathers problems so that the user sees all of them in one run.
class Problems {
 public:
  template <typename... Args>
  void add(fmt::format_string<Args...> format, Args&&... args) {
    messages_.push_back(fmt::format(format, std::forward<Args>(args)...));
  }
  bool empty() const { return messages_.empty(); }
  const std::vector<std::string>& messages() const { return messages_; }
  void raise_if_any(ExitStatus status = ExitStatus::failed) const;

 private:
  std::vector<std::string> messages_;
};

}  // namespace truewheel
