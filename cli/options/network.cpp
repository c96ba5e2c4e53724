#include "cli/options/network.h"

#include "base/text/text.h"

namespace truewheel {
namespace {

namespace http_flag {
constexpr Number retries{"--retries", "N", "Further tries after a lost connection or a server's error (default 4)", 0,
                         100};
constexpr Number timeout{"--timeout", "SECONDS", "How long to wait for a connection or the next byte (default 60)", 1,
                         86400};
}  // namespace http_flag

namespace filter_flag {
constexpr ValueList local{"--only-local", "GLOB", "Only this local version, such as rocm7.14; empty for none"};
constexpr ValueList python{"--only-python", "GLOB", "Only wheels with this Python tag, such as cp312"};
constexpr ValueList platform{"--only-platform", "GLOB",
                             "Only wheels with this platform tag, such as 'manylinux*_x86_64'"};
constexpr Switch yanked{"--yanked", "Take yanked files too"};
}  // namespace filter_flag

namespace store_flag {
constexpr ValueList stores{"--store",
                           "[NAME=]URL",
                           "https://ENDPOINT/BUCKET/FOLDER, with keys in $NAME_ACCESS_KEY_ID and "
                           "$NAME_SECRET_ACCESS_KEY; NAME is AWS unless given",
                           {.required = true}};
constexpr ValueList acls{"--acl", "[NAME=]ACL", "A canned ACL such as public-read, for the named store or for all"};
constexpr Switch overwrite{"--overwrite", "Allow published objects to be replaced"};
constexpr Number part_size{"--part-size", "MIB", "Send larger wheels in parts of this size (default 64)", 5, 5000};
constexpr Switch dry_run{"--dry-run", "Do everything but upload"};
}  // namespace store_flag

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
  return {http_flag::retries, http_flag::timeout};
}

HttpOptions http_options_from(const Arguments& arguments) {
  const HttpOptions usual;
  return {.retries = arguments[http_flag::retries].value_or(usual.retries),
          .timeout_seconds = arguments[http_flag::timeout].value_or(usual.timeout_seconds)};
}

std::vector<Option> index_options() {
  return {network_flag::index_url, filter_flag::local, filter_flag::python, filter_flag::platform, filter_flag::yanked};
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

std::vector<Option> store_options() {
  return {store_flag::stores, store_flag::acls, store_flag::overwrite, store_flag::part_size, store_flag::dry_run};
}

std::vector<Store> stores_from(const Arguments& arguments) {
  return configure_stores(arguments[store_flag::stores], arguments[store_flag::acls], http_options_from(arguments));
}

PublishOptions publish_options_from(const Arguments& arguments) {
  PublishOptions options{.overwrite = arguments[store_flag::overwrite], .dry_run = arguments[store_flag::dry_run]};
  if (const auto mebibytes = arguments[store_flag::part_size]) options.part_size = uint64_t{*mebibytes} << 20;
  return options;
}

}  // namespace truewheel
