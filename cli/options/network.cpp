#include "cli/options/network.h"

#include "base/text/text.h"
#include "cli/options/variables.h"

namespace truewheel {
namespace {

namespace http_flag {
constexpr Number retries{"--retries",
                         "N",
                         "Try a request this many more times after a passing failure. That is a lost connection, a "
                         "timeout, a reply that is cut short, or the status 408, 429, 500, 502, 503 or 504.",
                         0,
                         100,
                         {.by_default = "4"}};
constexpr Number timeout{
    "--timeout", "SECONDS", "Wait this long for a connection, or for the next byte in either direction.",
    1,           86400,     {.by_default = "60"}};
}  // namespace http_flag

namespace filter_flag {
constexpr ValueList local{"--only-local", "GLOB",
                          "Take only files whose local version matches, such as `rocm7.14`. That is the part of the "
                          "version after `+`. An empty value matches files that have none."};
constexpr ValueList python{"--only-python", "GLOB", "Take only wheels whose Python tag matches, such as `cp312`."};
constexpr ValueList platform{"--only-platform", "GLOB",
                             "Take only wheels whose platform tag matches, such as `manylinux*_x86_64`."};
constexpr Switch yanked{"--yanked", "Take yanked files too."};
}  // namespace filter_flag

std::vector<std::string> globs_from(const Arguments& arguments, const ValueList& option) {
  std::vector<std::string> globs;
  for (const std::string& value : arguments[option]) {
    const std::vector<std::string> pieces = split_list(lowercase(value), ",");
    globs.insert(globs.end(), pieces.begin(), pieces.end());
    if (pieces.empty()) globs.emplace_back();
  }
  return globs;
}

}  // namespace

std::vector<Option> network_options() {
  return under_heading("Network options", {http_flag::retries, http_flag::timeout});
}

HttpOptions http_options_from(const Arguments& arguments) {
  const HttpOptions usual;
  return {.retries = arguments[http_flag::retries].value_or(usual.retries),
          .timeout_seconds = arguments[http_flag::timeout].value_or(usual.timeout_seconds)};
}

std::vector<Option> index_options() {
  return under_heading("Index options", {network_flag::index_url, filter_flag::local, filter_flag::python,
                                         filter_flag::platform, filter_flag::yanked});
}

PackageIndex index_from(const Arguments& arguments) {
  return {arguments[network_flag::index_url], http_options_from(arguments)};
}

FileFilter filter_from(const Arguments& arguments) {
  FileFilter filter{.local_versions = globs_from(arguments, filter_flag::local),
                    .python_tags = globs_from(arguments, filter_flag::python),
                    .platforms = globs_from(arguments, filter_flag::platform),
                    .yanked = arguments[filter_flag::yanked]};
  for (std::string& label : filter.local_versions) {
    if (label.starts_with('+')) label.erase(0, 1);
    label = parse_local_label(label).value_or(label);
  }
  return filter;
}

std::vector<Definition> network_variables() {
  return {shared_variable::proxies, shared_variable::certificates};
}

}  // namespace truewheel
