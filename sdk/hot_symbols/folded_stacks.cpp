#include "sdk/hot_symbols/folded_stacks.h"

#include <algorithm>

#include "base/text/text.h"
#include "formats/elf/library_names.h"
#include "sdk/hot_symbols/frame_text.h"
#include "sdk/text_order/text_order.h"

namespace truewheel {
namespace {

/// Nothing escapes the `;` of Rust's `[u8; 4]`.
std::string_view take_folded_frame(std::string_view& stack) {
  size_t end = 0;
  for (bool in_brackets = false; end < stack.size(); ++end) {
    if (stack[end] == '[' || stack[end] == ']') in_brackets = stack[end] == '[';
    if (stack[end] == ';' && !(in_brackets && stack.substr(end).starts_with("; "))) break;
  }
  const std::string_view frame = stack.substr(0, end);
  stack.remove_prefix(std::min(end + 1, stack.size()));
  return trim(frame);
}

/// py-spy gives the source file where it knows it, and the library otherwise.
std::optional<Frame> frame_at(std::string_view name, std::string_view place) {
  const std::string_view file = place.substr(0, place.rfind(':'));
  if (place == "inlined" || file.ends_with(".py") || file.starts_with('<')) return std::nullopt;
  return Frame{frame_symbol(name), is_named_as_library(place) ? std::string(place) : ""};
}

std::optional<Frame> folded_frame(std::string_view text) {
  if (text.empty() || text.ends_with("_[k]") || text.ends_with("_[j]") || text.ends_with("_[i]")) return std::nullopt;
  if (text.starts_with('[') && text.ends_with(']')) return Frame{"", std::string(text.substr(1, text.size() - 2))};
  if (const std::optional<std::string_view> place = take_place(text)) return frame_at(text, *place);
  if (!contains(text, '`')) return Frame{frame_symbol(text), ""};
  const std::string_view file = take_until(text, '`');
  return Frame{frame_symbol(text), std::string(file)};
}

}  // namespace

std::optional<Sample> parse_folded_stack(std::string_view line) {
  line = trim(line);
  const size_t last_word = line.find_last_of(" \t") + 1;  // A sample with an empty stack is a bare count.
  const std::optional<double> count = parse_decimal(line.substr(last_word));
  if (!count || *count > 1e30) return std::nullopt;
  Sample sample{.weight = *count, .count = *count};
  for (std::string_view stack = line.substr(0, last_word); !stack.empty();) {
    if (std::optional<Frame> frame = folded_frame(take_folded_frame(stack))) sample.frames.push_back(std::move(*frame));
  }
  std::ranges::reverse(sample.frames);
  return sample;
}

}  // namespace truewheel
