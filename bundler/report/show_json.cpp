#include "bundler/report/show_json.h"

#include <map>
#include <set>

#include "base/text/text.h"
#include "bundler/abi/torch_abi.h"

namespace truewheel {
namespace {

constexpr int show_format = 1;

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

/// Each library that a sibling supplies, with its distribution and its folder in site-packages.
Json sibling_libraries(const Resolution& resolution) {
  std::map<std::string, Json> libraries;
  for (const Binary* binary : resolution.binaries) {
    for (const Need& need : binary->needs) {
      if (need.sibling == nullptr) continue;
      libraries.emplace(need.name, Json{{"distribution", need.sibling->distribution}, {"dir", need.sibling->dir}});
    }
  }
  return libraries;
}

Json torch_abi_json(const TorchUse& use) {
  if (!use.is_used()) return nullptr;
  std::set<std::string> unstable;
  for (const BinaryImport& import : use.unstable) unstable.insert(import.symbol);
  return {{"stable", use.is_stable()},
          {"least_release", use.is_stable() ? Json(use.least_release) : Json()},
          {"unlisted_symbols", use.unlisted},
          {"unstable_symbols", unstable}};
}

Json gpu_code_json(const WheelContents& wheel) {
  Json members = Json::array();
  for (const Member& member : wheel.members) {
    if (!member.gpu || member.gpu->sets.empty()) continue;
    Json row = {{"member", member.name}};
    for (const auto& [field, kind] :
         {std::pair("cubins", GpuTarget::Kind::cubin), std::pair("ptx", GpuTarget::Kind::ptx),
          std::pair("amd", GpuTarget::Kind::amd), std::pair("lto", GpuTarget::Kind::lto)}) {
      row[field] = Json::array();
      for (const GpuTarget& target : member.gpu->targets()) {
        if (target.kind == kind && !contains(member.gpu->relinked_ptx, target)) row[field].push_back(target.name());
      }
    }
    row["relinked_ptx"] = Json::array();
    for (const GpuTarget& target : member.gpu->relinked_ptx) row["relinked_ptx"].push_back(target.name());
    members.push_back(std::move(row));
  }
  return members;
}

}  // namespace

Json show_heading(const WheelName& wheel) {
  return {{"version", show_format}, {"wheel", wheel.file_name()}};
}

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
    json["external_libs"][name] = text_or_null(path);
  }
  json["policy_upgrades"] = policy_upgrades(results, overall);
}

void add_library_fields(const Resolution& with_siblings, Json& json) {
  json["sibling_libs"] = sibling_libraries(with_siblings);
  json["torch_abi"] = torch_abi_json(torch_use_of(with_siblings));
}

void add_machine_fields(const WheelContents& wheel, const std::vector<MachineNeed>& needs, Json& json) {
  json["machine_needs"] = Json::object();
  for (const MachineNeed& need : needs) json["machine_needs"][lowercase(need.subject)] = need.text;
  json["gpu_code"] = gpu_code_json(wheel);
}

}  // namespace truewheel
