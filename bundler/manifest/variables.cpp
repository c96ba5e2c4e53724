#include "bundler/manifest/variables.h"

#include <fmt/core.h>

#include "base/system/environment.h"
#include "base/system/file.h"
#include "base/variables/variables.h"

namespace truewheel {

std::string expand_environment(std::string_view text) {
  const auto unset_message = [](const std::string& name) {
    return fmt::format("the variable `{0}` is not set; set it, or give a default with `${{{0}:-...}}`", name);
  };
  return expand_variables(text, {.syntax = VariableSyntax::manifest,
                                 .max_depth = 8,
                                 .max_size = max_text_size,
                                 .value_of = environment_variable,
                                 .unset_message = unset_message});
}

}  // namespace truewheel
