// The options that `inject`, `edit` and `index hotfix` share.
#pragma once

#include <vector>

#include "cli/parser/option.h"
#include "repair/flow/edit_job.h"

namespace truewheel {

namespace editing_flag {
inline constexpr RequiredValue wheel_dir{"-w,--wheel-dir", "DIR", "Write the results to this folder."};
inline constexpr Switch dry_run{"--dry-run", "Print the planned changes, and write nothing."};
inline constexpr OptionalValue library{"--library", "FILE", "Add this shared library, under its soname."};
inline constexpr OptionalValue dest{"--dest", "DIR_IN_WHEEL",
                                    "Put the library in this folder of the wheel, such as `torch/lib`. No binary is "
                                    "edited, so choose a folder that the wheel's binaries already search."};
}  // namespace editing_flag

// Each `read_` function fills in the part of `options` that the list before it describes.
std::vector<Option> injection_options();
void read_injection_options(const Arguments& arguments, EditOptions& options);

std::vector<Option> change_options();
void read_change_options(const Arguments& arguments, EditOptions& options);

/// What the audit of the result takes for granted: `--exclude` and the like.
std::vector<Option> audit_options();
void read_audit_options(const Arguments& arguments, EditOptions& options);

}  // namespace truewheel
