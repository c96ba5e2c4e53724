// Options that mean the same in several commands.
#pragma once

#include "bundler/machine/system_libraries.h"
#include "bundler/manifest/manifest_reader.h"
#include "formats/python/site_packages.h"
#include "cli/parser/command.h"

namespace truewheel {

/// `--manifest`, `--profile`, `--exclude` and `--site-packages`.
std::vector<Option> declaration_options();
ManifestSources manifest_sources(const Arguments& arguments);
std::optional<std::vector<Distribution>> installed_in_site_packages(const Arguments& arguments);

/// Refuses a report file that is one of the wheels, or the manifest.
void require_not_an_input(const std::string& report, std::vector<std::string> wheels, const ManifestSources& manifest);

/// `--sysroot` and `--ldpaths`.
std::vector<Option> search_options();
SystemOptions system_options(const Arguments& arguments);

Option jobs_option();
void apply_jobs_option(const Arguments& arguments);

Option isa_option();
Option pure_wheel_option();

}  // namespace truewheel
