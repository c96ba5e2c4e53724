// The options of the `index` commands that write to an S3-compatible store, and the values made from them.
#pragma once

#include <vector>

#include "cli/parser/command.h"
#include "remote/publish/destination.h"

namespace truewheel {

/// `--store`, `--acl` and `--dry-run`.
std::vector<Option> store_options();
std::vector<Store> stores_from(const Arguments& arguments);

/// How pages are written.
std::vector<Option> page_options();
PageOptions page_options_from(const Arguments& arguments);

/// Those of the stores and the pages, and how wheels are sent.
std::vector<Option> publish_options();
PublishOptions publish_options_from(const Arguments& arguments);

std::vector<Definition> store_variables();

}  // namespace truewheel
