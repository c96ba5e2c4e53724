#include "cli/commands/commands.h"
#include "cli/options/shared.h"
#include "repair/check/wheel_check.h"

namespace truewheel {
namespace {

namespace check_flag {
constexpr ValueList wheels{"WHEEL", "", "The wheels to check.", {.required = true}};
constexpr ValueList baseline{"--baseline",
                             "WHEEL_OR_DIR",
                             "Compare with the last release, given as a wheel or a folder of wheels. A newer C "
                             "library, a lost GPU, a lost library or much growth is reported as `regression`.",
                             {.yields_abbreviations = true}};
constexpr Switch pypi{"--pypi", "Apply PyPI's rules for uploads too."};
constexpr Switch strict{"--strict", "Fail on warnings too."};
constexpr OptionalValue junit{"--junit", "FILE", "Save every finding as JUnit XML too."};
}  // namespace check_flag

ExitStatus run_check(const Arguments& arguments) {
  using namespace check_flag;
  apply_jobs(arguments);
  const CheckJob job{.wheels = arguments[wheels],
                     .baselines = arguments[baseline],
                     .audit = {.manifest = manifest_sources(arguments),
                               .installed = installed_in_site_packages(arguments),
                               .for_pypi = arguments[pypi],
                               .check_isa = !arguments[shared_flag::any_isa]},
                     .ignored = parse_ignored_codes(arguments[shared_flag::ignore]),
                     .strict = arguments[strict],
                     .format = output_format(arguments),
                     .junit = arguments[junit]};
  return check_wheels(job) ? ExitStatus::done : ExitStatus::failed;
}

}  // namespace

Command check_command() {
  using namespace check_flag;
  return {.name = "check",
          .summary = "Check that finished wheels are fit to release.",
          .description = R"(
            Every file of each wheel is read, whichever tool made it, to find missing libraries and symbols, false
            tags, wrong metadata and what installers would refuse. Nothing is run, and this machine's libraries are
            never looked at. What `truewheel repair` recorded in a wheel is enforced along with the options given
            here.

            The report lists findings: errors, which fail a wheel, and warnings. Each has a code and a remedy.
            Findings with one cause are told once; `--verbose`, `--json` and `--junit` give every one.)",
          .options = concat({{wheels, strict, shared_flag::ignore, shared_flag::json, junit, shared_flag::jobs},
                             under_heading(checking_heading, {pypi, baseline, shared_flag::gpu_archs,
                                                              shared_flag::max_size, shared_flag::any_isa}),
                             declaration_options(),
                             requirement_options()}),
          .exit_statuses = {{"0", "Every wheel passed."},
                            {"1", "A wheel failed, or a manifest has a mistake."},
                            {"2", "The usage is wrong."}},
          .examples = {{"Check the wheels of a release.", "truewheel check wheelhouse/*.whl"},
                       {"Be strict before an upload to PyPI, and save a report for CI.",
                        "truewheel check --pypi --strict --junit check.xml wheelhouse/*.whl"},
                       {"Look for regressions since the last release.",
                        "truewheel check --baseline last-release/ wheelhouse/*.whl"}},
          .run = run_check};
}

}  // namespace truewheel
