// A vendor's repository keeps several releases side by side, and most of their requirements name no version. Taking the
// newest of everything would mix /opt/rocm-6.2 with /opt/rocm-6.3, so a package's own release is preferred.
//
// The choice is greedy. When a requirement clashes with a version already taken, one of the packages to blame is ruled
// out and the choice starts again. That solves what real repositories hold without the weight of a SAT solver.
#include "remote/rpm/closure.h"

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <unordered_map>

#include "base/errors/error.h"
#include "base/text/spelling.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

constexpr size_t max_fresh_starts = 1000;

using Packages = std::vector<const RpmPackage*>;

bool is_soname(const std::string& name) {
  return has_text(name, ".so") && name.find_first_of("/(") == std::string::npos;
}

/// ROCm gives each library a version of its own, but ends all of one release with the same number: 4.2.0.60200.
bool same_release(const RpmVersion& left, const RpmVersion& right) {
  const std::string ending = left.version.substr(left.version.rfind('.') + 1);
  return left.version == right.version || (ending.size() >= 5 && right.version.ends_with("." + ending));
}

/// The plain name comes before its variants (`rocblas` before `rocblas-asan`), then the newest, then the first listed.
bool is_plainer_or_newer(const RpmPackage* left, const RpmPackage* right) {
  if (left->name.size() != right->name.size()) return left->name.size() < right->name.size();
  if (const int order = compare_rpm_versions(left->version, right->version); order != 0) return order > 0;
  return std::tie(left->name, left) < std::tie(right->name, right);
}

Capability parse_request(const std::string& text) {
  const size_t start = std::min(text.find_first_of("<=>"), text.size());
  const size_t end = std::min(text.find_first_not_of("<=>", start), text.size());
  const std::string relation = replace_all(text.substr(start, end - start), "==", "=");
  Capability wanted{std::string(trim(text.substr(0, start))), relation, parse_rpm_version(trim(text.substr(end)))};
  if (wanted.name.empty() || !contains(split(" = < <= > >=", ' '), relation) ||
      relation.empty() != wanted.version.version.empty()) {
    refuse("`{}` is not a package; write NAME, NAME=VERSION or NAME>=VERSION", text);
  }
  return wanted;
}

/// People leave out the epoch and the tail of a version.
bool meets_request(const RpmPackage& package, Capability wanted) {
  if (wanted.version.epoch == 0) wanted.version.epoch = package.version.epoch;
  const std::string version = package.version.text();
  if (wanted.relation == "=" && version.starts_with(wanted.version.text() + ".")) return true;
  return overlaps({wanted.name, "=", package.version}, wanted);
}

class Catalog {
 public:
  explicit Catalog(std::span<const RpmPackage> packages) {
    for (const RpmPackage& package : packages) {
      for (const Capability& provided : package.provides) by_name_[provided.name].push_back({&provided, &package});
    }
  }

  Packages providers(const Capability& required) const {
    Packages found;
    const auto offers = by_name_.find(required.name);
    if (offers == by_name_.end()) return found;
    for (const auto& [provided, package] : offers->second) {
      if (overlaps(*provided, required) && (found.empty() || found.back() != package)) found.push_back(package);
    }
    return found;
  }

  /// The packages that meet a dependency without help from another.
  Packages providers(const Dependency& dependency) const {
    if (dependency.operation.empty()) return providers(dependency.capability);
    Packages found = providers(dependency.operands.front());
    if (dependency.operation == "if" || dependency.operation == "unless") return found;
    for (const Dependency& operand : std::span(dependency.operands).subspan(1)) {
      const Packages more = providers(operand);
      if (dependency.operation == "or") {
        found.insert(found.end(), more.begin(), more.end());
      } else {
        std::erase_if(found, [&](auto* each) { return contains(more, each) == (dependency.operation == "without"); });
      }
    }
    return found;
  }

 private:
  std::unordered_map<std::string_view, std::vector<std::pair<const Capability*, const RpmPackage*>>> by_name_;
};

struct Demand {
  std::string name;
  std::string text;
  Packages candidates;
  const RpmPackage* needed_by = nullptr;  // Null for what the user asked for.
  bool optional = false;                  // No script is run, so what only scripts need may be missing.

