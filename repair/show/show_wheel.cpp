#include "repair/show/show_wheel.h"

#include "base/log/log.h"
#include "repair/wheel/scan.h"

namespace truewheel {

void show_wheel(const std::string& path, const ShowOptions& options) {
  const Wheel wheel = Wheel::open(path);
  ShowReport report;
  try {
    const Scan scan = scan_wheel(wheel, ScanDepth::binaries);
    scan.require_intact();
    report = show_report(scan.contents, member_access(wheel), options);
  } catch (const Error& error) {
    const bool is_data = options.format == OutputFormat::json && error.status() == ExitStatus::failed;
    if (is_data) print_data(show_error_json(wheel.name(), error.what()));
    throw Error(path + ": " + error.what(), error.status());
  }
  print_data(report.text);
  for (const std::string& warning : report.warnings) log_warning("{}", warning);
}

}  // namespace truewheel
