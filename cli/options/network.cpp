#include "cli/options/network.h"

#include "base/errors/error.h"
#include "base/text/text.h"
#include "base/text/utf8.h"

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
constexpr OptionalValue backup{"--backup",
                               "PREFIX",
                               "With --overwrite, keep replaced wheels in this folder, given from that of --store",
                               {.yields_abbreviations = true}};
constexpr Switch pages{"--pages", "Keep the index's pages up to date, wheel by wheel", {.yields_abbreviations = true}};
}  // namespace store_flag

namespace page_flag {
constexpr OptionalValue folder{"--pages-folder",
                               "DIR",
                               "Where the pages are, from the folder of --store, such as ../simple (default: there)",
                               {.yields_abbreviations = true}};
constexpr OptionalValue cache_control{"--cache-control",
                                      "VALUE",
                                      "The pages' Cache-Control (default: what a page has, else no-cache)",
                                      {.yields_abbreviations = true}};
constexpr Switch hash_missing{
    "--hash-missing", "Read the files that have no SHA-256 in the store, to list one", {.yields_abbreviations = true}};
}  // namespace page_flag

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
  return {store_flag::stores, store_flag::acls, store_flag::dry_run};
}

std::vector<Store> stores_from(const Arguments& arguments) {
  return configure_stores(arguments[store_flag::stores], arguments[store_flag::acls], http_options_from(arguments));
}

std::vector<Option> page_options() {
  return {page_flag::folder, page_flag::cache_control, page_flag::hash_missing};
}

PageOptions page_options_from(const Arguments& arguments) {
  PageOptions options{.folder = arguments[page_flag::folder].value_or(""),
                      .hash_missing = arguments[page_flag::hash_missing],
                      .dry_run = arguments[store_flag::dry_run]};
  if (const std::optional<std::string> typed = arguments[page_flag::cache_control]) {
    const std::string value(trim(*typed));
    if (value.empty() || !is_ascii(value) || on_one_line(value) != value) {
      refuse("`--cache-control` must be one line of ASCII, such as `max-age=60`");
    }
    options.cache_control = value;
  }
  return options;
}

std::vector<Option> publish_options() {
  using namespace store_flag;
  return concat({store_options(), {overwrite, backup, part_size, pages}, page_options()});
}

PublishOptions publish_options_from(const Arguments& arguments) {
  PublishOptions options{.overwrite = arguments[store_flag::overwrite], .dry_run = arguments[store_flag::dry_run]};
  if (const auto mebibytes = arguments[store_flag::part_size]) options.part_size = uint64_t{*mebibytes} << 20;
  options.backup = arguments[store_flag::backup];
  if (options.backup && !options.overwrite) refuse("`--backup` needs `--overwrite`, without which nothing is replaced");
  if (arguments[store_flag::pages]) options.pages = page_options_from(arguments);
  for (const Option& option : page_options()) {
    if (!options.pages && arguments.count(option) > 0) refuse("`{}` needs `--pages`", option.key());
  }
  return options;
}

}  // namespace truewheel
