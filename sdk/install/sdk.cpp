#include "sdk/install/sdk.h"

#include <algorithm>

#include "base/system/environment.h"
#include "base/system/file.h"
#include "base/text/posix_path.h"
#include "base/text/spelling.h"
#include "base/text/text.h"

namespace truewheel {

void add_to_wheels(std::vector<SdkWheel>& wheels, const SdkComponent& component, const std::string& site,
                   const std::string& via) {
  auto wheel = std::ranges::find(wheels, component.distribution, &SdkWheel::distribution);
  if (wheel == wheels.end()) {
    wheel = wheels.insert(wheel, {component.distribution, via, relative_path(site, folder_of(component.library))});
  }
  add_unique(wheel->libraries, component.soname);
}

SdkVersion SdkVersion::parse(std::string_view text) {
  text = trim(text);
  std::vector<std::string> parts = split(text.substr(0, text.find_first_not_of("0123456789.")), '.');
  parts.resize(3);
  const auto number = [&](size_t i) { return parse_unsigned(parts[i]).value_or(0); };
  return {number(0), number(1), number(2)};
}

std::string SdkVersion::series() const {
  return fmt::format("{}.{}", major, minor);
}

std::string SdkVersion::text() const {
  return fmt::format("{}.{}.{}", major, minor, patch);
}

void check_version_request(const SdkRequest& request) {
  if (!request.version) return;
  const std::vector<std::string> parts = split(trim(*request.version), '.');
  if (parts.size() > 2 || !parse_unsigned(parts.front()) || !parse_unsigned(parts.back())) {
    refuse("the version to find must be a major such as `12`, or a major and minor such as `12.8`, not `{}`",
           *request.version);
  }
}

bool meets_request(const SdkVersion& version, const SdkRequest& request) {
  if (!request.version) return true;
  const SdkVersion wanted = SdkVersion::parse(*request.version);
  return version.major == wanted.major && version.minor >= wanted.minor;
}

std::optional<std::string> unversioned_name(std::string_view file_name) {
  const size_t suffix = file_name.rfind(".so");
  if (suffix == std::string_view::npos) return std::nullopt;
  const std::string_view numbers = file_name.substr(suffix + 3);
  if (!numbers.empty() && (numbers[0] != '.' || numbers.find_first_not_of("0123456789.") != std::string_view::npos)) {
    return std::nullopt;
  }
  return std::string(file_name.substr(0, suffix + 3));
}

std::optional<std::string> find_shared_library(SystemLibraries& system, const std::vector<std::string>& folders,
                                               std::string_view name, std::vector<std::string>& rejections) {
  const std::string plain = fmt::format("lib{}.so", name);
  for (const std::string& folder : folders) {
    for (const std::string& entry : list_folder(folder)) {
      if (unversioned_name(entry) != plain) continue;
      std::string path = join_path(folder, entry);
      const Probe probe = system.probe(path);
      if (probe.library != nullptr) return path;
      if (!probe.rejection.empty()) add_unique(rejections, fmt::format("`{}`: {}", path, probe.rejection));
    }
  }
  return std::nullopt;
}

std::vector<std::string> known_components(const std::vector<std::string>& asked,
                                          const std::vector<std::string>& known) {
  std::vector<std::string> names;
  for (const std::string& name : asked) {
    const auto match =
        std::ranges::find_if(known, [&](const std::string& other) { return lowercase(other) == lowercase(name); });
    if (match == known.end()) {
      refuse("unknown component `{}`{}\nThe components are: {}", name, did_you_mean(name, known), join(known, ", "));
    }
    add_unique(names, *match);
  }
  return names;
}

std::vector<std::string> roots_in_variables(const std::vector<std::string>& variables) {
  std::vector<std::string> roots;
  for (const std::string& variable : variables) {
    if (const auto given = environment_variable(variable)) add_unique(roots, absolute_path(*given));
  }
  return roots;
}

std::vector<std::string> newest_folders_first(const std::string& parent, const std::string& pattern) {
  std::vector<std::string> folders;
  for (const std::string& entry : list_folder(parent)) {
    const std::string path = join_path(parent, entry);
    if (glob_matches(pattern, entry) && is_folder(path)) folders.push_back(path);
  }
  std::ranges::sort(folders, [](const auto& left, const auto& right) { return compare_naturally(left, right) > 0; });
  return folders;
}

std::string write_home(const Sdk& sdk, const std::string& given) {
  std::string home = normal_path(absolute_path(given));
  std::string existing = home;
  while (!real_path(existing)) existing = folder_of(existing);
  const std::string resolved = *real_path(existing) + "/";
  for (const std::string& site : sdk.sites) {
    if (resolved.starts_with(real_path(site).value_or(site) + "/")) {
      refuse("`{}` is inside `{}`, which truewheel never writes to; name a folder elsewhere", home, site);
    }
  }
  write_link_tree(sdk.home, home);
  return home;
}

}  // namespace truewheel
