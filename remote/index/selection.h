// Which of a page's files the user means.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/python/requirement.h"
#include "formats/python/version.h"
#include "remote/index/page.h"

namespace truewheel {

/// Each list holds globs, of which one must match; an empty list allows anything.
struct FileFilter {
  std::vector<std::string> local_versions;  // "" is a version without a label.
  std::vector<std::string> python_tags;
  std::vector<std::string> platforms;
  bool yanked = false;
  /// Source distributions have no tags, so filters on tags do not apply to them.
  bool sources = true;
};

inline bool is_wheel(const ListedFile& file) {
  return file.name.ends_with(".whl");
}

/// Nothing unless the file is a wheel or a source distribution of `project`, which is a normalised name.
std::optional<Version> version_of(const ListedFile& file, const std::string& project);

/// The normalised name of the project that has a wheel or a source distribution of this name; else nothing.
std::optional<std::string> project_of_file(const std::string& file_name);

/// The same for all builds of one wheel. Fails on a name that is not a wheel's.
std::string name_without_build_tag(const std::string& wheel);

/// Oldest version first, then by name, each name once. Finding none is an error that says what the page does have.
std::vector<ListedFile> select_files(const std::vector<ListedFile>& page, const Requirement& requirement,
                                     const FileFilter& filter);

}  // namespace truewheel
