#include "base/log/log.h"
#include "base/text/spelling.h"
#include "base/system/scratch.h"
#include "base/text/text.h"
#include "repair/check/check_report.h"
#include "repair/check/wheel_check.h"
#include "cli/commands/commands.h"
#include "cli/commands/shared_options.h"

namespace truewheel {
namespace {

std::vector<std::string> ignored_codes(const Arguments& arguments) {
  std::vector<std::string> known;
  for (const FindingKind& kind : finding_kinds()) known.emplace_back(kind.code);
  std::vector<std::string> codes = split_list(lowercase(join(arguments.values("--ignore"), ",")), ",");
  for (const std::string& code : codes) {
    if (!contains(known, code)) refuse("`--ignore`: there is no finding `{}`{}", code, did_you_mean(code, known));
  }
  if (contains(codes, "wheel-unreadable")) {
    refuse("`wheel-unreadable` cannot be ignored: nothing else of such a wheel is judged");
  }
  return codes;
}

ExitStatus run_check(const Arguments& arguments) {
  apply_jobs_option(arguments);
  const std::vector<std::string> ignored = ignored_codes(arguments);
  const std::optional<std::string> junit = arguments.value("--junit");
  const CheckOptions options{manifest_sources(arguments), installed_in_site_packages(arguments),
                             arguments.has("--pypi"), !arguments.has("--disable-isa-ext-check")};
  if (junit) require_not_an_input(*junit, arguments.values("WHEEL"), options.manifest);
  std::vector<CheckedWheel> wheels;
  for (const std::string& path : arguments.values("WHEEL")) {
    wheels.push_back({path, check_wheel(path, options).all(), arguments.has("--strict")});
    std::erase_if(wheels.back().findings,
                  [&](const Finding& finding) { return contains(ignored, finding.kind->code); });
    if (!arguments.has("--json")) print_data(check_text(wheels.back()));
  }
  if (arguments.has("--json")) print_data(check_json(wheels));
  if (junit) write_output_file(*junit, check_junit(wheels, ignored));
  return std::ranges::all_of(wheels, &CheckedWheel::passed) ? ExitStatus::done : ExitStatus::failed;
}

}  // namespace

Command check_command() {
  return {.name = "check",
          .summary = "Judge finished wheels, without looking at this machine's libraries.",
          .examples = {"truewheel check wheelhouse/*.whl",
                       "truewheel check --pypi --strict --junit check.xml wheelhouse/*.whl"},
          .options = all_of({{{"WHEEL", "", "The wheels to judge", true, true}},
                             declaration_options(),
                             {{"--pypi", "", "Also apply PyPI's rules for uploads"},
                              {"--strict", "", "Fail on warnings too"},
                              {"--ignore", "CODE", "Leave out findings with this code", true},
                              {"--json", "", "Print the findings as JSON"},
                              {"--junit", "FILE", "Also save them as JUnit XML"},
                              jobs_option(),
                              isa_option()}}),
          .run = run_check};
}

}  // namespace truewheel
