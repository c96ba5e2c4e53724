#include "remote/index/html.h"

#include <array>
#include <charconv>
#include <utility>

#include "base/text/text.h"
#include "base/text/utf8.h"

namespace truewheel {
namespace {

constexpr std::string_view spaces = " \t\r\n\f";
constexpr size_t max_attributes = 64;
constexpr std::array<std::pair<std::string_view, char>, 5> named_entities{
    {{"amp", '&'}, {"lt", '<'}, {"gt", '>'}, {"quot", '"'}, {"apos", '\''}}};

std::string_view take(std::string_view& text, size_t count) {
  const std::string_view taken = text.substr(0, count);
  text.remove_prefix(taken.size());
  return taken;
}

/// The character that `&name;` stands for, or "" when it is not one we know.
std::string entity_text(std::string_view name) {
  for (const auto& [known, letter] : named_entities) {
    if (name == known) return {letter};
  }
  if (name == "plus") return "+";
  if (!name.starts_with('#')) return "";
  const bool hexadecimal = name.starts_with("#x") || name.starts_with("#X");
  const char* end = name.data() + name.size();
  uint32_t code = 0;
  const auto parsed = std::from_chars(name.data() + (hexadecimal ? 2 : 1), end, code, hexadecimal ? 16 : 10);
  return parsed.ptr == end && code > 0 ? utf8_of(code) : "";
}

std::string decode_entities(std::string_view text) {
  constexpr size_t longest_entity = 12;
  std::string decoded(take(text, text.find('&')));
  while (!text.empty()) {
    const size_t end = text.substr(0, longest_entity).find(';');
    const std::string letter = end == std::string_view::npos ? "" : entity_text(text.substr(1, end - 1));
    decoded += letter.empty() ? "&" : letter;
    text.remove_prefix(letter.empty() ? 1 : end + 1);
    decoded += take(text, text.find('&'));
  }
  return decoded;
}

std::string_view take_attribute_value(std::string_view& html) {
  take(html, html.find_first_not_of(spaces));
  if (!html.starts_with('=')) return "";
  take(html, html.find_first_not_of(spaces, 1));
  if (!html.starts_with('"') && !html.starts_with('\'')) return take(html, html.find_first_of(" \t\r\n\f>"));
  const char quote = take(html, 1).front();
  const std::string_view value = take(html, html.find(quote));
  take(html, 1);
  return value;
}

/// Takes a tag from after its `<` up to its `>`.
HtmlTag take_tag(std::string_view& html) {
  HtmlTag tag{.name = lowercase(take(html, html.find_first_of(" \t\r\n\f/>")))};
  while (true) {
    take(html, html.find_first_not_of(" \t\r\n\f/"));
    if (html.empty() || html.starts_with('>')) return tag;
    const std::string_view name = take(html, html.find_first_of(" \t\r\n\f/>=", 1));
    const std::string_view value = take_attribute_value(html);
    if (tag.attributes.size() < max_attributes) tag.attributes.emplace(lowercase(name), decode_entities(value));
  }
}

void skip_to_end_tag(std::string_view& html, const std::string& name) {
  while (!html.empty() && lowercase(html.substr(0, name.size() + 2)) != "</" + name) take(html, html.find("</", 1));
}

}  // namespace

bool for_each_html_tag(std::string_view html, const std::function<void(const HtmlTag&)>& visit) {
  for (take(html, html.find('<')); !html.empty(); take(html, html.find('<'))) {
    html.remove_prefix(1);
    const std::string prefix(take(html, html.starts_with('/') ? 1 : 0));
    if (html.starts_with("!--")) take(html, html.find("-->"));
    if (html.empty()) return false;
    const char first = lowercase(html.substr(0, 1)).front();
    if (first < 'a' || first > 'z') continue;
    HtmlTag tag = take_tag(html);
    if (html.empty()) return false;  // A tag that is cut short could hold half an address.
    tag.name.insert(0, prefix);
    visit(tag);
    if (tag.name == "script" || tag.name == "style") skip_to_end_tag(html, tag.name);
  }
  return true;
}

}  // namespace truewheel
