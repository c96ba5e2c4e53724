#include "repair/flow/repair_job.h"

#include "base/log/log.h"
#include "bundler/plan/plan_report.h"
#include "bundler/plan/output_audit.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "repair/apply/wheel_writer.h"
#include "bundler/audit/record.h"
#include "cli/commands/shared_options.h"
#include "remote/sysroot/package_hints.h"

namespace truewheel {
namespace {

PackageHints hints_from(const std::vector<std::string>& repositories) {
  if (repositories.empty()) return {};
  return [repositories](const Architecture& architecture, const std::vector<std::string>& sonames) {
    std::map<std::string, std::string> hints;
    try {
      hints = packages_providing(repositories, architecture, sonames);
    } catch (const Error& error) {
      log_warning("cannot say which packages have the missing libraries: {}", error.what());
    }
    for (auto& hint : hints) hint.second = fmt::format("Install the package `{}`.", hint.second);
    return hints;
  };
}

void require_no_edits(const Plan& plan) {
  std::vector<std::string> members;
  for (const MemberEdit& edit : plan.elf_edits) {
    if (edit.edit.changes_headers()) members.push_back(edit.member);
  }
  for (const Addition& addition : plan.additions) {
    if (addition.edit.changes_headers()) members.push_back(addition.member);
  }
  if (!members.empty()) fail("`--patcher none` was given, but these files must be edited: {}", join_quoted(members));
}

void warn_of_stale_record(const Wheel& wheel, const WheelContents& contents, Plan& plan) {
  const std::vector<RecordFault> faults = record_faults(wheel, contents);
  if (faults.empty()) return;
  plan.warnings.push_back(fmt::format("RECORD is out of date and is written afresh: {}{}", faults[0].message,
                                      faults.size() > 1 ? fmt::format(", and {} more", faults.size() - 1) : ""));
}

/// Read, plan, apply, verify. The wheel is left staged in `writer` when `write` is set.
Plan repair_one(Wheel& wheel, const RepairJob& job, bool write, SourceFiles& sources, WheelWriter& writer) {
  const std::vector<std::string> link_notes = wheel.turn_links_into_copies();
  const Survey survey = survey_wheel(wheel, SurveyDepth::everything, write ? &writer.scratch() : nullptr);
  survey.require_intact();
  if (job.allow_pure && is_pure(survey.contents)) {
    if (write) writer.stage_copy(wheel);
    return {.output_name = wheel.name()};
  }

  Plan plan = plan_repair(survey.contents, job.options, sources);
  plan.warnings.insert(plan.warnings.end(), link_notes.begin(), link_notes.end());
  if (link_notes.empty()) warn_of_stale_record(wheel, survey.contents, plan);
  for (const std::string& warning : plan.warnings) log_warning("{}", warning);
  if (!job.may_edit) require_no_edits(plan);

  if (write) verify_repair(writer.stage(wheel, plan, &survey).contents, plan, job.options);
  return plan;
}

/// Goes on after a failure, without writing, so that the problems of every wheel are seen in one run.
std::vector<PlannedWheel> repair_all(const RepairJob& job, WheelWriter& writer) {
  SourceFiles sources;
  std::vector<PlannedWheel> planned;
  Problems problems;
  ExitStatus status = ExitStatus::done;
  for (const std::string& path : job.wheels) {
    try {
      Wheel wheel = Wheel::open(path);
      log_info("Repairing {}", base_name(path));
      const bool write = !job.dry_run && problems.empty();
      planned.push_back({path, with_context(path, [&] { return repair_one(wheel, job, write, sources, writer); })});
    } catch (const Error& error) {
      if (problems.empty()) status = error.status();
      problems.add("{}", error.what());
    }
  }
  problems.raise_if_any(status);
  return planned;
}

}  // namespace

std::vector<Option> repair_options() {
  return all_of(
      {{{"-L,--lib-sdir", "SUFFIX", "Bundle into the distribution's name plus this (default: .libs)"},
        {.names = "-z,--zip-compression-level",
         .value = "0-9",
         .help = "Compress what changes whole, at this level",
         .variable = "AUDITWHEEL_ZIP_COMPRESSION_LEVEL"},
        {"--only-plat", "", "Add no more compatible tag than the one asked for"},
        {"--no-update-tags", "", "Keep the file name and the tags in WHEEL"},
        {"--strip", "", "Strip symbols from every binary"},
        {"--clear-execstack", "", "Clear libraries' requests for an executable stack"},
        {.names = "--patcher",
         .value = "NAME",
         .help = "`patchelf`, or `none` to fail if any binary must be edited",
         .variable = "AUDITWHEEL_PATCHER"},
        {"--include", "NAME_OR_PATH", "Bundle this library, under its own name, even if nothing links to it", true}},
       declaration_options(),
       search_options(),
       {{"--repo", "URL_OR_DIR", "An RPM repository in which to look up the packages of missing libraries", true},
        {"--dry-run", "", "Print the plan and write no wheel"},
        {"--report", "FILE", "Save the plan as JSON"},
        jobs_option(),
        isa_option(),
        pure_wheel_option()}});
}

RepairJob read_repair_job(const Arguments& arguments) {
  apply_jobs_option(arguments);
  const std::string patcher = lowercase(trim(arguments.value("--patcher").value_or("patchelf")));
  if (patcher != "patchelf" && patcher != "none") {
    refuse("the patcher `{}` is not supported; use `patchelf` or `none`", patcher);
  }
  RepairJob job{.options = {.manifest = manifest_sources(arguments),
                            .system = system_options(arguments),
                            .tags = {.only_requested = arguments.has("--only-plat"),
                                     .update = !arguments.has("--no-update-tags"),
                                     .check_isa = !arguments.has("--disable-isa-ext-check")},
                            .installed = installed_in_site_packages(arguments),
                            .lib_suffix = arguments.value("--lib-sdir").value_or(".libs"),
                            .strip = arguments.has("--strip"),
                            .clear_executable_stack = arguments.has("--clear-execstack"),
                            .package_hints = hints_from(arguments.values("--repo"))},
                .report = arguments.value("--report"),
                .dry_run = arguments.has("--dry-run"),
                .allow_pure = arguments.has("--allow-pure-python-wheel"),
                .may_edit = patcher != "none"};
  job.options.manifest.sysroot = job.options.system.sysroot;
  job.options.manifest.include = arguments.values("--include");
  if (job.options.lib_suffix.ends_with('/')) job.options.lib_suffix.pop_back();
  if (!is_plain_relative_path("name" + job.options.lib_suffix)) {
    refuse("`--lib-sdir` must keep the libraries inside the wheel, which `{}` does not", job.options.lib_suffix);
  }
  if (const auto level = arguments.number("--zip-compression-level", 0, 9)) job.level = static_cast<int>(*level);
  return job;
}

std::vector<std::string> run_repair_job(const RepairJob& job) {
  if (job.report) require_not_an_input(*job.report, job.wheels, job.options.manifest);
  WheelWriter writer(job.folder, job.level);
  writer.protect(job.wheels);
  const std::vector<PlannedWheel> planned = repair_all(job, writer);
  if (job.report) write_output_file(*job.report, plan_report(planned));

  const std::vector<std::string> outputs = writer.commit();
  for (size_t i = 0; i < planned.size(); ++i) {
    if (job.dry_run) {
      print_data(plan_text(planned[i]));
    } else {
      log_info("{}\nFixed-up wheel written to {} ({})", bundle_summary(planned[i].plan), outputs[i],
               human_size(File::open(outputs[i]).size()));
    }
  }
  return outputs;
}

}  // namespace truewheel
