// Just enough HTML for index pages, which are too loose for an XML parser.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace truewheel {

struct HtmlTag {
  std::string name;                               // Lower case. That of an end tag starts with `/`.
  std::map<std::string, std::string> attributes;  // Names in lower case, values with entities decoded.
};

/// Visits the tags in order, leaving out comments, scripts and styles. Any text is accepted.
/// Returns false when it ends inside a tag or a comment.
bool for_each_html_tag(std::string_view html, const std::function<void(const HtmlTag&)>& visit);

}  // namespace truewheel
