// `inject`, `edit` and `index hotfix`, as jobs for the one flow.
#pragma once

#include <string>
#include <vector>

#include "bundler/plan/edit_plan.h"

namespace truewheel {

struct EditJob {
  std::vector<std::string> wheels;
  std::string folder;
  EditOptions options;
  bool skip_unchanged = false;  // Otherwise a wheel that needs no change is copied.
  bool dry_run = false;         // Prints the plans instead.
};

/// Returns the paths of the wheels that were written.
std::vector<std::string> edit_wheels(const EditJob& job);

}  // namespace truewheel
