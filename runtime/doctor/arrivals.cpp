#include "runtime/doctor/arrivals.h"

#include <algorithm>

#include "base/log/log.h"
#include "bundler/resolve/resolver.h"
#include "runtime/doctor/as_wheel.h"

namespace truewheel {
namespace {

/// Those that the code opens itself. The rest are needs of these, which this machine may answer otherwise.
std::vector<const DiskFile*> opened_before(const DiskFile& root, Arrivals& arrivals) {
  std::vector<const DiskFile*> opened;
  std::set<const LoadNode*> needed;
  for (const EarlierLoad& earlier : arrivals.of(root).loaded) {
    const DiskFile* file = needed.contains(earlier.library) ? nullptr : arrivals.file_of(*earlier.library, root);
    if (file != nullptr) opened.push_back(file);
    needed.insert(earlier.library->needs.begin(), earlier.library->needs.end());
  }
  return opened;
}

}  // namespace

struct Arrivals::Reading {
  Reading(const Installed& installed, const Environment& environment)
      : wheel(as_wheel(installed, {}, environment)),
        resolution(resolve_in_wheel(wheel.contents, environment.loader.target(), manifest)),
        graph(resolution, wheel.others),
        order(wheel.contents, wheel.access, graph, wheel.others) {}

  AsWheel wheel;
  Manifest manifest;
  Resolution resolution;
  LoadGraph graph;
  ImportOrder order;
};

const Arrival& Arrivals::of(const DiskFile& root) {
  try {
    std::shared_ptr<Reading>& reading = readings_[root.owner];
    if (!reading) reading = std::make_shared<Reading>(*root.owner, environment_);
    for (const Binary* binary : reading->resolution.binaries) {
      if (recorded_for(binary->member) == root.recorded) return reading->order.arrival_of(*binary);
    }
  } catch (const Error& error) {
    log_debug("{}", error.what());  // The audit of the distribution reports it.
  }
  return none_;
}

const DiskFile* Arrivals::file_of(const LoadNode& node, const DiskFile& root) const {
  if (node.binary != nullptr) return environment_.loader.file_of(*root.owner, recorded_for(node.binary->member));
  if (node.distribution == nullptr) return nullptr;
  return environment_.loader.file_of(*find_installed(environment_.installed, node.distribution->name), node.path);
}

void follow_import_order(Arrivals& arrivals, MachineLoader& loader) {
  const auto is_contested = [&](const Link& link) {
    return link.is_by_variable && link.library->owner == nullptr && !loader.installed_as(*link.name).empty();
  };
  for (const Load& load : loader.loads()) {
    const bool is_shadowed = std::ranges::any_of(load.links, &Link::shadowed);
    if (!is_shadowed && std::ranges::none_of(load.links, is_contested)) continue;
    const std::vector<const DiskFile*> opened = opened_before(*load.root, arrivals);
    if (!opened.empty()) loader.reload_after(opened, *load.root);
  }
}

}  // namespace truewheel
