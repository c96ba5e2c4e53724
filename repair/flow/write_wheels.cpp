#include "repair/flow/write_wheels.h"

#include <atomic>
#include <future>
#include <memory>
#include <set>
#include <unordered_map>
#include <utility>

#include "base/log/log.h"
#include "base/log/quiet_progress.h"
#include "base/system/input_watch.h"
#include "base/system/parallel.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/audit/archive.h"
#include "bundler/audit/grouping.h"
#include "bundler/plan/debug_files.h"
#include "bundler/plan/output_audit.h"
#include "formats/zip/member_reader.h"
#include "repair/apply/wheel_writer.h"
#include "repair/flow/input_wheel.h"

namespace truewheel {
namespace {

void log_warnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) log_warning("{}", warning);
}

void log_planned_warnings(const Plan& plan) {
  std::set<std::string> of_findings;
  for (const Finding& finding : plan.findings) of_findings.insert(finding.text());
  for (const std::string& warning : plan.warnings) {
    if (!of_findings.contains(warning)) log_warning("{}", warning);
  }
  for (const Finding& group : grouped(plan.findings)) log_warning("{}", trim(group.text()));
  for (const Finding& group : grouped(plan.notes)) log_info("note: {}", trim(group.text()));
}

bool is_large(const Member& member) {
  return member.size >= large_member_size;
}

/// The writer makes no links, and an edit may not change what it was not asked to.
void require_no_links(const WheelContents& wheel) {
  const auto link = std::ranges::find_if(wheel.members, &Member::is_link);
  if (link == wheel.members.end()) return;
  fail("`{}` is a symlink, which pip cannot install; `truewheel repair` turns links into copies", link->name);
}

std::optional<std::string> stale_record_warning(const Wheel& wheel, WheelContents contents) {
  // Whether these were hashed depends on the scratch room, and the plan must not.
  for (Member& member : contents.members) {
    if (member.elf && member.size >= least_worth_keeping) member.sha256.clear();
  }
  Findings findings;
  audit_record(contents, member_access(wheel), findings);
  const std::vector<Finding>& stale = findings.all();
  if (stale.empty()) return std::nullopt;
  return fmt::format("RECORD is out of date and is written afresh: {}{}", stale[0].message,
                     stale.size() > 1 ? fmt::format(", and {} more", stale.size() - 1) : "");
}

/// Runs `work` on this thread, and `ahead` on one of the pool's if one is free before `work` is done. So `ahead` may
/// only do early what would be done later anyway, and must neither log nor throw.
void run_with_head_start(const std::function<void()>& work, const std::function<void()>& ahead) {
  std::atomic<bool> is_done = false;
  parallel_for(2, [&](size_t task) {
    if (task == 0) {
      work();
      is_done = true;
    } else if (!is_done) {
      const QuietProgress quiet;
      ahead();
    }
  });
}

/// One wheel on its way through the flow.
class WheelFlow {
 public:
  /// The paths of the files that the output is made from are added to `inputs`.
  WheelFlow(const Wheel& wheel, ScannedWheel scanned, const WriteJob& job, WheelWriter& writer, bool may_write,
            std::set<std::string>& inputs)
      : wheel_(wheel),
        job_(job),
        writer_(writer),
        may_write_(may_write),
        inputs_(inputs),
        link_warnings_(std::move(scanned.link_warnings)),
        scan_(std::move(scanned.scan)) {}

  /// Leaves the wheel staged in the writer, for `commit`, if `is_staged`.
  Plan run() {
    scan_.require_intact();
    plan();
    // Whatever more the audit has to read is read while the members are copied.
    std::future<WheelContents> more;
    if (audit_depth() != job_.depth)
      more = std::async(side_thread_policy(), [this] { return scan_again(audit_depth()); });
    const std::optional<WheelContents> written = apply();
    if (more.valid()) scan_.contents = more.get();
    audit(scan_.contents, written);
    return std::move(plan_);
  }

  bool is_staged() const { return is_staged_; }

