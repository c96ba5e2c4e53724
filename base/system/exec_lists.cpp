#include "base/system/exec_lists.h"

#include <unistd.h>

#include <algorithm>
#include <optional>

namespace truewheel {
namespace {

std::optional<std::vector<std::string>> kept_environment;

std::vector<std::string> current_environment() {
  std::vector<std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) variables.emplace_back(*entry);
  return variables;
}

}  // namespace

void keep_environment_for_programs() {
  kept_environment = current_environment();
}

std::vector<char*> c_strings(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environment_with(const std::vector<std::string>& overrides) {
  std::vector<std::string> variables = overrides;
  for (const std::string& entry : kept_environment ? *kept_environment : current_environment()) {
    const std::string name = entry.substr(0, entry.find('=')) + "=";
    const auto overridden = [&](const std::string& variable) { return variable.starts_with(name); };
    if (std::ranges::none_of(overrides, overridden)) variables.push_back(entry);
  }
  return variables;
}

}  // namespace truewheel
