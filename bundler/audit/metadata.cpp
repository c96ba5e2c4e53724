#include "bundler/audit/metadata.h"

#include <set>

#include "base/errors/error.h"
#include "formats/python/metadata.h"
#include "formats/python/requirement.h"
#include "formats/python/version.h"
#include "base/text/text.h"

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

void check_data_folders(const WheelContents& wheel, Findings& findings) {
  const std::vector<std::string> schemes{"purelib", "platlib", "scripts", "headers", "data"};
  for (const Member& member : wheel.members) {
    const std::vector<std::string> parts = split(member.name, '/');
    if (parts.size() < 2 || !parts[0].ends_with(".data") || (parts.size() > 2 && contains(schemes, parts[1]))) continue;
    findings.add("metadata-mismatch", member.name,
                 fmt::format("`{}` is in no folder of `.data` that installers know", member.name),
                 "Move it into one of " + join_quoted(schemes) + ".");
  }
}

void check_pypi_names(const WheelContents& wheel, const Metadata& metadata, Findings& findings) {
  const auto refusal = [&](const std::string& message) { findings.add("pypi-refusal", "", message); };
  const WheelName& name = wheel.name;
  const std::string normal = replace_all(normal_name(name.distribution), "-", "_");
  if (name.distribution != normal) {
    refusal(fmt::format("the file name must start with the normalised name, `{}`", normal));
  }
  if (const std::string expected = name.distribution + "-" + name.version + ".dist-info"; wheel.dist_info != expected) {
    refusal(fmt::format("the folder `{}` must be named `{}`", wheel.dist_info, expected));
  }
  const std::optional<Version> version = parse_version(metadata.value("Version").value_or(name.version));
  if (!version) refusal(fmt::format("`{}` is not a valid version", name.version));
  if (version && !version->local.empty()) refusal(fmt::format("the version has a local label, `+{}`", version->local));
  for (const std::string& platform : name.platforms) {
    const bool plain = platform.starts_with("linux_") && platform != "linux_armv6l" && platform != "linux_armv7l";
    if (plain || platform.ends_with("_loongarch64")) {
      refusal(fmt::format("the platform `{}` is not accepted", platform));
    }
  }
  for (const std::string& requirement : metadata.values("Requires-Dist")) {
    if (has_text(requirement.substr(0, requirement.find(';')), "@")) {
      refusal(fmt::format("`{}` requires a URL", requirement));
    }
  }
}

void check_pypi_entry_points(const Wheel& wheel, Findings& findings) {
  const std::string member = wheel.dist_info() + "/entry_points.txt";
  const std::string text = wheel.find(member) != nullptr ? wheel.read(member) : "";
  bool in_scripts = false;
  for (const std::string_view line : split_lines(text)) {
    if (trim(line).starts_with('[')) in_scripts = trim(line) == "[console_scripts]" || trim(line) == "[gui_scripts]";
    const std::string_view name = trim(line.substr(0, line.find('=')));
    if (!in_scripts || !has_text(line, "=") || name.starts_with('#') ||
        name.find_first_of("/\\ ") == std::string_view::npos) {
      continue;
    }
    findings.add("pypi-refusal", member, fmt::format("`{}` is not a valid name for a script", name));
  }
}

void check_pypi_size(const Wheel& wheel, Findings& findings) {
  constexpr uint64_t mebibyte = 1 << 20;
  const uint64_t size = wheel.archive().file->size();
  uint64_t expanded = 0;
  for (const ZipEntry& entry : wheel.entries()) expanded += entry.size;
  if (expanded > 64 * mebibyte && expanded > 50 * size) {
    findings.add("pypi-refusal", "",
                 fmt::format("the contents are {} times the size of the wheel; the limit is 50", expanded / size));
  }
  if (size > 1024 * mebibyte) {
    findings.add("pypi-refusal", "",
                 fmt::format("the wheel has {}; no project may upload over 1 GiB", human_size(size)));
  } else if (size > 100 * mebibyte) {
    findings.add("pypi-size", "", fmt::format("the wheel has {}; the default limit is 100 MiB", human_size(size)));
  }
}

}  // namespace

void check_metadata(const WheelContents& wheel, Findings& findings) {
  const auto mismatch = [&](const char* file, const std::string& message) {
    findings.add("metadata-mismatch", wheel.dist_info + file, message);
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

  for (const std::string& requirement : metadata.values("Requires-Dist")) {
    try {
      parse_requirement(requirement);
    } catch (const Error& error) {
      findings.add("metadata-mismatch", wheel.dist_info + "/METADATA", error.what(),
                   "Correct the project's dependencies.");
    }
  }

  const Metadata info(wheel.wheel_info);
  if (!info.value("Wheel-Version").value_or("").starts_with("1.")) {
    mismatch("/WHEEL", "WHEEL has no `Wheel-Version` of 1.x");
  }
  std::set<std::string> named;
  std::ranges::transform(name.tags(), std::inserter(named, named.end()), lowercase);
  if (const std::set<std::string> listed = tags_in(info); listed != named) {
    mismatch("/WHEEL", fmt::format("WHEEL has the tags {}, and the file name has {}",
                                   listed.empty() ? "none" : join_quoted(listed), join_quoted(named)));
  }
  if (const std::optional<std::string> build = info.value("Build"); build && *build != name.build) {
    mismatch("/WHEEL", fmt::format("WHEEL has the build tag `{}`, and the file name has `{}`", *build, name.build));
  }
  check_data_folders(wheel, findings);
}

void check_pypi_rules(const Wheel& wheel, const WheelContents& contents, Findings& findings) {
  const Metadata metadata(contents.metadata);
  check_pypi_names(contents, metadata, findings);
  const bool places_licences = compare_naturally(metadata.value("Metadata-Version").value_or(""), "2.4") >= 0;
  for (const std::string& file : metadata.values("License-File")) {
    const std::string member = wheel.dist_info() + "/licenses/" + file;
    if (places_licences && wheel.find(member) == nullptr) {
      findings.add("pypi-refusal", member,
                   fmt::format("the `License-File` `{}` is not in `.dist-info/licenses`", file));
    }
  }
  check_pypi_entry_points(wheel, findings);
  check_pypi_size(wheel, findings);
}

}  // namespace truewheel
