// Locates declared libraries and files when CMake configures, by the search that a repair makes later.
#include "base/log/log.h"
#include "base/system/file.h"
#include "base/json/json.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "cli/commands/sdk.h"

namespace truewheel {
namespace {

ExitStatus locate_library(const Arguments& arguments) {
  BuildTarget target = build_target(arguments);
  const std::string name = *arguments.value("NAME");
  const SystemLibraries::Lookup lookup = target.system.find(name, arguments.values("--search"));
  if (lookup.library == nullptr) {
    fail(
        "`{}` was not found for {}. Searched:\n  {}\nInstall the package that has it, or name its folder with SEARCH "
        "(`--search`).",
        name, target.architecture.name, join(lookup.searched, "\n  "));
  }
  const std::optional<std::string>& soname = lookup.library->elf.soname;
  print_data(json_text(
      {{"path", lookup.path}, {"real_path", lookup.library->path}, {"soname", soname ? Json(*soname) : Json()}}));
  return ExitStatus::done;
}

/// The machine's own programs and data are never the target's.
std::vector<std::string> file_candidates(const std::string& path, const SystemLibraries& system) {
  std::vector<std::string> candidates = system.sysroot().candidates_for(path);
  for (const char* folder :
       {"/bin/", "/sbin/", "/etc/", "/usr/bin/", "/usr/sbin/", "/usr/include/", "/usr/libexec/", "/usr/share/"}) {
    if (path.starts_with(folder)) candidates.resize(1);
  }
  return candidates;
}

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
    for (const std::string& name : list_folder(path)) {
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

ExitStatus locate_file(const Arguments& arguments) {
  const BuildTarget target = build_target(arguments);
  const std::string path = absolute_path(*arguments.value("PATH"));
  const std::vector<std::string> candidates = file_candidates(path, target.system);
  for (const std::string& candidate : candidates) {
    const std::optional<std::string> resolved = target.system.sysroot().resolve(candidate);
    if (!resolved) continue;
    Problems problems;
    check_contents(*resolved, "", target.architecture, problems);
    problems.raise_if_any();
    print_data(json_text({{"path", candidate}, {"real_path", *resolved}}));
    return ExitStatus::done;
  }
  fail("`{}` was not found. Searched:\n  {}\nInstall the package that has it, or correct the path.", path,
       join(candidates, "\n  "));
}

}  // namespace

Command sdk_library_command() {
  return {
      .name = "library",
      .summary = "Locate a shared library as a repair would, and print it as JSON.",
      .examples = {"truewheel sdk library libnuma.so.1"},
      .options = all_of({{{.names = "NAME", .help = "A soname or a path.", .required = true},
                          {.names = "--search", .value = "DIR", .help = "A folder to try first.", .repeatable = true}},
                         build_target_options()}),
      .run = locate_library};
}

Command sdk_file_command() {
  return {
      .name = "file",
      .summary = "Locate a file or folder, check its architecture, and print it as JSON.",
      .examples = {"truewheel sdk file /usr/local/cuda/bin/ptxas --arch aarch64 --sysroot /opt/arm"},
      .options = all_of({{{.names = "PATH", .help = "A file or a folder.", .required = true}}, build_target_options()}),
      .run = locate_file};
}

}  // namespace truewheel
