#include "bundler/manifest/variables.h"

#include "base/errors/error.h"
#include "base/system/environment.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

/// The length of the `${...}` that starts `text`, with any that its default holds.
size_t reference_length(std::string_view text) {
  constexpr int deepest = 8;
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text.substr(at).starts_with("${") && ++depth > deepest) fail("defaults nest over {} deep", deepest);
    if (text[at] == '}' && --depth == 0) return at + 1;
  }
  fail("`{}` has no closing `}}`", text);
}

}  // namespace

std::string expand_variables(std::string_view text) {
  std::string result;
  for (size_t at = text.find("${"); at != std::string_view::npos; at = text.find("${")) {
    const bool escaped = at > 0 && text[at - 1] == '$';
    result += text.substr(0, at);
    text.remove_prefix(at);
    if (escaped) {
      result += '{';
      text.remove_prefix(2);
      continue;
    }
    const std::string_view inside = text.substr(2, reference_length(text) - 3);
    const size_t separator = inside.find(":-");
    const std::string name(trim(inside.substr(0, separator)));
    if (const auto value = environment_variable(name)) {
      result += *value;
    } else if (separator != std::string_view::npos) {
      result += expand_variables(inside.substr(separator + 2));
    } else {
      fail("the variable `{0}` is not set; set it, or give a default with `${{{0}:-...}}`", name);
    }
    text.remove_prefix(inside.size() + 3);
  }
  return result.append(text);
}

}  // namespace truewheel