  std::string describe() const {
    return needed_by ? fmt::format("`{}`, needed by {}", text, needed_by->label()) : fmt::format("`{}`", text);
  }
};

/// One greedy pass.
class Attempt {
 public:
  Attempt(const Catalog& catalog, const PackageRequest& request, const std::set<const RpmPackage*>& ruled_out)
      : catalog_(catalog), request_(request), ruled_out_(ruled_out) {
    closure_.unused_exclusions = request.excluded;
  }

  /// Returns the package to rule out before the next attempt, or null when this one is final.
  const RpmPackage* run(const std::vector<Demand>& requests) {
    for (const Demand& need : requests) enqueue(need);
    while (!forced_.empty() || !open_.empty() || resolve_condition()) {
      std::deque<Demand>& queue = forced_.empty() ? open_ : forced_;
      if (queue.empty()) continue;
      const Demand need = std::move(queue.front());
      queue.pop_front();
      if (const RpmPackage* culprit = meet(need)) return culprit;
    }
    for (const auto& [name, choice] : chosen_) closure_.packages.push_back(choice.package);
    return nullptr;
  }

  const Closure& closure() const { return closure_; }

 private:
  struct Choice {
    const RpmPackage* package;
    std::vector<Demand> needs;  // The first is why it was taken.
  };
  struct Conditional {
    Dependency dependency;
    Demand origin;
  };

  bool is_chosen(const RpmPackage* package) const {
    const auto found = chosen_.find(package->name);
    return found != chosen_.end() && found->second.package == package;
  }

  bool is_excluded(const std::string& name) {
    const auto matches = [&](const std::string& glob) {
      return glob_matches(glob, name) || glob_matches(glob, name.substr(0, name.find('(')));
    };
    std::erase_if(closure_.unused_exclusions, matches);
    return std::ranges::any_of(request_.excluded, matches);
  }

  /// A need that several packages could meet waits: by its turn, a need that names one of them may have met it.
  void enqueue(Demand need) {
    const auto excluded = [this](const RpmPackage* package) { return is_excluded(package->name); };
    if (need.needed_by && (is_excluded(need.name) || std::ranges::any_of(need.candidates, excluded))) return;
    const bool one_name =
        std::ranges::all_of(need.candidates, [&](auto* each) { return each->name == need.candidates.front()->name; });
    (one_name ? forced_ : open_).push_back(std::move(need));
  }

  void require(const Dependency& dependency, Demand need) {
    if (dependency.operation == "and") {
      for (const Dependency& operand : dependency.operands) require(operand, need);
    } else if (dependency.operation == "if" || dependency.operation == "unless") {
      conditionals_.push_back({dependency, std::move(need)});
    } else {
      const Dependency* first = &dependency;
      while (!first->operands.empty()) first = &first->operands.front();
      need.name = first->capability.name;
      need.candidates = catalog_.providers(dependency);
      enqueue(std::move(need));
    }
  }

  bool holds(const Dependency& condition) const {
    const auto operand_holds = [this](const Dependency& operand) { return holds(operand); };
    if (condition.operation == "and") return std::ranges::all_of(condition.operands, operand_holds);
    if (condition.operation == "or") return std::ranges::any_of(condition.operands, operand_holds);
    return std::ranges::any_of(catalog_.providers(condition), [this](auto* each) { return is_chosen(each); });
  }

  /// Resolves one `(a if b)`. A false condition is believed last, since any package taken later could make it true.
  bool resolve_condition() {
    const auto branch = [](const Conditional& each, bool condition) -> const Dependency* {
      const auto& [operation, operands, capability] = each.dependency;
      if (condition == (operation == "if")) return &operands[0];
      return operands.size() > 2 ? &operands[2] : nullptr;
    };
    auto next =
        std::ranges::find_if(conditionals_, [&](const auto& each) { return holds(each.dependency.operands[1]); });
    const bool condition = next != conditionals_.end();
    if (!condition) next = std::ranges::find_if(conditionals_, [&](const auto& each) { return branch(each, false); });
    if (next == conditionals_.end()) return false;
    const Conditional chosen = std::move(*next);
    conditionals_.erase(next);
    if (const Dependency* dependency = branch(chosen, condition)) require(*dependency, chosen.origin);
    return true;
  }

