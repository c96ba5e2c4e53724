// The software bill of materials: CycloneDX 1.5 JSON, in the wheel where PEP 770 puts it.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "bundler/provenance/package.h"
#include "formats/python/wheel_name.h"

namespace truewheel {

struct SbomComponent {
  std::string member;
  std::string source_sha256;  // Raw, of the file before it was edited.
  std::optional<Package> package;
};

/// A member's raw SHA-256 as shipped; "" when it is as the earlier SBOM says; nothing when it is gone.
using ShippedHash = std::function<std::optional<std::string>(const std::string& member)>;

/// The components of an `earlier` SBOM are kept. The text holds no time and no path of the machine.
std::string sbom_text(const WheelName& wheel, const std::vector<SbomComponent>& components,
                      const std::optional<std::string>& earlier, const ShippedHash& hash_of);

/// The same SBOM, about the wheel under its new version.
std::string sbom_for_version(const std::string& text, const WheelName& wheel);

}  // namespace truewheel
