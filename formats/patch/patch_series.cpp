#include "formats/patch/patch_series.h"

#include <algorithm>
#include <filesystem>
#include <ranges>
#include <span>

#include "base/log/log.h"
#include "base/system/scratch.h"
#include "base/text/posix_path.h"

namespace truewheel {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t max_patch_size = 16 << 20;

std::string patched_text(const FilePatch& file, const std::optional<std::string>& text) {
  if (!text && !file.creates) fail("there is no `{}` to patch", file.path);
  if (text && is_applied(file, *text)) fail("`{}` is already patched, but other files are not", file.path);
  if (text && file.creates && !text->empty()) fail("the patch creates `{}`, which exists", file.path);
  return apply_hunks(file, text.value_or(""));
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

/// Links are copied as links, so writing through one could change a file outside the copy.
std::optional<std::string> read_source(const std::string& folder, const std::string& path) {
  for (std::string part = path; !part.empty(); part = folder_of(part)) {
    if (read_link(join_path(folder, part))) fail("`{}` is a symbolic link; patch the file that it leads to", part);
  }
  if (!fs::exists(join_path(folder, path))) return std::nullopt;
  if (!is_file(join_path(folder, path))) fail("`{}` is not a file", path);
  return read_file(join_path(folder, path), max_patched_size);
}

/// Unlike `fs::copy`, this leaves folders writable, so that the copy of a read-only tree can be patched and built.
void copy_tree(const fs::path& from, const fs::path& to) {
  fs::create_directory(to);
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(from)) {
    const fs::path target = to / entry.path().lexically_relative(from);
    if (entry.is_symlink()) {
      fs::copy_symlink(entry.path(), target);
    } else if (entry.is_directory()) {
      fs::create_directory(target);
    } else {
      fs::copy_file(entry.path(), target);
    }
  }
}

}  // namespace

Patch read_patch(const std::string& path) {
  const std::string text = read_saved_text(path, max_patch_size);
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

std::map<std::string, std::string> patched_sources(const std::string& source, const std::vector<Patch>& patches) {
  return patched_texts(patches, [&](const std::string& path) { return read_source(source, path); });
}

std::string patch_folder(const std::string& source, const std::vector<Patch>& patches, const std::string& parent) {
  const std::string from = fs::canonical(source).string();
  std::string destination = join_path(parent, base_name(normal_path(absolute_path(source))));
  if ((fs::weakly_canonical(fs::absolute(parent)).string() + "/").starts_with(from + "/")) {
    refuse("`{}` is inside `{}`, which is never changed; choose another `--wheel-dir`", parent, source);
  }
  if (fs::exists(fs::symlink_status(destination))) {
    fail("`{}` exists; remove it, or choose another `--wheel-dir`", destination);
  }
  const auto texts = patched_sources(from, patches);

  make_folders(parent);
  ScratchFolder scratch(parent);
  const std::string copy = scratch.new_path();
  copy_tree(from, copy);
  for (const auto& [path, text] : texts) {
    const std::string target = join_path(copy, path);
    make_folders(folder_of(target));
    write_file_atomically(target, text);
    if (is_file(join_path(from, path))) fs::permissions(target, fs::status(join_path(from, path)).permissions());
  }
  fs::rename(copy, destination);
  return destination;
}

}  // namespace truewheel
