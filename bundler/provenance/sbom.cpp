#include "bundler/provenance/sbom.h"

#include <fmt/chrono.h>

#include <ctime>

#include "base/bytes/digest.h"
#include "base/errors/error.h"
#include "base/json/json.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/policy/library_names.h"
#include "formats/python/requirement.h"
#include "formats/spdx/licence_expression.h"

namespace truewheel {
namespace {

/// Older RPM and conda packages name licences in their own words, such as `GPLv2+`.
Json licence_json(const std::string& stated) {
  try {
    return {{"expression", normal_licence_expression(stated)}};
  } catch (const Error&) {
    return {{"license", {{"name", stated}}}};
  }
}

/// `1.2.3` for `libx.so.1.2.3`; "" when the name has none.
std::string version_in_file_name(const std::string& name) {
  const std::string version = version_in_name(name);
  return glob_matches("[0-9]*", version) ? version : "";
}

std::string timestamp_text(int64_t seconds) {
  constexpr int64_t end_of_year_9999 = 253402300799;
  const auto clamped = static_cast<time_t>(std::min(seconds, end_of_year_9999));
  tm utc{};
  gmtime_r(&clamped, &utc);
  return fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", utc);
}

Json component_json(const SbomComponent& component) {
  Json json{{"type", "library"}, {"bom-ref", component.member}, {"name", base_name(component.member)}};
  if (const std::optional<Package>& package = component.package) {
    json["name"] = package->name;
    json["version"] = package->version;
    json["purl"] = package->purl;
    if (!package->licence.empty()) json["licenses"].push_back(licence_json(package->licence));
  } else {
    const std::string version = version_in_file_name(component.source_name);
    if (!version.empty()) json["version"] = version;
    json["purl"] = package_url("generic", component.source_name, version,
                               {{"checksum", "sha256:" + to_hex(component.source_sha256)}});
  }
  json["properties"] = {{{"name", "truewheel:member"}, {"value", component.member}},
                        {{"name", "truewheel:source-sha256"}, {"value", to_hex(component.source_sha256)}}};
  return json;
}

std::map<std::string, Json> components_of(const std::string& text) {
  std::map<std::string, Json> components;
  try {
    const Json document = parse_json(text);
    for (const Json& component : document.at("components")) components[component.at("bom-ref")] = component;
  } catch (const std::exception& error) {
    fail("the wheel's truewheel.cdx.json is damaged: {}", error.what());
  }
  return components;
}

std::string wheel_url(const WheelName& wheel) {
  return package_url("pypi", normal_name(wheel.distribution), wheel.version);
}

}  // namespace

std::string sbom_text(const WheelName& wheel, const std::vector<SbomComponent>& components,
                      const std::optional<std::string>& earlier, const ShippedHash& hash_of, int64_t time) {
  std::map<std::string, Json> by_member = earlier ? components_of(*earlier) : std::map<std::string, Json>();
  for (const SbomComponent& component : components) by_member[component.member] = component_json(component);
  Json list = Json::array();
  Json references = Json::array();
  for (auto& [member, component] : by_member) {
    const std::optional<std::string> hash = hash_of(member);
    if (!hash) continue;
    if (!hash->empty()) component["hashes"] = Json::array({{{"alg", "SHA-256"}, {"content", to_hex(*hash)}}});
    list.push_back(component);
    references.push_back(member);
  }
  const std::string purl = wheel_url(wheel);
  const Json subject{
      {"type", "library"}, {"bom-ref", purl}, {"name", wheel.distribution}, {"version", wheel.version}, {"purl", purl}};
  const Json tool{{"type", "application"}, {"name", "truewheel"}, {"version", TRUEWHEEL_VERSION}};
  return json_text({{"bomFormat", "CycloneDX"},
                    {"specVersion", "1.5"},
                    {"version", 1},
                    {"metadata",
                     {{"timestamp", timestamp_text(time)},
                      {"component", subject},
                      {"tools", {{"components", Json::array({tool})}}}}},
                    {"components", list},
                    {"dependencies", Json::array({{{"ref", purl}, {"dependsOn", references}}})}});
}

std::set<std::string> members_in_sbom(const std::string& text) {
  try {
    std::set<std::string> members;
    for (const auto& [member, component] : components_of(text)) members.insert(member);
    return members;
  } catch (const Error&) {
    return {};
  }
}

std::string sbom_for_version(const std::string& text, const WheelName& wheel) {
  try {
    Json document = parse_json(text);
    Json& subject = document.at("metadata").at("component");
    if (document.contains("dependencies")) {
      for (Json& dependency : document.at("dependencies")) {
        if (dependency.at("ref") == subject.at("bom-ref")) dependency["ref"] = wheel_url(wheel);
      }
    }
    subject["bom-ref"] = wheel_url(wheel);
    subject["version"] = wheel.version;
    subject["purl"] = wheel_url(wheel);
    return json_text(document);
  } catch (const std::exception& error) {
    fail("the wheel's truewheel.cdx.json is damaged: {}", error.what());
  }
}

}  // namespace truewheel
