#include "runtime/trial/run.h"

#include <algorithm>
#include <csignal>
#include <span>

#include "base/system/file.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "runtime/watch/hex_text.h"

namespace truewheel {
namespace {

/// Each of these takes a new process, and a package that is broken throughout says no more for it.
constexpr size_t most_restarts = 20;

std::string last_lines(const std::string& path) {
  constexpr uint64_t most_bytes = 4000;
  constexpr size_t most_lines = 14;
  if (!is_file(path)) return "";
  const File file = File::open(path);
  const uint64_t count = std::min(file.size(), most_bytes);
  const std::string text = file.read(file.size() - count, count);
  std::vector<std::string_view> lines = split_lines(text);
  std::erase_if(lines, [](std::string_view line) {
    return trim(line).empty() || line.starts_with("Extension modules: ") || has_text(line, "<frozen ") ||
           has_text(line, ScratchEnvironment::journal_module) || line.starts_with("qemu: uncaught target signal");
  });
  return join(std::span(lines).last(std::min(lines.size(), most_lines)), "\n");
}

/// qemu logs "--- SIGILL {si_signo=SIGILL, si_code=1, si_addr=0x5502a1052c} ---", and for that signal the address is
/// the instruction's.
void locate_emulated_fault(const std::string& logs, const std::vector<ProgramRequests>& programs, Fault& fault) {
  fault = {fault.signal};  // What the tracer saw is a place in qemu.
  for (const std::string& name : list_folder(logs)) {
    if (!name.starts_with("emulator.") || File::open(join_path(logs, name)).size() > max_text_size) continue;
    const std::string text = read_file(join_path(logs, name));
    const uint64_t address = hex_after(text, "si_addr=0x", text.find("--- SIGILL"));
    for (const ProgramRequests& requests : programs) {
      for (const LoadRequest& request : requests) {
        if (address - request.base < request.size) fault = {fault.signal, request.last_tried, address - request.base};
      }
    }
  }
}

class TrialRunner {
 public:
  TrialRunner(Stage& stage, const RunSetting& setting) : stage_(stage), setting_(setting) {
    run.is_hidden = setting.view != nullptr;
  }

  void run_command() { run.attempts.push_back(start(command_words(stage_))); }

  /// One process imports all, and a new one goes on after a crash or a hang.
  void import_all() {
    std::vector<const WheelModule*> left;
    left.reserve(stage_.modules.size());
    for (const WheelModule& module : stage_.modules) left.push_back(&module);
    for (size_t restarts = 0; !left.empty() && restarts < most_restarts; ++restarts) {
      const std::vector<Attempt> attempts = import_in_one_process(left);
      run.attempts.insert(run.attempts.end(), attempts.begin(), attempts.end());
      if (attempts.back().module == nullptr || attempts.back().ending == Ending::hung) break;
      std::erase_if(left, [&](const WheelModule* module) {
        return std::ranges::any_of(attempts, [&](const Attempt& attempt) { return settles(attempt, *module); });
      });
    }
    retry_alone();
  }

  /// The result says how the process as a whole ended.
  Attempt start(std::vector<std::string> words) {
    logs_ = join_path(stage_.folder, base_name(stage_.scratch.new_path()));
    WatchedEnd end = run_watched(launch_of(stage_, setting_, std::move(words), logs_));
    const std::vector<ProgramRequests> programs = read_loader_logs();
    run.programs.insert(run.programs.end(), programs.begin(), programs.end());
    add_files(end.files);
    read_journal();
    if (end.status == 0 && !end.ran_out_of_time) return {};
    if (!stage_.platform.emulator.empty()) locate_emulated_fault(logs_, programs, end.fault);
    const Ending ending = end.ran_out_of_time          ? Ending::hung
                          : end.fault.signal == SIGILL ? Ending::illegal_instruction
                          : end.fault.signal != 0      ? Ending::crashed
                                                       : Ending::failed;
    return {.ending = ending, .status = end.status, .fault = end.fault, .output = last_lines(logs_ + "/output")};
  }

  Run run;

 private:
  struct JournalRecord {
    std::string event;
    std::string subject;
    std::string detail;
    std::string message;
  };

  static bool settles(const Attempt& attempt, const WheelModule& module) {
    if (attempt.module == nullptr) return false;
    return attempt.module == &module ||
           (attempt.ending != Ending::passed && module.name.starts_with(attempt.module->name + "."));
  }

