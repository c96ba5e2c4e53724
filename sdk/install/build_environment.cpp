#include "sdk/install/build_environment.h"

#include <fmt/core.h>

#include "base/system/environment.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

std::vector<std::string> folders_in_variable(const std::string& name) {
  if (const auto value = environment_variable(name)) return split(*value, ':');
  if (name == "PATH") return {"/bin", "/usr/bin"};  // What an unset one stands for.
  return {};
}

}  // namespace

std::vector<std::string> changed_variables(const BuildEnvironment& environment) {
  std::vector<std::string> variables;
  variables.reserve(environment.set.size() + environment.prepend.size() + environment.append.size());
  for (const auto& [name, value] : environment.set) variables.push_back(fmt::format("{}={}", name, value));
  for (const auto& [name, folder] : environment.prepend) {
    std::vector<std::string> folders = folders_in_variable(name);
    std::erase(folders, folder);
    folders.insert(folders.begin(), folder);
    variables.push_back(name + "=" + join(folders, ":"));
  }
  for (const auto& [name, folder] : environment.append) {
    std::vector<std::string> folders = folders_in_variable(name);
    add_unique(folders, folder);
    variables.push_back(name + "=" + join(folders, ":"));
  }
  return variables;
}

}  // namespace truewheel
