#include "runtime/trial/verdict.h"

#include <algorithm>
#include <span>

#include "base/text/posix_path.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

void explain_failure_away(const Evidence& evidence, std::vector<TrialFinding>& findings) {
  const bool is_explained = std::ranges::any_of(findings, [](const TrialFinding& finding) {
    return finding.severity == Severity::error && finding.code.starts_with("outside");
  });
  if (evidence.passes_at_home != true || is_explained) return;
  if (evidence.unexplained.empty()) {
    findings.push_back({"needs-this-machine", Severity::error,
                        "it passed when it ran again, with this machine as it is",
                        "No missing file explains that. It may depend on `LD_LIBRARY_PATH`, on what the first run "
                        "left, or on chance."});
    return;
  }
  findings.push_back({"needs-this-machine", Severity::error,
                      "it passes only with this machine as it is, where it finds " + some_of(evidence.unexplained),
                      "Bundle what the wheel needs with `[[file]]`. Name with `--reveal` what only the command needs, "
                      "or what users have."});
}

void warn_if_wheel_was_unused(const Stage& stage, const Run& run, std::vector<TrialFinding>& findings) {
  const auto is_used_member = [&](const auto& file) {
    const bool was_used = file.second.was_found && (file.second.was_opened || file.second.was_started);
    return was_used && !has_text(file.first, ".dist-info/") && stage.members.contains(normal_path(file.first));
  };
  if (!run.files_were_watched || std::ranges::any_of(run.files, is_used_member)) return;
  findings.push_back(
      {"wheel-unused", Severity::warning, "the command used no file of the wheel",
       "Start Python as `python`, and its tools as `python -m NAME`: another environment's do not see the wheel."});
}

void note_absent_requirements(const Stage& stage, bool has_failed, std::vector<TrialFinding>& findings) {
  if (stage.absent_requirements.empty()) return;
  findings.push_back(
      {"requirement-absent", has_failed ? Severity::warning : Severity::note,
       "the wheel requires " + some_of(stage.absent_requirements) + ", which the trial did not have",
       "Nothing is downloaded: give an environment with `--python` or `--site-packages`, or wheels with `--with`."});
}

void note_borrowed_libraries(const Stage& stage, const Evidence& evidence, std::vector<TrialFinding>& findings) {
  std::vector<std::string> borrowed;
  for (const OutsideLibrary& library : evidence.outsiders.libraries) {
    if (library.is_by_member && contains(stage.platform.borrowed, library.path)) add_unique(borrowed, library.path);
  }
  if (borrowed.empty()) return;
  findings.push_back({"not-in-root", Severity::note,
                      "the root lacks libraries that the policy allows, so the trial took " + some_of(borrowed)});
}

}  // namespace

Verdict judge_trial(const Stage& stage, const Evidence& evidence) {
  std::vector<TrialFinding> findings;
  const Ending worst = judge_endings(stage, evidence, findings);
  const bool has_failed = worst != Ending::passed;
  judge_outsiders(evidence, has_failed, findings);
  if (has_failed) explain_failure_away(evidence, findings);
  if (!has_failed && !stage.job.command.empty()) warn_if_wheel_was_unused(stage, evidence.away, findings);
  note_absent_requirements(stage, has_failed, findings);
  note_borrowed_libraries(stage, evidence, findings);
  std::ranges::stable_sort(findings, std::greater(), &TrialFinding::severity);
  const bool has_error = !findings.empty() && findings.front().severity == Severity::error;
  return {has_error && !has_failed ? "outside" : std::string(ending_name(worst)), findings};
}

std::string some_of(const std::vector<std::string>& names) {
  constexpr size_t most = 6;
  const std::string first = join_quoted(std::span(names).first(std::min(names.size(), most)));
  return names.size() > most ? fmt::format("{} and {} more", first, names.size() - most) : first;
}

}  // namespace truewheel
