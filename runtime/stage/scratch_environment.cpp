#include "runtime/stage/scratch_environment.h"

#include <fmt/core.h>

#include "base/errors/error.h"
#include "base/system/file.h"
#include "base/system/parallel.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "formats/python/entry_points.h"
#include "formats/python/installed_path.h"
#include "formats/zip/member_reader.h"
#include "runtime/stage/site_links.h"

namespace truewheel {
namespace {

constexpr std::pair<std::string_view, std::string_view> journal_source[] = {
#include "embedded/journal.inc"
};

/// The environment's `bin` is first on `PATH`, and its own path may be too odd for a `#!` line.
constexpr std::string_view python_shebang = "#!/usr/bin/env python\n";

void unpack_file(const Wheel& wheel, const ZipEntry& entry, const std::string& path) {
  const bool is_script = scheme_path(entry.name).scheme == "scripts";
  const bool is_executable = is_script || (entry.mode_has_type && !entry.is_link && (entry.mode & 0111) != 0);
  File file = File::create(path, is_executable ? 0777 : 0666);
  with_context("`" + entry.name + "`",
               [&] { stream_member(wheel.archive(), entry, [&](std::string_view piece) { file.append(piece); }); });
  file.close();
  if (!is_script || entry.size < 8 || File::open(path).read(0, 8) != "#!python") return;
  const std::string text = read_file(path);
  std::string_view rest = text;
  take_until(rest, '\n');
  write_file(path, std::string(python_shebang) + std::string(rest));
}

}  // namespace

ScratchEnvironment::ScratchEnvironment(const std::string& prefix, const Platform& platform)
    : prefix_(prefix), site_(prefix + "/lib/" + base_name(platform.python.standard_library) + "/site-packages") {
  const std::string& interpreter = platform.python.base_executable;
  make_folders(site_);
  make_folders(bin());
  make_link("lib", prefix_ + "/lib64");
  write_file(prefix_ + "/pyvenv.cfg",
             fmt::format("home = {}\ninclude-system-site-packages = false\n", folder_of(interpreter)));
  if (platform.launcher.empty()) {
    make_link(interpreter, python());
  } else {
    std::vector<std::string> words = platform.launcher;
    words.push_back(python() + "-itself");
    make_link(interpreter, words.back());
    write_launch_script(python(), words);
  }
  for (const std::string& name : {std::string("python3"), base_name(platform.python.standard_library)}) {
    make_link("python", join_path(bin(), name));
  }
}

std::string ScratchEnvironment::place_of(const std::string& member) const {
  const SchemePath path = scheme_path(member);
  if (path.scheme == "scripts") return join_path(bin(), path.rest);
  if (path.scheme == "data") return join_path(prefix_, path.rest);
  if (path.scheme == "headers") return join_path(prefix_ + "/include/site", path.rest);
  return join_path(site_, path.rest);
}

std::map<std::string, std::string> ScratchEnvironment::install(const Wheel& wheel) const {
  std::map<std::string, std::string> members;
  for (const ZipEntry& entry : wheel.entries()) {
    if (entry.is_folder()) continue;
    const std::string path = place_of(entry.name);
    // Writing through the environment's own links would change the interpreter itself.
    if (read_link(path) || path.starts_with(python() + "-itself") || path == python()) continue;
    make_folders(folder_of(path));
    members[join_path(real_path(folder_of(path)).value_or(folder_of(path)), base_name(path))] = entry.name;
  }
  const std::vector<std::pair<std::string, std::string>> files(members.begin(), members.end());
  with_context("cannot install `" + base_name(wheel.path()) + "`", [&] {
    parallel_for(files.size(), [&](size_t i) { unpack_file(wheel, wheel.entry(files[i].second), files[i].first); });
  });
  if (wheel.find(wheel.dist_info() + entry_points_file) != nullptr)
    add_scripts(wheel.read(wheel.dist_info() + entry_points_file));
  return members;
}

void ScratchEnvironment::add_scripts(const std::string& entry_points) const {
  for (const Script& script : read_entry_points(entry_points).scripts) {
    const std::string path = join_path(bin(), script.name);
    if (has_text(script.name, "/") || !is_script_target(script.target) || real_path(path)) continue;
    const std::vector<std::string> parts = split_list(script.target, ":[");
    File::create(path, 0777)
        .append(fmt::format("{}import sys\nfrom {} import {}\nif __name__ == '__main__':\n    sys.exit({}())\n",
                            python_shebang, parts[0], stem_of(parts[1]), parts[1]));
  }
}

void ScratchEnvironment::add_journal(const std::vector<std::string>& own_names) const {
  const std::string path = join_path(site_, journal_module);
  std::string names;
  for (const std::string& name : own_names) names += "'" + name + "', ";
  write_file(path + ".py", journal_source[0].second);
  write_file(path + ".pth", fmt::format("import {0}; {0}.start([{1}])\n", journal_module, names));
}

}  // namespace truewheel
