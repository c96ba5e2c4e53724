#include "bundler/report/show.h"

#include "base/json/json.h"
#include "base/text/text.h"
#include "bundler/audit/damage.h"
#include "bundler/audit/dlopen.h"
#include "bundler/machine/sysroot_libc.h"
#include "bundler/manifest/manifest_reader.h"
#include "bundler/report/policy_results.h"
#include "bundler/resolve/dependency_tree.h"

namespace truewheel {
namespace {

constexpr int show_format = 1;

Json show_heading(const WheelName& wheel) {
  return {{"version", show_format}, {"wheel", wheel.file_name()}};
}

Json versioned_symbols(const Resolution& resolution) {
  std::map<std::string, std::set<std::string>> versions;
  for (const Binary* binary : resolution.binaries) {
    for (const VersionNeed& need : binary->elf->version_needs) {
      if (!libc_of_loader(need.library)) versions[need.library].insert(need.version);
    }
  }
  return versions;
}

Json policy_upgrades(const PolicyResults& results, const PolicyResult* overall) {
  Json upgrades = Json::object();
  for (const PolicyResult& result : results.by_policy) {
    if (&result == overall) break;
    for (const auto& library : result.external) {
      upgrades[result.policy->name]["libs_to_eliminate"].push_back(library.first);
    }
    std::map<std::string, std::set<std::string>> barred;
    for (const Violation& violation : result.violations) {
      if (violation.kind == Violation::Kind::barred_symbol) barred[violation.library].insert(violation.symbol);
    }
    if (!barred.empty()) upgrades[result.policy->name]["blacklisted_symbols"] = barred;
  }
  return upgrades;
}

/// The fields of auditwheel's `show --json`.
void add_tag_fields(const PolicyResults& results, Json& json) {
  using Kind = Violation::Kind;
  const PolicyResult* overall = results.first(&PolicyResult::is_met);
  const PolicyResult* by_symbols = results.first([](const PolicyResult& result) { return !result.has(Kind::version); });
  const PolicyResult& lenient = results.by_policy.back();
  json["pure"] = false;
  json["overall_tag"] = results.tag_of(overall);
  json["sym_tag"] = results.tag_of(by_symbols);
  json["pyfpe"] = lenient.has(Kind::pyfpe);
  json["ucs2"] = lenient.has(Kind::ucs2);
  json["unsupported_isa"] = lenient.has(Kind::isa_level);
  json["versioned_symbols"] = versioned_symbols(*(by_symbols != nullptr ? by_symbols : &lenient)->resolution);
  json["external_libs"] = Json::object();
  for (const auto& [name, path] : results.by_policy.front().external) {
    json["external_libs"][name] = path.empty() ? Json() : Json(path);
  }
  json["policy_upgrades"] = policy_upgrades(results, overall);
}

std::string tag_text(const std::string& file_name, const PolicyResults& results) {
  const PolicyResult& lenient = results.by_policy.back();
  const PolicyResult* repaired = results.first([&](const PolicyResult& result) {
    return result.violations.empty() && result.external.size() <= lenient.external.size();
  });
  std::string text = fmt::format("{} is consistent with the following platform tag: \"{}\".\n", file_name,
                                 results.tag_of(results.first(&PolicyResult::is_met)));
  if (!lenient.external.empty()) {
    text += fmt::format("It needs {} from outside.\n", counted(lenient.external.size(), "library", "libraries"));
    if (repaired != nullptr) text += fmt::format("A repair can give it the tag \"{}\".\n", repaired->policy->name);
  }
  const PolicyResult* next_better = &lenient;
  if (repaired != nullptr) next_better = repaired == &results.by_policy.front() ? nullptr : std::prev(repaired);
  if (next_better != nullptr && !next_better->violations.empty()) {
    text += fmt::format("What keeps it from \"{}\":\n{}", next_better->policy->name,
                        violation_lines(next_better->violations, 8));
  }
  return printable(text) + "\n" + dependency_tree(*lenient.resolution);
}

}  // namespace

ShowReport show_report(const WheelContents& wheel, const MemberAccess& access, const ShowOptions& options) {
  const bool as_json = options.format == OutputFormat::json;
  const std::string file_name = wheel.name.file_name();
  Json json = show_heading(wheel.name);
  require_readable_binaries(wheel, {});
  if (options.allow_pure && is_pure(wheel)) {
    json["pure"] = true;
    return {as_json ? json_text(json) : printable(file_name) + " is a pure Python wheel.\n"};
  }

  const Target target = with_libc_of_sysroot(target_of(wheel), Sysroot(options.system.sysroot));
  require_known_libc(target, ExitStatus::failed);
  SystemLibraries system(*target.architecture, target.libc, options.system);
  // In the JSON, as in auditwheel's, a library is external even where the wheel's declarations account for it.
  const Manifest declared = load_manifest({}, wheel, target, Purpose::check);
  const Manifest none;
  const PolicyResults results =
      evaluate_policies(wheel, access, target, as_json ? none : declared, system, options.check_isa);
  if (as_json) add_tag_fields(results, json);
  ShowReport report{as_json ? json_text(json) : tag_text(file_name, results)};

  Findings findings;
  audit_dlopen(results.resolutions.back(), target, declared, findings);
  for (const Finding& finding : findings.all()) report.warnings.push_back(finding.text());
  return report;
}

std::string show_error_json(const WheelName& wheel, const std::string& error) {
  Json json = show_heading(wheel);
  json["error"] = error;
  return json_text(json);
}

}  // namespace truewheel
