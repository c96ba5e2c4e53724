#include "repair/check/wheel_check.h"

#include "bundler/manifest/declarations_file.h"
#include "bundler/resolve/siblings.h"
#include "base/text/text.h"
#include "bundler/audit/metadata.h"
#include "bundler/audit/record.h"
#include "repair/wheel/scan.h"

namespace truewheel {
namespace {

/// Runs `action`; its failure becomes a finding. Bad usage stays an error.
template <typename Action>
bool succeeds(std::string_view code, Findings& findings, const Action& action) {
  try {
    action();
    return true;
  } catch (const Error& error) {
    if (error.status() == ExitStatus::refused) throw;
    findings.add(code, "", error.what());
    return false;
  }
}

void check_archive(const Wheel& wheel, const Survey& survey, bool for_pypi, Findings& findings) {
  for (const ZipFlaw& flaw : wheel.archive().flaws) {
    if (!flaw.only_for_pypi) findings.add("zip-structure", "", flaw.message);
    if (flaw.only_for_pypi && for_pypi) findings.add("pypi-refusal", "", flaw.message);
  }
  for (const ZipEntry& entry : wheel.entries()) {
    if (entry.is_link) findings.add("member-symlink", entry.name, fmt::format("`{}` is a symlink", entry.name));
  }
  for (const Damage& damage : survey.damage) {
    findings.add(damage.in_elf ? "elf-damaged" : "member-damaged", damage.member,
                 fmt::format("`{}`: {}", damage.member, damage.cause));
  }
  for (const RecordFault& fault : record_faults(wheel, survey.contents)) {
    findings.add("record-mismatch", fault.member, fault.message);
  }
}

/// Other machines' binaries are data, but a module that Python would import is the mark of a cross build gone wrong.
void check_foreign_modules(const WheelContents& wheel, const Target& target, Findings& findings) {
  for (const Member& member : wheel.members) {
    if (!member.elf || !member.elf->loadable || architecture_of(member.elf->identity) == target.architecture) continue;
    const Architecture& other = *architecture_of(member.elf->identity);
    const bool says_so = has_text(member.name, other.name) || has_text(member.name, other.multiarch);
    if (says_so || !is_extension_module(*member.elf, member.name)) continue;
    findings.add("wrong-architecture", member.name,
                 fmt::format("the extension module `{}` is built for {}", member.name, other.name));
  }
}

void check_binaries(WheelContents& wheel, const CheckOptions& options, Findings& findings) {
  const auto read_record = [&] { parse_declaration_record(*wheel.declarations); };
  if (wheel.declarations && !succeeds("declarations-unreadable", findings, read_record)) wheel.declarations.reset();
  std::optional<Target> target;
  if (!succeeds("wrong-architecture", findings, [&] { target = target_if_any(wheel); })) return;
  // A wheel may hold only data or GPU code. One with binaries must have some for its own platform.
  if (std::ranges::any_of(wheel.members, [](const Member& member) { return member.elf && member.elf->loadable; })) {
    if (succeeds("wrong-architecture", findings, [&] { target_of(wheel); })) {
      check_foreign_modules(wheel, *target, findings);
    }
  }
  if (!target) target = Target{&host_architecture()};  // A pure wheel can still lack a declared file.
  Manifest manifest = load_manifest(options.manifest, wheel, *target, Purpose::check);
  if (options.installed) {
    const ResolveRules rules{*target, &most_lenient_policy(*target), manifest, nullptr};
    infer_siblings(wheel, *options.installed, binaries_of(wheel, *target), rules, manifest);
  }
  audit_wheel(wheel, {*target, manifest, options.installed, options.check_isa}, findings);
}

}  // namespace

Findings check_wheel(const std::string& path, const CheckOptions& options) {
  Findings findings;
  std::optional<Wheel> wheel;
  Survey survey;
  const auto read = [&] { survey = survey_wheel(wheel.emplace(Wheel::open(path)), SurveyDepth::everything); };
  if (!succeeds("wheel-unreadable", findings, read)) return findings;
  check_archive(*wheel, survey, options.for_pypi, findings);
  check_metadata(survey.contents, findings);
  if (options.for_pypi) check_pypi_rules(*wheel, survey.contents, findings);
  check_binaries(survey.contents, options, findings);
  return findings;
}

}  // namespace truewheel
