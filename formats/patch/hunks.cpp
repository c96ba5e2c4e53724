// Finding and applying the hunks of `unified_diff.h`.
#include <algorithm>
#include <cstring>

#include "base/errors/error.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "formats/patch/unified_diff.h"

namespace truewheel {
namespace {

/// A file's lines. `flat` is the same text with an LF before the first line and after every line, so that looking
/// for whole lines is looking for a substring.
struct Lines {
  std::vector<std::string_view> whole;  // With their endings.
  std::string flat = "\n";
  std::vector<size_t> starts;  // Of the LF before each line in `flat`, and of the last one.

  explicit Lines(std::string_view text) {
    while (!text.empty()) {
      whole.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
      std::string_view line = whole.back();
      text.remove_prefix(line.size());
      if (line.ends_with('\n')) line.remove_suffix(line.ends_with("\r\n") ? 2 : 1);
      starts.push_back(flat.size() - 1);
      flat.append(line).push_back('\n');
    }
    starts.push_back(flat.size() - 1);
  }
};

/// Lines from `first` up to `last`, counted from 0.
struct Place {
  size_t first;
  size_t last;
};

/// The first two places where one side of a hunk stands: the lines that are not of the kind `left_out`.
std::vector<Place> find_side(const Lines& lines, const Hunk& hunk, char left_out) {
  std::string wanted = "\n";
  size_t count = 0;
  for (const HunkLine& line : hunk.lines) {
    if (line.kind == left_out) continue;
    wanted.append(count++ == 0 ? without_mark(line.text) : line.text).push_back('\n');
  }
  std::vector<Place> places;
  for (size_t from = 0; places.size() < 2 && from < lines.flat.size(); ++from) {
    // Unlike `std::string::find`, this takes linear time on repetitive text.
    const void* found = memmem(lines.flat.data() + from, lines.flat.size() - from, wanted.data(), wanted.size());
    if (found == nullptr) break;
    from = static_cast<size_t>(static_cast<const char*>(found) - lines.flat.data());
    const auto first = static_cast<size_t>(std::ranges::lower_bound(lines.starts, from) - lines.starts.begin());
    places.push_back({first, first + count});
  }
  return places;
}

std::vector<std::pair<Place, const Hunk*>> place_hunks(const FilePatch& patch, const Lines& lines) {
  std::vector<std::pair<Place, const Hunk*>> placed;
  Problems problems;
  for (const Hunk& hunk : patch.hunks) {
    const std::vector<Place> places = find_side(lines, hunk, '+');
    if (places.empty()) {
      problems.add("the hunk at line {} of the patch matches nowhere in `{}`", hunk.line_in_patch, patch.path);
    } else if (places.size() > 1) {
      problems.add("the hunk at line {} of the patch matches `{}` at both line {} and line {}; give it more context",
                   hunk.line_in_patch, patch.path, places[0].first + 1, places[1].first + 1);
    } else {
      placed.emplace_back(places.front(), &hunk);
    }
  }
  problems.raise_if_any();
  std::ranges::sort(placed, {}, [](const auto& entry) { return std::pair(entry.first.first, entry.second); });
  return placed;
}

bool is_hunk_applied(const Hunk& hunk, const Lines& lines) {
  const std::vector<Place> after = find_side(lines, hunk, '-');
  if (after.size() != 1) return false;
  const Place place = after.front();
  const std::vector<Place> before = find_side(lines, hunk, '+');
  // Lines added at the edge of a hunk leave its old side standing, inside the new.
  if (!before.empty()) return before.size() == 1 && before[0].first >= place.first && before[0].last <= place.last;
  // Lines removed at the edge leave only context, which proves nothing unless that is the edge of the file.
  const auto is_added = [](const HunkLine& line) { return line.kind == '+'; };
  return std::ranges::any_of(hunk.lines, is_added) ||
         ((hunk.lines.front().kind == ' ' || place.first == 0) &&
          (hunk.lines.back().kind == ' ' || place.last == lines.whole.size()));
}

}  // namespace

std::string apply_hunks(const FilePatch& patch, std::string_view text) {
  if (contains(text, '\0')) fail("`{}` is not a text file", patch.path);
  const Lines lines(without_mark(text));
  const std::string_view newline = !lines.whole.empty() && lines.whole.front().ends_with("\r\n") ? "\r\n" : "\n";
  std::string result;
  const auto add_line = [&](std::string_view line) {
    if (!result.empty() && !result.ends_with('\n')) result += newline;
    result += result.empty() ? without_mark(line) : line;
  };

  size_t next = 0;
  for (const auto& [place, hunk] : place_hunks(patch, lines)) {
    if (place.first < next) {
      fail("the hunk at line {} of the patch overlaps another in `{}`", hunk->line_in_patch, patch.path);
    }
    while (next < place.first) add_line(lines.whole[next++]);
    for (const HunkLine& line : hunk->lines) {
      if (line.kind == ' ') add_line(lines.whole[next]);
      if (line.kind == '+') add_line(line.text + std::string(line.ends_line ? newline : ""));
      if (line.kind != '+') ++next;
    }
  }
  while (next < lines.whole.size()) add_line(lines.whole[next++]);
  return std::string(mark_of(text)) + result;
}

bool is_applied(const FilePatch& patch, std::string_view text) {
  if (patch.creates) return !text.empty() && apply_hunks(patch, "") == text;
  const Lines lines(without_mark(text));
  // A hunk that only adds or removes the final newline has two equal sides, so there the result decides.
  const auto stands = [&](const Hunk& hunk) {
    const auto last = std::ranges::find_if(hunk.lines.rbegin(), hunk.lines.rend(),
                                           [](const HunkLine& line) { return line.kind != '-'; });
    const bool sets_ending =
        last != hunk.lines.rend() && last->kind == '+' && !std::ranges::all_of(hunk.lines, &HunkLine::ends_line);
    return is_hunk_applied(hunk, lines) && (!sets_ending || last->ends_line == text.ends_with('\n'));
  };
  return std::ranges::all_of(patch.hunks, stands);
}

}  // namespace truewheel
