#include "repair/flow/write_wheels.h"

#include <future>
#include <set>
#include <unordered_map>

#include "base/log/log.h"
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

void warn_of_stale_record(const Wheel& wheel, WheelContents contents, Plan& plan) {
  // Whether these were hashed depends on the scratch room, and the plan must not.
  for (Member& member : contents.members) {
    if (member.elf && member.size >= least_worth_keeping) member.sha256.clear();
  }
  Findings findings;
  audit_record(contents, member_access(wheel), findings);
  const std::vector<Finding>& stale = findings.all();
  if (stale.empty()) return;
  plan.warnings.push_back(fmt::format("RECORD is out of date and is written afresh: {}{}", stale[0].message,
                                      stale.size() > 1 ? fmt::format(", and {} more", stale.size() - 1) : ""));
}

/// One wheel on its way through the flow.
class WheelFlow {
 public:
  /// The paths of the files that the output is made from are added to `inputs`.
  WheelFlow(Wheel& wheel, const WriteJob& job, WheelWriter& writer, bool may_write, std::set<std::string>& inputs)
      : wheel_(wheel), job_(job), writer_(writer), may_write_(may_write), inputs_(inputs) {}

  /// Leaves the wheel staged in the writer, for `commit`, if `is_staged`.
  Plan run() {
    scan();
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

  void scan() {
    if (reads_everything()) link_warnings_ = wheel_.turn_links_into_copies();
    scan_ = scan_wheel(wheel_, job_.depth, {}, reads_everything() && may_write_ ? &writer_.scratch() : nullptr);
    scan_.require_intact();
  }

  void plan() {
    plan_ = job_.planner(scan_.contents, member_access(wheel_));
    if (job_.debug_folder) settle_debug_files([this](const std::string& member) { return content_of(member); }, plan_);
    inputs_.insert(wheel_.path());
    for (const Addition& addition : plan_.additions) {
      if (addition.file() != nullptr) inputs_.insert(addition.file()->path);
    }
    if (plan_.keeps_input) return;
    if (!reads_everything()) {
      require_no_links(scan_.contents);
    } else if (link_warnings_.empty()) {
      warn_of_stale_record(wheel_, scan_.contents, plan_);
    }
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

  Wheel& wheel_;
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
  WheelWriter writer(job.folder, job.compression_level, job.patcher, debug_folder.get());
  writer.protect(job.wheels);

  std::vector<PlannedWheel> planned;
  std::vector<size_t> staged;
  std::set<std::string> inputs;
  WheelProblems problems;
  for (const std::string& path : job.wheels) {
    problems.gather([&] {
      Wheel wheel = Wheel::open(path);
      if (job.depth == ScanDepth::everything) log_info("Repairing {}", base_name(path));
      // A failure settles the status, so nothing more is written, but the other wheels' problems are still found.
      WheelFlow flow(wheel, job, writer, !job.dry_run && !problems.has_failure(), inputs);
      planned.push_back({path, with_context(path, [&] { return flow.run(); })});
      if (flow.is_staged()) staged.push_back(planned.size() - 1);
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
