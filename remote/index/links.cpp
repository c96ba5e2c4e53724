#include "remote/index/links.h"

#include <algorithm>
#include <set>

#include "base/log/log.h"
#include "base/text/spelling.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

constexpr size_t max_requirements = 10'000;

/// What the extras pin in each version among `files`, which are in order. One wheel speaks for its version.
std::vector<Requirement> pinned_by_versions(const PackageIndex& index, const Requirement& requirement,
                                            const std::vector<ListedFile>& files) {
  std::vector<std::pair<std::string, const ListedFile*>> versions;
  const ListedFile* newest = nullptr;
  for (const ListedFile& file : files) {
    const std::optional<Version> version = version_of(file, requirement.name);
    if (!version) continue;
    if (versions.empty() || versions.back().first != version->text()) versions.emplace_back(version->text(), nullptr);
    if (is_wheel(file)) newest = versions.back().second = &file;
  }
  std::vector<Requirement> pinned;
  for (const auto& [version, wheel] : versions) {
    if (wheel == nullptr) {
      log_warning("`{}` {} has only a source distribution, whose extras cannot be read", requirement.name, version);
      continue;
    }
    const Metadata metadata(index.fetch_metadata(*wheel));
    // An older version may date from before the extra.
    for (Requirement& one : pinned_by_extras(metadata, requirement.extras, wheel == newest)) {
      pinned.push_back(std::move(one));
    }
  }
  return pinned;
}

}  // namespace

void refuse_address(std::string_view text, std::string_view what) {
  if (has_text(text, "://")) refuse("{} cannot be a URL; only `--index-url` and `--store` take one", what);
}

Requirement parse_index_requirement(std::string_view text) {
  refuse_address(text, "a requirement");
  if (has_text(text, "@")) refuse("a requirement cannot be a URL, or hold `@`; give the index with `--index-url`");
  try {
    Requirement requirement = parse_requirement(text);
    [[maybe_unused]] const Specifier checked(requirement.specifier);
    return requirement;
  } catch (const Error& error) {
    refuse("{}", error.what());
  }
}

std::vector<std::string> requirement_lines(std::string_view text) {
  std::vector<std::string> requirements;
  const std::string joined = replace_all(replace_all(text, "\t", " "), "\\\n", " ");
  for (std::string_view line : split_lines(joined)) {
    line = trim(line.substr(0, std::min(line.find(" #"), line.find(" --hash"))));
    if (line.starts_with('-')) {
      fail("`{}`: only requirements can be listed, not options", line.substr(0, line.find_first_of(" =:")));
    }
    if (!line.empty() && !line.starts_with('#')) requirements.emplace_back(line);
  }
  return requirements;
}

std::vector<std::string> for_each_gpu_arch(const std::string& text, const std::vector<std::string>& archs) {
  constexpr std::string_view placeholder = "{gfx}";
  if (!has_text(text, placeholder)) return {text};
  if (archs.empty()) refuse("`{}` needs a list of architectures; give it with `--gpu-archs`", text);
  std::vector<std::string> texts;
  // In `gfx90a:xnack+`, what follows the colon selects a mode of the same processor.
  for (const std::string& arch : archs) {
    add_unique(texts, replace_all(text, placeholder, arch.substr(0, arch.find(':'))));
  }
  return texts;
}

std::vector<Requirement> pinned_by_extras(const Metadata& metadata, const std::vector<std::string>& extras,
                                          bool required) {
  const std::string self = normal_name(metadata.value("Name").value_or(""));
  std::vector<std::string> provided;
  for (const std::string& extra : metadata.values("Provides-Extra")) provided.push_back(normal_name(extra));
  std::multimap<std::string, Requirement> by_extra;
  for (const std::string& text : metadata.values("Requires-Dist")) {
    const Requirement requirement = parse_requirement(text);
    for (const std::string& extra : extras_in_marker(requirement.marker)) by_extra.emplace(extra, requirement);
  }

  std::vector<std::string> wanted;
  for (const std::string& extra : extras) add_unique(wanted, normal_name(extra));
  std::vector<Requirement> pinned;
  Problems problems;
  for (size_t i = 0; i < wanted.size(); ++i) {
    const std::string extra = wanted[i];
    const auto [first, last] = by_extra.equal_range(extra);
    if (first == last && !contains(provided, extra)) {
      if (required) {
        problems.add("`{}` has no extra `{}`{}", self, extra, did_you_mean(extra, provided));
      } else {
        log_warning("`{}` {} has no extra `{}`", self, metadata.value("Version").value_or(""), extra);
      }
    }
    for (auto entry = first; entry != last; ++entry) {
      const Requirement& requirement = entry->second;
      if (requirement.name == self) {
        for (const std::string& own : requirement.extras) add_unique(wanted, own);
      } else if (!requirement.specifier.starts_with('@') && Specifier(requirement.specifier).pins()) {
        pinned.push_back(requirement);
      } else {
        log_warning("`{}[{}]` does not pin `{}` with `==`, so it gets no links", self, extra, requirement.name);
      }
    }
  }
  problems.raise_if_any();
  return pinned;
}

Metadata newest_metadata(PackageIndex& index, const Requirement& requirement, const FileFilter& filter) {
  FileFilter wheels = filter;
  wheels.sources = false;
  return Metadata(index.fetch_metadata(index.find(requirement, wheels).back()));
}

std::vector<ListedFile> find_links(PackageIndex& index, const std::vector<Requirement>& asked,
                                   const std::vector<Requirement>& pinned, const FileFilter& filter) {
  std::vector<Requirement> all = asked;
  all.insert(all.end(), pinned.begin(), pinned.end());
  std::set<std::string> followed;
  for (size_t i = 0; i < all.size(); ++i) {
    if (all.size() > max_requirements) fail("there are more than the limit of {} requirements", max_requirements);
    const Requirement requirement = all[i];
    const std::string text =
        fmt::format("{}[{}]{}", requirement.name, join(requirement.extras, ","), requirement.specifier);
    if (requirement.extras.empty() || !followed.insert(text).second) continue;
    const std::vector<ListedFile> files = index.find(requirement, filter);
    if (std::ranges::none_of(files, is_wheel)) {
      const std::string problem = fmt::format(
          "`{}` has only a source distribution, whose extras cannot be read; list the projects that they need", text);
      if (i < asked.size()) throw Error(problem);
      log_warning("{}", problem);
      continue;
    }
    const std::vector<Requirement> more = pinned_by_versions(index, requirement, files);
    all.insert(all.end(), more.begin(), more.end());
  }
  return index.find_all(all, filter);
}

}  // namespace truewheel
