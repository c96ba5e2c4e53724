// Cuts Python source into statements. It accepts any bytes, and judges no syntax.
#pragma once

#include <functional>
#include <span>
#include <string_view>

namespace truewheel {

struct SourceToken {
  enum class Kind { word, text, mark };

  Kind kind;
  std::string_view value;  // For `text`, what is between the quotes, with escapes left as they are.
  size_t depth = 0;        // How many brackets are open around it.

  bool is(std::string_view word_or_mark) const { return kind != Kind::text && value == word_or_mark; }
};

struct Statement {
  std::span<const SourceToken> tokens;  // Never empty. The head of a block, such as `if x`, comes without its colon.
  size_t indent;                        // A block on the line of its head counts as indented.
  bool is_head;
};

void for_each_statement(std::string_view source, const std::function<void(const Statement&)>& visit);

}  // namespace truewheel
