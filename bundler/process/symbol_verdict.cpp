#include "bundler/process/symbol_verdict.h"

#include <elf.h>

#include <algorithm>

#include "base/text/text.h"
#include "bundler/policy/symbol_prefixes.h"
#include "formats/elf/library_names.h"
#include "formats/elf/symbol_versions.h"

namespace truewheel {
namespace {

bool is_bound_lazily(const UnboundImport& unbound, Libc libc) {
  const ElfFile& user = *unbound.user->elf;
  const bool binds_now = user.has_flag(DF_1_NOW) || user.dynamic_value(DT_BIND_NOW) ||
                         (user.dynamic_value(DT_FLAGS).value_or(0) & DF_BIND_NOW) != 0;
  return libc == Libc::glibc && !binds_now && unbound.import->binding == Import::Binding::at_first_call;
}

/// `libtorch_cuda.so` is named after `c10`, and `libarrow_python.so` after `arrow`.
bool is_named_after(const LoadNode& library, std::string_view top_namespace) {
  const std::string name = lowercase(library.name);
  if (is_namespace_of_torch(top_namespace)) return has_text(name, "torch") || has_text(name, "c10");
  return !top_namespace.empty() && has_text(name, lowercase(top_namespace));
}

class SymbolJudge {
 public:
  SymbolJudge(LoadGraph& graph, ImportOrder& order)
      : order_(order), causes_(graph), libc_(graph.resolution().target.libc) {
    for (const Binary* binary : graph.resolution().binaries) {
      for (const Need& need : binary->needs) {
        if (need.supplier == Supplier::missing) missing_.insert(need.name);
      }
    }
  }

  SymbolVerdict judge(const UnboundImport& unbound) {
    if (scope_.empty() || scope_.front() != unbound.root) scope_ = scope_of(*unbound.root);
    if (is_of_missing_library(unbound)) return {unbound, {}, SymbolVerdict::Kind::reported_otherwise};
    SymbolVerdict verdict{unbound, causes_.of(unbound, scope_)};
    std::optional<Excuse> excuse = by_other_findings(verdict);
    if (!excuse) excuse = by_unread_libraries(verdict);
    if (!excuse) excuse = by_earlier_loads(verdict);
    if (!excuse) excuse = by_use(verdict);
    if (!excuse) excuse = by_unseen_symbols(verdict);
    if (!excuse) excuse = by_unknown_host(verdict);
    if (excuse) std::tie(verdict.kind, verdict.reason) = *excuse;
    return verdict;
  }

 private:
  using Excuse = std::pair<SymbolVerdict::Kind, std::string>;
  using Cause = SymbolCause::Kind;

  static Excuse unproven(std::string reason) { return {SymbolVerdict::Kind::unproven, std::move(reason)}; }

  /// A file that misses `libtorch_cpu.so` has thousands of unbound imports, whose causes are not worth the search.
  bool is_of_missing_library(const UnboundImport& unbound) const {
    const QualifiedName name = qualified_name(unbound.import->name);
    return std::ranges::any_of(scope_, [&](const LoadNode* node) {
      return node->elf == nullptr && missing_.contains(node->name) && is_named_after(*node, name.top_namespace());
    });
  }

  /// Whether the cause shows whose the symbol is, so that no stranger is likely to have it.
  bool is_owned(const SymbolVerdict& verdict) const {
    const auto& [kind, library, detail] = verdict.cause;
    if (kind == Cause::glibc_only || kind == Cause::version || kind == Cause::string_abi) return true;
    if (library == nullptr || library == verdict.unbound.user) return false;
    const QualifiedName name = qualified_name(verdict.unbound.import->name);
    const auto could_share_it = [&](const LoadNode* node) {
      return node->source == LoadNode::Source::unread && is_named_after(*node, name.top_namespace());
    };
    if (kind == Cause::never_linked || std::ranges::any_of(scope_, could_share_it)) return false;
    return kind != Cause::namespace_owner || is_named_after(*library, name.top_namespace());
  }

  std::optional<Excuse> by_other_findings(const SymbolVerdict& verdict) const {
    const auto& [user, import, root, python] = verdict.unbound;
    const VersionNeed* version = version_asked(*user->elf, *import, libc_);
    const LoadNode* library = verdict.cause.library;
    if (version == nullptr || library == nullptr || library->elf == nullptr) return std::nullopt;
    if (!contains(missing_versions(*user->elf, version->library, *library->elf, libc_), version->version)) {
      return std::nullopt;
    }
    return Excuse(SymbolVerdict::Kind::reported_otherwise, "");
  }

