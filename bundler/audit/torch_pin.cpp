#include "bundler/audit/torch_pin.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/text/text.h"
#include "bundler/abi/torch_abi.h"
#include "bundler/policy/special_libraries.h"
#include "bundler/resolve/required.h"
#include "formats/elf/mangling.h"
#include "formats/python/specifier.h"
#include "formats/python/version.h"

namespace truewheel {
namespace {

using Requirements = std::vector<Requirement>;

Requirements requirements_named(Requirements requirements, const std::string& name) {
  std::erase_if(requirements, [&](const Requirement& requirement) { return requirement.name != name; });
  return requirements;
}

bool names_one_build(const Requirement& requirement) {
  return requirement.specifier.starts_with('@') ||
         (is_specifier(requirement.specifier) && Specifier(requirement.specifier).pins());
}

/// Whether all of them together allow one minor release at most, as `==2.8.*` and `>=2.8,<2.9` do.
bool keep_to_one_release(const Requirements& requirements) {
  if (requirements.empty()) return false;
  if (std::ranges::any_of(requirements, names_one_build)) return true;
  constexpr int last_major = 9;
  constexpr int last_minor = 99;
  constexpr int late_patch = 99;
  size_t allowed = 0;
  for (int major = 1; major <= last_major; ++major) {
    for (int minor = 0; minor <= last_minor; ++minor) {
      const auto is_allowed = [&](int patch) {
        return std::ranges::all_of(requirements, [&](const Requirement& requirement) {
          return specifier_allows(requirement.specifier, fmt::format("{}.{}.{}", major, minor, patch));
        });
      };
      if (std::ranges::any_of(std::array{0, 1, 2, 3, 4, 5, late_patch}, is_allowed) && ++allowed > 1) return false;
    }
  }
  return true;
}

/// Requirements with different markers are for different installations, each of which needs its pin.
bool pin_every_installation(const Requirements& requirements) {
  return keep_to_one_release(requirements) && std::ranges::all_of(requirements, [&](const Requirement& one) {
           if (one.marker.empty() || !extras_in_marker(one.marker).empty()) return true;
           Requirements beside = requirements;
           std::erase_if(beside,
                         [&](const Requirement& other) { return !other.marker.empty() && other.marker != one.marker; });
           return keep_to_one_release(beside);
         });
}

/// The wheel's requirements on `torch`. If only extras have one, the binaries are taken to be for those extras.
Requirements torch_requirements(const WheelContents& wheel, const std::string& torch) {
  Requirements applying = requirements_named(applying_requirements(wheel), torch);
  if (!applying.empty()) return applying;
  Requirements of_extras = requirements_named(requirements_of(Metadata(wheel.metadata)), torch);
  std::erase_if(of_extras, [](const Requirement& one) { return extras_in_marker(one.marker).empty(); });
  return of_extras;
}

/// As with `torchvision==0.23.0`, which requires `torch==2.8.0`.
bool is_pinned_through_another(const WheelContents& wheel, const std::string& torch, const AuditRules& rules) {
  if (!rules.installed) return false;
  return std::ranges::any_of(applying_requirements(wheel), [&](const Requirement& requirement) {
    const Distribution* other = find_distribution(*rules.installed, requirement.name);
    if (other == nullptr || !names_one_build(requirement)) return false;
    Requirements its_own = requirements_named(requirements_of(other->metadata()), torch);
    std::erase_if(its_own, [](const Requirement& one) { return !extras_in_marker(one.marker).empty(); });
    return keep_to_one_release(its_own);
  });
}

/// Whether the binaries are builds for several releases, named as `_C_torch28.so` and `torch2.9/_C.so` are.
bool are_builds_for_several_torches(const std::vector<BinaryImport>& imports) {
  std::set<std::string> releases;
  for (const BinaryImport& import : imports) {
    std::string path = lowercase(import.binary->member);
    std::erase_if(path, [](char letter) { return letter == '_' || letter == '-' || letter == '.'; });
    const size_t before = releases.size();
    for (const std::string_view word : {"torch", "pt"}) {
      for (size_t at = path.find(word); at != std::string::npos && releases.size() == before;) {
        at += word.size();
        const std::string digits = path.substr(at, path.find_first_not_of("0123456789", at) - at);
        if (digits.size() > 1) releases.insert(digits);
        at = path.find(word, at);
      }
    }
  }
  return releases.size() > 1;
}

const Distribution* torch_supplying(const LoadNodes& scope) {
  const auto is_torchs = [](const LoadNode* node) { return node->distribution && is_torch_library(node->name); };
  const auto found = std::ranges::find_if(scope, is_torchs);
  return found == scope.end() ? nullptr : (*found)->distribution;
}

/// Torch's libraries, whether or not the wheel requires it, and those of other distributions that the importers load.
LoadNodes installed_providers(const std::vector<BinaryImport>& imports, LoadGraph& graph, const Distribution& torch) {
  std::set<const LoadNode*> nodes;
  for (const std::string& path : torch.files()) {
    if (is_torch_library(path)) nodes.insert(graph.node_of(torch, path));
  }
  std::set<const Binary*> importers;
  for (const BinaryImport& import : imports) {
    if (!importers.insert(import.binary).second) continue;
    for (const LoadNode* node : scope_of(graph.node_of(*import.binary))) {
      if (node->distribution != nullptr) nodes.insert(node);
    }
  }
  nodes.erase(nullptr);
  return {nodes.begin(), nodes.end()};
}

/// The installed release, unless it lacks one of the imports: then the wheel was built against another.
std::optional<std::string> torch_built_against(const std::vector<BinaryImport>& imports, LoadGraph& graph,
                                               const Distribution* torch) {
  std::optional<Version> version = torch == nullptr ? std::nullopt : parse_version(torch->version);
  if (!version) return std::nullopt;
  const LoadNodes providers = installed_providers(imports, graph, *torch);
  const auto is_met = [&](const BinaryImport& import) {
    return std::ranges::any_of(providers,
                               [&](const LoadNode* node) { return !node->elf->exports.named(import.symbol).empty(); });
  };
  if (!std::ranges::all_of(imports, is_met)) return std::nullopt;
  version->local.clear();
  return version->text();
}

std::string torch_pin_remedy(const std::string& torch, const std::optional<std::string>& version, bool is_required) {
  const std::string pin = fmt::format("{}=={}", torch, version.value_or("VERSION"));
  return fmt::format("Require {}: `truewheel edit WHEEL -w DIR --{}-requirement {}`.",
                     version ? "`" + pin + "`, if it was built against that" : "the release that it was built against",
                     is_required ? "set" : "add", pin);
}

}  // namespace

void audit_torch_pin(const WheelContents& wheel, LoadGraph& graph, const AuditRules& rules, Findings& findings) {
  std::vector<BinaryImport> imports = torch_use_of(graph.resolution()).unstable;
  std::erase_if(imports, [](const BinaryImport& import) { return import.binary->optional; });
  if (imports.empty() || are_builds_for_several_torches(imports)) return;

  const Binary& binary = *imports.front().binary;
  const Distribution* installed = torch_supplying(scope_of(graph.node_of(binary)));
  if (installed == nullptr && rules.installed) installed = find_distribution(*rules.installed, "torch");
  const std::string torch = installed != nullptr ? installed->name : "torch";
  const Requirements requirements = torch_requirements(wheel, torch);
  if (normal_name(wheel.name.distribution) == torch || pin_every_installation(requirements)) return;
  if (is_pinned_through_another(wheel, torch, rules)) return;

  const std::string allowed = requirements.empty()
                                  ? fmt::format("the wheel does not require {}", torch)
                                  : fmt::format("`{}{}` allows other releases", torch, requirements.front().specifier);
  findings
      .add(FindingCode::torch_unpinned, binary.member,
           fmt::format("`{}` uses torch's unstable C++ ABI, as in `{}`, but {}", binary.member,
                       qualified_name(imports.front().symbol).text, allowed),
           {torch})
      .remedy = torch_pin_remedy(torch, torch_built_against(imports, graph, installed), !requirements.empty());
}

}  // namespace truewheel
