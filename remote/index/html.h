// Just enough HTML for index pages, which are too loose for an XML parser.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace truewheel {

struct HtmlTag {
  std::string name;                               // Lower case.
  std::map<std::string, std::string> attributes;  // Names in lower case, values with entities decoded.
};

/// Visits the start tags in order, leaving out comments, scripts and styles. Any text is accepted.
void for_each_html_tag(std::string_view html, const std::function<void(const HtmlTag&)>& visit);

}  // namespace truewheel
