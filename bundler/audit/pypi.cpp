#include "bundler/audit/pypi.h"

#include "base/errors/error.h"
#include "base/text/text.h"
#include "bundler/audit/pypi_metadata.h"
#include "bundler/size/breakdown.h"
#include "formats/python/entry_points.h"
#include "formats/python/requirement.h"

namespace truewheel {
namespace {

void check_pypi_names(const WheelContents& wheel, Findings& findings) {
  const auto refusal = [&](const std::string& message) { findings.add(FindingCode::pypi_refusal, "", message); };
  const WheelName& name = wheel.name;
  const std::string normal = replace_all(normal_name(name.distribution), "-", "_");
  if (name.distribution != normal) {
    refusal(fmt::format("the file name must start with the normalised name, `{}`", normal));
  }
  if (const std::string expected = name.distribution + "-" + name.version + ".dist-info"; wheel.dist_info != expected) {
    refusal(fmt::format("the folder `{}` must be named `{}`", wheel.dist_info, expected));
  }
  for (const std::string& platform : name.platforms) {
    const bool plain = platform.starts_with("linux_") && platform != "linux_armv6l" && platform != "linux_armv7l";
    if (plain || platform.ends_with("_loongarch64")) {
      refusal(fmt::format("the platform `{}` is not accepted", platform));
    }
  }
}

void check_pypi_entry_points(const WheelContents& wheel, const MemberAccess& access, Findings& findings) {
  const std::string member = wheel.dist_info + entry_points_file;
  if (wheel.find(member) == nullptr) return;
  const auto refusal = [&](const std::string& message) {
    findings.add(FindingCode::pypi_refusal, member, "`entry_points.txt`: " + message);
  };
  try {
    const EntryPoints entry_points = read_entry_points(access.text(member));
    for (const std::string& defect : entry_points.ini_defects) refusal(defect);
    for (const Script& script : entry_points.scripts) {
      if (is_word(script.name, ".-")) continue;
      refusal(fmt::format("the name of the script `{}` may have only letters, digits, `_`, `.` and `-`", script.name));
    }
  } catch (const Error& error) {
    refusal(error.what());
  }
}

void check_pypi_expansion(const WheelContents& wheel, Findings& findings) {
  constexpr uint64_t mebibyte = 1 << 20;
  const uint64_t size = wheel.archive.size;
  const uint64_t expanded = bytes_of(wheel).unpacked;
  if (expanded > 64 * mebibyte && expanded > 50 * size) {
    findings.add(FindingCode::pypi_refusal, "",
                 fmt::format("the contents are {} times the size of the wheel; the limit is 50", expanded / size));
  }
}

}  // namespace

void audit_pypi_rules(const WheelContents& wheel, const MemberAccess& access, Findings& findings) {
  for (const std::string& defect : wheel.archive.pypi_defects) findings.add(FindingCode::pypi_refusal, "", defect);
  check_pypi_names(wheel, findings);
  audit_pypi_metadata(wheel, findings);
  check_pypi_entry_points(wheel, access, findings);
  check_pypi_expansion(wheel, findings);
}

}  // namespace truewheel
