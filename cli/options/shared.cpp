#include "cli/options/shared.h"

#include "base/errors/error.h"
#include "base/sizes/sizes.h"
#include "base/system/file.h"
#include "base/system/parallel.h"
#include "base/text/text.h"
#include "bundler/machine/named_places.h"
#include "bundler/manifest/profiles.h"
#include "repair/wheel/wheel_distribution.h"

namespace truewheel {
namespace {

/// A value that cannot be read is bad usage.
template <typename Parse>
auto parsed_flag(std::string_view flag, const Parse& parse) {
  try {
    return parse();
  } catch (const Error& error) {
    refuse("`{}`: {}", flag, error.what());
  }
}

}  // namespace

std::vector<Option> declaration_options() {
  return under_heading(dependency_heading, {shared_flag::manifest, shared_flag::profile, shared_flag::exclude});
}

ManifestSources manifest_sources(const Arguments& arguments) {
  ManifestSources sources{.profile = arguments[shared_flag::profile],
                          .paths = arguments[shared_flag::manifest],
                          .exclude = distinct_values(arguments, shared_flag::exclude)};
  std::erase(sources.paths, "");                        // The way to switch the variable off.
  if (sources.profile) profile_text(*sources.profile);  // An unknown name is bad usage, before any wheel is read.
  if (arguments.takes(shared_flag::gpu_archs)) sources.gpu_archs = gpu_lists(arguments, shared_flag::gpu_archs);
  if (arguments.takes(shared_flag::max_size) && arguments[shared_flag::max_size]) {
    sources.max_size = parsed_flag("--max-size", [&] { return parse_size(*arguments[shared_flag::max_size]); });
  }
  return sources;
}

std::vector<std::string> gpu_lists(const Arguments& arguments, const ValueList& option) {
  const std::vector<std::string>& lists = arguments[option];
  if (!lists.empty()) parsed_flag("--gpu-archs", [&] { return promised_gpu_names(lists); });
  return lists;
}

std::vector<Option> requirement_options() {
  return under_heading(dependency_heading, {shared_flag::site_packages, shared_flag::with});
}

std::optional<std::vector<Distribution>> installed_in_site_packages(const Arguments& arguments) {
  const std::vector<std::string>& folders = arguments[shared_flag::site_packages];
  const std::vector<std::string>& wheels = arguments[shared_flag::with];
  if (folders.empty() && wheels.empty()) return std::nullopt;
  for (const std::string& folder : folders) {
    require_accessible(folder);
    if (!is_folder(folder)) refuse("`--site-packages`: `{}` is not a folder", folder);
  }
  std::vector<Distribution> found = with_context("`--with`", [&] { return distributions_in_wheels(wheels); });
  for (Distribution& distribution : installed_distributions(folders)) {
    if (find_distribution(found, distribution.name) == nullptr) found.push_back(std::move(distribution));
  }
  return found;
}

std::vector<Option> search_options() {
  return under_heading(dependency_heading, {shared_flag::sysroot, shared_flag::ldpaths});
}

SystemOptions system_options(const Arguments& arguments) {
  const std::string root = arguments[shared_flag::sysroot].value_or("");
  require_accessible(root);
  const Sysroot sysroot(root);
  for (const std::string& folder : split_list(arguments[shared_flag::ldpaths].value_or(""), ":;")) {
    require_accessible_place(folder, sysroot);
  }
  return {sysroot.folder(), arguments[shared_flag::ldpaths]};
}

void apply_jobs(const Arguments& arguments) {
  if (const std::optional<unsigned> jobs = arguments[shared_flag::jobs]) set_job_count(*jobs);
}

OutputFormat output_format(const Arguments& arguments) {
  return arguments[shared_flag::json] ? OutputFormat::json : OutputFormat::text;
}

void refuse_both(const Arguments& arguments, const Option& one, const Option& other) {
  if (arguments.count(one) > 0 && arguments.count(other) > 0)
    refuse("give `{}` or `{}`, not both", one.key(), other.key());
}

std::vector<std::string> distinct_values(const Arguments& arguments, const ValueList& option) {
  std::vector<std::string> values;
  for (const std::string& value : arguments[option]) add_unique(values, std::string(trim(value)));
  return values;
}

}  // namespace truewheel
