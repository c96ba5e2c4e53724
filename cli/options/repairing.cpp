#include "cli/options/repairing.h"

#include "base/errors/error.h"
#include "base/text/text.h"
#include "cli/options/shared.h"
#include "cli/options/variables.h"
#include "remote/sysroot/package_hints.h"

namespace truewheel {
namespace {

namespace repairing_flag {
constexpr DefaultedValue lib_suffix{
    "-L,--lib-sdir", "SUFFIX", ".libs",
    "Put bundled libraries in a folder with the package's name and this suffix, as in `demo.libs`."};
constexpr Number level{
    "-z,--zip-compression-level",
    "LEVEL",
    "Compress new and edited files afresh at this level, from 0 to 9. Other files are copied still compressed.",
    0,
    9,
    {.by_default = "5, or 1 for compressed data", .variable = "AUDITWHEEL_ZIP_COMPRESSION_LEVEL"}};
constexpr ValueList reuse{"--reuse",
                          "WHEEL_OR_DIR",
                          "Save time by taking compressed libraries from the output of an earlier repair. The result "
                          "has the same bytes. The folder may be the output folder, or may not exist yet.",
                          {.yields_abbreviations = true}};
constexpr Switch only_plat{
    "--only-plat",
    "Add only the tag that `--plat` names. Without this, a wheel that also runs on older systems gets their tag too."};
constexpr Switch keep_tags{"--no-update-tags", "Keep the wheel's file name, and the tags in its WHEEL file."};
constexpr Switch strip{"--strip", "Strip the symbols from every binary, before it is edited."};
constexpr OptionalValue debug_dir{"--debug-dir",
                                  "DIR",
                                  "Strip every binary, and save its symbols and debug information in this folder. Each "
                                  "file is named by its build ID.",
                                  {.yields_abbreviations = true}};
constexpr Switch clear_execstack{"--clear-execstack",
                                 "Clear the flag by which a library asks for an executable stack."};
constexpr DefaultedValue patcher{"--patcher",
                                 "NAME",
                                 "native",
                                 "Choose the ELF editor to try first. `native` is truewheel's own, and `patchelf` is "
                                 "the copy that ships with it. With `none`, fail if any binary must be edited.",
                                 {.variable = "AUDITWHEEL_PATCHER"}};
constexpr ValueList include{"--include", "NAME_OR_PATH",
                            "Bundle this library under its own name. This holds even if nothing links to it, or if the "
                            "tag leaves it to the user's system."};
constexpr ValueList repositories =
    reworded(shared_flag::repositories,
             "Look up missing libraries in this RPM repository, so that the error names their packages.");
constexpr Switch allow_pure =
    reworded(shared_flag::allow_pure, "Copy a wheel that is tagged `any` and has no binary, instead of failing.");
constexpr Switch dry_run{"--dry-run", "Print the planned changes, and write no wheel."};
constexpr OptionalValue report{"--report", "FILE",
                               "Save a JSON report of every file that is added or edited, and why."};
}  // namespace repairing_flag

/// Nothing for `none`.
std::optional<Patcher> chosen_patcher(const Arguments& arguments) {
  const std::string name = lowercase(trim(arguments[repairing_flag::patcher]));
  if (name == "native") return Patcher::native;
  if (name == "patchelf") return Patcher::patchelf;
  if (name != "none") refuse("the patcher `{}` is not supported; use `native`, `patchelf` or `none`", name);
  return std::nullopt;
}

}  // namespace

std::vector<Option> repair_options() {
  using namespace repairing_flag;
  return concat(
      {{only_plat, keep_tags, dry_run, report, allow_pure, shared_flag::jobs},
       declaration_options(),
       under_heading(dependency_heading, {include}),
       requirement_options(),
       search_options(),
       under_heading(dependency_heading, {repositories}),
       under_heading(checking_heading, {shared_flag::gpu_archs, shared_flag::max_size, shared_flag::any_isa}),
       under_heading("Packing options", {lib_suffix, strip, debug_dir, clear_execstack, patcher, level, reuse})});
}

std::vector<Definition> repair_variables() {
  using namespace shared_variable;
  return {library_path, source_date, strip_programs, temporary_folder};
}

std::vector<Definition> repair_exit_statuses() {
  return {{"0", "Every wheel was written."},
          {"1", "A library is missing, or an input is damaged. No wheel was written."},
          {"2", "The usage is wrong, or the binaries do not qualify for the tag. No wheel was written."}};
}

RepairJob read_repair_job(const Arguments& arguments) {
  using namespace repairing_flag;
  apply_jobs(arguments);
  const std::optional<Patcher> editor = chosen_patcher(arguments);
  RepairJob job{.options = {.manifest = manifest_sources(arguments),
                            .system = system_options(arguments),
                            .tags = {.only_requested = arguments[only_plat],
                                     .update = !arguments[keep_tags],
                                     .check_isa = !arguments[shared_flag::any_isa]},
                            .installed = installed_in_site_packages(arguments),
                            .lib_suffix = parse_lib_suffix(arguments[lib_suffix]),
                            .strip = arguments[strip],
                            .split_debug_files = arguments[debug_dir].has_value(),
                            .clear_executable_stack = arguments[clear_execstack],
                            .may_edit = editor.has_value(),
                            .allow_pure = arguments[allow_pure],
                            .package_hints = hints_from_repositories(arguments[repositories])},
                .compression_level = arguments[level],
                .reuse = arguments[reuse],
                .patcher = editor.value_or(Patcher::native),
                .report = arguments[report],
                .debug_folder = arguments[debug_dir],
                .dry_run = arguments[dry_run]};
  if (job.debug_folder == "") refuse("`--debug-dir` needs the name of a folder");
  job.options.manifest.sysroot = job.options.system.sysroot;
  job.options.manifest.include = arguments[include];
  return job;
}

}  // namespace truewheel
