// Options that mean the same in several commands, and the values made from them.
#pragma once

#include <optional>
#include <vector>

#include "base/text/output_format.h"
#include "bundler/machine/system_libraries.h"
#include "bundler/manifest/manifest_reader.h"
#include "cli/parser/option.h"
#include "formats/python/site_packages.h"

namespace truewheel {

namespace shared_flag {
inline constexpr ValueList manifest{
    "--manifest",
    "FILE",
    "Read a manifest: a TOML file that declares what a wheel needs besides what it links to, such as libraries opened "
    "with `dlopen`. In a pyproject.toml, the table `[tool.truewheel]` is read. Later files override earlier ones, and "
    "an empty value reads none.",
    {.variable = "TRUEWHEEL_MANIFEST"}};
inline constexpr OptionalValue profile{
    "--profile", "NAME", "Read this built-in manifest, before any other. `truewheel profile list` names them."};
inline constexpr ValueList exclude{"--exclude", "GLOB",
                                   "Rely on the user's system for libraries whose name or path matches, such as "
                                   "`libcuda.so.1`. What they need in turn is left to it too."};
inline constexpr ValueList site_packages{"--site-packages", "DIR",
                                         "Find the packages that the wheel requires in this folder. Their libraries, "
                                         "such as those of torch, are then expected there and not in the wheel."};
inline constexpr ValueList with{
    "--with",
    "WHEEL",
    "Read a required package from its wheel, without installing it. This wins over `--site-packages`.",
    {.yields_abbreviations = true}};
inline constexpr ValueList gpu_archs{"--gpu-archs",
                                     "GPUS",
                                     "Fail unless the wheel has code for these GPUs. Separate them with semicolons, "
                                     "commas or spaces, as in `8.0;9.0a;12.0+PTX` or `gfx90a,gfx942`. This replaces a "
                                     "list in a manifest or in the wheel, and `none` withdraws one.",
                                     {.yields_abbreviations = true}};
inline constexpr OptionalValue max_size{
    "--max-size",
    "SIZE",
    "Fail if the wheel's file is larger than this. Give bytes, or a size such as `100MB` or `1.5GiB`.",
    {.yields_abbreviations = true}};
inline constexpr ValueList ignore{"--ignore", "CODE",
                                  "Leave out findings with this code, which a report shows in brackets. Separate "
                                  "several with commas. `wheel-unreadable` cannot be ignored."};
inline constexpr OptionalValue sysroot{"--sysroot", "DIR",
                                       "Search this folder as the root of the file system, in place of this machine's. "
                                       "Use it for another architecture or an older glibc."};
inline constexpr OptionalValue ldpaths{
    "--ldpaths", "DIR[:DIR...]",
    "Search these folders for libraries, in place of the system's folders and `LD_LIBRARY_PATH`."};
inline constexpr Number jobs{"-j,--jobs", "N",  "Use this many threads.",
                             1,           1024, {.by_default = "the cores that the container allows"}};
inline constexpr Switch any_isa{"--disable-isa-ext-check",
                                "Allow binaries that need a processor of level x86-64-v2 or later."};
inline constexpr Switch allow_pure{"--allow-pure-python-wheel",
                                   "Accept a wheel that is tagged `any` and has no binary."};
inline constexpr Switch json{"--json", "Print the result as JSON."};
inline constexpr Switch auditwheel_json = reworded(json, "Print the result as JSON, with auditwheel's fields.");
inline constexpr OptionalValue arch{"--arch",
                                    "ARCH",
                                    "Look for the libraries of this architecture, such as `x86_64` or `aarch64`.",
                                    {.by_default = "this machine's"}};
inline constexpr ValueList repositories{"--repo", "DIR_OR_URL",
                                        "Read this RPM repository, which holds `repodata/repomd.xml`."};
}  // namespace shared_flag

/// The section of the help for the options that say what a wheel needs, and who supplies it.
inline constexpr std::string_view dependency_heading = "Dependency options";
/// That for the options that say what a wheel is held to.
inline constexpr std::string_view checking_heading = "Checking options";

/// `--manifest`, `--profile` and `--exclude`.
std::vector<Option> declaration_options();
ManifestSources manifest_sources(const Arguments& arguments);

/// The values of a `--gpu-archs`, as they were typed. Refuses a word that names no GPU.
std::vector<std::string> gpu_lists(const Arguments& arguments, const ValueList& option);

/// `--site-packages` and `--with`.
std::vector<Option> requirement_options();
/// One distribution of each name. Nothing when neither option is given.
std::optional<std::vector<Distribution>> installed_in_site_packages(const Arguments& arguments);

/// `--sysroot` and `--ldpaths`.
std::vector<Option> search_options();
SystemOptions system_options(const Arguments& arguments);

void apply_jobs(const Arguments& arguments);
OutputFormat output_format(const Arguments& arguments);

/// Refuses a command line that has both.
void refuse_both(const Arguments& arguments, const Option& one, const Option& other);

/// Without spaces around them, and each once.
std::vector<std::string> distinct_values(const Arguments& arguments, const ValueList& option);

}  // namespace truewheel
