#include "bundler/audit/metadata.h"

#include <algorithm>
#include <set>

#include "base/errors/error.h"
#include "base/text/text.h"
#include "bundler/audit/installers.h"
#include "formats/python/metadata.h"
#include "formats/python/requirement.h"
#include "formats/python/version.h"

namespace truewheel {
namespace {

/// Old tools wrote `_` in file names for the `+` and `-` of a version.
bool same_version(const std::string& left, const std::string& right) {
  const std::optional<Version> a = parse_version(left);
  const std::optional<Version> b = parse_version(right);
  if (a && b) return compare_versions(*a, *b) == 0;
  return normal_name(replace_all(left, "+", "_")) == normal_name(replace_all(right, "+", "_"));
}

/// A `Tag` line may itself be a compressed set, as in `py2.py3-none-any`.
std::set<std::string> tags_in(const Metadata& info) {
  std::set<std::string> tags;
  for (const std::string& line : info.values("Tag")) {
    const std::vector<std::string> parts = split(lowercase(line), '-');
    if (parts.size() != 3 || line.size() > 255) {
      tags.insert(line);
      continue;
    }
    const WheelName name{
        .pythons = split(parts[0], '.'), .abis = split(parts[1], '.'), .platforms = split(parts[2], '.')};
    std::ranges::copy(name.tags(), std::inserter(tags, tags.end()));
  }
  return tags;
}

}  // namespace

void audit_metadata(const WheelContents& wheel, Findings& findings) {
  const auto mismatch = [&](const char* file, const std::string& message) {
    findings.add(FindingCode::metadata_mismatch, wheel.dist_info + file, message);
  };
  const WheelName& name = wheel.name;
  const auto compare = [&](const char* file, std::string_view place, const std::string& distribution,
                           const std::string& version) {
    if (normal_name(distribution) == normal_name(name.distribution) && same_version(version, name.version)) return;
    mismatch(file, fmt::format("{} says `{}` `{}`, and the file name says `{}` `{}`", place, distribution, version,
                               name.distribution, name.version));
  };
  const std::string stem = wheel.dist_info.substr(0, wheel.dist_info.rfind('.'));
  compare("", "the `.dist-info` folder", stem.substr(0, stem.rfind('-')), stem.substr(stem.rfind('-') + 1));
  const Metadata metadata(wheel.metadata);
  compare("/METADATA", "METADATA", metadata.value("Name").value_or(""), metadata.value("Version").value_or(""));

  const Metadata info(wheel.wheel_info);
  std::set<std::string> named;
  std::ranges::transform(name.tags(), std::inserter(named, named.end()), lowercase);
  if (const std::set<std::string> listed = tags_in(info); listed != named) {
    mismatch("/WHEEL", fmt::format("WHEEL has the tags {}, and the file name has {}",
                                   listed.empty() ? "none" : join_quoted(listed), join_quoted(named)));
  }
  if (const std::optional<std::string> build = info.value("Build"); build && *build != name.build) {
    mismatch("/WHEEL", fmt::format("WHEEL has the build tag `{}`, and the file name has `{}`", *build, name.build));
  }
  audit_installable(wheel, findings);
}

}  // namespace truewheel
