#include "formats/python/build_tag.h"

#include <algorithm>
#include <tuple>

#include "base/text/text.h"
#include "formats/python/requirement.h"

namespace truewheel {
namespace {

std::string_view leading_digits_of(std::string_view tag) {
  return tag.substr(0, tag.find_first_not_of("0123456789"));
}

/// Without leading zeros, the longer number is the greater.
auto build_tag_order(std::string_view tag) {
  std::string_view number = leading_digits_of(tag);
  const std::string_view rest = tag.substr(number.size());
  number.remove_prefix(std::min(number.find_first_not_of('0'), number.size()));
  return std::tuple(!tag.empty(), number.size(), number, rest);
}

}  // namespace

bool is_build_tag(std::string_view text) {
  return parse_unsigned(leading_digits_of(text)) && text.find_first_not_of(name_letters) == std::string_view::npos &&
         !has_text(text, "-");
}

int compare_build_tags(std::string_view left, std::string_view right) {
  if (build_tag_order(left) == build_tag_order(right)) return 0;
  return build_tag_order(left) < build_tag_order(right) ? -1 : 1;
}

}  // namespace truewheel
