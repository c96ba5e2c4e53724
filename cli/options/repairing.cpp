#include "cli/options/repairing.h"

#include "base/errors/error.h"
#include "base/text/text.h"
#include "cli/options/shared.h"
#include "remote/sysroot/package_hints.h"

namespace truewheel {
namespace {

namespace repairing_flag {
constexpr OptionalValue lib_suffix{"-L,--lib-sdir", "SUFFIX",
                                   "Bundle into the distribution's name plus this (default: .libs)"};
constexpr Number level{"-z,--zip-compression-level",
                       "0-9",
                       "Compress what changes whole, at this level",
                       0,
                       9,
                       {.variable = "AUDITWHEEL_ZIP_COMPRESSION_LEVEL"}};
constexpr ValueList reuse{"--reuse",
                          "WHEEL_OR_DIR",
                          "Earlier output to take compressed libraries from; the result is the same",
                          {.yields_abbreviations = true}};
constexpr Switch only_plat{"--only-plat", "Add no more compatible tag than the one asked for"};
constexpr Switch keep_tags{"--no-update-tags", "Keep the file name and the tags in WHEEL"};
constexpr Switch strip{"--strip", "Strip symbols from every binary"};
constexpr OptionalValue debug_dir{"--debug-dir",
                                  "DIR",
                                  "Strip every binary, and keep its debug file here, by build ID",
                                  {.yields_abbreviations = true}};
constexpr Switch clear_execstack{"--clear-execstack", "Clear libraries' requests for an executable stack"};
constexpr OptionalValue patcher{"--patcher",
                                "NAME",
                                "`native` (default), `patchelf`, or `none` to fail if any binary must be edited",
                                {.variable = "AUDITWHEEL_PATCHER"}};
constexpr ValueList include{"--include", "NAME_OR_PATH",
                            "Bundle this library, under its own name, even if nothing links to it"};
constexpr ValueList repositories{"--repo", "URL_OR_DIR",
                                 "An RPM repository in which to look up the packages of missing libraries"};
constexpr Switch dry_run{"--dry-run", "Print the plan and write no wheel"};
constexpr OptionalValue report{"--report", "FILE", "Save the plan as JSON"};
}  // namespace repairing_flag

/// Nothing for `none`.
std::optional<Patcher> chosen_patcher(const Arguments& arguments) {
  const std::string name = lowercase(trim(arguments[repairing_flag::patcher].value_or("native")));
  if (name == "native") return Patcher::native;
  if (name == "patchelf") return Patcher::patchelf;
  if (name != "none") refuse("the patcher `{}` is not supported; use `native`, `patchelf` or `none`", name);
  return std::nullopt;
}

}  // namespace

std::vector<Option> repair_options() {
  using namespace repairing_flag;
  return concat({{lib_suffix, level, reuse, only_plat, keep_tags, strip, debug_dir, clear_execstack, patcher, include},
                 declaration_options(),
                 {shared_flag::gpu_archs, shared_flag::max_size, shared_flag::site_packages, shared_flag::with},
                 search_options(),
                 {repositories, dry_run, report, shared_flag::jobs, shared_flag::any_isa, shared_flag::allow_pure}});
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
                            .lib_suffix = parse_lib_suffix(arguments[lib_suffix].value_or(".libs")),
                            .strip = arguments[strip],
                            .split_debug_files = arguments[debug_dir].has_value(),
                            .clear_executable_stack = arguments[clear_execstack],
                            .may_edit = editor.has_value(),
                            .allow_pure = arguments[shared_flag::allow_pure],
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
