// The flags that `inject`, `edit` and `index hotfix` share.
#pragma once

#include <vector>

#include "cli/parser/command.h"
#include "repair/flow/edit_job.h"

namespace truewheel {

/// Each `read_` function fills in the part of a `Mend` that the options before it describe.
std::vector<Option> injection_options();
void read_injection_options(const Arguments& arguments, Mend& mend);

std::vector<Option> edit_options();
void read_edit_options(const Arguments& arguments, Mend& mend);

/// How binaries are judged: `--exclude` and the like.
std::vector<Option> judging_options();
void read_judging_options(const Arguments& arguments, Mend& mend);

/// `--wheel-dir` and `--dry-run`.
std::vector<Option> mend_output_options();
/// Mends each `WHEEL`, and prints the paths of those written.
ExitStatus mend_and_print(const Arguments& arguments, const Mend& mend, bool skip_unchanged);

}  // namespace truewheel
