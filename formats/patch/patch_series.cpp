#include "formats/patch/patch_series.h"

#include <algorithm>
#include <ranges>
#include <span>

#include "base/log/log.h"
#include "base/system/text_file.h"
#include "base/text/utf8.h"

namespace truewheel {
namespace {

constexpr uint64_t max_patch_size = 16 << 20;

std::string patched_text(const FilePatch& file, const std::optional<std::string>& text) {
  if (!text && !file.creates) fail("there is no `{}` to patch", file.path);
  if (text && is_applied(file, *text)) fail("`{}` is already patched, but other files are not", file.path);
  if (text && file.creates && !text->empty()) fail("the patch creates `{}`, which exists", file.path);
  std::string patched = apply_hunks(file, text.value_or(""));
  if (!is_utf8(patched) && is_utf8(text.value_or(""))) {
    fail("its lines for `{}` are not UTF-8, but in an encoding such as Latin-1 or Windows-1252; save it as UTF-8",
         file.path);
  }
  return patched;
}

FilePatch reversed(FilePatch file) {
  for (Hunk& hunk : file.hunks) {
    for (HunkLine& line : hunk.lines) {
      if (line.kind != ' ') line.kind = line.kind == '+' ? '-' : '+';
    }
  }
  return file;
}

/// A patch may rewrite the lines of an earlier one, which shows only once the later is taken off again.
bool can_undo(std::span<const Patch> stack, const TextReader& read) {
  std::map<std::string, std::optional<std::string>> texts;
  try {
    for (const Patch& patch : std::views::reverse(stack)) {
      for (const FilePatch& file : std::views::reverse(patch.files)) {
        if (!texts.contains(file.path)) texts[file.path] = read(file.path);
        std::optional<std::string>& text = texts[file.path];
        if (!text || !is_applied(file, *text)) return false;
        text = file.creates ? std::nullopt : std::optional(apply_hunks(reversed(file), *text));
      }
    }
  } catch (const Error&) {
    return false;  // Applying the patches gives the reason.
  }
  return true;
}

/// How many of `patches`, from the first on, are there already.
size_t count_applied(std::span<const Patch> patches, const TextReader& read) {
  for (size_t count = patches.size(); count > 0; --count) {
    if (can_undo(patches.first(count), read)) return count;
  }
  const auto is_there = [&](const FilePatch& file) {
    const std::optional<std::string> text = read(file.path);
    return text && is_applied(file, *text);
  };
  return std::ranges::all_of(patches.front().files, is_there) ? 1 : 0;
}

}  // namespace

Patch read_patch(const std::string& path) {
  const std::string text = read_text_file(path, max_patch_size, TextKind::quotation);
  return {path, with_context(path, [&] { return parse_unified_diff(text); })};
}

std::map<std::string, std::string> patched_texts(const std::vector<Patch>& patches, const TextReader& read) {
  std::map<std::string, std::string> texts;
  const auto current = [&](const std::string& path) { return texts.contains(path) ? texts.at(path) : read(path); };
  size_t applied_until = 0;
  for (size_t i = 0; i < patches.size(); ++i) {
    const Patch& patch = patches[i];
    if (i >= applied_until) applied_until = i + count_applied(std::span(patches).subspan(i), current);
    if (i < applied_until) {
      log_info("`{}` is already applied", patch.name);
      continue;
    }
    Problems problems;
    for (const FilePatch& file : patch.files) {
      try {
        texts.insert_or_assign(file.path, patched_text(file, current(file.path)));
      } catch (const Error& error) {
        problems.add("{}: {}", patch.name, error.what());
      }
    }
    problems.raise_if_any();
  }
  return texts;
}

}  // namespace truewheel
