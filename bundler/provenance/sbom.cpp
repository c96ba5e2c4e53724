#include "bundler/provenance/sbom.h"

#include "base/bytes/digest.h"
#include "formats/python/requirement.h"
#include "base/json/json.h"
#include "base/text/posix_path.h"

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

}  // namespace

std::string sbom_text(const WheelName& wheel, const std::vector<SbomComponent>& components,
                      const std::optional<std::string>& earlier,
                      const std::function<std::string(const std::string& member)>& hash_of) {
  std::map<std::string, Json> by_member = earlier ? components_of(*earlier) : std::map<std::string, Json>();
  for (const SbomComponent& component : components) by_member[component.member] = component_json(component);
  Json list = Json::array();
  Json references = Json::array();
  for (auto& [member, component] : by_member) {
    const std::string hash = hash_of(member);
    if (hash.empty()) continue;
    component["hashes"] = Json::array({{{"alg", "SHA-256"}, {"content", to_hex(hash)}}});
    list.push_back(component);
    references.push_back(member);
  }
  const std::string purl = package_url("pypi", normal_name(wheel.distribution), wheel.version);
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

}  // namespace truewheel
