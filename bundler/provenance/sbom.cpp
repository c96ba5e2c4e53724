#include "bundler/provenance/sbom.h"

#include "base/bytes/digest.h"
#include "base/json/json.h"
#include "base/text/posix_path.h"
#include "formats/python/requirement.h"

namespace truewheel {
namespace {

Json component_json(const SbomComponent& component) {
  Json json{{"type", "library"}, {"bom-ref", component.member}, {"name", base_name(component.member)}};
  if (const std::optional<Package>& package = component.package) {
    json["name"] = package->name;
    json["version"] = package->version;
    json["purl"] = package->purl;
    if (!package->licence.empty()) json["licenses"].push_back({{"license", {{"name", package->licence}}}});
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
                      const std::optional<std::string>& earlier, const ShippedHash& hash_of) {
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
                    {"metadata", {{"component", subject}, {"tools", {{"components", Json::array({tool})}}}}},
                    {"components", list},
                    {"dependencies", Json::array({{{"ref", purl}, {"dependsOn", references}}})}});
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
