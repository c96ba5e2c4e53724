#include "sdk/declared/locate.h"

#include "base/json/json.h"
#include "base/system/file.h"
#include "base/text/posix_path.h"
#include "bundler/machine/declared_search.h"
#include "bundler/machine/named_places.h"

namespace truewheel {
namespace {

/// `inside` is the way from the declared folder to `path`.
void check_contents(const std::string& path, const std::string& inside, const Architecture& wanted,
                    Problems& problems) {
  if (const auto target = read_link(path)) {
    // A copy keeps links, and a build backend drops without a word those that then lead nowhere.
    const bool leaves =
        target->starts_with('/') || (normal_path(join_path(folder_of(inside), *target)) + "/").starts_with("../");
    if (leaves || !real_path(path)) {
      problems.add("the link `{}` leads to no file of the declared folder; declare the files one by one", path);
    }
    return;
  }
  if (is_folder(path)) {
    for (const std::string& name : list_named_folder(path)) {
      check_contents(join_path(path, name), join_path(inside, name), wanted, problems);
    }
    return;
  }
  const std::optional<ElfIdentity> identity = read_elf_identity(File::open(path));
  // GPU code objects are ELF files of no wheel's architecture, and count as data.
  const Architecture* found = identity ? architecture_of(*identity) : nullptr;
  if (found != nullptr && found != &wanted) {
    problems.add("`{}` is built for {}, not {}", path, found->name, wanted.name);
  }
}

}  // namespace

std::string locate_library(const std::string& name, const std::vector<std::string>& search, SystemLibraries& system) {
  if (must_come_from_system(base_name(name))) fail("`{}` cannot be bundled: it must match the user's system", name);
  const SystemLibraries::Lookup lookup = find_declared_library(name, search, system);
  require_search_was_complete(name, search, lookup, system);
  if (lookup.library == nullptr) {
    fail("`{}` was not found for {}. {}\nInstall the package that has it, or name its folder with SEARCH (`--search`).",
         name, system.architecture().name, searched_lines(lookup.searched));
  }
  const std::optional<std::string>& soname = lookup.library->elf.soname;
  return json_text(
      {{"path", lookup.path}, {"real_path", lookup.library->path}, {"soname", soname ? Json(*soname) : Json()}});
}

std::string locate_file(const std::string& given, const SystemLibraries& system) {
  const std::string path = absolute_path(given);
  const FileLookup lookup = find_declared_file(path, system.sysroot());
  require_search_was_complete(lookup);
  if (!lookup.path) {
    fail("`{}` was not found. {}\nInstall the package that has it, or correct the path.", path,
         searched_lines(lookup.searched));
  }
  Problems problems;
  check_contents(lookup.real_path, "", system.architecture(), problems);
  problems.raise_if_any();
  return json_text({{"path", *lookup.path}, {"real_path", lookup.real_path}});
}

}  // namespace truewheel
