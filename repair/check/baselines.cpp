#include "repair/check/baselines.h"

#include <algorithm>
#include <tuple>

#include "base/system/file.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/abi/interpreters.h"
#include "bundler/policy/policy.h"
#include "formats/python/build_tag.h"
#include "formats/python/requirement.h"
#include "formats/python/version.h"

namespace truewheel {
namespace {

using BaselineCandidate = Baselines::Candidate;

/// From the farthest to the nearest.
enum class BaselineMismatch { project, architecture, libc, itself, none };

BaselineMismatch platform_mismatch(const std::string& own_platform, const std::string& old_platform) {
  if (own_platform == old_platform || own_platform == "any" || old_platform == "any") return BaselineMismatch::none;
  const std::optional<PlatformTag> own = parse_platform_tag(own_platform);
  const std::optional<PlatformTag> old = parse_platform_tag(old_platform);
  if (!own || !old || own->architecture != old->architecture) return BaselineMismatch::architecture;
  return own->libc() && old->libc() && own->libc() != old->libc() ? BaselineMismatch::libc : BaselineMismatch::none;
}

bool has_same_python_tags(const WheelName& own, const WheelName& old) {
  return own.pythons == old.pythons && own.abis == old.abis;
}

/// `cp39-abi3` and `cp312-cp312` do, and `cp313-cp313` and `cp313-cp313t` do not.
bool share_a_python(const WheelName& own, const WheelName& old) {
  const std::vector<Interpreter> own_pythons = interpreters_of({.name = own});
  const auto takes_own_too = [&](const Interpreter& python) {
    return std::ranges::find(own_pythons, python.label(), &Interpreter::label) != own_pythons.end();
  };
  return has_same_python_tags(own, old) || std::ranges::any_of(interpreters_of({.name = old}), takes_own_too);
}

BaselineMismatch name_mismatch(const WheelName& own, const WheelName& old) {
  if (normal_name(own.distribution) != normal_name(old.distribution)) return BaselineMismatch::project;
  BaselineMismatch nearest = BaselineMismatch::architecture;
  for (const std::string& platform : own.platforms) {
    for (const std::string& other : old.platforms) nearest = std::max(nearest, platform_mismatch(platform, other));
  }
  return nearest;
}

BaselineMismatch baseline_mismatch(const std::string& path, const WheelName& own, const BaselineCandidate& old) {
  const BaselineMismatch mismatch = name_mismatch(own, old.name);
  return mismatch == BaselineMismatch::none && same_file(path, old.path) ? BaselineMismatch::itself : mismatch;
}

std::string baseline_mismatch_text(BaselineMismatch mismatch, const std::string& path) {
  constexpr std::string_view reasons[] = {"is of another project", "is for another architecture or system",
                                          "is for another libc", "is the wheel itself"};
  return fmt::format("`{}` {}", path, reasons[static_cast<size_t>(mismatch)]);
}

/// The libc release of the oldest tag; empty when the tags name none.
std::string oldest_tagged_libc(const WheelName& name) {
  std::string oldest;
  for (const std::string& platform : name.platforms) {
    const std::optional<PlatformTag> tag = parse_platform_tag(platform);
    if (tag && tag->libc() && (oldest.empty() || compare_naturally(tag->libc_version, oldest) < 0))
      oldest = tag->libc_version;
  }
  return oldest;
}

/// Of two values, the latest that is not after `own` is nearer, or else the earliest. Positive when that is `left`.
template <typename Value, typename Compare>
int nearer_from_below(const Value& own, const Value& left, const Value& right, const Compare& compare) {
  const bool left_is_after = compare(left, own) > 0;
  if (left_is_after != (compare(right, own) > 0)) return left_is_after ? -1 : 1;
  return left_is_after ? compare(right, left) : compare(left, right);
}

Version version_in_name(const WheelName& name) {
  return parse_version(name.version).value_or(Version());
}

/// Positive when `old` is of an earlier release, and negative for a later one. `2.0+cu118` is not before `2.0+cu128`.
int seniority(const WheelName& own, const WheelName& old) {
  Version own_version = version_in_name(own);
  Version old_version = version_in_name(old);
  own_version.local = old_version.local = "";
  return std::clamp(compare_versions(own_version, old_version), -1, 1);
}

bool is_better_baseline(const WheelName& own, const WheelName& left, const WheelName& right) {
  const auto label_kind = [&](const WheelName& name) {
    const std::string label = version_in_name(name).local;
    return label.substr(0, label.find_first_of("0123456789."));
  };
  const auto kinship = [&](const WheelName& old) {
    return std::tuple(seniority(own, old), share_a_python(own, old), label_kind(old) == label_kind(own),
                      version_in_name(old).local == version_in_name(own).local);
  };
  if (kinship(left) != kinship(right)) return kinship(left) > kinship(right);
  if (const int order =
          nearer_from_below(version_in_name(own), version_in_name(left), version_in_name(right), compare_versions))
    return order > 0;
  if (has_same_python_tags(own, left) != has_same_python_tags(own, right)) return has_same_python_tags(own, left);
  if (!share_a_python(own, left) && left.pythons.front() != right.pythons.front())
    return nearer_from_below(own.pythons.front(), left.pythons.front(), right.pythons.front(), compare_naturally) > 0;
  const int order = nearer_from_below(oldest_tagged_libc(own), oldest_tagged_libc(left), oldest_tagged_libc(right),
                                      compare_naturally);
  return order != 0 ? order > 0 : compare_build_tags(left.build, right.build) > 0;
}

struct NearestBaseline {
  const BaselineCandidate* candidate = nullptr;
  BaselineMismatch mismatch = BaselineMismatch::project;
};

NearestBaseline nearest_baseline(const std::string& path, const WheelName& own,
                                 const std::vector<BaselineCandidate>& candidates) {
  NearestBaseline nearest;
  for (const BaselineCandidate& old : candidates) {
    const BaselineMismatch mismatch = baseline_mismatch(path, own, old);
    if (nearest.candidate == nullptr || mismatch > nearest.mismatch ||
        (mismatch == nearest.mismatch && is_better_baseline(own, old.name, nearest.candidate->name))) {
      nearest = {&old, mismatch};
    }
  }
  return nearest;
}

/// Whether both are of one release, and some machine and Python can install either.
bool are_alternatives(const WheelName& one, const WheelName& other) {
  return one.version == other.version && name_mismatch(one, other) == BaselineMismatch::none &&
         share_a_python(one, other);
}

bool is_for_older_libc(const WheelName& one, const WheelName& other) {
  const std::string libc = oldest_tagged_libc(one);
  return !libc.empty() && compare_naturally(libc, oldest_tagged_libc(other)) < 0;
}

/// The oldest wheel of the baseline's release that is for an older libc than the baseline and every wheel like `own`.
std::optional<std::string> dropped_wheel_of(const WheelName& own, const WheelName& baseline,
                                            const std::vector<BaselineCandidate>& candidates,
                                            const std::vector<WheelName>& beside) {
  const BaselineCandidate* oldest = nullptr;
  for (const BaselineCandidate& old : candidates) {
    if (!are_alternatives(baseline, old.name) || !share_a_python(own, old.name)) continue;
    const auto succeeds_it = [&](const WheelName& wheel) {
      return are_alternatives(own, wheel) && !oldest_tagged_libc(wheel).empty() && !is_for_older_libc(old.name, wheel);
    };
    const bool is_dropped = is_for_older_libc(old.name, own) && std::ranges::none_of(beside, succeeds_it);
    if (is_dropped && is_for_older_libc(old.name, oldest == nullptr ? baseline : oldest->name)) oldest = &old;
  }
  return oldest == nullptr ? std::nullopt : std::optional(base_name(oldest->path));
}

/// Whoever names a baseline means it, even for another Python or of the same version.
BaselineStanding standing_of(const WheelName& own, const BaselineCandidate& old,
                             const std::vector<BaselineCandidate>& candidates, const std::vector<WheelName>& beside) {
  BaselineStanding standing{.beside = beside, .dropped_wheel = dropped_wheel_of(own, old.name, candidates, beside)};
  if (seniority(own, old.name) < 0) standing.age = BaselineStanding::Age::later;
  if (!old.is_from_folder) return standing;
  if (seniority(own, old.name) == 0) standing.age = BaselineStanding::Age::same_for_want_of_earlier;
  if (share_a_python(own, old.name)) return standing;
  const bool is_still_served = std::ranges::any_of(beside, [&](const WheelName& wheel) {
    return name_mismatch(wheel, old.name) == BaselineMismatch::none && share_a_python(wheel, old.name);
  });
  standing.python = is_still_served ? BaselineStanding::Python::added : BaselineStanding::Python::replaced;
  return standing;
}

/// Nothing for a name that is not a wheel's.
std::optional<WheelName> wheel_name_of(const std::string& path) {
  try {
    return parse_wheel_name(base_name(path));
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::vector<WheelName> names_of_wheels(const std::vector<std::string>& paths) {
  std::vector<WheelName> names;
  for (const std::string& path : paths) {
    if (std::optional<WheelName> name = wheel_name_of(path)) names.push_back(std::move(*name));
  }
  return names;
}

}  // namespace

Baselines::Baselines(const std::vector<std::string>& given) {
  for (const std::string& path : given) {
    if (!is_folder(path)) {
      if (!is_file(path)) refuse("`--baseline`: cannot access {}. No such file or folder", path);
      const auto read_name = [&] { return parse_wheel_name(base_name(path)); };
      candidates_.push_back({path, with_context("`--baseline`: " + path, read_name)});
      continue;
    }
    const size_t before = candidates_.size();
    for (const std::string& file : list_named_folder(path, ".whl")) {
      if (const auto name = wheel_name_of(file)) candidates_.push_back({join_path(path, file), *name, true});
    }
    if (candidates_.size() == before) refuse("`--baseline`: the folder `{}` has no wheel", path);
  }
}

std::vector<std::string> Baselines::paths() const {
  std::vector<std::string> all;
  std::ranges::transform(candidates_, std::back_inserter(all), &Candidate::path);
  return all;
}

std::vector<BaselineChoice> Baselines::choose_for(const std::vector<std::string>& wheels) const {
  std::vector<BaselineChoice> choices(wheels.size());
  const std::vector<WheelName> beside = names_of_wheels(wheels);
  Problems problems;
  bool were_meant = false;
  for (size_t i = 0; i < wheels.size() && !candidates_.empty(); ++i) {
    const std::optional<WheelName> name = wheel_name_of(wheels[i]);
    if (!name) continue;  // The check says what is wrong with it.
    const auto [old, mismatch] = nearest_baseline(wheels[i], *name, candidates_);
    // A folder with the project's last release has no wheel for a platform that is new in this one.
    const bool is_new_platform =
        old->is_from_folder && mismatch != BaselineMismatch::project && mismatch != BaselineMismatch::itself;
    were_meant = were_meant || mismatch == BaselineMismatch::none || is_new_platform;
    if (mismatch == BaselineMismatch::none) {
      choices[i].path = old->path;
      choices[i].standing = standing_of(*name, *old, candidates_, beside);
    } else {
      choices[i].why_none = baseline_mismatch_text(mismatch, old->path);
      problems.add("`--baseline` has nothing to compare `{}` with: {}", wheels[i], choices[i].why_none);
    }
  }
  if (!were_meant) problems.raise_if_any(ExitStatus::refused);
  return choices;
}

}  // namespace truewheel
