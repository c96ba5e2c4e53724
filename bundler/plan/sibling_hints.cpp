#include "bundler/plan/sibling_hints.h"

#include <algorithm>

#include "base/errors/error.h"
#include "base/log/log.h"
#include "bundler/policy/special_libraries.h"
#include "bundler/resolve/siblings.h"
#include "formats/python/environments.h"

namespace truewheel {
namespace {

/// An environment that nobody named may be damaged without that being the repair's concern.
bool holds_library(const Distribution& distribution, const std::string& name) {
  try {
    return !distribution.libraries_named(name).empty();
  } catch (const Error& error) {
    log_debug("{}", error.what());
    return false;
  }
}

std::string require_first(const std::string& distribution) {
  return fmt::format(
      "The wheel does not require `{0}`: add it to the project's dependencies, or with `truewheel edit "
      "--add-requirement {0}`.",
      distribution);
}

/// `folder` is empty for a distribution that was given.
std::string owner_hint(const Distribution& owner, const std::string& folder, bool is_required) {
  const std::string which = fmt::format("`{}` {}", owner.name, owner.version);
  if (folder.empty()) return fmt::format("The supplier is {}. {}", which, require_first(owner.name));
  const std::string flags = fmt::format("`--site-packages {}`, or `--with` and its wheel.", folder);
  if (is_required) return fmt::format("The supplier is {}, which the wheel requires: pass {}", which, flags);
  return fmt::format("The supplier is {}. {} Then pass {}", which, require_first(owner.name), flags);
}

std::string torch_hint(const WheelContents& wheel) {
  constexpr std::string_view flags =
      "`--site-packages` and the folder that torch is installed in, or `--with` and its wheel.";
  const std::vector<Requirement> requirements = applying_requirements(wheel);
  if (std::ranges::count(requirements, "torch", &Requirement::name) > 0) {
    return fmt::format("The supplier is `torch`, which the wheel requires: pass {}", flags);
  }
  return fmt::format("The supplier is `torch`. {} Then pass {}", require_first("torch"), flags);
}

}  // namespace

std::optional<std::string> SiblingHints::for_missing(const std::string& name) {
  return hint_for(name, "", false);
}

std::optional<std::string> SiblingHints::for_bundled(const std::string& name, const std::string& source) {
  if (is_torch_library(name)) return hint_for(name, source, false);
  return applying_requirements(wheel_).empty() ? std::nullopt : hint_for(name, source, true);
}

const SiblingHints::Site& SiblingHints::site_at(const std::string& folder) {
  const auto [entry, is_new] = sites_.try_emplace(folder);
  Site& site = entry->second;
  if (!is_new) return site;
  site.folder = folder;
  try {
    site.distributions =
        folder.empty() ? given_.value_or(std::vector<Distribution>()) : installed_distributions({folder});
    site.required = required_distributions(wheel_, site.distributions);
  } catch (const Error& error) {
    log_debug("{}", error.what());
  }
  return site;
}

std::vector<const SiblingHints::Site*> SiblingHints::sites_to_search(const std::string& source) {
  if (!active_folders_) active_folders_ = active_site_folders();
  std::vector<const Site*> sites{&site_at("")};
  if (const std::optional<std::string> folder = site_folder_above(source)) sites.push_back(&site_at(*folder));
  for (const std::string& folder : *active_folders_) sites.push_back(&site_at(folder));
  return sites;
}

std::optional<std::string> SiblingHints::hint_for(const std::string& name, const std::string& source,
                                                  bool required_only) {
  const std::vector<const Site*> sites = sites_to_search(source);
  const Site& given = *sites.front();
  for (const Site* site : sites) {
    for (const RequiredDistribution& required : site->required) {
      if (!holds_library(*required.distribution, name)) continue;
      if (site == &given) return std::nullopt;  // It was passed over on purpose, as for `--include`.
      return owner_hint(*required.distribution, site->folder, true);
    }
  }
  if (const Distribution* user = passes_on(name, given.required, given.distributions)) {
    return fmt::format(
        "The supplier is likely a requirement of `{0}` that was not given, since `{0}` has the same need: pass "
        "`--with` and that wheel too, or `--site-packages`.",
        user->name);
  }
  if (required_only) return std::nullopt;
  for (const Site* site : sites) {
    for (const Distribution& distribution : site->distributions) {
      if (distribution.name == normal_name(wheel_.name.distribution) || !holds_library(distribution, name)) continue;
      return owner_hint(distribution, site->folder, false);
    }
  }
  const bool is_torch_itself = normal_name(wheel_.name.distribution) == "torch";
  return is_torch_library(name) && !is_torch_itself ? std::optional(torch_hint(wheel_)) : std::nullopt;
}

}  // namespace truewheel