  /// One that is known by name has been ruled out, but for the C++ and C runtimes that it may need.
  std::optional<Excuse> by_unread_libraries(const SymbolVerdict& verdict) const {
    const bool is_of_system = verdict.cause.kind == Cause::never_linked && verdict.cause.library == nullptr;
    std::vector<std::string> unread;
    for (const LoadNode* node : scope_) {
      if (node->source != LoadNode::Source::unread) continue;
      if (is_of_system || may_define(node->name, verdict.unbound.import->name).value_or(true))
        unread.push_back(node->name);
    }
    if (unread.empty() || is_owned(verdict)) return std::nullopt;
    if (std::ranges::any_of(unread, [&](const std::string& name) { return missing_.contains(name); })) {
      return Excuse(SymbolVerdict::Kind::reported_otherwise, "");
    }
    constexpr size_t most_named = 3;
    const bool is_cut = unread.size() > most_named;
    unread.resize(std::min(unread.size(), most_named));
    return Excuse(SymbolVerdict::Kind::left_to_unread,
                  fmt::format("{}{} {} not read", join_quoted(unread), is_cut ? " and others" : "",
                              unread.size() == 1 ? "was" : "were"));
  }

  std::optional<Excuse> by_earlier_loads(const SymbolVerdict& verdict) {
    const auto& [user, import, root, python] = verdict.unbound;
    for (const EarlierLoad& load : order_.loaded_before(*root->binary)) {
      if (load.library == user) {
        return Excuse(SymbolVerdict::Kind::bound_earlier, load.cause + " has loaded it with more libraries");
      }
      const bool has_it = load.library->elf != nullptr ? meets_import(*load.library->elf, *user->elf, *import, libc_)
                                                       : load.library->name == verdict.cause.detail;
      if (load.is_global && has_it) {
        return Excuse(SymbolVerdict::Kind::bound_earlier,
                      fmt::format("{} has made the symbols of {} global", load.cause, load.library->label()));
      }
    }
    return std::nullopt;
  }

  std::optional<Excuse> by_use(const SymbolVerdict& verdict) const {
    const Binary& root = *verdict.unbound.root->binary;
    if (root.optional) return unproven("the manifest calls it optional");
    if (root.is_started() && is_bound_lazily(verdict.unbound, libc_)) {
      return unproven(fmt::format("the program `{}` fails only if it makes that call", root.label()));
    }
    return std::nullopt;
  }

  std::optional<Excuse> by_unseen_symbols(const SymbolVerdict& verdict) {
    if (is_owned(verdict)) return std::nullopt;
    const Arrival& arrival = order_.arrival_of(*verdict.unbound.root->binary);
    if (!arrival.unseen_symbols.empty()) return unproven(arrival.unseen_symbols);
    const LoadNode* provider = verdict.cause.kind == Cause::never_linked ? verdict.cause.library : nullptr;
    for (const auto& [library, cause, by_path, is_global] : arrival.loaded) {
      const bool is_stranger = library->source == LoadNode::Source::unread &&
                               may_define(library->name, verdict.unbound.import->name).value_or(true);
      if (is_global && is_stranger) return unproven(fmt::format("{} loads `{}` globally", cause, library->name));
      const bool may_promote = provider != nullptr && library->binary != nullptr && calls_dlopen(*library->elf);
      if (may_promote) {
        return unproven(
            fmt::format("{} is loaded first, and may open {} globally", library->label(), provider->label()));
      }
    }
    return std::nullopt;
  }

  std::optional<Excuse> by_unknown_host(const SymbolVerdict& verdict) {
    const Binary& root = *verdict.unbound.root->binary;
    const bool has_module_suffix = any_glob_matches({"*.cpython-*.so", "*.abi3.so", "*.abi3t.so"}, root.member);
    if (root.is_extension_module() || root.is_started() || has_module_suffix) return std::nullopt;
    if (order_.arrival_of(root).opener == Arrival::Opener::python) return std::nullopt;
    const Cause cause = verdict.cause.kind;
    const bool is_torchs = is_namespace_of_torch(qualified_name(verdict.unbound.import->name).top_namespace());
    if (is_owned(verdict) && (cause != Cause::namespace_owner || is_torchs)) return std::nullopt;
    return unproven("it is loaded as a plugin, whose host was not seen");
  }

  ImportOrder& order_;
  SymbolCauses causes_;
  const Libc libc_;
  std::set<std::string> missing_;
  LoadNodes scope_;  // Of the last root.
};

}  // namespace

std::vector<SymbolVerdict> judge_symbols(const WheelContents& wheel, LoadGraph& graph, ImportOrder& order) {
  const std::vector<UnboundImport> unbound = unbound_imports(wheel, graph);
  if (unbound.empty()) return {};
  SymbolJudge judge(graph, order);
  std::unordered_map<const Import*, SymbolVerdict> worst;
  for (const UnboundImport& one : unbound) {
    SymbolVerdict verdict = judge.judge(one);
    const auto [known, is_new] = worst.try_emplace(one.import, verdict);
    if (verdict.kind > known->second.kind) known->second = std::move(verdict);
  }
  std::vector<SymbolVerdict> verdicts;
  for (const Binary* binary : graph.resolution().binaries) {
    for (const Import& import : binary->elf->imports) {
      if (auto found = worst.extract(&import)) verdicts.push_back(std::move(found.mapped()));
    }
  }
  return verdicts;
}

}  // namespace truewheel
