#include "cli/commands/shared_options.h"

#include "base/system/file.h"
#include "base/system/parallel.h"
#include "base/text/text.h"

namespace truewheel {

std::vector<Option> declaration_options() {
  return {
      {.names = "--manifest",
       .value = "FILE",
       .help = "A truewheel.toml or pyproject.toml with declarations",
       .repeatable = true,
       .variable = "TRUEWHEEL_MANIFEST"},
      {"--profile", "NAME", "A shipped manifest; see `truewheel profile list`"},
      {"--exclude", "GLOB", "A library that the user's system supplies", true},
      {"--site-packages", "DIR", "Where the wheel's requirements are installed, to find and confirm siblings", true}};
}

ManifestSources manifest_sources(const Arguments& arguments) {
  ManifestSources sources{.profile = arguments.value("--profile"), .paths = arguments.values("--manifest")};
  std::erase(sources.paths, "");                        // The way to switch the variable off.
  if (sources.profile) profile_text(*sources.profile);  // An unknown name is bad usage, before any wheel is read.
  for (const std::string& glob : arguments.values("--exclude")) sources.exclude.emplace_back(trim(glob));
  return sources;
}

std::optional<std::vector<Distribution>> installed_in_site_packages(const Arguments& arguments) {
  if (!arguments.has("--site-packages")) return std::nullopt;
  for (const std::string& folder : arguments.values("--site-packages")) {
    if (!is_folder(folder)) refuse("`--site-packages`: `{}` is not a folder", folder);
  }
  return installed_distributions(arguments.values("--site-packages"));
}

void require_not_an_input(const std::string& report, std::vector<std::string> wheels, const ManifestSources& manifest) {
  wheels.insert(wheels.end(), manifest.paths.begin(), manifest.paths.end());
  for (const std::string& input : wheels) {
    if (same_file(input, report)) refuse("the report would replace the input `{}`", input);
  }
}

std::vector<Option> search_options() {
  return {{"--sysroot", "DIR", "Take libraries from this root, as for another architecture"},
          {"--ldpaths", "A:B", "Search these folders in place of the system's and LD_LIBRARY_PATH"}};
}

SystemOptions system_options(const Arguments& arguments) {
  return {Sysroot(arguments.value("--sysroot").value_or("")).folder(), arguments.value("--ldpaths")};
}

Option jobs_option() {
  return {"-j,--jobs", "N", "Use this many threads (default: all that the container allows)"};
}

void apply_jobs_option(const Arguments& arguments) {
  if (const auto jobs = arguments.number("--jobs", 1, 1024)) set_job_count(static_cast<unsigned>(*jobs));
}

Option isa_option() {
  return {"--disable-isa-ext-check", "", "Allow binaries that need x86-64-v2 or later"};
}

Option pure_wheel_option() {
  return {"--allow-pure-python-wheel", "", "Accept a wheel that is tagged `any` and has no binary"};
}

}  // namespace truewheel
