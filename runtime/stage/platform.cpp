#include "runtime/stage/platform.h"

#include <algorithm>

#include "base/errors/error.h"
#include "base/system/file.h"
#include "base/system/scratch.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "runtime/stage/emulator.h"
#include "runtime/stage/python_choice.h"
#include "runtime/stage/site_links.h"

namespace truewheel {
namespace {

/// Nothing for a script, such as a version manager's stub.
std::optional<Target> target_of_program(const std::string& path) {
  if (!is_file(path)) return std::nullopt;
  const File file = File::open(path);
  if (!read_elf_identity(file)) return std::nullopt;
  const ElfFile elf = read_elf(file);
  if (architecture_of(elf.identity) == nullptr) refuse("`{}` is for {}", path, architecture_label(elf.identity));
  return Target{architecture_of(elf.identity), elf.libc().value_or(Libc::glibc)};
}

std::string target_text(const Target& target) {
  return fmt::format("{} with {}", target.architecture->name, libc_name(target.libc));
}

/// Why the program cannot run the wheel's binaries; empty when it may.
std::string build_mismatch(const std::string& program, const Target& target) {
  const std::optional<Target> own = target_of_program(program);
  if (!own || (own->architecture == target.architecture && (own->libc == target.libc || target.libc_is_a_guess)))
    return "";
  return fmt::format("`{}` is for {}", program, target_text(*own));
}

std::string find_loader(const Target& target, LibraryGatherer& gatherer) {
  const Sysroot& root = gatherer.system().sysroot();
  const std::string usual = loader_path(*target.architecture, target.libc);
  if (const std::optional<std::string> path = root.resolve(root.folder() + usual)) return *path;
  if (const SystemLibrary* library = gatherer.system().find(base_name(usual)).library) return library->path;
  refuse("{} has no `{}`, so it cannot run programs for {}{}",
         root.folder().empty() ? "this machine" : "`" + root.folder() + "`", usual, target_text(target),
         root.folder().empty() ? "; name a root that can with `--root`" : "");
}

/// Adds a link for each library that has none yet.
void link_libraries(const FoundLibraries& libraries, const std::string& folder) {
  make_folders(folder);
  for (const auto& [name, path] : libraries) {
    if (!read_link(join_path(folder, name))) make_link(path, join_path(folder, name));
  }
}

class PlatformMaker {
 public:
  PlatformMaker(const Target& target, const PlatformChoice& choice, const std::string& folder)
      : choice_(choice), folder_(folder), gatherer_(target, choice.root) {
    platform_.target = target;
    platform_.root = choice.root;
    platform_.launcher = emulator_words(*target.architecture, choice.cpu);
    if (!platform_.launcher.empty()) platform_.emulator = platform_.launcher.front();
    if (choice.cpu) platform_.cpu = platform_.launcher.back();
    const std::string loader = find_loader(target, gatherer_);
    platform_.files = {loader, choice.root + loader_path(*target.architecture, target.libc)};
    if (choice.root.empty()) return;
    platform_.launcher.insert(platform_.launcher.end(), {loader, "--library-path", links()});
    if (target.libc == Libc::glibc) platform_.launcher.emplace_back("--inhibit-cache");
  }

  void choose_python(const WheelName& wheel) {
    std::vector<std::string> reasons;
    for (const std::string& program : python_candidates(wheel, choice_.python, Sysroot(choice_.root))) {
      std::string reason = build_mismatch(program, platform_.target);
      if (reason.empty()) reason = take_python(program, wheel);
      if (reason.empty()) return;
      reasons.push_back(reason);
    }
    refuse("found no interpreter for `{}`:\n  {}\nName one with `--python`{}.", wheel.file_name(),
           join(reasons, "\n  "),
           runs_natively(*platform_.target.architecture) && platform_.target.libc == Libc::glibc
               ? ""
               : ", and its system with `--root`");
  }

