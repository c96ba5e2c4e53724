#include "bundler/page/markup.h"

#include <fmt/core.h>

#include "base/text/escapes.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

/// The next backtick that ends a word. One within a word belongs to the quoted name.
size_t closing_backtick(std::string_view text, size_t from) {
  constexpr std::string_view after_word = " \n.,:;)'";
  size_t at = text.find('`', from);
  while (at != std::string_view::npos && at + 1 < text.size() && !contains(after_word, text[at + 1]))
    at = text.find('`', at + 1);
  return at;
}

std::string lines_html(std::string_view text) {
  return replace_all(escape_markup(printable(text)), "\n", "<br>");
}

}  // namespace

std::string visible_name(std::string_view name) {
  return replace_all(on_one_line(name), "\t", "\\x09");
}

std::string name_html(std::string_view name) {
  return escape_markup(visible_name(name));
}

std::string prose_html(std::string_view text) {
  std::string html;
  text = trim(text);
  for (size_t open = text.find('`'); open != std::string_view::npos; open = text.find('`')) {
    const size_t close = closing_backtick(text, open + 1);
    if (close == std::string_view::npos) break;
    html += fmt::format("{}<code>{}</code>", lines_html(text.substr(0, open)),
                        name_html(text.substr(open + 1, close - open - 1)));
    text.remove_prefix(close + 1);
  }
  return html + lines_html(text);
}

std::string size_cell_html(uint64_t bytes) {
  return fmt::format(R"(<td class="number" title="{} bytes">{}</td>)", bytes, human_size(bytes));
}

std::string script_data(const Json& data) {
  return replace_all(data.dump(), "<", "\\u003c");
}

std::string filled_frame(std::string_view frame, const std::map<std::string_view, std::string>& values) {
  std::string filled;
  for (size_t open = frame.find("{{"); open != std::string_view::npos; open = frame.find("{{")) {
    const size_t close = frame.find("}}", open);
    filled += frame.substr(0, open);
    filled += values.at(frame.substr(open + 2, close - open - 2));
    frame.remove_prefix(close + 2);
  }
  filled += frame;
  return filled;
}

}  // namespace truewheel
