#include "runtime/stage/wheel_modules.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/contents/member_places.h"
#include "formats/python/entry_points.h"
#include "formats/python/installed_path.h"
#include "formats/python/requirement.h"

namespace truewheel {
namespace {

constexpr std::array<std::string_view, 12> stray_names{"test",    "tests", "example",   "examples",
                                                       "doc",     "docs",  "benchmark", "benchmarks",
                                                       "scripts", "setup", "build",     "conftest"};

/// The parts of the member's dotted name, with `__init__` for a package. None when Python cannot import it.
std::vector<std::string> module_parts(const Member& member, const Python& python) {
  const SchemePath path = scheme_path(member.name);
  if (!is_in_site(member.name) || path.scheme == "data") return {};
  const std::string suffix = base_name(path.rest).substr(stem_of(path.rest).size());
  const bool is_extension =
      contains(python.extension_suffixes, suffix) && member.elf && is_extension_module(*member.elf, member.name);
  if (suffix != ".py" && !is_extension) return {};
  std::vector<std::string> parts = split(path.rest.substr(0, path.rest.size() - suffix.size()), '/');
  const auto is_name = [](const std::string& part) { return is_word(part); };
  if (!std::ranges::all_of(parts, is_name) || parts.back() == "__main__" || parts.front() == "__init__") return {};
  return parts;
}

/// Up to the first folder that is a regular package, or else the whole name.
std::string top_name(const std::vector<std::string>& parts, const std::set<std::string>& packages) {
  std::string name;
  for (const std::string& part : parts) {
    name += (name.empty() ? "" : ".") + part;
    if (packages.contains(name)) break;
  }
  return name;
}

void choose_main_modules(const WheelName& wheel, std::vector<WheelModule>& modules) {
  const auto is_namesake = [&](const WheelModule& module) {
    return normal_name(module.name) == normal_name(wheel.distribution);
  };
  const bool has_namesake = std::ranges::any_of(modules, is_namesake);
  const auto is_private = [](const WheelModule& module) { return module.name.starts_with('_'); };
  const bool are_all_private = std::ranges::all_of(modules, is_private);
  for (WheelModule& module : modules) {
    if (has_namesake ? is_namesake(module) : are_all_private || !is_private(module))
      module.role = WheelModule::Role::main;
  }
  std::ranges::stable_sort(modules, {}, &WheelModule::role);
}

}  // namespace

std::vector<WheelModule> wheel_modules(const WheelContents& wheel, const Python& python) {
  std::map<std::vector<std::string>, const Member*> files;
  std::set<std::string> packages;
  for (const Member& member : wheel.members) {
    std::vector<std::string> parts = module_parts(member, python);
    if (parts.empty() || (contains(stray_names, parts.front()) && parts.front() != wheel.name.distribution)) continue;
    if (parts.back() == "__init__") {
      parts.pop_back();
      packages.insert(join(parts, "."));
    }
    if (member.elf || !files.contains(parts)) files[parts] = &member;
  }
  std::vector<WheelModule> modules;
  std::vector<WheelModule> extensions;
  for (const auto& [parts, member] : files) {
    const std::string name = join(parts, ".");
    const std::string binary = member->elf ? member->name : "";
    // A loose file in a folder that is no package is as likely to be a script, which must not be run.
    const bool is_loose = parts.size() > 1 && !packages.contains(name);
    if (name == top_name(parts, packages) && !is_loose) {
      modules.push_back({name, WheelModule::Role::secondary, binary});
    } else if (member->elf) {
      extensions.push_back({name, WheelModule::Role::extension, binary});
    }
  }
  choose_main_modules(wheel.name, modules);
  modules.insert(modules.end(), extensions.begin(), extensions.end());
  return modules;
}

}  // namespace truewheel
