// Turns what a repair has resolved and placed into the plan's edits and additions.
//
//   A member                       is edited where it is
//   A program in `bin`             moves into site-packages if it needs libraries there, and leaves a launcher
//   A library of the machine       is added with its edit, unless an earlier repair has bundled that very file
//   An alias                       is another copy of its library, with the same edit
//   A `[[file]]`                   is added, with an edit if it is a binary
#pragma once

#include "bundler/plan/declared.h"
#include "bundler/plan/extra_links.h"
#include "bundler/plan/plan.h"
#include "bundler/plan/source_files.h"

namespace truewheel {

struct FilePlanRules {
  const Manifest& manifest;
  // These are asked of every binary.
  bool strip = false;
  bool split_debug_files = false;
  bool clear_executable_stack = false;
};

/// Every binary must have its member by now, and `sources` must have read every file of the machine.
void plan_files(const WheelContents& wheel, const MemberAccess& access, const Resolution& resolution,
                const ExtraLinksByBinary& links, const Declared& declared, const FilePlanRules& rules,
                const SourceFiles& sources, Plan& plan, Problems& problems);

}  // namespace truewheel
