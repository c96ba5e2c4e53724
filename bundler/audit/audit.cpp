#include "bundler/audit/audit.h"

#include <algorithm>

#include "base/errors/error.h"
#include "bundler/audit/archive.h"
#include "bundler/audit/compiled_paths.h"
#include "bundler/audit/cuda_majors.h"
#include "bundler/audit/damage.h"
#include "bundler/audit/declarations.h"
#include "bundler/audit/dlopen.h"
#include "bundler/audit/elf_files.h"
#include "bundler/audit/gpu_archs.h"
#include "bundler/audit/installers.h"
#include "bundler/audit/kpack.h"
#include "bundler/audit/loading.h"
#include "bundler/audit/metadata.h"
#include "bundler/audit/needs.h"
#include "bundler/audit/programs.h"
#include "bundler/audit/pypi.h"
#include "bundler/audit/python_abi.h"
#include "bundler/audit/schemes.h"
#include "bundler/audit/sibling_claims.h"
#include "bundler/audit/size_budget.h"
#include "bundler/audit/start_up.h"
#include "bundler/audit/static_tls.h"
#include "bundler/audit/symbols.h"
#include "bundler/audit/tags.h"
#include "bundler/audit/torch_pin.h"
#include "bundler/manifest/declarations_file.h"
#include "bundler/process/import_order.h"
#include "bundler/resolve/resolver.h"
#include "bundler/resolve/siblings.h"

namespace truewheel {
namespace {

/// Nothing when the name is not a Linux wheel's.
std::optional<Target> audit_target(const WheelContents& wheel, const AuditOptions& options, Findings& findings) {
  std::optional<Target> target;
  const auto read_target = [&] { target = target_if_any(wheel, options.requested); };
  if (!succeeds(FindingCode::wrong_architecture, findings, read_target)) return std::nullopt;

  // A wheel may hold only data or GPU code. One with binaries must have some for its own platform.
  const bool has_binaries = std::ranges::any_of(wheel.members, &Member::is_binary);
  if (has_binaries &&
      succeeds(FindingCode::wrong_architecture, findings, [&] { target_of(wheel, options.requested); })) {
    audit_foreign_modules(wheel, *target, findings);
  }
  return target ? *target : Target{&host_architecture()};  // A pure wheel can still lack a declared file.
}

}  // namespace

Manifest audited_manifest(const WheelContents& wheel, const Target& target, const AuditOptions& options) {
  Manifest manifest = load_manifest(options.manifest, wheel, target, Purpose::check);
  if (!options.installed) return manifest;
  return with_inferred_siblings(wheel, *options.installed, binaries_of(wheel, target),
                                {target, &most_lenient_policy(target), manifest, nullptr, &wheel});
}

Findings audit_wheel(const WheelContents& wheel, const MemberAccess& access, const AuditOptions& options) {
  Findings findings;
  audit_archive(wheel, findings);
  audit_record(wheel, access, findings);
  audit_metadata(wheel, findings);
  audit_entry_points(wheel, access, findings);
  if (options.for_pypi) audit_pypi_rules(wheel, access, findings);
  audit_binaries(wheel, access, options, findings);
  audit_compiled_paths(wheel, access, findings);
  return findings;
}

void audit_binaries(const WheelContents& wheel, const MemberAccess& access, const AuditOptions& options,
                    Findings& findings) {
  const auto read_declarations = [&] { parse_declarations(*wheel.declarations); };
  if (wheel.declarations && !succeeds(FindingCode::declarations_unreadable, findings, read_declarations)) {
    WheelContents undeclared = wheel;
    undeclared.declarations.reset();
    audit_binaries(undeclared, access, options, findings);
    return;
  }
  const std::optional<Target> target = audit_target(wheel, options, findings);
  const Manifest manifest = target ? audited_manifest(wheel, *target, options) : Manifest();
  audit_damaged_binaries(wheel, manifest, findings);
  // The budget holds even where the target cannot be told.
  audit_size_budget(wheel,
                    target ? manifest : load_manifest(options.manifest, wheel, {&host_architecture()}, Purpose::check),
                    options.for_pypi, findings);
  if (!target) return;
  const AuditRules rules{*target, manifest, options.installed, options.check_isa};
  const Resolution resolution = resolve_in_wheel(wheel, *target, manifest);
  LoadGraph graph(resolution, options.installed);
  ImportOrder order(wheel, access, graph, options.installed);

  if (!resolution.binaries.empty()) audit_tags(wheel, resolution, rules, findings);
  audit_needs(graph, order, findings);
  audit_symbols(wheel, graph, order, findings);
  audit_loading(resolution, findings);
  audit_static_tls(graph, order, findings);
  audit_musl_release(resolution, findings);
  audit_python_abi(wheel, access, resolution, findings);
  audit_torch_pin(wheel, graph, rules, findings);
  audit_cuda_majors(graph, order, rules, findings);
  audit_schemes(wheel, resolution, findings);
  audit_programs(wheel, *target, manifest, findings);
  audit_declarations(wheel, resolution, rules, findings);
  audit_start_up(wheel, access, manifest, target->libc, findings);
  audit_siblings(wheel, resolution, rules, findings);
  audit_sibling_schemes(wheel, resolution, rules, findings);
  audit_elf_files(resolution, *target, findings);
  audit_search_paths(resolution, manifest, findings);
  audit_duplicates(resolution, manifest, findings);
  audit_dlopen(resolution, *target, manifest, findings);
  audit_damaged_gpu_code(wheel, findings);
  audit_gpu_archs(wheel, rules, findings);
  audit_kpack(wheel, rules, findings);
}

bool succeeds(FindingCode code, Findings& findings, const std::function<void()>& action) {
  try {
    action();
    return true;
  } catch (const Error& error) {
    if (error.status() == ExitStatus::refused) throw;
    findings.add(code, "", error.what());
    return false;
  }
}

}  // namespace truewheel
