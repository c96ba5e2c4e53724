// Everything that is not data goes to stderr, through here. Safe to call from any thread.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace truewheel {

enum class LogLevel { debug, info, warning, error };

void set_verbose(bool verbose);
bool is_verbose();
void log_line(LogLevel level, std::string_view text);

template <typename... Args>
void log_debug(fmt::format_string<Args...> format, Args&&... args) {
  log_line(LogLevel::debug, fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
void log_info(fmt::format_string<Args...> format, Args&&... args) {
  log_line(LogLevel::info, fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
void log_warning(fmt::format_string<Args...> format, Args&&... args) {
  log_line(LogLevel::warning, fmt::format(format, std::forward<Args>(args)...));
}

/// Writes data to stdout. A failed write is an error. A terminal gets it as `printable`; a program gets the very bytes,
/// since they may be a path.
void print_data(std::string_view text);

/// A long step, measured in bytes: a bar on a terminal, a plain line every few seconds in a CI log.
class Progress {
 public:
  Progress(std::string_view label, uint64_t total_bytes);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void advance(uint64_t bytes);

 private:
  std::string label_;
  uint64_t total_;
  uint64_t done_ = 0;
  int64_t next_report_ms_;
};

}  // namespace truewheel
