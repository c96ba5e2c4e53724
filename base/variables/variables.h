// Replaces references to variables, as a shell does. With `A=1` and no `B`, `${A}/${B:-x${A}}` becomes `1/x1`.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace truewheel {

enum class VariableSyntax {
  /// `${NAME}` and `${NAME:-default}`. A bare `$` is a character, and `$${` stands for `${`.
  manifest,
  /// `$NAME` and `${NAME:+word}` too. Braces inside a reference come in pairs.
  dockerfile,
};

struct Variables {
  VariableSyntax syntax;
  int max_depth;    // Of defaults within defaults.
  size_t max_size;  // Of a result.
  /// Nothing for a variable that is not set.
  std::function<std::optional<std::string>(const std::string& name)> value_of;
  /// The error for such a variable, where there is no default.
  std::function<std::string(const std::string& name)> unset_message;
};

std::string expand_variables(std::string_view text, const Variables& variables);

/// Removes the one reference that starts `text`, at its `$`, and returns its value.
std::string take_variable(std::string_view& text, const Variables& variables);

}  // namespace truewheel
