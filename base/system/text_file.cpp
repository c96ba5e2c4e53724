#include "base/system/text_file.h"

#include <algorithm>

#include "base/errors/error.h"
#include "base/text/text.h"
#include "base/text/utf8.h"

namespace truewheel {
namespace {

/// Windows tools write these. Their ASCII characters have zero bytes, which typed text never has.
void refuse_wide_encoding(std::string_view bytes) {
  const std::string_view start = bytes.substr(0, 4);
  const bool has_zero_pair = has_text(start, std::string_view("\0\0", 2));
  if (!contains(start, '\0') && !start.starts_with("\xFF\xFE") && !start.starts_with("\xFE\xFF")) return;
  fail("it is {} text, or not text at all; save it as UTF-8", has_zero_pair ? "UTF-32" : "UTF-16");
}

void require_utf8(std::string_view text) {
  const size_t valid = utf8_length(text);
  if (valid == text.size()) return;
  fail("line {} is not UTF-8, but in an encoding such as Latin-1 or Windows-1252; save the file as UTF-8",
       std::ranges::count(text.substr(0, valid), '\n') + 1);
}

}  // namespace

std::string decode_text(std::string_view bytes, TextKind kind) {
  refuse_wide_encoding(bytes);
  std::string text = replace_all(without_mark(bytes), "\r\n", "\n");
  if (kind == TextKind::document || !contains(text, '\n')) std::ranges::replace(text, '\r', '\n');
  if (kind == TextKind::document) require_utf8(text);
  return text;
}

std::string read_text_file(const std::string& path, uint64_t limit, TextKind kind) {
  const std::string bytes = read_file(path, limit);
  return with_context(path, [&] { return decode_text(bytes, kind); });
}

}  // namespace truewheel
