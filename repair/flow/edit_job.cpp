#include "repair/flow/edit_job.h"

#include "base/log/log.h"
#include "base/text/posix_path.h"
#include "repair/flow/write_wheels.h"

namespace truewheel {
namespace {

void log_outcome(const PlannedWheel& planned, const EditJob& job) {
  const std::string name = base_name(planned.input);
  if (planned.plan.keeps_input) {
    log_info("{}: already as asked; {}", name, job.skip_unchanged ? "skipped" : "left as it is");
  } else if (job.dry_run) {
    print_data(plan_text({name, planned.plan}));
  } else {
    log_debug("{}", plan_text({name, planned.plan}));
  }
}

}  // namespace

std::vector<std::string> edit_wheels(const EditJob& job) {
  const EditOptions& options = job.options;
  SourceFiles sources;
  const auto planner = [&](const WheelContents& wheel, const MemberAccess& access) {
    return plan_edit(wheel, access, options, sources);
  };
  const bool retags = !options.platforms.empty();
  // An injection keeps in the wheel the declarations that it relies on, and must pass on those. New tags keep none.
  const AuditOptions audit{.manifest = retags ? options.declarations : ManifestSources(),
                           .check_isa = options.check_isa};

  std::vector<std::string> paths;
  for (const WrittenWheel& wheel : write_wheels({.wheels = job.wheels,
                                                 .folder = job.folder,
                                                 .depth = retags ? ScanDepth::binaries : ScanDepth::names,
                                                 .planner = planner,
                                                 .audit = audit,
                                                 .dry_run = job.dry_run,
                                                 .skip_unchanged = job.skip_unchanged})) {
    log_outcome(wheel.planned, job);
    if (wheel.path) paths.push_back(*wheel.path);
  }
  return paths;
}

}  // namespace truewheel
