// The defaults of a Dockerfile's `ARG`s, so that an index can follow the versions that an image is built with.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/variables/variables.h"

namespace truewheel {

class BuildArguments {
 public:
  /// `overrides` win over the Dockerfile's defaults, as `docker build --build-arg` does.
  BuildArguments(std::string_view dockerfile, const std::map<std::string, std::string>& overrides);

  /// Replaces `$NAME`, `${NAME}`, `${NAME:-word}` and `${NAME:+word}`. A name without one sure value is an error.
  std::string expand(std::string_view text) const;

 private:
  /// A problem is reported only if the argument is used: most of a Dockerfile is of no concern here.
  struct Argument {
    std::string value;
    std::string problem;
  };

  void declare(const std::string& name, std::string_view word);
  std::string evaluate(std::string_view word) const;
  Variables variables() const;

  std::map<std::string, Argument> arguments_;
};

}  // namespace truewheel
