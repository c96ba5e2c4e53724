#include "sdk/hot_symbols/profile_text.h"

#include <algorithm>
#include <utility>

#include "base/errors/error.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "sdk/hot_symbols/folded_stacks.h"
#include "sdk/text_order/text_order.h"

namespace truewheel {
namespace {

// The comments of `perf script --header -I` come first, and have a few lines for each processor.
constexpr size_t most_held_bytes = 1 << 20;

bool is_profile_comment(std::string_view line) {
  return trim(line).starts_with('#');
}

/// The table of `perf report` starts each row with a share, and its stacks would pass for frames.
bool is_report_row(std::string_view line) {
  line = trim(line);
  const std::string_view word = take_until(line, ' ');
  return word.ends_with('%') && contains(word, '.') && parse_decimal(word.substr(0, word.size() - 1));
}

}  // namespace

void ProfileText::feed(std::string_view piece) {
  if (contains(piece, '\0')) {
    fail("it is neither perf.data nor UTF-8 text. Unpack it if it is compressed, or save it as UTF-8");
  }
  while (!piece.empty()) {
    if (std::exchange(after_carriage_return_, false) && piece.starts_with('\n')) piece.remove_prefix(1);
    const std::string_view part(piece.begin(),
                                std::ranges::find_if(piece, [](char c) { return c == '\n' || c == '\r'; }));
    if (line_.size() + part.size() > max_profile_line)
      fail("a line is over the limit of {} MiB", max_profile_line >> 20);
    line_ += part;
    if (part.size() == piece.size()) return;
    after_carriage_return_ = piece[part.size()] == '\r';
    piece.remove_prefix(part.size() + 1);
    end_line();
  }
}

void ProfileText::finish() {
  end_line();
  if (kind_ == Kind::unknown) settle(Kind::folded);
  perf_.end_sample();
}

void ProfileText::end_line() {
  const std::string_view line = without_mark(line_);  // Files that were joined have a mark each.
  if (kind_ != Kind::unknown) {
    read_line(line);
  } else {
    if (is_report_row(line))
      fail("it is the output of `perf report`. Give perf.data itself, or the output of `perf script`");
    held_.emplace_back(line);
    held_bytes_ += line.size() + 1;
    // The first line of one of perf's stacks may end in a number, so only a frame proves anything.
    if (!is_profile_comment(line) && !parse_folded_stack(line) && has_perf_frame(line)) settle(Kind::perf_script);
    if (kind_ == Kind::unknown && held_bytes_ > most_held_bytes) settle(Kind::folded);
  }
  line_.clear();
}

void ProfileText::settle(Kind kind) {
  kind_ = kind;
  for (const std::string& line : std::exchange(held_, {})) read_line(line);
}

void ProfileText::read_line(std::string_view line) {
  ++lines_read_;
  if (is_profile_comment(line)) return;
  if (kind_ == Kind::perf_script) return perf_.read_line(line);
  if (trim(line).empty()) return;
  const std::optional<Sample> sample = parse_folded_stack(line);
  if (!sample) {
    fail(
        "line {}: `{}` is neither a folded stack, which ends in a count, nor what `perf script` prints with the fields "
        "`ip` and `sym`",
        lines_read_, trim(line).substr(0, 100));
  }
  if (sample->count > 0) sink_(*sample);
}

}  // namespace truewheel