  void take(const RpmPackage* package, const Demand& need) {
    chosen_[package->name] = {package, {need}};
    if (!need.needed_by) requested_.push_back(package);
    if (!request_.with_dependencies) return;
    for (const bool optional : {false, true}) {
      for (const Capability& required : optional ? package->script_requirements : package->requirements) {
        require(required.name.starts_with('(') ? parse_boolean_dependency(required.name)
                                               : Dependency{.capability = required},
                {.text = required.text(), .needed_by = package, .optional = optional});
      }
    }
  }

  const RpmPackage* best(const Packages& candidates, const Demand& need) const {
    const auto rank = [&](const RpmPackage* package) {
      const auto in_step = [&](const RpmPackage* other) {
        return other && same_release(package->version, other->version);
      };
      return std::tuple(in_step(need.needed_by), std::ranges::any_of(requested_, in_step), package->name == need.name);
    };
    return *std::ranges::min_element(candidates, [&](const RpmPackage* left, const RpmPackage* right) {
      return rank(left) != rank(right) ? rank(left) > rank(right) : is_plainer_or_newer(left, right);
    });
  }

  const RpmPackage* meet(const Demand& need) {
    Packages free;
    Packages clashing;
    for (const RpmPackage* candidate : need.candidates) {
      if (is_chosen(candidate)) {
        chosen_[candidate->name].needs.push_back(need);
        return nullptr;
      }
      if (chosen_.contains(candidate->name)) {
        clashing.push_back(candidate);
      } else if (!ruled_out_.contains(candidate)) {
        free.push_back(candidate);
      }
    }
    if (!free.empty()) {
      take(best(free, need), need);
    } else if (!clashing.empty()) {
      return package_to_rule_out(need, chosen_[clashing.front()->name]);
    } else if (!need.candidates.empty()) {
      closure_.problems.push_back(fmt::format("every package for {} clashes with another", need.describe()));
    } else if (!need.optional) {
      closure_.problems.push_back("nothing provides " + need.describe());
      closure_.lacks_path |= has_text(need.text, "/");
    }
    return nullptr;
  }

  /// Whether another package would do for everything that `choice` does.
  bool is_replaceable(const Choice& choice, const Packages& candidates) const {
    return std::ranges::any_of(candidates, [&](const RpmPackage* other) {
      return other != choice.package && !ruled_out_.contains(other) &&
             std::ranges::all_of(choice.needs, [&](const Demand& need) {
               // A package's needs of itself, and of those it brought in, leave with it.
               return contains(need.candidates, other) || was_brought_by(need.needed_by, choice.package);
             });
    });
  }

  const RpmPackage* reason_for(const RpmPackage* package) const {
    return chosen_.at(package->name).needs.front().needed_by;
  }

  bool was_brought_by(const RpmPackage* package, const RpmPackage* ancestor) const {
    while (package && package != ancestor) package = reason_for(package);
    return package != nullptr;
  }

  /// `need` wants another version of the package that `rival` chose. Returns the package to rule out before the choice
  /// starts again: the rival itself if another version would do for all its users, and otherwise the nearest package
  /// with a substitute among those that led to either side. With none, the clash is a problem and the result is null.
  ///
  /// For example, `app` needs `blas` and `core = 6.3`, and the newest `blas` needs `core = 6.4`. No `core` suits both,
  /// but an older `blas` would do for `app`, so the newest is ruled out.
  const RpmPackage* package_to_rule_out(const Demand& need, const Choice& rival) {
    if (is_replaceable(rival, need.candidates)) return rival.package;
    std::vector<const Demand*> sides{&need};
    for (const Demand& other : rival.needs) {
      const auto suits_both = [&](const RpmPackage* each) { return contains(need.candidates, each); };
      if (std::ranges::none_of(other.candidates, suits_both)) sides.push_back(&other);
    }
    for (const Demand* side : sides) {
      for (const RpmPackage* package = side->needed_by; package; package = reason_for(package)) {
        const Choice& choice = chosen_.at(package->name);
        if (is_replaceable(choice, choice.needs.front().candidates)) return package;
      }
    }
    const Demand& other = sides.size() > 1 ? *sides[1] : rival.needs.front();
    closure_.problems.push_back(fmt::format("no one version of `{}` suits both {}, and {}", rival.package->name,
                                            need.describe(), other.describe()));
    return nullptr;
  }

