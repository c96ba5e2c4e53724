// The page that lists an index's projects. Pure functions over text.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "remote/pages/project_text.h"

namespace truewheel {

struct RootListing {
  std::set<std::string> projects;  // Normalised.
  /// Links that lead to no project of this index. JSON has no place for them.
  std::set<std::string> other_links;
  /// Wheels and source distributions, with which the page serves `--find-links` too.
  std::vector<ListedFile> files;
};

PageTexts root_texts(const RootListing& listing);

/// A link to a folder gives its name as a project. Unless it reads as we would write it, it is one of the others too.
/// `url` is the page's.
RootListing parse_root_html(std::string_view html, const std::string& url);
/// Fails on JSON that is not a list of projects.
RootListing parse_root_json(std::string_view json);

/// The project that a link would lead to, if the index has it; "" for a link to a file or a deeper folder.
std::string project_in_link(const std::string& href);

}  // namespace truewheel