 private:
  bool reads_everything() const { return job_.depth == ScanDepth::everything; }

  ScanDepth audit_depth() const {
    if (job_.depth != ScanDepth::names || plan_.affected == Affected::no_binary) return job_.depth;
    return plan_.affected == Affected::small_binaries ? ScanDepth::small_binaries : ScanDepth::binaries;
  }

  void plan() {
    const bool checks_record = reads_everything() && link_warnings_.empty();
    auto stale_record = std::async(std::launch::deferred, [&] {
      return checks_record ? stale_record_warning(wheel_, scan_.contents) : std::nullopt;
    });
    run_with_head_start([&] { plan_ = job_.planner(scan_.contents, member_access(wheel_)); },
                        [&] { stale_record.wait(); });
    if (job_.debug_folder) settle_debug_files([this](const std::string& member) { return content_of(member); }, plan_);
    inputs_.insert(wheel_.path());
    for (const Addition& addition : plan_.additions) {
      if (addition.file() != nullptr) inputs_.insert(addition.file()->path);
    }
    if (plan_.keeps_input) return;
    if (!reads_everything()) require_no_links(scan_.contents);
    if (const std::optional<std::string> warning = stale_record.get()) plan_.warnings.push_back(*warning);
    plan_.warnings.insert(plan_.warnings.end(), link_warnings_.begin(), link_warnings_.end());
    log_planned_warnings(plan_);
  }

  std::shared_ptr<const ByteSource> content_of(const std::string& member) const {
    const auto unpacked = scan_.unpacked.find(member);
    if (unpacked != scan_.unpacked.end()) return std::make_shared<const File>(File::open(unpacked->second.path));
    return std::make_shared<const MemberReader>(*wheel_.archive().file, wheel_.entry(member));
  }

  /// What the new archive holds, if one was written.
  std::optional<WheelContents> apply() {
    is_staged_ = may_write_ && !(plan_.keeps_input && job_.skip_unchanged);
    if (!is_staged_) return std::nullopt;
    if (!plan_.keeps_input) return writer_.stage(wheel_, plan_, scan_);
    writer_.stage_copy(wheel_);
    return std::nullopt;
  }

  /// A member that this finds damaged is so in the input, and is no reason to refuse the edit.
  WheelContents scan_again(ScanDepth depth) const { return scan_wheel(wheel_, depth).contents; }

  void audit(const WheelContents& input, const std::optional<WheelContents>& written) const {
    if (plan_.keeps_input && plan_.guarantee == Guarantee::nothing_new) return;
    // Without a written wheel the plan tells all, unless it is a repair: the result of an ELF edit is not foreseen.
    if (!written && plan_.guarantee == Guarantee::repaired) return;
    if (audit_depth() == ScanDepth::small_binaries && std::ranges::any_of(input.members, is_large)) {
      audit_without_large_members(input, written);
    } else {
      audit_against(input, written);
    }
  }

  /// A large binary may supply what seems to be missing, so a refusal rests on all of them.
  void audit_without_large_members(const WheelContents& input, const std::optional<WheelContents>& written) const {
    try {
      audit_against(input, written);
      log_info("Members of {} MiB or more were not read; `truewheel check` shows whether they find what was added.",
               large_member_size >> 20);
    } catch (const Error& error) {
      if (error.status() != ExitStatus::refused) throw;
      audit_against(scan_again(ScanDepth::binaries), written);
    }
  }

  void audit_against(const WheelContents& input, const std::optional<WheelContents>& written) const {
    const WheelContents planned = planned_contents(input, plan_);
    const WheelContents output = written ? with_unchanged_facts(*written, planned) : planned;
    log_warnings(audit_output(input, member_access(wheel_), output, plan_, job_.audit));
  }

