#include "bundler/report/show.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/json/json.h"
#include "base/text/text.h"
#include "bundler/abi/torch_abi.h"
#include "bundler/audit/audit.h"
#include "bundler/audit/damage.h"
#include "bundler/audit/dlopen.h"
#include "bundler/audit/grouping.h"
#include "bundler/audit/sibling_claims.h"
#include "bundler/machine/sysroot_libc.h"
#include "bundler/manifest/manifest_reader.h"
#include "bundler/page/page.h"
#include "bundler/report/library_sources.h"
#include "bundler/report/needs_text.h"
#include "bundler/report/policy_results.h"
#include "bundler/report/show_json.h"
#include "bundler/report/size_report.h"
#include "bundler/resolve/dependency_tree.h"
#include "bundler/resolve/newer_host.h"
#include "bundler/resolve/resolver.h"
#include "bundler/resolve/siblings.h"

namespace truewheel {
namespace {

/// The libraries for want of which a repair would fail. `findings` has those behind filters.
std::set<std::string> unmet_libraries(const LibrarySources& sources, const Findings& findings) {
  std::set<std::string> unmet = sources.missing;
  unmet.insert(sources.driver.begin(), sources.driver.end());
  for (const Finding& finding : findings.all()) {
    if (finding.code == FindingCode::library_missing) unmet.insert(finding.subjects.begin(), finding.subjects.end());
  }
  return unmet;
}

/// auditwheel also calls a library external when the wheel has it where no search path leads.
size_t count_outside(const PolicyResult& result) {
  std::set<std::string> outside;
  for (const Binary* binary : result.resolution->binaries) {
    for (const Need& need : binary->needs) {
      if (result.external.contains(need.name) && (need.binary == nullptr || !need.binary->is_member()))
        outside.insert(need.name);
    }
  }
  return outside.size();
}

/// What is wrong with the siblings, so that a repair would fail.
std::vector<std::string> sibling_faults(const WheelContents& wheel, const Resolution& resolution,
                                        const AuditRules& rules) {
  Findings findings;
  audit_siblings(wheel, resolution, rules, findings);
  std::vector<std::string> faults;
  for (const Finding& finding : findings.all()) {
    if (finding.is_error()) add_unique(faults, finding.message);
  }
  return faults;
}

/// About `manylinux_2_28`, which most projects aim for, or an architecture's first tag where that is newer.
std::string usual_tag_advice(const PolicyResults& results) {
  const PolicyResult* usual =
      results.first([](const PolicyResult& result) { return result.policy->promises_libc("2_28"); });
  if (usual == nullptr) return "";
  for (const Binary* binary : usual->resolution->binaries) {
    if (!binary->optional && contains(binary->needs | std::views::transform(&Need::supplier), Supplier::missing))
      return "";
  }
  return newer_host_advice(*usual->policy, usual->resolution->target, usual->violations);
}

std::string tag_text(const std::string& file_name, const PolicyResults& results, const std::set<std::string>& unmet,
                     const std::vector<std::string>& faults) {
  const PolicyResult& lenient = results.by_policy.back();
  const PolicyResult* repaired = results.first([&](const PolicyResult& result) {
    return result.violations.empty() && result.external.size() <= lenient.external.size();
  });
  std::string text = fmt::format("{} is consistent with the following platform tag: \"{}\".\n", file_name,
                                 results.tag_of(results.first(&PolicyResult::is_met)));
  if (const size_t outside = count_outside(lenient); outside > 0)
    text += fmt::format("It needs {} from outside.\n", counted(outside, "library", "libraries"));
  if (!unmet.empty()) {
    text += fmt::format("A repair would fail, because nothing supplies {}.\n",
                        counted(unmet.size(), "library", "libraries"));
  } else if (!faults.empty()) {
    text += fmt::format("A repair would fail, because {}.\n", faults.front());
    if (faults.size() > 1) text += fmt::format("  And {} more, which `check` lists.\n", faults.size() - 1);
  } else if (!lenient.external.empty() && repaired != nullptr) {
    text += fmt::format("A repair can give it the tag \"{}\".\n", repaired->policy->name);
  }
  const PolicyResult* next_better = &lenient;
  if (repaired != nullptr) next_better = repaired == &results.by_policy.front() ? nullptr : std::prev(repaired);
  if (next_better != nullptr && !next_better->violations.empty()) {
    text += fmt::format("What keeps it from \"{}\":\n{}", next_better->policy->name,
                        violation_lines(next_better->violations, 5));
  }
  if (unmet.empty() && faults.empty()) text += usual_tag_advice(results);
  return text;
}

std::string libraries_text(const Resolution& resolution, const LibrarySources& sources, bool whole_tree) {
  constexpr int most_lines = 25;
  std::string tree = dependency_tree(resolution);
  if (whole_tree || std::ranges::count(tree, '\n') <= most_lines) return tree;
  return library_summary(resolution, sources) + "`--tree` prints what each binary loads.\n";
}

/// `printable` leaves line ends alone, so a name that has one could pass for a line of the report.
std::string with_needs_on_one_line(std::string text, const Resolution& resolution) {
  std::set<std::string, std::greater<>> names;  // A name comes before those that it starts with.
  for (const Binary* binary : resolution.binaries) {
    for (const Need& need : binary->needs) {
      if (has_text(need.name, "\n")) names.insert(printable(need.name));
    }
  }
  for (const std::string& name : names) text = replace_all(text, name, on_one_line(name));
  return text;
}

std::string tag_summary(const WheelContents& wheel, const PolicyResults& results, const Findings& findings,
                        const Manifest& manifest, const ShowOptions& options) {
  const Resolution& resolution = results.resolutions.back();
  const LibrarySources sources = library_sources(resolution);
  std::string text = tag_text(wheel.name.file_name(), results, unmet_libraries(sources, findings),
                              sibling_faults(wheel, resolution, {resolution.target, manifest, options.installed}));
  if (const std::string torch = torch_abi_line(resolution); !torch.empty()) text += torch + "\n";
  return text;
}

/// The first line is auditwheel's, which scripts read.
std::string show_text(const std::string& summary, const std::string& needs, const Resolution& resolution,
                      const ShowOptions& options) {
  const size_t second_line = summary.find('\n') + 1;
  const LibrarySources sources = library_sources(resolution);
  std::string text = printable(summary.substr(0, second_line)) + "\n" + needs + "\n";
  if (second_line < summary.size()) text += printable(summary.substr(second_line)) + "\n";
  text += libraries_text(resolution, sources, options.whole_tree);
  if (!sources.missing.empty() && !options.installed)
    text += "For libraries that come from other wheels, pass `--site-packages DIR` or `--with WHEEL`.\n";
  return with_needs_on_one_line(text, resolution);
}

/// The declarations, and the siblings that the given distributions add.
Manifest shown_manifest(const WheelContents& wheel, const MemberAccess& access, const Target& target,
                        SystemLibraries& system, const ShowOptions& options) {
  Manifest declared = load_manifest(options.manifest, wheel, target, Purpose::check);
  if (!options.installed) return declared;
  return with_inferred_siblings(wheel, *options.installed, binaries_of(wheel, target),
                                {target, &most_lenient_policy(target), declared, &system, &wheel, &access});
}

std::string page_if_asked(PageFacts facts, const MemberAccess& access, const ShowOptions& options) {
  if (!options.page) return "";
  facts.findings =
      audit_wheel(facts.wheel, access,
                  {.manifest = options.manifest, .installed = options.installed, .check_isa = options.check_isa})
          .all();
  return wheel_page(facts);
}

std::string finished_json(Json json, const WheelContents& wheel, const std::vector<MachineNeed>& needs,
                          const ShowOptions& options) {
  add_machine_fields(wheel, needs, json);
  if (options.sizes) json["size"] = size_json(wheel);
  return json_text(json);
}

bool has_gpu_code(const WheelContents& wheel) {
  return std::ranges::any_of(wheel.members, [](const Member& member) { return member.gpu != nullptr; });
}

/// As in auditwheel, a wheel with no binary is an error, unless it is allowed or there is something else to show.
bool is_shown_without_binaries(const WheelContents& wheel, const ShowOptions& options) {
  if (options.allow_pure && is_pure(wheel)) return true;
  return std::ranges::none_of(wheel.members, &Member::is_binary) &&
         (options.sizes || options.page || has_gpu_code(wheel));
}

ShowReport report_without_binaries(const WheelContents& wheel, const MemberAccess& access, const ShowOptions& options) {
  const std::string summary =
      wheel.name.file_name() + (is_pure(wheel) ? " is a pure Python wheel.\n" : " has no binary for a CPU.\n");
  const std::vector<MachineNeed> needs =
      machine_needs(wheel, nullptr, load_manifest(options.manifest, wheel, {&host_architecture()}, Purpose::check));
  ShowReport report{.page = page_if_asked({wheel, summary, needs}, access, options)};
  if (options.format == OutputFormat::json) {
    Json json = show_heading(wheel.name);
    json["pure"] = is_pure(wheel);
    report.text = finished_json(json, wheel, needs, options);
  } else if (options.sizes) {
    report.text = size_text(wheel);
  } else {
    report.text = printable(summary);
    if (has_gpu_code(wheel)) report.text += "\n" + needs_text(needs, gpu_table(wheel), options.whole_tree);
  }
  return report;
}

}  // namespace

ShowReport show_report(const WheelContents& wheel, const MemberAccess& access, const ShowOptions& options) {
  const bool as_json = options.format == OutputFormat::json;
  if (options.sizes && !as_json && !options.page) return {size_text(wheel)};
  require_readable_binaries(wheel, options.manifest);
  if (is_shown_without_binaries(wheel, options)) return report_without_binaries(wheel, access, options);

  const Target target = with_libc_of_sysroot(target_of(wheel), Sysroot(options.system.sysroot));
  require_known_libc(target, ExitStatus::failed);
  SystemLibraries system(*target.architecture, target.libc, options.system);
  const Manifest declared = shown_manifest(wheel, access, target, system, options);
  const auto evaluate = [&](const Manifest& manifest) {
    return evaluate_policies(wheel, access, target, manifest, system, options.check_isa);
  };
  const PolicyResults results = evaluate(declared);
  const Resolution& resolution = results.resolutions.back();
  Findings findings;
  audit_dlopen(resolution, target, declared, findings);
  const std::string summary = tag_summary(wheel, results, findings, declared, options);
  const std::vector<MachineNeed> needs = machine_needs(wheel, &resolution, declared);

  ShowReport report{.page = page_if_asked({wheel, summary, needs, &resolution}, access, options)};
  for (const Finding& finding : grouped(findings.all())) {
    if (!finding.is_note()) report.warnings.push_back(finding.text());
  }
  if (as_json) {
    Json json = show_heading(wheel.name);
    // In auditwheel's fields, a library is external even where a declaration or another wheel accounts for it.
    const Manifest none;
    add_tag_fields(evaluate(none), json);
    add_library_fields(
        resolve(binaries_of(wheel, target), {target, &most_lenient_policy(target), declared, &system, &wheel, &access}),
        json);
    report.text = finished_json(json, wheel, needs, options);
  } else if (options.sizes) {
    report.text = size_text(wheel);
  } else {
    report.text = show_text(summary, needs_text(needs, gpu_table(wheel), options.whole_tree), resolution, options);
  }
  return report;
}

std::string show_error_json(const WheelName& wheel, const std::string& error) {
  Json json = show_heading(wheel);
  json["error"] = error;
  return json_text(json);
}

}  // namespace truewheel
