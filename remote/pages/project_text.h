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
  bool hash_is_unchecked = false;  // It was taken over from another tool's page.
  std::string listed_at;           // When the page was written, for a link that is not from our JSON. Not kept.

  bool has_checked_hash() const { return !link.hash.empty() && !hash_is_unchecked; }
};

struct ProjectRecord {
  std::vector<PagedFile> files;
  /// The versions of other tools' pages whose links are in `files` already.
  std::set<std::string> taken_in;
  /// Links to outside files that have a namesake in the store. They are listed again when that is removed.
  std::vector<ListedFile> set_aside;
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

/// One line of HTML.
std::string anchor_of_file(const ListedFile& file);
/// A whole HTML document around `anchors`.
std::string html_document(std::string_view title, std::string_view api_version, std::string_view anchors);

}  // namespace truewheel
