#include "runtime/loading/essential.h"

#include <algorithm>

#include "base/log/log.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/manifest/declarations_file.h"
#include "bundler/policy/special_libraries.h"

namespace truewheel {
namespace {

bool is_declared_optional(const DiskFile& file) {
  try {
    const std::optional<std::string> text = own_text(file.owner->distribution, declarations_file);
    return text && matching_pattern(parse_declarations(*text).optional_members, file.recorded) != nullptr;
  } catch (const Error& error) {
    log_debug("{}", error.what());
    return false;
  }
}

}  // namespace

bool Essentials::is_essential(const DiskFile& root) {
  const auto [known, is_new] = known_.try_emplace(&root, false);
  if (!is_new || is_declared_optional(root)) return known->second;
  if (root.is_module()) {
    known->second = is_essential_module(root);
  } else if (root.elf->is_program()) {
    known->second = root.recorded.starts_with("../") && base_name(folder_of(root.recorded)) == "bin";
  } else {
    known->second = is_essential_library(root);
  }
  return known->second;
}

bool Essentials::is_dispensable(const DiskFile& file) {
  return std::ranges::none_of(loader_.loads(), [&](const Load& load) {
    const DiskFile& root = *load.root;
    if (!contains(load.scope, &file)) return false;
    if (is_essential(root)) return true;
    if (root.is_module()) return false;
    const std::string stem = stem_of(root.path);
    PythonCode& code = code_of(*root.owner);
    return code.opens_libraries() &&
           (stem.starts_with('_') || code.mentions(stem.substr(stem.starts_with("lib") ? 3 : 0)));
  });
}

bool Essentials::may_open_first(const DiskFile& library, const DiskFile& root) {
  if (!root.is_module()) return false;
  PythonCode& code = code_of(*root.owner);
  const std::string top_folder = library.recorded.substr(0, library.recorded.find('/')) + "/";
  return code.may_open(stem_of(library.path)) ||
         (library.owner != root.owner && top_folder != "../" && code.may_open(top_folder));
}

PythonCode& Essentials::code_of(const Installed& installed) {
  return code_.try_emplace(&installed, installed).first->second;
}

bool Essentials::is_essential_module(const DiskFile& module) {
  const std::string stem = stem_of(module.path);
  bool another_loads = false;
  for (const DiskFile* other : files_of(*module.owner)) {
    if (other == &module || !other->is_module() || !loads(*other)) continue;
    if (stem_of(other->path) == stem && folder_of(other->path) == folder_of(module.path)) return false;
    another_loads = true;
  }
  if (!another_loads) return true;
  // Code that tries `_ffmpeg6` and then `_ffmpeg5` puts the names together as it runs.
  const std::string without_number = stem.substr(0, stem.find_last_not_of("0123456789") + 1);
  PythonCode& code = code_of(*module.owner);
  return !code.mentions(without_number) || code.always_imports(stem);
}

bool Essentials::is_essential_library(const DiskFile& library) {
  const std::vector<const DiskFile*> files = files_of(*library.owner);
  if (std::ranges::any_of(files, &DiskFile::is_module)) return false;
  const std::string name = base_name(library.path);
  return (name.starts_with('_') && name.ends_with(".so")) ||
         std::ranges::none_of(files, [&](const DiskFile* file) { return file != &library && loads(*file); }) ||
         code_of(*library.owner).mentions(name);
}

std::vector<const DiskFile*> Essentials::files_of(const Installed& installed) const {
  std::vector<const DiskFile*> files;
  for (const InstalledBinary& binary : installed.binaries) {
    if (const DiskFile* file = loader_.file_of(binary)) files.push_back(file);
  }
  return files;
}

/// As a root, or as the helper of one. A library that is installed, or is the driver's, may be there when it is needed.
bool Essentials::loads(const DiskFile& file) const {
  if (broken_.contains(&file)) return false;
  return std::ranges::any_of(loader_.loads(), [&](const Load& load) {
    const auto fails_it = [&](const Link& link) {
      if (load.root == &file && broken_.contains(link.library)) return true;
      return link.library == nullptr && (load.root == &file || link.needer == &file) && !is_nvidia_driver(*link.name) &&
             loader_.installed_as(*link.name).empty();
    };
    return contains(load.scope, &file) && std::ranges::none_of(load.links, fails_it);
  });
}

}  // namespace truewheel
