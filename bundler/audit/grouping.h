// Findings for people. One fault is told once, however many files have it:
//
//   error [library-missing] `cv2/libqxcb.so` needs `libxcb.so.1`, which nothing supplies
//     The same for 16 more files, such as `libs/libQt5XcbQpa.so.5`, `libs/libavdevice.so.63`.
//     Bundle it with `truewheel repair`.
//
// Where a code has many causes, the first few are told and the rest are named. Beside an error, a note is told
// without its remedy. `-v` leaves nothing out, and the formats for programs never come through here.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "bundler/audit/finding.h"

namespace truewheel {

/// Each group as one finding, errors first. Its message goes on to name the rest of the group. Of neighbours that share
/// a remedy only the last has it.
std::vector<Finding> grouped(const std::vector<Finding>& findings);

/// The groups as the indented body of a report, safe for a terminal. Empty for no findings.
std::string findings_text(const std::vector<Finding>& findings);

/// "2 errors, 0 warnings", and the notes if there are any. It counts findings, not groups.
std::string findings_count(const std::vector<Finding>& findings);

std::string_view severity_name(Severity severity);

/// `heading` and then the names, in at most `most_lines` lines that end with the number of those that do not fit.
/// Lines after the first are indented, and the last has no line break.
std::string wrapped_names(const std::string& heading, const std::vector<std::string>& names, size_t most_lines);

}  // namespace truewheel
