#include "bundler/plan/candidates.h"

#include <algorithm>

#include "base/text/text.h"
#include "bundler/audit/symbols.h"

namespace truewheel {
namespace {

bool bundles_any(const Resolution& resolution) {
  return !std::ranges::all_of(resolution.binaries, &Binary::is_member);
}

/// Whether `later` has all that the wheel's binaries take from `first`.
bool can_replace(const ElfFile& later, const Binary& first, const Resolution& resolution) {
  const Libc libc = resolution.target.libc;
  return std::ranges::all_of(resolution.binaries, [&](const Binary* user) {
    if (!user->links(first)) return true;
    return std::ranges::none_of(user->elf->imports, [&](const Import& import) {
      return import.is_required() && meets_import(*first.elf, *user->elf, import, libc) &&
             !meets_import(later, *user->elf, import, libc);
    });
  });
}

struct BetterCandidate {
  std::string path;
  std::vector<const UnboundImport*> mended;
  std::vector<const SystemLibrary*> passed;  // Those between the first and this one.
};

/// The earliest of those that mend the most.
BetterCandidate best_later_candidate(const Binary& first, const std::vector<UnboundImport>& unbound,
                                     const Resolution& resolution, SystemLibraries& system) {
  BetterCandidate best;
  std::vector<const SystemLibrary*> passed;
  for (const std::string& path : first.later_candidates) {
    const SystemLibrary* later = system.probe(path).library;
    if (later == nullptr || later->path == first.source) continue;
    std::vector<const UnboundImport*> mended;
    for (const UnboundImport& one : unbound) {
      if (meets_import(later->elf, *one.user->elf, *one.import, resolution.target.libc)) mended.push_back(&one);
    }
    if (mended.size() > best.mended.size() && can_replace(later->elf, first, resolution)) best = {path, mended, passed};
    passed.push_back(later);
  }
  return best;
}

/// The libraries to be bundled that may be the ones to lack the symbol.
std::vector<std::string> candidates_to_blame(const SymbolVerdict& verdict) {
  const auto& [kind, library, detail] = verdict.cause;
  const auto is_bundled = [](const LoadNode* node) { return node->binary != nullptr && !node->binary->is_member(); };
  if (kind == SymbolCause::Kind::never_linked || kind == SymbolCause::Kind::glibc_only) return {};
  if (!verdict.unbound.python.empty()) return {};
  std::vector<std::string> sources;
  for (const LoadNode* node : library != nullptr ? LoadNodes{library} : verdict.unbound.user->needs) {
    if (node != verdict.unbound.user && is_bundled(node)) sources.push_back(node->binary->source);
  }
  return sources;
}

}  // namespace

std::optional<std::string> pass_over_lacking_candidate(const WheelContents& wheel, const Resolution& resolution,
                                                       const std::optional<std::vector<Distribution>>& installed,
                                                       SystemLibraries& system) {
  if (!bundles_any(resolution)) return std::nullopt;
  LoadGraph graph(resolution, installed);
  const std::vector<UnboundImport> unbound = unbound_imports(wheel, graph);
  if (unbound.empty()) return std::nullopt;
  for (const Binary* first : resolution.binaries) {
    if (first->later_candidates.empty()) continue;
    std::vector<UnboundImport> lacked;
    std::ranges::copy_if(unbound, std::back_inserter(lacked), [&](const UnboundImport& one) {
      return contains(graph.roots_loading(graph.node_of(*first)), one.root->binary);
    });
    const BetterCandidate best = best_later_candidate(*first, lacked, resolution, system);
    if (best.mended.empty()) continue;
    const UnboundImport& example = *best.mended.front();
    const std::string symbol = readable_symbol(example.import->name);
    system.pass_over(first->source, "it lacks " + symbol);
    for (const SystemLibrary* other : best.passed) system.pass_over(other->path, "it lacks symbols");
    return fmt::format("`{}` is found first, but lacks `{}`, which `{}` uses. `{}` has it, and is bundled in its place",
                       first->found_at, symbol, example.user->path, best.path);
  }
  return std::nullopt;
}

void report_lacking_candidates(const WheelContents& wheel, const MemberAccess& access, const Resolution& resolution,
                               const std::optional<std::vector<Distribution>>& installed, Problems& problems,
                               std::vector<std::string>& warnings) {
  if (!bundles_any(resolution)) return;
  LoadGraph graph(resolution, installed);
  ImportOrder order(wheel, access, graph, installed);
  std::set<std::pair<SymbolVerdict::Kind, std::vector<std::string>>> blamed;
  for (const SymbolVerdict& verdict : judge_symbols(wheel, graph, order)) {
    if (verdict.kind < SymbolVerdict::Kind::unproven) continue;
    const std::vector<std::string> sources = candidates_to_blame(verdict);
    if (sources.empty() || !blamed.emplace(verdict.kind, sources).second) continue;
    const Finding finding = missing_symbol_finding(verdict, resolution.target.libc);
    const std::string text =
        fmt::format("{}.\nNo build of {} that was found has it", finding.message, join_quoted(sources));
    if (verdict.kind == SymbolVerdict::Kind::missing) {
      problems.add("{}. {}", text, finding.remedy);
    } else {
      warnings.push_back(fmt::format("{}. It may come from elsewhere, since {}", text, verdict.reason));
    }
  }
}

}  // namespace truewheel
