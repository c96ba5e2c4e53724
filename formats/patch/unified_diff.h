// Unified diffs, as `git diff` and `diff -u` write them. Pure functions over text.
//
// Unlike `patch`, this ignores line numbers and allows no fuzz: a hunk goes to the one place where its lines stand,
// so one patch serves every build of a file, and cannot land somewhere unintended.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace truewheel {

struct HunkLine {
  char kind = ' ';  // ' ' stays, '-' goes, '+' comes.
  std::string text;
  bool ends_line = true;  // False before "\ No newline at end of file".
};

struct Hunk {
  size_t line_in_patch = 0;
  std::vector<HunkLine> lines;
};

struct FilePatch {
  std::string path;  // Relative and plain, without git's `a/` and `b/`.
  bool creates = false;
  std::vector<Hunk> hunks;
};

/// Text around the diffs, such as a commit message, is skipped. Fails when there is no diff, and on what cannot be
/// carried out: binary patches, renames, deletions and changes of mode.
std::vector<FilePatch> parse_unified_diff(std::string_view text);

/// Fails unless each hunk matches exactly once. LF and CRLF match each other, and the file keeps its own.
std::string apply_hunks(const FilePatch& patch, std::string_view text);

/// Whether `text` already is what the hunks would make of it.
bool is_applied(const FilePatch& patch, std::string_view text);

}  // namespace truewheel
