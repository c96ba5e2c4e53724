#include "repair/sources/patch_folder.h"

#include <filesystem>

#include "base/system/input_watch.h"
#include "base/system/scratch.h"
#include "base/text/posix_path.h"

namespace truewheel {
namespace {

namespace fs = std::filesystem;

/// Links are copied as links, so writing through one could change a file outside the copy.
std::optional<std::string> read_source(const std::string& folder, const std::string& path) {
  for (std::string part = path; !part.empty(); part = folder_of(part)) {
    if (read_link(join_path(folder, part))) fail("`{}` is a symbolic link; patch the file that it leads to", part);
  }
  require_accessible(join_path(folder, path));
  if (!fs::exists(join_path(folder, path))) return std::nullopt;
  if (!is_file(join_path(folder, path))) fail("`{}` is not a file", path);
  return read_file(join_path(folder, path), max_patched_size);
}

/// Unlike `fs::copy`, this leaves folders writable, so that the copy of a read-only tree can be patched and built.
void copy_tree(const std::string& from, const std::string& to) {
  fs::create_directory(to);
  for (const std::string& name : list_named_folder(from)) {
    const std::string source = join_path(from, name);
    const std::string target = join_path(to, name);
    if (read_link(source)) {
      fs::copy_symlink(source, target);
    } else if (is_folder(source)) {
      copy_tree(source, target);
    } else {
      require_accessible(source);
      fs::copy_file(source, target);
      require_unchanged(source);
    }
  }
}

}  // namespace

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
    remove_tree(target);  // The copy may be read-only.
    write_file(target, text);
    if (is_file(join_path(from, path))) fs::permissions(target, fs::status(join_path(from, path)).permissions());
  }
  sync_tree(copy);
  fs::rename(copy, destination);
  sync_folder(parent);
  return destination;
}

}  // namespace truewheel