  /// Never empty.
  std::vector<Attempt> import_in_one_process(const std::vector<const WheelModule*>& modules) {
    std::vector<std::string> words{stage_.environment->python(), "-m", ScratchEnvironment::journal_module};
    for (const WheelModule* module : modules) words.push_back(module->name);
    Attempt whole = start(std::move(words));
    std::vector<Attempt> attempts;
    for (const JournalRecord& record : journal_) {
      const auto module = std::ranges::find(modules, record.subject, &WheelModule::name);
      if (record.event == "ctypes" || record.event == "lookup" || module == modules.end()) continue;
      whole.module = record.event == "importing" ? *module : nullptr;
      if (record.event == "imported") attempts.push_back({.module = *module});
      if (record.event != "failed") continue;
      attempts.push_back({.module = *module,
                          .ending = Ending::failed,
                          .exception = std::string(trim(record.message)),
                          .absent_module = record.detail});
    }
    const bool stopped_early = whole.module != nullptr || attempts.empty();
    if (stopped_early && whole.ending == Ending::passed) whole.ending = Ending::failed;
    if (whole.ending != Ending::passed) attempts.push_back(whole);
    return attempts;
  }

  /// Some extension modules are alternatives, and cannot share a process.
  void retry_alone() {
    if (stage_.modules.size() == 1) return;
    size_t retries = 0;
    for (Attempt& attempt : run.attempts) {
      const bool is_extension = attempt.module != nullptr && attempt.module->role != WheelModule::Role::main;
      const bool is_settled = attempt.ending == Ending::passed || attempt.ending == Ending::hung ||
                              !attempt.absent_module.empty() || attempt.lacks_a_library();
      if (is_extension && !is_settled && ++retries <= most_restarts)
        attempt = import_in_one_process({attempt.module}).back();
    }
  }

  std::vector<ProgramRequests> read_loader_logs() const {
    std::vector<ProgramRequests> programs;
    for (const std::string& name : list_folder(logs_)) {
      if (!name.starts_with("loader.")) continue;
      for (ProgramRequests& requests : parse_loader_log(read_file(join_path(logs_, name), UINT64_MAX)))
        programs.push_back(std::move(requests));
    }
    return programs;
  }

  void add_files(const std::map<std::string, FileUse>& files) {
    run.files_were_watched |= !files.empty();
    for (const auto& [path, use] : files) run.files[path] |= use;
  }

  void read_journal() {
    const std::vector<std::string> fields = split(read_file_if_present(logs_ + "/journal").value_or(""), '\0');
    journal_.clear();
    for (size_t i = 0; i + 3 < fields.size(); i += 4) {
      journal_.push_back({fields[i], fields[i + 1], fields[i + 2], fields[i + 3]});
      if (fields[i] == "lookup") run.lookups.push_back({.name = fields[i + 1], .requester = fields[i + 2]});
      if (fields[i] == "ctypes") run.through_ctypes.push_back({.name = fields[i + 1], .requester = fields[i + 2]});
    }
  }

  Stage& stage_;
  const RunSetting& setting_;
  std::string logs_;  // Of the latest process, as the journal is.
  std::vector<JournalRecord> journal_;
};

}  // namespace

bool Attempt::lacks_a_library() const {
  return has_text(exception, "cannot open shared object file") || has_text(exception, "Error loading shared library");
}

size_t Run::count(Ending ending) const {
  return static_cast<size_t>(std::ranges::count(attempts, ending, &Attempt::ending));
}

Run run_trial(Stage& stage, const RunSetting& setting) {
  TrialRunner runner(stage, setting);
  if (stage.job.command.empty()) {
    runner.import_all();
  } else {
    runner.run_command();
  }
  return std::move(runner.run);
}

std::optional<std::string> why_python_fails(Stage& stage, const RunSetting& setting) {
  const Attempt attempt = TrialRunner(stage, setting).start({stage.environment->python(), "-S", "-c", ""});
  if (attempt.ending == Ending::passed) return std::nullopt;
  if (attempt.ending == Ending::illegal_instruction) return "it has an instruction that the processor lacks";
  return attempt.output.empty() ? fmt::format("it ended with status {}", attempt.status) : attempt.output;
}

}  // namespace truewheel
