#include "remote/publish/publication.h"

#include <algorithm>

#include "base/bytes/digest.h"
#include "base/errors/error.h"
#include "base/log/log.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/audit/grouping.h"
#include "formats/python/metadata.h"
#include "repair/wheel/scan.h"

namespace truewheel {
namespace {

/// An index also has wheels for macOS and Windows, which `check` would fail for their tags alone.
bool is_within_reach_of_check(const WheelName& name) {
  return std::ranges::any_of(
      name.platforms, [](const std::string& platform) { return platform == "any" || has_text(platform, "linux"); });
}

/// An extension of torch needs `libtorch.so` and rightly lacks it, which the wheel alone does not show.
bool requirements_may_explain(const Finding& error, const WheelContents& wheel, const PublishCheck& check) {
  return error.code == FindingCode::library_missing && !check.audit.installed &&
         !Metadata(wheel.metadata).values("Requires-Dist").empty();
}

/// Logs the errors, and returns whether there are any.
bool report_check_errors(const Wheel& wheel, const WheelContents& contents, const PublishCheck& check) {
  const std::string name = base_name(wheel.path());
  if (!is_within_reach_of_check(wheel.name())) {
    if (check.is_fatal) log_info("`{}` is not for Linux, so it is not checked", name);
    return false;
  }
  std::vector<Finding> errors;
  try {
    errors = audit_wheel(contents, member_access(wheel), check.audit).all();
  } catch (const Error& error) {
    if (check.is_fatal) throw;
    log_warning("`{}` could not be checked: {}", name, error.what());
  }
  std::erase_if(errors, [&](const Finding& found) { return !found.is_error() || contains(check.ignored, found.code); });
  if (errors.empty()) return false;

  std::string text = fmt::format("`check` finds {} in `{}`:\n{}", counted(errors.size(), "error", "errors"), name,
                                 findings_text(errors));
  if (std::ranges::any_of(errors,
                          [&](const Finding& error) { return requirements_may_explain(error, contents, check); })) {
    text +=
        "  The wheel's requirements were not read. If one has a missing library, that is no fault: name it with "
        "`--with` or `--site-packages`.";
  }
  log_line(check.is_fatal ? LogLevel::error : LogLevel::warning, trim(text));
  return true;
}

}  // namespace

Publication prepare_publication(const std::string& path, const PublishCheck* check) {
  Publication publication{.path = path, .name = base_name(path), .metadata = read_wheel_metadata(path)};
  const Wheel wheel = Wheel::open(path);
  with_context(publication.name, [&] {
    const Scan scan = scan_wheel(wheel, ScanDepth::everything);
    scan.require_intact();
    if (check != nullptr) publication.fails_check = report_check_errors(wheel, scan.contents, *check);
  });
  const File file = File::open(path);
  publication.size = file.size();
  publication.sha256 = to_hex(digest_of(file));
  return publication;
}

}  // namespace truewheel
