#include "bundler/audit/dlopen.h"
#include "base/log/log.h"
#include "bundler/plan/tags.h"
#include "bundler/resolve/dependency_tree.h"
#include "bundler/resolve/resolver.h"
#include "bundler/resolve/violations.h"
#include "base/json/json.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "cli/commands/commands.h"
#include "cli/commands/shared_options.h"
#include "repair/wheel/scan.h"

namespace truewheel {
namespace {

constexpr int show_format = 1;

/// How the wheel, as it is, fares under one policy.
struct Standing {
  const Policy* policy;
  const Resolution* resolution;
  std::vector<Violation> violations;
  std::map<std::string, std::string> external;  // Each library it lacks, with its path on this machine or "".

  bool has(Violation::Kind kind) const {
    return std::ranges::find(violations, kind, &Violation::kind) != violations.end();
  }
  bool is_met() const { return violations.empty() && external.empty(); }
};

struct Standings {
  std::deque<Resolution> resolutions;  // One for each distinct list of allowed libraries.
  std::vector<Standing> by_policy;     // The most compatible first.
  std::string fallback_tag;

  template <typename Test>
  const Standing* first(const Test& test) const {
    const auto found = std::ranges::find_if(by_policy, test);
    return found == by_policy.end() ? nullptr : &*found;
  }
  std::string tag_of(const Standing* standing) const {
    return standing != nullptr ? standing->policy->name : fallback_tag;
  }
};

std::map<std::string, std::string> external_libraries(const Resolution& resolution) {
  std::map<std::string, std::string> external;
  for (const Binary* binary : resolution.binaries) {
    for (const Need& need : binary->needs) {
      if (need.reached || need.supplier == Supplier::system || need.supplier == Supplier::excluded) continue;
      if (!binary->optional) external.emplace(need.name, need.binary != nullptr ? need.binary->source : "");
    }
  }
  return external;
}

Standings judge_policies(const WheelContents& wheel, const Target& target, const Manifest& manifest,
                         SystemLibraries& system, bool check_isa) {
  Standings standings{.fallback_tag = fmt::format("linux_{}", target.architecture->name)};
  const std::string musl_policy = bundling_policy(wheel, target, {}).name;
  for (const Policy& policy : policies_for(*target.architecture, target.libc)) {
    if (target.libc == Libc::musl && policy.name != musl_policy) continue;
    if (standings.by_policy.empty() || standings.by_policy.back().policy->libraries != policy.libraries) {
      standings.resolutions.push_back(resolve(binaries_of(wheel, target), {target, &policy, manifest, &system}));
    }
    const Resolution& resolution = standings.resolutions.back();
    standings.by_policy.push_back(
        {&policy, &resolution, violations_of(policy, resolution, check_isa), external_libraries(resolution)});
  }
  return standings;
}

Json versioned_symbols(const Resolution& resolution) {
  std::map<std::string, std::set<std::string>> versions;
  for (const Binary* binary : resolution.binaries) {
    for (const VersionNeed& need : binary->elf->version_needs) {
      if (!need.library.starts_with("ld-linux")) versions[need.library].insert(need.version);
    }
  }
  return versions;
}

Json policy_upgrades(const Standings& standings, const Standing* overall) {
  Json upgrades = Json::object();
  for (const Standing& standing : standings.by_policy) {
    if (&standing == overall) break;
    for (const auto& library : standing.external) {
      upgrades[standing.policy->name]["libs_to_eliminate"].push_back(library.first);
    }
    std::map<std::string, std::set<std::string>> barred;
    for (const Violation& violation : standing.violations) {
      if (violation.kind == Violation::Kind::barred_symbol) barred[violation.library].insert(violation.symbol);
    }
    if (!barred.empty()) upgrades[standing.policy->name]["blacklisted_symbols"] = barred;
  }
  return upgrades;
}

/// The fields of auditwheel's `show --json`.
void add_standing_fields(const Standings& standings, Json& json) {
  using Kind = Violation::Kind;
  const Standing* overall = standings.first(&Standing::is_met);
  const Standing* by_symbols = standings.first([](const Standing& standing) { return !standing.has(Kind::version); });
  const Standing& lenient = standings.by_policy.back();
  json["pure"] = false;
  json["overall_tag"] = standings.tag_of(overall);
  json["sym_tag"] = standings.tag_of(by_symbols);
  json["pyfpe"] = lenient.has(Kind::pyfpe);
  json["ucs2"] = lenient.has(Kind::ucs2);
  json["unsupported_isa"] = lenient.has(Kind::isa_level);
  json["versioned_symbols"] = versioned_symbols(*(by_symbols != nullptr ? by_symbols : &lenient)->resolution);
  json["external_libs"] = Json::object();
  for (const auto& [name, path] : standings.by_policy.front().external) {
    json["external_libs"][name] = path.empty() ? Json() : Json(path);
  }
  json["policy_upgrades"] = policy_upgrades(standings, overall);
}

std::string standing_text(const std::string& file_name, const Standings& standings) {
  const Standing& lenient = standings.by_policy.back();
  const Standing* repaired = standings.first([&](const Standing& standing) {
    return standing.violations.empty() && standing.external.size() <= lenient.external.size();
  });
  std::string text = fmt::format("{} is consistent with the following platform tag: \"{}\".\n", file_name,
                                 standings.tag_of(standings.first(&Standing::is_met)));
  if (!lenient.external.empty()) {
    text += fmt::format("It needs {} from outside.\n", counted(lenient.external.size(), "library", "libraries"));
    if (repaired != nullptr) text += fmt::format("A repair can give it the tag \"{}\".\n", repaired->policy->name);
  }
  const Standing* next_better =
      repaired == nullptr ? &lenient : (repaired == &standings.by_policy.front() ? nullptr : repaired - 1);
  if (next_better != nullptr && !next_better->violations.empty()) {
    text += fmt::format("What keeps it from \"{}\":\n{}", next_better->policy->name,
                        violation_lines(next_better->violations, 8));
  }
  return printable(text) + "\n" + dependency_tree(*lenient.resolution);
}

void show_wheel(const Wheel& wheel, const Arguments& arguments, Json& json) {
  const bool as_json = arguments.has("--json");
  const Survey survey = survey_wheel(wheel, SurveyDepth::binaries);
  survey.require_intact();
  if (arguments.has("--allow-pure-python-wheel") && is_pure(survey.contents)) {
    json["pure"] = true;
    if (!as_json) print_data(base_name(wheel.path()) + " is a pure Python wheel.\n");
    return;
  }
  const Target target = target_of(survey.contents);
  SystemLibraries system(*target.architecture, target.libc, system_options(arguments));
  // In the JSON, as in auditwheel's, a library is external even where the wheel's record accounts for it.
  const Manifest recorded = load_manifest({}, survey.contents, target, Purpose::check);
  const Manifest none;
  const Standings standings = judge_policies(survey.contents, target, as_json ? none : recorded, system,
                                             !arguments.has("--disable-isa-ext-check"));
  if (as_json) add_standing_fields(standings, json);
  if (!as_json) print_data(standing_text(base_name(wheel.path()), standings));

  Findings findings;
  audit_dlopen(standings.resolutions.back(), target, recorded, findings);
  for (const Finding& finding : findings.all()) log_warning("{}.\n{}", finding.message, finding.remedy);
}

ExitStatus run_show(const Arguments& arguments) {
  apply_jobs_option(arguments);
  const std::string path = *arguments.value("WHEEL");
  const Wheel wheel = Wheel::open(path);
  Json json{{"version", show_format}, {"wheel", base_name(path)}};
  try {
    show_wheel(wheel, arguments, json);
  } catch (const Error& error) {
    json["error"] = error.what();
    if (arguments.has("--json") && error.status() == ExitStatus::failed) print_data(json_text(json));
    throw Error(path + ": " + error.what(), error.status());
  }
  if (arguments.has("--json")) print_data(json_text(json));
  return ExitStatus::done;
}

}  // namespace

Command show_command() {
  return {
      .name = "show",
      .summary = "Show a wheel's tag, what limits it, and the libraries it loads.",
      .examples = {"truewheel show dist/demo-1.0-cp312-cp312-linux_x86_64.whl"},
      .options = all_of({{{"WHEEL", "", "The wheel", false, true}, {"--json", "", "Print auditwheel's JSON fields"}},
                         search_options(),
                         {jobs_option(), isa_option(), pure_wheel_option()}}),
      .run = run_show};
}

}  // namespace truewheel
