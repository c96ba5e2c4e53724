// Unified diffs. The input is a diff, a form feed, and the text to apply it to.
// Paths must stay inside the tree.
#include "base/text/posix_path.h"
#include "formats/patch/unified_diff.h"
#include "tests/fuzz/fuzz.h"

namespace truewheel {

void fuzz(std::string_view input) {
  const size_t cut = std::min(input.find('\f'), input.size());
  const std::string_view text = input.substr(std::min(cut + 1, input.size()));
  const auto patches = unless_refused([&] { return parse_unified_diff(input.substr(0, cut)); });
  if (!patches) return;
  require(!patches->empty(), "text without a diff is refused");
  for (const FilePatch& patch : *patches) {
    require(is_plain_relative_path(patch.path), "a patch stays inside its tree");
    is_applied(patch, text);
    if (const auto patched = unless_refused([&] { return apply_hunks(patch, text); })) is_applied(patch, *patched);
  }
}

}  // namespace truewheel
