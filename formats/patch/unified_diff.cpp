#include "formats/patch/unified_diff.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/errors/error.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

constexpr size_t max_hunks = 10'000;
constexpr std::string_view no_file = "/dev/null";

struct PatchLines {
  std::vector<std::string_view> lines;
  size_t next = 0;

  bool done() const { return next == lines.size(); }
  bool at(std::string_view start, size_t ahead = 0) const {
    return next + ahead < lines.size() && lines[next + ahead].starts_with(start);
  }
  bool at_file() const { return at("--- ") && at("+++ ", 1); }
  std::string_view take() { return lines[next++]; }
};

/// git and diff quote an unusual name as C does, with octal escapes for bytes outside ASCII.
std::string unquote(std::string_view quoted) {
  std::string name;
  for (size_t i = 1; i < quoted.size() && quoted[i] != '"'; ++i) {
    unsigned char byte = 0;
    const char* digits = quoted.data() + i + 1;
    if (quoted[i] != '\\' || i + 1 == quoted.size()) {
      name += quoted[i];
    } else if (i + 3 < quoted.size() && std::from_chars(digits, digits + 3, byte, 8).ptr == digits + 3) {
      name += static_cast<char>(byte);
      i += 3;
    } else {
      name += quoted[++i] == '"' ? '"' : '\\';  // The rest are control characters; no member's name has either.
    }
  }
  return name;
}

/// The name on a `---` or `+++` line, where a tab may bring a date.
std::string header_name(std::string_view line) {
  const std::string_view rest = trim(line.substr(4));
  return rest.starts_with('"') ? unquote(rest) : std::string(trim(rest.substr(0, rest.find('\t'))));
}

/// `diff -N` dates a file that does not exist at the start of 1970, in local time.
bool is_dated_as_absent(std::string_view line) {
  const std::string_view date = trim(line.substr(std::min(line.find('\t'), line.size())));
  return date.starts_with("1970-01-01") || date.starts_with("1969-12-31") || date.ends_with(" 1970") ||
         date.ends_with(" 1969");
}

std::string below_top(const std::string& path) {
  return path.substr(path.find('/') + 1);
}

/// The folder that stands for the changed tree, such as `b/` or `new/`; empty when paths start at the root.
/// A new file has no old name to compare with, so the whole patch decides.
std::string changed_tree(PatchLines cursor) {
  bool creates_under_b = false;
  while (!cursor.done()) {
    if (!cursor.at_file()) {
      cursor.take();
      continue;
    }
    const std::string before = header_name(cursor.take());
    const std::string after = header_name(cursor.take());
    if (before == no_file) {
      creates_under_b = creates_under_b || after.starts_with("b/");
    } else if (before != after && has_text(before, "/") && below_top(before) == below_top(after)) {
      return after.substr(0, after.find('/') + 1);
    }
  }
  return creates_under_b ? "b/" : "";
}

std::string target_path(const std::string& name, const std::string& tree) {
  std::string path = normal_path(name.starts_with(tree) ? name.substr(tree.size()) : name);
  if (!is_plain_relative_path(path)) fail("`{}` is not a path inside the wheel or folder", name);
  return path;
}

/// The line count in `-12,7`; a bare `-12` means one line.
uint64_t line_count(const std::vector<std::string>& header, size_t index, char sign) {
  const bool shaped = header.size() > 3 && header[3] == "@@" && header[index].starts_with(sign);
  const std::vector<std::string> numbers = split(shaped ? header[index].substr(1) : "", ',');
  if (numbers.empty() || numbers.size() > 2 || !parse_unsigned(numbers.front()) || !parse_unsigned(numbers.back())) {
    fail("a hunk must start like `@@ -12,7 +12,8 @@`");
  }
  return numbers.size() == 1 ? 1 : *parse_unsigned(numbers.back());
}

