// A project's page as we write it, in HTML and in JSON. Pure functions over text.
//
// The JSON is also our record. Under the private key `_truewheel` it says which version of an object each entry was
// read from, so that a later run need not ask about that object again.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "remote/index/page.h"

namespace truewheel {

/// The version of a stored file and of its `.metadata`, as a list of objects gives them.
struct FileStamp {
  std::string etag;  // Empty while the file is being replaced.
  std::string modified;
  std::string metadata_etag;

  bool operator==(const FileStamp&) const = default;
};

struct PagedFile {
  ListedFile link;
  std::optional<FileStamp> stamp;  // Set for a file that the store holds.
};

struct ProjectRecord {
  std::vector<PagedFile> files;
  /// The versions of other tools' pages whose links are in `files` already.
  std::set<std::string> taken_in;
};

struct PageTexts {
  std::string html;
  std::string json;
};

PageTexts project_texts(const std::string& project, const ProjectRecord& record);
/// Tells that JSON from the other kind that we write.
bool is_project_record(std::string_view json);
/// Reads it back. `url` is the page's.
ProjectRecord parse_project_record(std::string_view json, const std::string& url);

/// With spaces and bytes that are not ASCII escaped, as a browser would send it.
std::string as_page_link(const std::string& href);
/// A whole HTML document around `anchors`.
std::string html_document(std::string_view title, std::string_view api_version, std::string_view anchors);

}  // namespace truewheel
