// The options that the `index` commands share, and the values made from them.
#pragma once

#include <vector>

#include "cli/parser/option.h"
#include "remote/index/package_index.h"
#include "remote/publish/destination.h"

namespace truewheel {

namespace network_flag {
inline constexpr RequiredValue index_url{
    "-i,--index-url", "URL", "The index, as pip takes it", {.variable = "TRUEWHEEL_INDEX_URL"}};
}  // namespace network_flag

std::vector<Option> network_options();
HttpOptions http_options_from(const Arguments& arguments);

/// `--index-url` and the filters.
std::vector<Option> index_options();
PackageIndex index_from(const Arguments& arguments);
FileFilter filter_from(const Arguments& arguments);

/// `--store`, `--acl` and `--dry-run`.
std::vector<Option> store_options();
std::vector<Store> stores_from(const Arguments& arguments);

/// How pages are written.
std::vector<Option> page_options();
PageOptions page_options_from(const Arguments& arguments);

/// Those of the stores and the pages, and how wheels are sent.
std::vector<Option> publish_options();
PublishOptions publish_options_from(const Arguments& arguments);

}  // namespace truewheel
