#include "remote/index/selection.h"

#include <algorithm>
#include <tuple>

#include "base/errors/error.h"
#include "base/text/text.h"
#include "formats/python/wheel_name.h"

namespace truewheel {
namespace {

struct Candidate {
  Version version;
  const ListedFile* file;
};

std::optional<Version> wheel_version(const std::string& file_name, const std::string& project) {
  try {
    const WheelName name = parse_wheel_name(file_name);
    return normal_name(name.distribution) == project ? parse_version(name.version) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;  // Old indexes hold misnamed files, which no installer takes.
  }
}

/// In older names both the project and the version may hold `-`, so each one is tried as the divider.
std::optional<Version> source_version(std::string_view stem, const std::string& project) {
  for (size_t dash = stem.find('-'); dash != std::string_view::npos; dash = stem.find('-', dash + 1)) {
    if (normal_name(stem.substr(0, dash)) == project) return parse_version(stem.substr(dash + 1));
  }
  return std::nullopt;
}

bool any_matches(const std::vector<std::string>& globs, const std::vector<std::string>& texts) {
  return globs.empty() ||
         std::ranges::any_of(texts, [&](const std::string& text) { return any_glob_matches(globs, lowercase(text)); });
}

bool passes(const Candidate& candidate, const FileFilter& filter) {
  if (!any_matches(filter.local_versions, {candidate.version.local})) return false;
  if (!is_wheel(*candidate.file)) return filter.sources;
  const WheelName name = parse_wheel_name(candidate.file->name);
  return any_matches(filter.python_tags, name.pythons) && any_matches(filter.platforms, name.platforms);
}

std::string newest_versions(const std::vector<Candidate>& candidates) {
  constexpr size_t most_shown = 8;
  std::vector<std::string> versions;
  for (size_t i = candidates.size(); i-- > 0 && versions.size() < most_shown;) {
    add_unique(versions, candidates[i].version.text());
  }
  return join(versions, ", ");
}

}  // namespace

std::optional<Version> version_of(const ListedFile& file, const std::string& project) {
  constexpr size_t longest_file_name = 255;
  const std::string_view name = file.name;
  if (name.size() > longest_file_name) return std::nullopt;
  if (is_wheel(file)) return wheel_version(file.name, project);
  for (const std::string_view suffix : {".tar.gz", ".zip", ".tar.bz2", ".tar.xz", ".tgz"}) {
    if (name.ends_with(suffix)) return source_version(name.substr(0, name.size() - suffix.size()), project);
  }
  return std::nullopt;
}

std::optional<std::string> project_of_file(const std::string& file_name) {
  const ListedFile file{.name = file_name};
  for (size_t dash = file_name.find('-'); dash != std::string::npos; dash = file_name.find('-', dash + 1)) {
    const std::string_view name = std::string_view(file_name).substr(0, dash);
    if (is_valid_name(name) && version_of(file, normal_name(name))) return normal_name(name);
  }
  return std::nullopt;
}

std::string name_without_build_tag(const std::string& wheel) {
  WheelName name = parse_wheel_name(wheel);
  name.build.clear();
  name.distribution = normal_name(name.distribution);
  return name.file_name();
}

std::vector<ListedFile> select_files(const std::vector<ListedFile>& page, const Requirement& requirement,
                                     const FileFilter& filter) {
  std::vector<Candidate> candidates;
  for (const ListedFile& file : page) {
    if (auto version = version_of(file, requirement.name)) candidates.push_back({std::move(*version), &file});
  }
  if (candidates.empty()) fail("the index lists no wheel or source distribution of `{}`", requirement.name);
  std::ranges::sort(candidates, [](const Candidate& left, const Candidate& right) {
    const int order = compare_versions(left.version, right.version);
    return order != 0 ? order < 0 : std::tie(left.file->name, left.file) < std::tie(right.file->name, right.file);
  });

  const Specifier specifier(requirement.specifier);
  const std::string wanted = requirement.name + requirement.specifier;
  const std::string newest = newest_versions(candidates);
  std::erase_if(candidates, [&](const Candidate& candidate) { return !specifier.allows(candidate.version); });
  if (candidates.empty()) fail("no file matches `{}`; the newest versions listed are {}", wanted, newest);

  const std::string example = candidates.back().file->name;
  std::erase_if(candidates, [&](const Candidate& candidate) { return !passes(candidate, filter); });
  if (candidates.empty()) {
    fail("no {} of `{}` passes the filters; one file left out is `{}`", filter.sources ? "file" : "wheel", wanted,
         example);
  }

  std::vector<ListedFile> files;
  for (const Candidate& candidate : candidates) {
    const bool repeated = !files.empty() && files.back().name == candidate.file->name;
    if (!repeated && (filter.yanked || !candidate.file->yanked)) files.push_back(*candidate.file);
  }
  if (files.empty()) fail("every file that matches `{}` is yanked; `--yanked` takes them anyway", wanted);
  return files;
}

}  // namespace truewheel