  const Catalog& catalog_;
  const PackageRequest& request_;
  const std::set<const RpmPackage*>& ruled_out_;
  std::map<std::string, Choice> chosen_;
  Packages requested_;
  std::deque<Demand> forced_;
  std::deque<Demand> open_;
  std::vector<Conditional> conditionals_;
  Closure closure_;
};

std::string describe_unknown(const std::string& text, const Packages& other_versions,
                             std::span<const RpmPackage> packages, const Architecture& architecture) {
  std::vector<std::string> known;
  for (const RpmPackage* package : other_versions) add_unique(known, package->version.text());
  if (!known.empty()) return fmt::format("no version matches `{}`; there are {}", text, join_quoted(known));
  for (const RpmPackage& package : packages) known.push_back(package.name);
  return fmt::format("no package for {} is called or provides `{}`{}", architecture.name, text,
                     did_you_mean(parse_request(text).name, known));
}

}  // namespace

Closure choose_packages(std::span<const RpmPackage> packages, const PackageRequest& request,
                        const Architecture& architecture) {
  const Catalog catalog(packages);
  Closure unknown;
  std::vector<Demand> requests;
  for (const std::string& text : request.wanted) {
    const Capability wanted = parse_request(text);
    Packages versions = catalog.providers(Capability{wanted.name});
    const auto is_named = [&](const RpmPackage* package) { return package->name == wanted.name; };
    if (std::ranges::any_of(versions, is_named)) std::erase_if(versions, [&](auto* each) { return !is_named(each); });
    if (versions.empty()) versions = catalog.providers(Capability{soname_capability(wanted.name, architecture)});
    Demand need{.name = wanted.name, .text = text, .candidates = versions};
    std::erase_if(need.candidates, [&](auto* each) { return !meets_request(*each, wanted); });
    if (need.candidates.empty()) {
      unknown.problems.push_back(describe_unknown(text, versions, packages, architecture));
      unknown.lacks_path |= wanted.name.starts_with('/');
    }
    // A request with a version goes first, to set the release for the others.
    requests.insert(wanted.relation.empty() ? requests.end() : requests.begin(), need);
  }
  if (!unknown.problems.empty()) return unknown;

  std::set<const RpmPackage*> ruled_out;
  while (ruled_out.size() < max_fresh_starts) {
    Attempt attempt(catalog, request, ruled_out);
    const RpmPackage* culprit = attempt.run(requests);
    if (!culprit) return attempt.closure();
    ruled_out.insert(culprit);
  }
  fail("{} tries found no versions that suit each other; ask for the main packages as NAME=VERSION", max_fresh_starts);
}

std::vector<Provider> find_providers(std::span<const RpmPackage> packages, const std::string& pattern,
                                     const Architecture& architecture) {
  const std::string as_library = is_soname(pattern) ? soname_capability(pattern, architecture) : pattern;
  std::vector<Provider> found;
  for (const RpmPackage& package : packages) {
    std::set<std::string_view> seen;
    for (const Capability& provided : package.provides) {
      // `libz.so.*` is about libraries, not about each of their symbol versions.
      const bool matches =
          glob_matches(as_library, provided.name) || (is_soname(provided.name) && glob_matches(pattern, provided.name));
      if (!matches || !seen.insert(provided.name).second) continue;
      found.push_back({replace_all(provided.name, "()(64bit)", ""), &package});
    }
  }
  std::ranges::sort(found, [](const Provider& left, const Provider& right) {
    if (left.capability != right.capability) return left.capability < right.capability;
    return is_plainer_or_newer(left.package, right.package);
  });
  return found;
}

}  // namespace truewheel
