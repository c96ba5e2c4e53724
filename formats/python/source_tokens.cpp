#include "formats/python/source_tokens.h"

#include <algorithm>
#include <vector>

#include "base/text/text.h"
#include "base/text/utf8.h"

namespace truewheel {
namespace {

bool is_word_byte(char byte) {
  return is_letter_or_digit(byte) || byte == '_' || static_cast<unsigned char>(byte) >= 0x80;
}

bool starts_block(const SourceToken& token) {
  constexpr std::string_view keywords[] = {"if",  "elif",  "else", "try",   "except", "finally", "with",
                                           "for", "while", "def",  "class", "async",  "match",   "case"};
  return token.kind == SourceToken::Kind::word && contains(keywords, token.value);
}

class StatementReader {
 public:
  StatementReader(std::string_view source, const std::function<void(const Statement&)>& visit)
      : source_(source), visit_(visit) {}

  void read() {
    source_ = without_mark(source_);
    read_indent();
    while (at_ < source_.size()) read_next();
    end_statement(false);
  }

 private:
  void read_indent() {
    const size_t start = at_;
    at_ = std::min(source_.find_first_not_of(" \t", at_), source_.size());
    indent_ = at_ - start;
  }

  void read_next() {
    const char byte = source_[at_];
    if (is_word_byte(byte)) return read_word();
    if (byte == '"' || byte == '\'') return read_text(byte);
    ++at_;
    if (byte == '#') {
      at_ = std::min(source_.find('\n', at_), source_.size());
    } else if (byte == '\\') {
      skip_escaped();
    } else if (byte == '\n' && depth_ == 0) {
      end_statement(false);
      read_indent();
    } else if (static_cast<unsigned char>(byte) > ' ') {
      read_mark(byte);
    }
  }

  void skip_escaped() { at_ = std::min(at_ + (source_.substr(at_).starts_with("\r\n") ? 2 : 1), source_.size()); }

  void read_word() {
    const size_t start = at_;
    while (at_ < source_.size() && is_word_byte(source_[at_])) ++at_;
    const bool is_prefix = at_ - start <= 2 && at_ < source_.size() && (source_[at_] == '"' || source_[at_] == '\'');
    const std::string_view word = source_.substr(start, at_ - start);
    if (!is_prefix || word == "if") tokens_.push_back({SourceToken::Kind::word, word, depth_});
  }

  /// A text in single quotes ends with its line at the latest, so a misreading does not spread.
  void read_text(char quote) {
    const std::string_view triple = quote == '"' ? R"(""")" : "'''";
    const std::string_view closing = triple.substr(0, source_.substr(at_).starts_with(triple) ? 3 : 1);
    const size_t start = at_ += closing.size();
    while (at_ < source_.size() && !(source_[at_] == '\n' && closing.size() == 1)) {
      if (source_[at_] == quote && source_.substr(at_).starts_with(closing)) {
        tokens_.push_back({SourceToken::Kind::text, source_.substr(start, at_ - start), depth_});
        at_ += closing.size();
        return;
      }
      if (source_[at_++] == '\\') skip_escaped();
    }
  }

  void read_mark(char mark) {
    if (depth_ == 0 && mark == ';') return end_statement(false);
    if (depth_ == 0 && mark == ':' && !tokens_.empty() && starts_block(tokens_.front())) {
      end_statement(true);
      ++indent_;
      return;
    }
    if (depth_ > 0 && (mark == ')' || mark == ']' || mark == '}')) --depth_;
    tokens_.push_back({SourceToken::Kind::mark, source_.substr(at_ - 1, 1), depth_});
    if (mark == '(' || mark == '[' || mark == '{') ++depth_;
  }

  void end_statement(bool is_head) {
    if (!tokens_.empty()) visit_({tokens_, indent_, is_head});
    tokens_.clear();
  }

  std::string_view source_;
  const std::function<void(const Statement&)>& visit_;
  std::vector<SourceToken> tokens_;
  size_t at_ = 0;
  size_t indent_ = 0;
  size_t depth_ = 0;
};

}  // namespace

void for_each_statement(std::string_view source, const std::function<void(const Statement&)>& visit) {
  StatementReader(source, visit).read();
}

}  // namespace truewheel
