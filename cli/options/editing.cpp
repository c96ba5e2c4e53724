#include "cli/options/editing.h"

#include "base/errors/error.h"
#include "base/text/text.h"
#include "bundler/plan/platforms.h"
#include "cli/options/shared.h"
#include "formats/python/requirement_edit.h"

namespace truewheel {
namespace {

constexpr std::string_view editing_heading = "Editing options";

namespace injection_flag {
constexpr OptionalValue soname{
    "--soname", "NAME", "Fail unless the library has this soname. A library that has none is added under this name."};
constexpr ValueList aliases{"--alias", "NAME",
                            "Add a copy of the library under this name too, such as the one that `dlopen` asks for."};
}  // namespace injection_flag

namespace change_flag {
constexpr ValueList requirements{
    "--set-requirement", "REQUIREMENT",
    "Replace the wheel's requirement on a project, as in `triton==3.6.0`. Exactly one `Requires-Dist` must match; give "
    "a marker to choose among several. Its marker stays, and so do its extras unless you give some, or `[]` for none."};
constexpr ValueList added_requirements{"--add-requirement",
                                       "REQUIREMENT",
                                       "Add a `Requires-Dist` after the last one. Nothing changes if the wheel has it "
                                       "already, or if you name no version and the wheel does. To change the versions, "
                                       "use `--set-requirement`. An extra in its marker must be one of the wheel's.",
                                       {.yields_abbreviations = true}};
constexpr OptionalValue local_version{
    "--local-version", "LABEL",
    "Set the part of the version after `+`, such as `cu128`. The file name and the metadata change, but not a version "
    "in the package's own code. An empty value removes the label."};
constexpr OptionalValue build_tag{
    "--build-tag",
    "TAG",
    "Set the build tag, by which installers prefer one wheel to another of the same version. It is a number, followed "
    "by any letters, digits, `_` or `.`, and the highest wins. An empty value removes it.",
    {.yields_abbreviations = true}};
constexpr ValueList platforms{"--plat", "TAG",
                              "Replace the platform tags with this one, if every binary qualifies for it. Nothing is "
                              "bundled: say which libraries come from elsewhere with `--exclude`, `--manifest` or "
                              "`--profile`. The wheel does not record those, so give them to `truewheel check` too."};
constexpr ValueList patches{"--patch", "FILE",
                            "Apply this unified diff to the wheel's text files. Paths start at the wheel's root, after "
                            "any `a/` or `b/`. Line numbers are ignored, and each hunk must match exactly once."};
}  // namespace change_flag

}  // namespace

std::vector<Option> injection_options() {
  return under_heading(editing_heading,
                       {editing_flag::library, editing_flag::dest, injection_flag::soname, injection_flag::aliases});
}

void read_injection_options(const Arguments& arguments, EditOptions& options) {
  using namespace injection_flag;
  using editing_flag::dest;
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
  using namespace change_flag;
  return under_heading(editing_heading,
                       {requirements, added_requirements, local_version, build_tag, platforms, patches});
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
  return under_heading(checking_heading, concat({declaration_options(), {shared_flag::any_isa}}));
}

void read_audit_options(const Arguments& arguments, EditOptions& options) {
  options.declarations = manifest_sources(arguments);
  options.check_isa = !arguments[shared_flag::any_isa];
}

}  // namespace truewheel
