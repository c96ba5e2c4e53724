#include "cli/options/editing.h"

#include "base/errors/error.h"
#include "base/text/text.h"
#include "bundler/plan/platforms.h"
#include "cli/options/shared.h"
#include "formats/python/requirement_edit.h"

namespace truewheel {
namespace {

namespace injection_flag {
constexpr OptionalValue dest{"--dest", "DIR_IN_WHEEL", "The folder of the wheel to put it in, such as torch/lib"};
constexpr OptionalValue soname{"--soname", "NAME", "The soname that it must have"};
constexpr ValueList aliases{"--alias", "NAME",
                            "Another name to add a copy under, such as the one that dlopen asks for"};
}  // namespace injection_flag

namespace change_flag {
constexpr ValueList requirements{"--set-requirement", "REQ",
                                 "Replace the one Requires-Dist of this name, keeping its marker"};
constexpr ValueList added_requirements{
    "--add-requirement", "REQ", "Add a Requires-Dist, unless the wheel has it", {.yields_abbreviations = true}};
constexpr OptionalValue local_version{"--local-version", "LABEL",
                                      "Set the part of the version after +; empty removes it"};
constexpr OptionalValue build_tag{"--build-tag",
                                  "TAG",
                                  "Set the build tag, such as 1; installers prefer the highest",
                                  {.yields_abbreviations = true}};
constexpr ValueList platforms{"--plat", "TAG", "Replace the platform tags, if the binaries earn this one"};
constexpr ValueList patches{"--patch", "FILE", "Apply a unified diff, each hunk of which must match exactly once"};
}  // namespace change_flag

}  // namespace

std::vector<Option> injection_options() {
  return {editing_flag::library, injection_flag::dest, injection_flag::soname, injection_flag::aliases};
}

void read_injection_options(const Arguments& arguments, EditOptions& options) {
  using namespace injection_flag;
  const std::optional<std::string> library = arguments[editing_flag::library];
  if (!library) {
    for (const Option& option : injection_options()) {
      if (arguments.count(option) > 0) refuse("`{}` needs `--library`", option.key());
    }
    return;
  }
  if (!arguments[dest]) refuse("`--library` needs `--dest`, the folder of the wheel to put it in");
  for (const OptionalValue& option : {editing_flag::library, dest}) {
    if (arguments.count(option) > 1) refuse("`{}` is given twice; one run adds one library", option.key());
  }
  options.injection = read_injection(*library, *arguments[dest], arguments[soname], arguments[aliases]);
}

std::vector<Option> change_options() {
  return {change_flag::requirements, change_flag::added_requirements, change_flag::local_version,
          change_flag::build_tag,    change_flag::platforms,          change_flag::patches};
}

void read_change_options(const Arguments& arguments, EditOptions& options) {
  using namespace change_flag;
  for (const std::string& text : arguments[requirements]) options.requirements.emplace_back(trim(text));
  check_new_requirements(options.requirements);
  options.added_requirements = distinct_values(arguments, added_requirements);
  check_added_requirements(options.added_requirements);
  options.platforms = parse_platforms(arguments[platforms]);
  for (const std::string& path : arguments[patches]) options.patches.push_back(read_patch(path));
  if (const std::optional<std::string> label = arguments[local_version])
    options.local_version = parse_local_version(*label);
  if (const std::optional<std::string> tag = arguments[build_tag]) options.build_tag = parse_build_tag(*tag);
}

std::vector<Option> audit_options() {
  return concat({declaration_options(), {shared_flag::any_isa}});
}

void read_audit_options(const Arguments& arguments, EditOptions& options) {
  options.declarations = manifest_sources(arguments);
  options.check_isa = !arguments[shared_flag::any_isa];
}

}  // namespace truewheel
