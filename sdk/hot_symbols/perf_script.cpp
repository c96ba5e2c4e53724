#include "sdk/hot_symbols/perf_script.h"

#include <algorithm>
#include <optional>

#include "base/text/text.h"
#include "sdk/hot_symbols/frame_text.h"

namespace truewheel {
namespace {

struct ScriptWord {
  std::string_view text;
  size_t width;  // With the spaces before it.
  size_t end;
};

std::vector<ScriptWord> script_words(std::string_view line) {
  std::vector<ScriptWord> words;
  for (size_t from = 0, start = 0; (start = line.find_first_not_of(" \t", from)) != std::string_view::npos;) {
    const size_t end = std::min(line.find_first_of(" \t", start), line.size());
    words.push_back({line.substr(start, end - start), end - from, end});
    from = end;
  }
  return words;
}

bool is_timestamp(std::string_view word) {
  return word.ends_with(':') && contains(word, '.') && word.find_first_not_of("0123456789.") == word.size() - 1;
}

bool has_timestamp(std::string_view line) {
  return has_text(line, ": ") && std::ranges::any_of(script_words(line), is_timestamp, &ScriptWord::text);
}

/// Removes `dso`, and the fields that follow it, from the end of a line.
std::string take_dso(std::string_view& line) {
  line = line.substr(0, std::min(line.find(" ilen: "), line.find(" insn: ")));
  line = line.substr(0, line.find_last_not_of(" \t") + 1);
  std::string_view dso;
  // With `addr` there are two, and the last may be the kernel.
  if (const size_t path = line.rfind(" (/"); path != std::string_view::npos && !line.ends_with("])")) {
    dso = line.substr(path + 2);  // Its own parentheses need not be balanced.
    dso = dso.substr(0, dso.rfind(')'));
    line = line.substr(0, path);
  } else {
    dso = take_place(line).value_or("");
  }
  return dso == "inlined" ? "" : std::string(dso.substr(0, dso.rfind("+0x")));
}

/// Reads the period and the event into `sample`, and returns how many words they and those before them are.
size_t read_leading_fields(const std::vector<ScriptWord>& words, size_t count, Sample& sample) {
  constexpr size_t period_width = 10;  // A thread's number is narrower, and nothing else tells the two apart.
  size_t after_time = 0;
  for (size_t i = 0; i < count && after_time == 0; ++i) {
    if (is_timestamp(words[i].text)) after_time = i + 1;
  }
  size_t event = after_time;
  while (event < count && !words[event].text.ends_with(':')) ++event;
  sample.event = event < count ? words[event].text : "";
  sample.weight = 1;
  for (size_t i = after_time; i < event; ++i) {
    const std::optional<uint64_t> period = parse_unsigned(words[i].text);
    const bool is_period = (after_time > 0 && i == after_time) || words[i].width >= period_width;
    if (period.value_or(0) > 0 && is_period) sample.weight = static_cast<double>(*period);
  }
  return event < count ? event + 1 : after_time;
}

/// The last word that can be `ip`, since `period` and `addr` come before it. A short one may be part of the symbol.
std::optional<size_t> find_address(const std::vector<ScriptWord>& words, size_t first) {
  std::optional<size_t> found;
  for (size_t i = first; i + 1 < words.size(); ++i) {
    if (is_hex_word(words[i].text) && (!found || words[i].text.size() >= 4)) found = i;
  }
  return found;
}

/// A sample without a call graph. It has no frame if the line has none.
Sample one_line_sample(std::string_view line) {
  Sample sample;
  const std::string dso = take_dso(line);
  const std::vector<ScriptWord> words = script_words(line);
  const std::optional<size_t> address = find_address(words, read_leading_fields(words, words.size(), sample));
  if (address) {
    read_leading_fields(words, *address, sample);
    sample.frames.push_back({frame_symbol(line.substr(words[*address].end)), dso});
  } else if (!dso.empty() && !words.empty() && is_hex_word(words.back().text)) {
    sample.frames.push_back({"", dso});
  }
  return sample;
}

std::string_view first_script_word(std::string_view line) {
  line = trim(line);
  return line.substr(0, line.find_first_of(" \t"));
}

}  // namespace

bool has_perf_frame(std::string_view line) {
  const std::vector<ScriptWord> words = script_words(line);
  const std::optional<size_t> address = find_address(words, 0);
  if (!address) return false;
  const std::string_view word = words[*address].text;
  return word.size() >= 3 && word.find_first_of("0123456789") != std::string_view::npos;
}

void PerfScriptReader::read_line(std::string_view line) {
  if (trim(line).empty() || has_text(line, "PERF_RECORD_")) return end_sample();
  const bool expects_frame = !sample_.frames.empty() || trim(heading_).ends_with(':');
  const bool is_indented = line.starts_with('\t') || (line.starts_with(' ') && expects_frame);
  if (is_indented && !has_timestamp(line)) {
    if (is_hex_word(first_script_word(line))) return add_to_stack(line);
    if (!sample_.frames.empty()) return;  // A frame's `srcline`.
  }
  end_sample();
  heading_ = line;
}

void PerfScriptReader::add_to_stack(std::string_view line) {
  const bool is_inlined = trim(line).ends_with(" (inlined)");
  const std::string dso = take_dso(line);
  const std::string_view address = first_script_word(line);
  // An inlined function has no `dso`, and the function that holds it follows with the same address. When none does,
  // perf has mistaken a clone or an alias for one.
  if (!sample_.frames.empty() && sample_.frames.back().file.empty() && address == last_address_) {
    sample_.frames.pop_back();
  }
  last_address_ = address;
  sample_.frames.push_back({frame_symbol(trim(line).substr(address.size())), dso, is_inlined});
}

void PerfScriptReader::end_sample() {
  if (sample_.frames.empty()) {
    sample_ = one_line_sample(heading_);
  } else {
    const std::vector<ScriptWord> words = script_words(heading_);
    read_leading_fields(words, words.size(), sample_);
  }
  if (!sample_.frames.empty()) sink_(sample_);
  sample_.frames.clear();
  heading_.clear();
}

}  // namespace truewheel
