#include "bundler/audit/pypi.h"

#include "base/errors/error.h"
#include "base/text/text.h"
#include "formats/python/metadata.h"
#include "formats/python/requirement.h"
#include "formats/python/version.h"

namespace truewheel {
namespace {

void check_pypi_names(const WheelContents& wheel, const Metadata& metadata, Findings& findings) {
  const auto refusal = [&](const std::string& message) { findings.add(FindingCode::pypi_refusal, "", message); };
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

void check_pypi_entry_points(const WheelContents& wheel, const MemberAccess& access, Findings& findings) {
  const std::string member = wheel.dist_info + "/entry_points.txt";
  const std::string text = wheel.find(member) != nullptr ? access.text(member) : "";
  bool in_scripts = false;
  for (const std::string_view line : split_lines(text)) {
    if (trim(line).starts_with('[')) in_scripts = trim(line) == "[console_scripts]" || trim(line) == "[gui_scripts]";
    const std::string_view name = trim(line.substr(0, line.find('=')));
    if (!in_scripts || !has_text(line, "=") || name.starts_with('#') ||
        name.find_first_of("/\\ ") == std::string_view::npos) {
      continue;
    }
    findings.add(FindingCode::pypi_refusal, member, fmt::format("`{}` is not a valid name for a script", name));
  }
}

void check_pypi_size(const WheelContents& wheel, Findings& findings) {
  constexpr uint64_t mebibyte = 1 << 20;
  const uint64_t size = wheel.archive.size;
  uint64_t expanded = 0;
  for (const Member& member : wheel.members) expanded += member.size;
  if (expanded > 64 * mebibyte && expanded > 50 * size) {
    findings.add(FindingCode::pypi_refusal, "",
                 fmt::format("the contents are {} times the size of the wheel; the limit is 50", expanded / size));
  }
  if (size > 1024 * mebibyte) {
    findings.add(FindingCode::pypi_refusal, "",
                 fmt::format("the wheel has {}; no project may upload over 1 GiB", human_size(size)));
  } else if (size > 100 * mebibyte) {
    findings.add(FindingCode::pypi_size, "",
                 fmt::format("the wheel has {}; the default limit is 100 MiB", human_size(size)));
  }
}

void check_pypi_licences(const WheelContents& wheel, const Metadata& metadata, Findings& findings) {
  if (compare_naturally(metadata.value("Metadata-Version").value_or(""), "2.4") < 0) return;
  for (const std::string& file : metadata.values("License-File")) {
    const std::string member = wheel.dist_info + "/licenses/" + file;
    if (wheel.find(member) != nullptr) continue;
    findings.add(FindingCode::pypi_refusal, member,
                 fmt::format("the `License-File` `{}` is not in `.dist-info/licenses`", file));
  }
}

}  // namespace

void audit_pypi_rules(const WheelContents& wheel, const MemberAccess& access, Findings& findings) {
  const Metadata metadata(wheel.metadata);
  for (const std::string& defect : wheel.archive.pypi_defects) findings.add(FindingCode::pypi_refusal, "", defect);
  check_pypi_names(wheel, metadata, findings);
  check_pypi_licences(wheel, metadata, findings);
  check_pypi_entry_points(wheel, access, findings);
  check_pypi_size(wheel, findings);
}

}  // namespace truewheel
