#include "cli/commands/edit_options.h"

#include "base/log/log.h"
#include "formats/python/version.h"
#include "base/text/text.h"
#include "cli/commands/shared_options.h"
#include "formats/python/requirement_edit.h"

namespace truewheel {

std::vector<Option> injection_options() {
  return {{"--library", "PATH", "The library to add, under its soname"},
          {"--dest", "DIR_IN_WHEEL", "The folder of the wheel to put it in, such as torch/lib"},
          {"--soname", "NAME", "The soname that it must have"},
          {"--alias", "NAME", "Another name to add a copy under, such as the one that dlopen asks for", true}};
}

void read_injection_options(const Arguments& arguments, Mend& mend) {
  if (!arguments.has("--library")) {
    for (const Option& option : injection_options()) {
      if (arguments.has(option.key())) refuse("`{}` needs `--library`", option.key());
    }
    return;
  }
  if (!arguments.has("--dest")) refuse("`--library` needs `--dest`, the folder of the wheel to put it in");
  for (const char* key : {"--library", "--dest"}) {
    if (arguments.values(key).size() > 1) refuse("`{}` is given twice; one run adds one library", key);
  }
  mend.injection = read_injection(*arguments.value("--library"), *arguments.value("--dest"),
                                  arguments.value("--soname"), arguments.values("--alias"));
}

std::vector<Option> edit_options() {
  return {{"--set-requirement", "REQ", "Replace the one Requires-Dist of this name, keeping its marker", true},
          {"--local-version", "LABEL", "Set the part of the version after +; empty removes it"},
          {"--plat", "TAG", "Replace the platform tags, if the binaries earn this one", true},
          {"--patch", "FILE", "Apply a unified diff, each hunk of which must match exactly once", true}};
}

void read_edit_options(const Arguments& arguments, Mend& mend) {
  for (const std::string& text : arguments.values("--set-requirement")) mend.requirements.emplace_back(trim(text));
  check_new_requirements(mend.requirements);
  mend.platforms = parse_platforms(arguments.values("--plat"));
  for (const std::string& path : arguments.values("--patch")) mend.patches.push_back(read_patch(path));
  if (const std::optional<std::string> typed = arguments.value("--local-version")) {
    const std::string_view label = trim(*typed);
    mend.local_version = label.empty() ? "" : parse_local_label(label.substr(label.starts_with('+') ? 1 : 0));
    if (!mend.local_version) refuse("`{}` is not a local version, which has letters and digits between dots", label);
  }
}

std::vector<Option> judging_options() {
  std::vector<Option> options = all_of({declaration_options(), {isa_option()}});
  std::erase_if(options, [](const Option& option) { return option.key() == "--site-packages"; });
  return options;
}

void read_judging_options(const Arguments& arguments, Mend& mend) {
  mend.declarations = manifest_sources(arguments);
  mend.check_isa = !arguments.has(isa_option().key());
}

std::vector<Option> mend_output_options() {
  return {{.names = "-w,--wheel-dir", .value = "DIR", .help = "Where to write the results", .required = true},
          {"--dry-run", "", "Print the plan and write nothing"}};
}

ExitStatus mend_and_print(const Arguments& arguments, const Mend& mend, bool skip_unchanged) {
  const MendOutput output{*arguments.value("--wheel-dir"), skip_unchanged, arguments.has("--dry-run")};
  for (const MendedWheel& wheel : mend_wheels(arguments.values("WHEEL"), mend, output)) {
    if (wheel.written) print_data(wheel.path + "\n");
  }
  return ExitStatus::done;
}

}  // namespace truewheel
