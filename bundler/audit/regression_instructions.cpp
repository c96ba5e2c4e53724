// Instructions past an architecture's baseline stop an older processor, unless the code tests for them first. Nothing
// in a file tells which, so having them is no finding. Gaining them between two releases is the sign of a slip such as
// `-march=native`, and is a warning.
//
// On x86-64, the linker records the levels that are used only if every object file has that note, and many builds have
// none. A file that has the note only in the new release therefore gets a note, and not a warning.
#include <fmt/core.h>

#include <algorithm>

#include "base/text/text.h"
#include "bundler/audit/regression_rules.h"
#include "bundler/contents/member_places.h"

namespace truewheel {
namespace {

struct Aarch64Extension {
  uint64_t InstructionUse::* count;
  std::string_view one;
  std::string_view many;
  std::string_view lacked_by;
};

constexpr Aarch64Extension aarch64_extensions[] = {
    {&InstructionUse::lse, "inline LSE atomic", "inline LSE atomics",
     "ARMv8.0 processors, such as Cortex-A72 and Graviton 1, lack them"},
    {&InstructionUse::rcpc, "`ldapr` instruction", "`ldapr` instructions", "Many processors before ARMv8.3 lack them"},
    {&InstructionUse::sve, "SVE instruction", "SVE instructions",
     "Many processors, such as Graviton 2 and Apple's, lack them"},
};

/// The most that any of some files asks for.
struct ProcessorDemands {
  InstructionUse use;
  int x86_level_needed = 1;

  void add(const Member& member) {
    if (!member.elf || is_hwcaps_build(member.name)) return;
    x86_level_needed = std::max(x86_level_needed, member.elf->x86_isa_level);
    use.x86_level = std::max(use.x86_level, member.instructions.x86_level);
    for (const Aarch64Extension& extension : aarch64_extensions)
      use.*extension.count = std::max(use.*extension.count, member.instructions.*extension.count);
  }
};

/// A few guarded kernels in the baseline must not hide that the whole file is now built for a later processor.
bool is_gain_of_instructions(uint64_t now, uint64_t before) {
  return before == 0 ? now > 0 : now > 100 && now / 10 > before;
}

class InstructionGains {
 public:
  InstructionGains(const ReleasePair& pair, const Target& target, Findings& findings)
      : pair_(pair), findings_(findings) {
    for (const Member& member : pair.baseline.members) {
      if (target.runs(member)) of_baseline_.add(member);
    }
  }

  /// A new file is held to the most that any file of the baseline asked for.
  void audit(const Member& member) {
    const std::span<const Member* const> earlier = pair_.earlier.of(member);
    ProcessorDemands now;
    ProcessorDemands before = earlier.empty() ? of_baseline_ : ProcessorDemands();
    now.add(member);
    for (const Member* old : earlier) before.add(*old);
    subject_ = fmt::format("{}`{}`", earlier.empty() ? "the new file " : "", member.name);
    audit_x86(member, now, before);
    for (const Aarch64Extension& extension : aarch64_extensions) {
      audit_aarch64(member, extension, now.use.*extension.count, before.use.*extension.count, earlier.empty());
    }
  }

 private:
  void audit_x86(const Member& member, const ProcessorDemands& now, const ProcessorDemands& before) {
    const auto level_name = [](int level) { return level > 1 ? fmt::format("x86-64-v{}", level) : "plain x86-64"; };
    const std::string used = level_name(now.use.x86_level);
    const int old_level = std::max(before.use.x86_level, before.x86_level_needed);
    if (now.x86_level_needed > before.x86_level_needed) {
      const std::string needed = level_name(now.x86_level_needed);
      report(member, Severity::warning, "needs " + needed,
             fmt::format("needs {}, where {} needed {}. The loader refuses it on older processors", needed,
                         pair_.baseline_label(), level_name(before.x86_level_needed)))
          .remedy = "Build it with a lower `-march`, and link it without `-z x86-64-v2` or later.";
    } else if (now.use.x86_level > old_level && before.use.x86_level == 0) {
      report(member, Severity::note, "may use " + used,
             fmt::format("uses {} instructions, and {} has no note that tells whether it did", used,
                         pair_.baseline_label()));
    } else if (now.use.x86_level > old_level) {
      report(member, Severity::warning, "uses " + used,
             fmt::format("uses {} instructions, where {} used {}. Older processors lack them", used,
                         pair_.baseline_label(), level_name(old_level)));
    }
  }

  void audit_aarch64(const Member& member, const Aarch64Extension& extension, uint64_t now, uint64_t before,
                     bool is_new_file) {
    const std::string amount = counted(now, extension.one, extension.many);
    if (is_gain_of_instructions(now, before)) {
      report(member, Severity::warning, std::string(extension.many),
             fmt::format("has {}, where {} had {}. {}", amount, pair_.baseline_label(),
                         before == 0 ? "none" : std::to_string(before), extension.lacked_by));
    } else if (is_new_file && now > 0) {
      report(member, Severity::note, std::string(extension.many),
             fmt::format("has {}, as other files of {} had", amount, pair_.baseline_label()));
    }
  }

  Finding& report(const Member& member, Severity severity, const std::string& cause, const std::string& predicate) {
    Finding& finding = findings_.add(FindingCode::regression, member.name, subject_ + " " + predicate);
    finding.milder = severity;
    finding.cause = cause;
    finding.remedy =
        "That does no harm if they are in kernels that are chosen at run time, after a test of the processor. "
        "Otherwise look for a new `-march` or `-mcpu` flag, such as `-march=native`.";
    return finding;
  }

  const ReleasePair& pair_;
  Findings& findings_;
  ProcessorDemands of_baseline_;
  std::string subject_;  // How messages name the member in hand.
};

/// Without this, a wheel that could not be compared would look like one that has not changed.
void report_unknown_x86_levels(const ReleasePair& pair, const Target& target, Findings& findings) {
  std::vector<std::string> unknown;
  for (const Member& member : pair.wheel.members) {
    if (!target.runs(member) || member.instructions.x86_level != 0 || is_hwcaps_build(member.name)) continue;
    const auto is_same = [&](const Member* old) { return old->size == member.size && old->crc == member.crc; };
    if (std::ranges::none_of(pair.earlier.of(member), is_same)) unknown.push_back(member.name);
  }
  if (unknown.empty()) return;
  Finding& finding = findings.add(
      FindingCode::regression, "",
      fmt::format(
          "the instructions of {} were not compared, for want of a note that tells the x86-64 level in use: `{}`{}",
          counted(unknown.size(), "changed binary", "changed binaries"), unknown.front(),
          unknown.size() > 1 ? fmt::format(" and {} more", unknown.size() - 1) : ""));
  finding.milder = Severity::note;
  finding.cause = "no x86-64 level";
  finding.remedy =
      "The linker writes it when every object file, even the toolchain's own, was built with "
      "`-Wa,-mx86-used-note=yes`.";
}

}  // namespace

void audit_gained_instructions(const ReleasePair& pair, const Target& target, Findings& findings) {
  InstructionGains gains(pair, target, findings);
  for (const Member& member : pair.wheel.members) {
    if (target.runs(member)) gains.audit(member);
  }
  if (target.architecture->name == "x86_64") report_unknown_x86_levels(pair, target, findings);
}

}  // namespace truewheel
