// Adds a library to a finished wheel, unedited, under each name by which something may ask for it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "bundler/plan/plan.h"
#include "bundler/plan/platforms.h"
#include "repair/wheel/wheel.h"

namespace truewheel {

struct Injection {
  std::string source;
  std::shared_ptr<const ElfFile> elf;
  std::vector<std::string> members;  // Under the soname first, then the aliases.
};

/// Refuses a file that is not a library or has another soname, and names that would leave the folder `dest`.
Injection read_injection(const std::string& path, const std::string& dest, const std::optional<std::string>& soname,
                         const std::vector<std::string>& aliases);

/// Plans the names that the wheel lacks, and adds them to `contents`. Of the wheel's members, only those with one of
/// these names, or a name that the library needs, are read.
void plan_injection(const Wheel& wheel, const Injection& injection, const TagRules& rules, WheelContents& contents,
                    Plan& plan);

}  // namespace truewheel