  /// The writer has read the ELF files that it made. The others are as they were in the input.
  static WheelContents with_unchanged_facts(WheelContents written, const WheelContents& planned) {
    std::unordered_map<std::string_view, const Member*> by_name;
    for (const Member& member : planned.members) by_name.emplace(member.name, &member);
    for (Member& member : written.members) {
      const auto found = by_name.find(member.name);
      if (found == by_name.end()) continue;
      if (!member.elf) member.elf = found->second->elf;
      if (!member.gpu) member.gpu = found->second->gpu;
      member.dlopen_names = found->second->dlopen_names;
    }
    written.surveys.gpu_code = planned.surveys.gpu_code;
    return written;
  }

  const Wheel& wheel_;
  const WriteJob& job_;
  WheelWriter& writer_;
  bool may_write_;
  std::set<std::string>& inputs_;

  std::vector<std::string> link_warnings_;
  Scan scan_;
  Plan plan_;
  bool is_staged_ = false;
};

/// The errors of all the wheels. A failure outranks a refusal, so that the status does not depend on their order.
class WheelProblems {
 public:
  void gather(const std::function<void()>& action) {
    try {
      action();
    } catch (const Error& error) {
      problems_.add("{}", error.what());
      has_failure_ = has_failure_ || error.status() != ExitStatus::refused;
    }
  }

  bool has_failure() const { return has_failure_; }
  void raise_if_any() const { problems_.raise_if_any(has_failure_ ? ExitStatus::failed : ExitStatus::refused); }

 private:
  Problems problems_;
  bool has_failure_ = false;
};

}  // namespace

std::vector<WrittenWheel> write_wheels(const WriteJob& job) {
  const auto debug_folder = job.debug_folder ? std::make_unique<DebugFolder>(*job.debug_folder) : nullptr;
  WheelWriter writer(job.folder, job.compression, job.patcher, debug_folder.get());
  writer.protect(job.wheels);

  std::vector<PlannedWheel> planned;
  std::vector<size_t> staged;
  std::set<std::string> inputs;
  WheelProblems problems;
  // A failure settles the status, so nothing more is written, but the other wheels' problems are still found.
  const auto may_write = [&] { return !job.dry_run && !problems.has_failure(); };
  const auto input_at = [&](size_t i) -> std::optional<InputWheel> {
    if (i == job.wheels.size()) return std::nullopt;
    return InputWheel(job.wheels[i], job.depth, may_write() ? &writer.scratch() : nullptr);
  };
  std::optional<InputWheel> next = input_at(0);
  // Planning, auditing and waiting for the disk leave cores idle, and so does the end of a scan.
  const auto read_next_ahead = [&] {
    if (next) next->read_ahead();
  };
  for (size_t i = 0; i < job.wheels.size(); ++i) {
    const std::string& path = job.wheels[i];
    InputWheel input = *std::exchange(next, input_at(i + 1));
    problems.gather([&] {
      const Wheel& wheel = input.open();
      if (job.depth == ScanDepth::everything) log_info("Repairing {}", base_name(path));
      with_context(path, [&] {
        WheelFlow flow(wheel, input.scan(), job, writer, may_write(), inputs);
        run_with_head_start([&] { planned.push_back({path, flow.run()}); }, read_next_ahead);
        if (flow.is_staged()) staged.push_back(planned.size() - 1);
      });
    });
  }
  for (const std::string& input : inputs) problems.gather([&] { require_unchanged(input); });
  problems.raise_if_any();

  const bool writes_debug_files = debug_folder && !job.dry_run;
  const std::vector<PendingFile*> debug_files =
      writes_debug_files ? debug_folder->stage() : std::vector<PendingFile*>();
  if (job.report) write_output_file(*job.report, plan_report(planned));
  const std::vector<std::string> paths = writer.commit(debug_files);
  if (writes_debug_files) debug_folder->finish();

  std::vector<WrittenWheel> written;
  written.reserve(planned.size());
  for (PlannedWheel& wheel : planned) written.push_back({std::move(wheel)});
  for (size_t i = 0; i < staged.size(); ++i) written[staged[i]].path = paths[i];
  return written;
}

}  // namespace truewheel
