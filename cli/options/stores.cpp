#include "cli/options/stores.h"

#include "base/errors/error.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "cli/options/network.h"
#include "cli/options/variables.h"

namespace truewheel {
namespace {

namespace store_flag {
constexpr ValueList stores{"--store",
                           "[NAME=]URL",
                           "Write to this folder of an S3-compatible store, given as `https://ENDPOINT/BUCKET/FOLDER`. "
                           "NAME is the prefix of the variables that hold its keys, and is AWS unless given.",
                           {.required = true}};
constexpr ValueList acls{
    "--acl", "[NAME=]ACL",
    "Set this canned ACL, such as `public-read`, in the named store or in all. Without it, a replaced object stays as "
    "public as it was, and a new page or `.metadata` file gets the ACL of a wheel of its project."};
constexpr Switch overwrite{"--overwrite", "Replace a published file that has the same name and other contents."};
constexpr Number part_size{
    "--part-size",       "MIB", "Upload larger wheels in parts of this many MiB, from 5 to 5000.", 5, 5000,
    {.by_default = "64"}};
constexpr Switch dry_run{"--dry-run", "Print what would be written to the stores, and write nothing there."};
constexpr OptionalValue backup{"--backup",
                               "DIR_IN_STORE",
                               "Copy each wheel to this folder of the bucket before it is replaced. The path is "
                               "relative to the folder of `--store`, as in `../backup`. This needs `--overwrite`.",
                               {.yields_abbreviations = true}};
constexpr Switch pages{
    "--pages",
    "Update the index's pages after each wheel, as `truewheel index pages` would. The other page options need this.",
    {.yields_abbreviations = true}};
}  // namespace store_flag

namespace page_flag {
constexpr OptionalValue folder{"--pages-folder",
                               "DIR_IN_STORE",
                               "Keep the pages in this folder of the bucket. The path is relative to the folder of "
                               "`--store`, as in `../simple`. Give it on every run.",
                               {.by_default = "the folder of --store", .yields_abbreviations = true}};
constexpr OptionalValue cache_control{
    "--cache-control",
    "VALUE",
    "Set the `Cache-Control` header of the pages, such as `max-age=60`.",
    {.by_default = "what a page has, or no-cache for a new one", .yields_abbreviations = true}};
constexpr Switch hash_missing{"--hash-missing",
                              "Read each file for which the store records no SHA-256, so that its page can list one. "
                              "This also checks the hashes on a page that another tool wrote.",
                              {.yields_abbreviations = true}};
}  // namespace page_flag

}  // namespace

std::vector<Option> store_options() {
  return under_heading("Store options", {store_flag::stores, store_flag::acls, store_flag::dry_run});
}

std::vector<Store> stores_from(const Arguments& arguments) {
  return configure_stores(arguments[store_flag::stores], arguments[store_flag::acls], http_options_from(arguments));
}

std::vector<Option> page_options() {
  return under_heading("Page options", {page_flag::folder, page_flag::cache_control, page_flag::hash_missing});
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
  return concat({store_options(), under_heading("Store options", {overwrite, backup, part_size}),
                 under_heading("Page options", {pages}), page_options()});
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

std::vector<Definition> store_variables() {
  using namespace shared_variable;
  return {store_keys, store_region, proxies, certificates};
}

}  // namespace truewheel
