#include "runtime/trial/evidence.h"

#include <algorithm>

#include "base/errors/error.h"
#include "base/log/log.h"
#include "base/system/environment.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "runtime/trial/held_paths.h"

namespace truewheel {
namespace {

Outsiders outsiders_of(const Stage& stage, const Run& run) {
  Outsiders outsiders = find_outside_libraries(stage, run);
  find_outside_paths(stage, run, outsiders);
  return outsiders;
}

/// Empty when it can be.
std::string why_not_hide(Stage& stage, const MachineView& view) {
  std::optional<std::string> reason;
  if (!stage.job.may_hide) {
    reason = "`--no-hide` was given";
  } else if (!find_program("bwrap")) {
    reason = "bubblewrap (`bwrap`) is not installed";
  } else if (const std::optional<std::string> failure = why_python_fails(stage, {.view = &view})) {
    reason = "bubblewrap does not work here: " + std::string(split_lines(*failure).back());
  }
  if (!reason) return "";
  if (const std::optional<std::string> cause = why_python_fails(stage, {})) {
    const bool is_too_new = has_text(*cause, "version `GLIBC_");
    refuse("`{}` does not start{}{}: {}", stage.platform.python.base_executable,
           stage.platform.root.empty() ? "" : " under `" + stage.platform.root + "`",
           stage.platform.cpu.empty() ? "" : " on " + stage.platform.cpu,
           is_too_new ? "it needs a newer glibc. Name with `--python` one that was built for an older, as manylinux's "
                        "and conda-forge's are"
                      : *cause);
  }
  return *reason;
}

bool home_would_tell_more(const Evidence& evidence) {
  if (!evidence.away.is_hidden && !environment_variable("LD_LIBRARY_PATH")) return false;
  const auto was_kept_from_it = [](const OutsideLibrary& library) {
    return library.is_wheels_concern() && !library.at_hand.empty();
  };
  const auto was_hidden = [](const OutsidePath& path) {
    return !path.was_found && path.is_by_binary && !is_setting(path);
  };
  const auto may_lack_a_file = [](const Attempt& attempt) {
    return (attempt.ending == Ending::failed && attempt.absent_module.empty()) || attempt.ending == Ending::crashed;
  };
  return std::ranges::any_of(evidence.away.attempts, may_lack_a_file) ||
         std::ranges::any_of(evidence.outsiders.libraries, was_kept_from_it) ||
         std::ranges::any_of(evidence.outsiders.paths, was_hidden);
}

/// What was seen at home takes the place of what was seen away. A library of the wheel that `LD_LIBRARY_PATH` outranked
/// at home did not come from outside, and an optional one is judged by the run without it.
void merge_outsiders(Outsiders home, Outsiders& away) {
  std::erase_if(home.libraries, [&](const OutsideLibrary& library) { return contains(away.met_inside, library.name); });
  for (OutsideLibrary& library : home.libraries) {
    const auto was_loaded = [&](const OutsideLibrary& other) {
      return other.name == library.name && !other.path.empty();
    };
    library.is_spared = std::ranges::none_of(away.libraries, was_loaded);
  }
  for (const OutsideLibrary& library : away.libraries) {
    const auto is_same = [&](const OutsideLibrary& other) {
      return other.name == library.name && other.requester == library.requester;
    };
    if (library.at_hand.empty() && std::ranges::none_of(home.libraries, is_same) &&
        (!library.path.empty() || library.way == OutsideLibrary::Way::linked)) {
      home.libraries.push_back(library);
    }
  }
  for (const OutsidePath& path : away.paths) {
    if (std::ranges::find(home.paths, path.path, &OutsidePath::path) == home.paths.end()) home.paths.push_back(path);
  }
  away.libraries = std::move(home.libraries);
  away.paths = std::move(home.paths);
}

/// The libraries that others than the wheel took from the machine, and the files whose paths those hold.
std::vector<std::string> taken_by_others(const Stage& stage, const Run& home, const Outsiders& outsiders) {
  std::vector<std::string> taken;
  for (const OutsideLibrary& library : outsiders.libraries) {
    const bool is_lent =
        library.concern == OutsideLibrary::Concern::supplied || library.concern == OutsideLibrary::Concern::others;
    if (is_lent && !library.path.empty()) add_unique(taken, library.path);
  }
  HeldPaths held(taken);
  for (const std::string& path : machine_files_of(stage, home)) {
    const bool is_wheels = std::ranges::any_of(
        outsiders.paths, [&](const OutsidePath& own) { return contains(own.used, normal_path(path)); });
    if (!is_wheels && held.holding(path)) taken.push_back(path);
  }
  return taken;
}

std::vector<std::string> found_only_at_home(const Stage& stage, const Run& away, const Run& home) {
  std::vector<std::string> files;
  for (const std::string& path : machine_files_of(stage, away)) {
    const auto use = home.files.find(path);
    if (!away.files.at(path).was_found && use != home.files.end() && use->second.was_found)
      add_unique(files, normal_path(path));
  }
  return files;
}

void run_at_home(Stage& stage, MachineView& view, Evidence& evidence) {
  log_info("Running it again with this machine as it is, to see what it would take from there");
  const Run home = run_trial(stage, {.keeps_library_path = true});
  const Outsiders at_home = outsiders_of(stage, home);
  evidence.passes_at_home = home.passed();
  const auto does_better_at_home = [&] { return home.count(Ending::passed) > evidence.away.count(Ending::passed); };
  const auto is_taken = [](const OutsideLibrary& library) {
    return library.is_wheels_concern() && !library.path.empty();
  };
  if (evidence.away.is_hidden && does_better_at_home() && std::ranges::none_of(at_home.libraries, is_taken)) {
    const std::vector<std::string> before = view.options();
    for (const std::string& path : taken_by_others(stage, home, at_home)) view.show_program(path);
    if (view.options() != before) {
      log_info("Running it a third time, hidden but for what others than the wheel took");
      evidence.away = run_trial(stage, {.view = &view});
      evidence.outsiders = outsiders_of(stage, evidence.away);
    }
  }
  if (does_better_at_home()) evidence.unexplained = found_only_at_home(stage, evidence.away, home);
  merge_outsiders(at_home, evidence.outsiders);
}

}  // namespace

Evidence gather_evidence(Stage& stage) {
  MachineView view = view_for(stage);
  Evidence evidence{.why_not_hidden = why_not_hide(stage, view)};
  const MachineView* hiding = evidence.why_not_hidden.empty() ? &view : nullptr;
  evidence.away = run_trial(stage, {.view = hiding, .echoes_output = !stage.job.command.empty() || is_verbose()});
  if (!stage.platform.emulator.empty() && evidence.away.count(Ending::illegal_instruction) > 0) {
    log_info("Running it again, to find the instruction");
    Run located = run_trial(stage, {.view = hiding, .logs_emulated_calls = true});
    if (located.count(Ending::illegal_instruction) > 0) evidence.away = std::move(located);
  }
  evidence.outsiders = outsiders_of(stage, evidence.away);
  if (home_would_tell_more(evidence)) run_at_home(stage, view, evidence);
  return evidence;
}

}  // namespace truewheel
