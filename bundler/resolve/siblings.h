// Libraries that come from other wheels: the wheel must require those, and they must really have the libraries.
#pragma once

#include "bundler/policy/target.h"
#include "bundler/resolve/resolver.h"
#include "formats/python/site_packages.h"

namespace truewheel {

/// The manifest of `rules`, with a sibling for each library that a binary needs, that no sibling is declared for, and
/// that a required and installed distribution has. Requirements are followed through the installed distributions' own.
Manifest with_inferred_siblings(const WheelContents& wheel, const std::vector<Distribution>& installed,
                                const std::vector<Binary>& binaries, const ResolveRules& rules);

/// The names that the wheel's binaries need from a sibling.
std::set<std::string> names_needed_from(const SiblingRule& sibling, const Resolution& resolution);

/// Whether `Requires-Dist` has the sibling's distribution, or one of its `via` with the same extras.
bool is_required(const SiblingRule& sibling, const std::vector<Requirement>& requirements);

/// A sentence for each library and symbol version that the installed sibling lacks.
std::vector<std::string> defects_of_installed(const SiblingRule& sibling, const WheelContents& wheel,
                                              const Resolution& resolution, const Target& target,
                                              const std::vector<Distribution>& installed);

}  // namespace truewheel
