// Where an index's files and pages are in a bucket, and what a link on a page leads to. Pure functions over text.
//
//   whl/Demo_Pkg-1.0-py3-none-any.whl             a file, where `publish` puts it
//   whl/demo-pkg/Demo_Pkg-0.9.tar.gz              a file in its project's folder, where some other tools put it
//   whl/demo-pkg/, and index.html and index.json in it    the project's page
//   whl/, and the same two                        the list of projects
#pragma once

#include <optional>
#include <string>

#include "remote/index/page.h"

namespace truewheel {

struct IndexLayout {
  std::string bucket_url;    // Ends in `/`.
  std::string files_prefix;  // Keys that are empty or end in `/`.
  std::string pages_prefix;

  std::string folder_of_project(const std::string& project) const { return pages_prefix + project + "/"; }
  std::string url_of(const std::string& key) const;
  std::string url_of_project(const std::string& project) const { return url_of(folder_of_project(project)); }
  /// Relative, so that it holds at every address from which the bucket is served.
  std::string link_to(const std::string& key, const std::string& project) const;
  /// The project whose page lists the object; nothing for any other object.
  std::optional<std::string> project_of_key(const std::string& key) const;
};

struct LinkTarget {
  /// Set if the link has the path of a place for the project's files, with or without the bucket's name before it.
  std::optional<std::string> key;
  /// Such a host may be a CDN in front of the bucket, or another index that is laid out alike.
  bool on_another_host = false;

  bool is_in_the_store() const { return key && !on_another_host; }
};

LinkTarget target_of_link(const IndexLayout& layout, const std::string& project, const ListedFile& link);

}  // namespace truewheel
