#include "bundler/manifest/profiles.h"

#include <algorithm>

#include "base/errors/error.h"
#include "base/system/environment.h"
#include "base/text/spelling.h"
#include "base/text/text.h"

namespace truewheel {

const std::map<std::string, std::string_view>& profiles() {
  static const std::map<std::string, std::string_view> texts{
#include "embedded/profiles.inc"
  };
  return texts;
}

std::string_view profile_text(const std::string& name) {
  const auto found = profiles().find(lowercase(trim(name)));
  if (found != profiles().end()) return found->second;
  std::vector<std::string> names;
  for (const auto& profile : profiles()) names.push_back(profile.first);
  refuse("there is no profile `{}`{}\n`truewheel profile list` names them all.", name, did_you_mean(name, names));
}

std::string profile_list() {
  std::string lines;
  for (const auto& [name, text] : profiles()) {
    // Each profile opens with a comment that says what it is for.
    const std::string_view comment = text.substr(2, std::min(text.find(". "), text.find('\n')) - 2);
    lines += fmt::format("{:<22}{}{}\n", name, comment, comment.ends_with('.') ? "" : ".");
  }
  return lines;
}

std::string profile_from_environment() {
  const auto setting = [](const char* name) { return lowercase(trim(environment_variable(name).value_or(""))); };
  if (setting("USE_CUDA") == "1") return "pytorch-cuda";
  if (setting("GPU_ARCH_TYPE") == "xpu") return "pytorch-xpu";
  if (setting("GPU_ARCH_TYPE") == "rocm" || has_text(setting("DESIRED_CUDA"), "rocm")) return "pytorch-rocm";
  return "pytorch-cpu";
}

}  // namespace truewheel