Hunk take_hunk(PatchLines& cursor) {
  const std::vector<std::string> header = split_list(cursor.take(), " ");
  Hunk hunk{.line_in_patch = cursor.next};
  uint64_t before = line_count(header, 1, '-');
  uint64_t after = line_count(header, 2, '+');
  while (before > 0 || after > 0) {
    if (cursor.done()) fail("the patch ends in the middle of a hunk");
    const std::string_view line = cursor.take();
    const char kind = line.empty() ? ' ' : line.front();  // Editors strip the space from an empty line.
    if (!contains(std::string_view(" -+"), kind) || (kind != '+' && before-- == 0) || (kind != '-' && after-- == 0)) {
      fail("the hunk does not have the number of lines that its `@@` line gives");
    }
    hunk.lines.push_back({kind, std::string(line.substr(line.empty() ? 0 : 1)), !cursor.at("\\")});
    if (cursor.at("\\")) cursor.take();
  }
  while (!cursor.done() && trim(cursor.lines[cursor.next]).empty()) cursor.take();
  // `-- ` starts the signature of a mailed patch.
  const bool signature = !cursor.done() && trim(cursor.lines[cursor.next]) == "--";
  if ((cursor.at("+") || cursor.at("-")) && !cursor.at_file() && !signature) {
    fail("the hunk has more lines than its `@@` line gives");
  }
  if (std::ranges::all_of(hunk.lines, [](const HunkLine& line) { return line.kind == ' '; })) {
    fail("the hunk changes nothing");
  }
  return hunk;
}

FilePatch take_file(PatchLines& cursor, const std::string& tree) {
  const std::string before = header_name(cursor.take());
  const std::string_view after_line = cursor.take();
  const std::string after = header_name(after_line);
  const bool leaves_nothing = cursor.at("@@ ") && has_text(cursor.lines[cursor.next], " +0,0 @@");
  if (after == no_file || (leaves_nothing && is_dated_as_absent(after_line))) {
    fail("a patch cannot delete a file, as this one does `{}`", before);
  }
  FilePatch patch{.path = target_path(after, tree), .creates = before == no_file || cursor.at("@@ -0,0 ")};
  while (cursor.at("@@")) patch.hunks.push_back(take_hunk(cursor));
  if (patch.hunks.empty()) fail("`{}` has no hunk", patch.path);
  const auto is_added = [](const HunkLine& line) { return line.kind == '+'; };
  if (patch.creates && (patch.hunks.size() > 1 || !std::ranges::all_of(patch.hunks[0].lines, is_added))) {
    fail("the diff that creates `{}` must be one hunk of added lines", patch.path);
  }
  return patch;
}

/// Skips a line between diffs, unless skipping it would lose a change.
void skip_line(PatchLines& cursor) {
  constexpr std::array<std::string_view, 8> unsupported{
      "GIT binary patch", "Binary files ",      "rename from ",         "copy from ",
      "old mode ",        "deleted file mode ", "new file mode 100755", "new file mode 120000"};
  const bool empty_file = cursor.at("new file mode ") && !cursor.at("--- ", 1) && !cursor.at("--- ", 2);
  const std::string_view line = cursor.take();
  if (line.starts_with("@@ ")) fail("this hunk does not follow a `---` and `+++` pair or another hunk");
  if (line.starts_with("Only in ")) fail("`{}`: the patch lacks this file's lines; make it with `diff -ruN`", line);
  if (empty_file) fail("a patch cannot create an empty or binary file");
  if (std::ranges::any_of(unsupported, [&](std::string_view start) { return line.starts_with(start); })) {
    fail("`{}`: a patch can only change the lines of text files, and create plain ones", line);
  }
}

}  // namespace

std::vector<FilePatch> parse_unified_diff(std::string_view text) {
  PatchLines cursor{split_lines(text)};
  const std::string tree = changed_tree(cursor);
  std::vector<FilePatch> patches;
  size_t hunks = 0;
  try {
    while (!cursor.done()) {
      if (!cursor.at_file()) {
        skip_line(cursor);
        continue;
      }
      patches.push_back(take_file(cursor, tree));
      hunks += patches.back().hunks.size();
      if (hunks > max_hunks) fail("there are more than the limit of {} hunks", max_hunks);
    }
  } catch (const Error& error) {
    fail("line {}: {}", cursor.next, error.what());
  }
  if (patches.empty()) fail("there is no unified diff in it; make one with `git diff` or `diff -u`");
  return patches;
}

}  // namespace truewheel
