// An import or a command that did not pass is an error, unless `excuse_for` has a reason to make it a warning. Only a
// module that the package does not load by itself can have one: where `demo` imports and `demo._avx512` meets an
// illegal instruction, the trial passes.
#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "base/system/file.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "runtime/trial/trial_findings.h"

namespace truewheel {
namespace {

std::string signal_text(int signal) {
  if (signal == SIGSEGV) return "a segmentation fault";
  if (signal == SIGBUS) return "a bus error";
  if (signal == SIGFPE) return "an arithmetic fault";
  return signal == SIGABRT ? "an abort" : fmt::format("signal {}", signal);
}

/// Python passes on the loader's words. glibc's start with a file, and musl's with what it was doing.
bool is_loader_error(const std::string& exception) {
  std::string_view rest = exception;
  if (take_until(rest, ':') != "ImportError") return false;
  const std::string first(trim(take_until(rest, ':')));
  return !rest.empty() && any_glob_matches({"*.so", "*.so.[0-9]*", "Error loading *", "Error relocating *"}, first);
}

/// Absent libraries have findings of their own, so one example does for the imports that they stop.
bool fail_alike(const Attempt& left, const Attempt& right) {
  if (left.lacks_a_library() && right.lacks_a_library()) return true;
  return !left.exception.empty() && left.exception == right.exception;
}

/// When the signal was not the end of the whole.
std::string child_text(const Attempt& attempt) {
  if (attempt.fault.signal == 0 || attempt.ending == Ending::hung || attempt.status == 128 + attempt.fault.signal)
    return "";
  return fmt::format("exited with status {}, and a process that it had started ", attempt.status);
}

class EndingJudge {
 public:
  EndingJudge(const Stage& stage, const Evidence& evidence, std::vector<TrialFinding>& findings)
      : stage_(stage), evidence_(evidence), findings_(findings) {}

  /// Modules that fail alike are one finding.
  Ending judge_attempts() {
    std::vector<std::pair<const Attempt*, std::vector<std::string>>> groups;
    for (const Attempt& attempt : evidence_.away.attempts) {
      if (attempt.ending == Ending::passed) continue;
      auto group = std::ranges::find_if(groups, [&](const auto& known) {
        return fail_alike(*known.first, attempt) && excuse_for(*known.first) == excuse_for(attempt);
      });
      if (group == groups.end()) group = groups.insert(groups.end(), {&attempt, {}});
      if (attempt.module != nullptr) group->second.push_back(attempt.module->name);
    }
    for (const auto& [attempt, modules] : groups) judge_attempt(*attempt, modules);
    return worst_;
  }

 private:
  void judge_attempt(const Attempt& attempt, const std::vector<std::string>& modules) {
    const bool is_command = !stage_.job.command.empty();
    const std::string subject = is_command        ? "the command"
                                : modules.empty() ? "Python, apart from the imports,"
                                                  : "importing " + some_of(modules);
    const std::string excuse = excuse_for(attempt);
    TrialFinding finding{std::string(ending_name(attempt.ending)), excuse.empty() ? Severity::error : Severity::warning,
                         subject + " " + child_text(attempt) + ending_text(attempt),
                         excuse.empty() ? remedy_for(attempt) : excuse, is_command ? "" : attempt.output};
    if (excuse.empty()) worst_ = std::max(worst_, attempt.ending);
    findings_.push_back(std::move(finding));
  }

  std::string ending_text(const Attempt& attempt) const {
    std::string place;
    if (!attempt.fault.file.empty()) {
      const Owner owner = stage_.owner_of(real_path(attempt.fault.file).value_or(""));
      place = fmt::format(", in `{}` at {:#x}", owner.kind == Owner::Kind::wheel ? owner.name : attempt.fault.file,
                          attempt.fault.offset);
    }
    if (attempt.ending == Ending::crashed) return "crashed with " + signal_text(attempt.fault.signal) + place;
    if (attempt.ending == Ending::illegal_instruction) {
      return fmt::format("met an illegal instruction on {}{}",
                         stage_.platform.cpu.empty() ? "this processor" : stage_.platform.cpu, place);
    }
    if (attempt.ending == Ending::hung) {
      return idle_limit(stage_) ? fmt::format("hung: it made no headway for {} seconds", idle_limit(stage_)->count())
                                : fmt::format("hung: it did not end within {} seconds", stage_.job.time_limit->count());
    }
    if (attempt.status == 128 + SIGKILL) return "was killed, as happens when memory runs out";
    return attempt.exception.empty() ? fmt::format("exited with status {}", attempt.status)
                                     : "failed: " + attempt.exception;
  }

  std::string remedy_for(const Attempt& attempt) const {
    if (attempt.ending == Ending::hung) return "If it is only slow, allow more time with `--timeout SECONDS`.";
    if (attempt.ending == Ending::illegal_instruction) {
      const bool is_arm = stage_.platform.target.architecture->name == "aarch64";
      return fmt::format(
          "Build it for the oldest processor that the wheel must serve{}, or choose such code at run time.",
          is_arm ? ", as with `-march=armv8-a -moutline-atomics`" : ", without `-march=native`");
    }
    if (is_other_distributions(attempt.absent_module) && stage_.absent_requirements.empty()) {
      return "If another distribution has that module, add it to the wheel's requirements.";
    }
    return "";
  }

  bool is_other_distributions(const std::string& module) const {
    const auto is_own = [&](const WheelModule& own) { return stem_of(own.name) == stem_of(module); };
    return !module.empty() && std::ranges::none_of(stage_.modules, is_own);
  }

  /// Why a module that the package does not load by itself may fail. Empty when it may not.
  std::string excuse_for(const Attempt& attempt) const {
    const WheelModule* module = attempt.module;
    if (module == nullptr || module->role == WheelModule::Role::main) return "";
    if (matching_pattern(stage_.manifest.optional_members, module->member) != nullptr)
      return "It is among the `optional-members`.";
    if (is_other_distributions(attempt.absent_module))
      return "The package does not import it by itself, so it is taken to be for an extra.";
    const bool is_variant = any_glob_matches({"*avx*", "*sse4*", "*sve*", "*x86_64_v[234]*"}, lowercase(module->name));
    if (attempt.ending == Ending::illegal_instruction && is_variant)
      return "By its name it is meant only for newer processors.";
    for (const OutsideLibrary& library : evidence_.outsiders.libraries) {
      if (library.concern == OutsideLibrary::Concern::supplied && library.path.empty() &&
          has_text(attempt.exception, library.name + ":")) {
        return fmt::format("Users have `{}`, and it is not here, so the module could not be tried.", library.name);
      }
    }
    if (attempt.ending == Ending::failed && !attempt.exception.empty() && !is_loader_error(attempt.exception) &&
        evidence_.passes_at_home != true) {
      return "Its file was loaded, and the package does not import it by itself, so it may need setting up first.";
    }
    return "";
  }

  const Stage& stage_;
  const Evidence& evidence_;
  std::vector<TrialFinding>& findings_;
  Ending worst_ = Ending::passed;
};

}  // namespace

Ending judge_endings(const Stage& stage, const Evidence& evidence, std::vector<TrialFinding>& findings) {
  return EndingJudge(stage, evidence, findings).judge_attempts();
}

std::string_view ending_name(Ending ending) {
  constexpr std::string_view names[] = {"passed", "failed", "hung", "crashed", "illegal-instruction"};
  return names[static_cast<size_t>(ending)];
}

}  // namespace truewheel
