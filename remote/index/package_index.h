// Reads a package index over HTTP.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "remote/http/http.h"
#include "remote/index/selection.h"

namespace truewheel {

class PackageIndex {
 public:
  /// `url` is what pip takes as `--index-url`.
  PackageIndex(const std::string& url, HttpOptions options);

  /// See `select_files`. Each project's page is read once.
  std::vector<ListedFile> find(const Requirement& requirement, const FileFilter& filter);
  /// The files of all the requirements, each once. Requirements with no file are reported together.
  std::vector<ListedFile> find_all(const std::vector<Requirement>& requirements, const FileFilter& filter);

  /// Says whether to accept a file, given its SHA-256 in hex, although the index lists another hash.
  using HashOverride = std::function<bool(const std::string&)>;
  /// Downloads to `path` and returns the SHA-256 in hex. A wrong hash gets one more try, and is then an error.
  /// So does a file without a listed hash that is not a whole archive.
  std::string fetch(const ListedFile& file, const std::string& path, const HashOverride& accepts = {}) const;
  /// The METADATA of a wheel, without downloading the wheel if the index serves it separately.
  std::string fetch_metadata(const ListedFile& wheel) const;

 private:
  /// Nothing when the file that the index serves cannot be shown to be whole.
  std::optional<std::string> fetch_separate_metadata(const ListedFile& wheel, const ListedHash& hash) const;
  std::vector<ListedFile> read_page(const std::string& project) const;

  std::string url_;
  HttpOptions options_;
  std::map<std::string, std::vector<ListedFile>> pages_;
};

/// False when the index lists no hash.
bool has_listed_hash(const ByteSource& bytes, const ListedHash& hash);

}  // namespace truewheel
