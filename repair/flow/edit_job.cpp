#include "repair/flow/edit_job.h"

#include "base/log/log.h"
#include "bundler/plan/plan_report.h"
#include "base/text/posix_path.h"
#include "repair/apply/wheel_writer.h"
#include "bundler/plan/platforms.h"
#include "bundler/plan/text_edits.h"

namespace truewheel {
namespace {

bool changes_nothing(const Plan& plan, const Wheel& wheel) {
  return plan.additions.empty() && plan.text_edits.empty() && plan.renames.empty() &&
         plan.output_name.file_name() == wheel.name().file_name();
}

/// The writer makes no links, and a mend may not change what it was not asked to.
void require_no_links(const Wheel& wheel) {
  const auto link = std::ranges::find_if(wheel.entries(), &ZipEntry::is_link);
  if (link == wheel.entries().end()) return;
  fail("`{}` is a symlink, which pip cannot install; `truewheel repair` turns links into copies", link->name);
}

/// Returns whether the wheel is now staged in `writer`.
bool mend_one(const Wheel& wheel, const Mend& mend, const MendOutput& output, bool write, WheelWriter& writer) {
  const Plan plan = plan_mend(wheel, mend);
  for (const std::string& warning : plan.warnings) log_warning("{}", warning);
  const bool unchanged = changes_nothing(plan, wheel);
  if (unchanged) {
    log_info("{}: already as asked; {}", base_name(wheel.path()), output.skip_unchanged ? "skipped" : "left as it is");
  } else {
    require_no_links(wheel);
    const std::string text = plan_text({base_name(wheel.path()), plan});
    if (output.dry_run) {
      print_data(text);
    } else {
      log_debug("{}", text);
    }
  }
  if (!write || (unchanged && output.skip_unchanged)) return false;
  if (unchanged) {
    writer.stage_copy(wheel);
  } else {
    writer.stage(wheel, plan);
  }
  return true;
}

}  // namespace

Plan plan_mend(const Wheel& wheel, const Mend& mend) {
  Survey survey = survey_wheel(wheel, mend.platforms.empty() ? SurveyDepth::names : SurveyDepth::binaries);
  survey.require_intact();
  WheelContents& contents = survey.contents;
  Plan plan{.output_name = wheel.name()};
  const std::vector<std::string> platforms =
      mend.platforms.empty() ? wheel.name().platforms : complete_platforms(mend.platforms, contents);
  const TagRules rules{platforms, mend.declarations, mend.check_isa};

  if (mend.injection) plan_injection(wheel, *mend.injection, rules, contents, plan);
  plan_patches(wheel, mend.patches, plan);
  for (const std::string& requirement : mend.requirements) plan_requirement(wheel, requirement, plan);
  if (!mend.platforms.empty()) {
    require_earned_platforms(contents, rules);
    plan_platforms(wheel, platforms, plan);
  }
  if (mend.local_version) plan_local_version(wheel, *mend.local_version, plan);
  return plan;
}

std::vector<MendedWheel> mend_wheels(const std::vector<std::string>& paths, const Mend& mend,
                                     const MendOutput& output) {
  WheelWriter writer(output.folder);
  writer.protect(paths);
  std::vector<MendedWheel> results;
  Problems problems;
  ExitStatus status = ExitStatus::done;
  for (const std::string& path : paths) {
    try {
      const Wheel wheel = Wheel::open(path);
      const bool write = !output.dry_run && problems.empty();
      results.push_back(
          {path, with_context(base_name(path), [&] { return mend_one(wheel, mend, output, write, writer); })});
    } catch (const Error& error) {
      if (problems.empty()) status = error.status();
      problems.add("{}", error.what());
    }
  }
  problems.raise_if_any(status);

  const std::vector<std::string> written = writer.commit();
  auto next = written.begin();
  for (MendedWheel& result : results) {
    if (result.written) result.path = *next++;
  }
  return results;
}

}  // namespace truewheel
