// Edits published wheels where they are, one at a time, so that only one and its edited copy are ever on disk.
//
// No journal is kept. The stores are the record: a rerun sees what each holds, and sends what is lacking.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bundler/plan/edit_plan.h"
#include "remote/index/package_index.h"
#include "remote/publish/destination.h"

namespace truewheel {

struct Hotfix {
  EditOptions edit;
  std::vector<Store> stores;
  PublishOptions publishing;
  std::optional<std::string> keep_in;  // A folder for the edited wheels.
};

/// A wheel that fails does not stop the others. Ends with a summary.
ExitStatus run_hotfix(const Hotfix& hotfix, const PackageIndex& index, std::vector<ListedFile> wheels);

}  // namespace truewheel
