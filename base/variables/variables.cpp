#include "base/variables/variables.h"

#include <algorithm>

#include "base/errors/error.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

constexpr std::string_view variable_letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

class Expander {
 public:
  explicit Expander(const Variables& variables)
      : variables_(variables), is_manifest_(variables.syntax == VariableSyntax::manifest) {}

  std::string expand(std::string_view text) const {
    std::string expanded;
    for (size_t dollar = text.find('$'); dollar != std::string_view::npos; dollar = text.find('$')) {
      expanded += text.substr(0, dollar);
      text.remove_prefix(dollar);
      expanded += take_reference(text);
      if (expanded.size() > variables_.max_size)
        fail("a value is longer than the limit of {} bytes", variables_.max_size);
    }
    return expanded.append(text);
  }

  std::string take_reference(std::string_view& text) const {
    const auto take = [&](size_t count) {
      const std::string_view taken = text.substr(0, count);
      text.remove_prefix(taken.size());
      return taken;
    };
    if (text.starts_with("${")) {
      const std::string_view reference = take(closing_brace(text) + 1);
      return value_of_braced(reference.substr(2, reference.size() - 3));
    }
    if (is_manifest_) return std::string(text.starts_with("$${") ? take(3).substr(1) : take(1));
    const std::string name(take(text.find_first_not_of(variable_letters, 1)).substr(1));
    return name.empty() ? "$" : required_value(name);
  }

 private:
  /// The position of the `}` that closes the `${` at the start of `text`.
  size_t closing_brace(std::string_view text) const {
    int depth = 0;
    for (size_t at = 1; at < text.size(); ++at) {
      if (text[at] == '{' && (!is_manifest_ || text[at - 1] == '$')) ++depth;
      if (depth > variables_.max_depth) fail("`${{` nests deeper than the limit of {} levels", variables_.max_depth);
      if (text[at] == '}') --depth;
      if (depth == 0) return at;
    }
    fail("`${{` is not closed in `{}`", text);
  }

  std::string value_of_braced(std::string_view inside) const {
    const size_t name_end =
        std::min(is_manifest_ ? inside.find(":-") : inside.find_first_not_of(variable_letters), inside.size());
    const std::string name(trim(inside.substr(0, name_end)));
    const std::string_view modifier = inside.substr(name_end);
    if (modifier.empty()) return required_value(name);

    const std::string value = variables_.value_of(name).value_or("");
    if (modifier.starts_with(":-")) return value.empty() ? expand(modifier.substr(2)) : value;
    if (modifier.starts_with(":+")) return value.empty() ? "" : expand(modifier.substr(2));
    fail("`${{{}}}` is not supported: only `:-` and `:+` can follow a name", inside);
  }

  std::string required_value(const std::string& name) const {
    const std::optional<std::string> value = variables_.value_of(name);
    if (!value) throw Error(variables_.unset_message(name));
    return *value;
  }

  const Variables& variables_;
  bool is_manifest_;
};

}  // namespace

std::string expand_variables(std::string_view text, const Variables& variables) {
  return Expander(variables).expand(text);
}

std::string take_variable(std::string_view& text, const Variables& variables) {
  return Expander(variables).take_reference(text);
}

}  // namespace truewheel