  void gather_libraries(const Manifest& manifest) {
    const Python& python = platform_.python;
    platform_.files.insert(platform_.files.end(), {python.base_executable, python.standard_library});
    gatherer_.add_supplied(manifest, folder_of(python.standard_library));
    gatherer_.add_needs_of(python.base_executable);
    for (const std::string& folder : python.module_folders) {
      platform_.files.push_back(folder);
      for (const std::string& name : list_folder(folder, ".so")) gatherer_.add_needs_of(join_path(folder, name));
    }
    platform_.files.insert(platform_.files.end(), gatherer_.paths().begin(), gatherer_.paths().end());
    const SystemLibraries::Lookup libc = gatherer_.system().find("libc.so.6");
    for (const char* folder : {"/gconv", "/../usr/lib64/gconv"}) {
      const std::optional<std::string> converters = gatherer_.system().sysroot().resolve(folder_of(libc.path) + folder);
      if (converters) platform_.files.push_back(*converters);
      if (converters && !choice_.root.empty()) platform_.converters = *converters;
    }
    if (choice_.root.empty()) {
      keep_library_path(manifest);
      return;
    }
    remove_tree(links());
    link_libraries(gatherer_.by_name(), links());
    for (const auto& [name, path] : gatherer_.by_name()) {
      const bool is_policy = supply_of(name, platform_.target, manifest) == Supply::policy;
      if (is_policy && !gatherer_.system().sysroot().holds(path)) platform_.borrowed.push_back(path);
    }
  }

  Platform take() { return std::move(platform_); }

 private:
  std::string links() const { return folder_ + "/libraries"; }

  /// Returns why not, or nothing.
  std::string take_python(const std::string& program, const WheelName& wheel) {
    try {
      platform_.python = ask_python(startable(program));
    } catch (const Error& error) {
      if (choice_.python) throw;
      return error.what();
    }
    const Python& python = platform_.python;
    if (!python_takes(python, wheel)) {
      return fmt::format("`{}` is {} {}{}", program, python.implementation, python.version, python.abi_flags);
    }
    return build_mismatch(python.base_executable, platform_.target);
  }

  /// This machine starts its own programs, which may be scripts, as they are.
  std::string startable(const std::string& program) {
    const bool is_in_root = !choice_.root.empty() && gatherer_.system().sysroot().holds(program);
    const std::optional<Target> own = target_of_program(program);
    if (!own || (!is_in_root && runs_natively(*own->architecture) && own->libc == Libc::glibc)) return program;
    LibraryGatherer needs(platform_.target, choice_.root);
    needs.add_needs_of(program);
    remove_tree(links());
    link_libraries(needs.by_name(), links());
    std::vector<std::string> words = platform_.launcher;
    words.push_back(program);
    write_launch_script(folder_ + "/python", words);
    return folder_ + "/python";
  }

  /// A folder stays only for a library that the system's own folders lack, such as libpython or a driver.
  void keep_library_path(const Manifest& manifest) {
    LibraryGatherer interpreter(platform_.target, "");
    interpreter.add_needs_of(platform_.python.base_executable);
    for (const std::string& folder : gatherer_.system().environment_folders()) {
      const auto is_needed_from_it = [&](const std::string& path) {
        const std::string name = base_name(path);
        const bool is_wanted = supply_of(name, platform_.target, manifest) || contains(interpreter.paths(), path);
        return is_wanted && same_file(folder_of(path), folder) && !gatherer_.system().has_built_in(name);
      };
      if (std::ranges::any_of(gatherer_.paths(), is_needed_from_it)) platform_.library_path.push_back(folder);
    }
  }

  const PlatformChoice& choice_;
  const std::string& folder_;
  LibraryGatherer gatherer_;
  Platform platform_;
};

}  // namespace

Target trial_target(const WheelContents& wheel, const PlatformChoice& choice) {
  const std::optional<Target> own = target_if_any(wheel);
  if (own && !own->libc_is_a_guess) return *own;
  const std::string program = python_candidates(wheel.name, choice.python, Sysroot(choice.root)).front();
  const Target interpreter = target_of_program(program).value_or(Target{&host_architecture()});
  return {own ? own->architecture : interpreter.architecture, interpreter.libc};
}

Platform prepare_platform(const WheelContents& wheel, const Target& target, const Manifest& manifest,
                          const PlatformChoice& choice, const std::string& folder) {
  PlatformMaker maker(target, choice, folder);
  maker.choose_python(wheel.name);
  maker.gather_libraries(manifest);
  return maker.take();
}

void write_launch_script(const std::string& path, const std::vector<std::string>& words) {
  std::string script = "#!/bin/sh\nexec";
  for (const std::string& word : words) script += " '" + replace_all(word, "'", "'\\''") + "'";
  File::create(path, 0777).append(script + " \"$@\"\n");
}

}  // namespace truewheel
