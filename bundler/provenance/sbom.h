// The software bill of materials: CycloneDX 1.5 JSON, in the wheel where PEP 770 puts it.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "bundler/provenance/package.h"
#include "formats/python/wheel_name.h"

namespace truewheel {

struct SbomComponent {
  std::string member;
  std::string source_sha256;  // Raw, of the file before it was edited.
  std::optional<Package> package;
  std::string source_name;  // Without its folder.
};

/// A member's raw SHA-256 as shipped; "" when it is as the earlier SBOM says; nothing when it is gone.
using ShippedHash = std::function<std::optional<std::string>(const std::string& member)>;

/// The components of an `earlier` SBOM are kept. The text holds no path of the machine, and no time but
/// `time`, in seconds since 1970.
std::string sbom_text(const WheelName& wheel, const std::vector<SbomComponent>& components,
                      const std::optional<std::string>& earlier, const ShippedHash& hash_of, int64_t time);

/// The members that have a component. A damaged SBOM lists none.
std::set<std::string> members_in_sbom(const std::string& text);

/// The same SBOM, about the wheel under its new version.
std::string sbom_for_version(const std::string& text, const WheelName& wheel);

}  // namespace truewheel
