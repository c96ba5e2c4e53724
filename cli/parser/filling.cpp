#include "cli/parser/filling.h"

namespace truewheel {

std::vector<std::string> words_outside(std::string_view text, char quote) {
  std::vector<std::string> words(1);
  bool is_quoted = false;
  for (const char letter : text) {
    if (letter == quote) is_quoted = !is_quoted;
    if (letter == ' ' && !is_quoted) {
      words.emplace_back();
    } else {
      words.back() += letter;
    }
  }
  return words;
}

std::vector<std::string> fill_lines(const std::vector<std::string>& words, size_t width) {
  std::vector<std::string> lines;
  for (const std::string& word : words) {
    if (!lines.empty() && lines.back().size() + 1 + word.size() <= width) {
      lines.back() += " " + word;
    } else {
      lines.push_back(word);
    }
  }
  return lines;
}

}  // namespace truewheel
