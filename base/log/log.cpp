#include "base/log/log.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <mutex>

#include "base/descriptors/descriptor.h"
#include "base/errors/error.h"
#include "base/log/quiet_progress.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

constexpr int64_t terminal_interval_ms = 80;
constexpr int64_t plain_interval_ms = 5000;
constexpr int64_t never_reported = INT64_MAX;
constexpr std::string_view erase_line = "\r\033[K";

std::mutex stdout_mutex;
std::mutex stderr_mutex;
std::atomic<bool> verbose_log = false;
thread_local int quiet_progress_scopes = 0;

std::string_view terminal_setting(const char* variable) {
  const char* value = std::getenv(variable);
  return value == nullptr ? "" : value;
}

bool on_terminal() {
  static const bool terminal = isatty(STDERR_FILENO) != 0 && terminal_setting("TERM") != "dumb";
  return terminal;
}

size_t terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::string level_label(std::string_view word, int colour) {
  static const bool coloured = on_terminal() && terminal_setting("NO_COLOR").empty();
  return coloured ? fmt::format("\033[1;{}m{}:\033[0m ", colour, word) : fmt::format("{}: ", word);
}

void write_stderr(std::string_view text) {
  write_fully(STDERR_FILENO, text);
}

int64_t next_report_time(int64_t now) {
  return now + (on_terminal() ? terminal_interval_ms : plain_interval_ms);
}

int64_t now_ms() {
  using namespace std::chrono;
  return duration_cast<milliseconds>(steady_clock::now().time_since_epoch()).count();
}

}  // namespace

void set_verbose(bool verbose) {
  verbose_log = verbose;
}

bool is_verbose() {
  return verbose_log;
}

void log_line(LogLevel level, std::string_view text) {
  if (level == LogLevel::debug && !verbose_log) return;
  std::string line(on_terminal() ? erase_line : "");
  if (level == LogLevel::warning) line += level_label("warning", 33);
  if (level == LogLevel::error) line += level_label("error", 31);
  line += printable(text) + '\n';
  const std::scoped_lock lock(stderr_mutex);
  write_stderr(line);
}

void print_data(std::string_view text) {
  static const bool is_terminal = isatty(STDOUT_FILENO) != 0;
  const std::scoped_lock lock(stdout_mutex);
  if (!(is_terminal ? write_fully(STDOUT_FILENO, printable(text)) : write_fully(STDOUT_FILENO, text))) {
    fail_errno("cannot write to standard output");
  }
}

QuietProgress::QuietProgress() {
  ++quiet_progress_scopes;
}

QuietProgress::~QuietProgress() {
  --quiet_progress_scopes;
}

Progress::Progress(std::string_view label, uint64_t total_bytes)
    : label_(printable(label)),
      total_(std::max<uint64_t>(total_bytes, 1)),
      next_report_ms_(quiet_progress_scopes > 0 ? never_reported : next_report_time(now_ms())) {}

Progress::~Progress() {
  const std::scoped_lock lock(stderr_mutex);
  if (on_terminal() && next_report_ms_ != never_reported) write_stderr(erase_line);
}

void Progress::advance(uint64_t bytes) {
  const std::scoped_lock lock(stderr_mutex);
  done_ = std::min(total_, done_ + bytes);
  const int64_t now = now_ms();
  if (now < next_report_ms_) return;
  next_report_ms_ = next_report_time(now);
  const std::string amount = fmt::format("{} of {}", human_size(done_), human_size(total_));
  if (!on_terminal()) {
    write_stderr(fmt::format("{}: {}\n", label_, amount));
    return;
  }
  // A line that wraps cannot be erased, so the bar takes what the text leaves of the terminal's width.
  const size_t columns = terminal_columns() - 1;
  const size_t text_size = label_.size() + std::string_view(" [] 999.9 MB of 999.9 MB").size();
  const uint64_t width = std::min<size_t>(30, columns - std::min(columns, text_size));
  const uint64_t filled = done_ * width / total_;
  const std::string frame =
      fmt::format("{} [{}{}] {}", label_, std::string(filled, '#'), std::string(width - filled, '-'), amount);
  write_stderr(fmt::format("{}{}", erase_line, frame.substr(0, columns)));
}

}  // namespace truewheel
