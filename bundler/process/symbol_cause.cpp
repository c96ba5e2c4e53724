#include "bundler/process/symbol_cause.h"

#include <algorithm>

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/policy/special_libraries.h"
#include "bundler/policy/system_exports.h"
#include "formats/elf/library_names.h"

namespace truewheel {
namespace {

using CauseKind = SymbolCause::Kind;

/// How many letters two texts share at their start and at their end.
size_t likeness(std::string_view one, std::string_view other) {
  const auto front = std::ranges::mismatch(one, other).in1 - one.begin();
  const auto back = std::mismatch(one.rbegin(), one.rend(), other.rbegin(), other.rend()).first - one.rbegin();
  return std::min({static_cast<size_t>(front + back), one.size(), other.size()});
}

/// Every C++ library has copies of these, so they show nothing about one.
bool is_of_language(const QualifiedName& name) {
  return name.text.empty() || name.top_namespace() == "std" || name.top_namespace().starts_with("__");
}

}  // namespace

SymbolCause SymbolCauses::of(const UnboundImport& unbound, const LoadNodes& scope) {
  const std::string& symbol = unbound.import->name;
  std::optional<SymbolCause> cause = in_libc(unbound);
  if (!cause) cause = in_version(unbound, scope);
  if (!cause) cause = in_string_abi(symbol, scope);
  if (!cause) cause = in_linking(unbound);
  if (!cause) cause = in_declaration(symbol, scope);
  if (!cause) cause = in_namespace(symbol, scope);
  return cause.value_or(SymbolCause());
}

std::optional<SymbolCause> SymbolCauses::in_libc(const UnboundImport& unbound) const {
  const Target& target = graph_.resolution().target;
  const auto is_glibcs = [](const SystemExport& symbol) { return is_part_of_glibc(std::string(symbol.library)); };
  if (target.libc != Libc::musl) return std::nullopt;
  if (std::ranges::none_of(system_exports({target.architecture, Libc::glibc}, unbound.import->name), is_glibcs)) {
    return std::nullopt;
  }
  return SymbolCause{CauseKind::glibc_only};
}

std::optional<SymbolCause> SymbolCauses::in_version(const UnboundImport& unbound, const LoadNodes& scope) const {
  const ElfFile& user = *unbound.user->elf;
  const VersionNeed* version = version_asked(user, *unbound.import, graph_.resolution().target.libc);
  const auto named = version == nullptr ? user.needed.end() : std::ranges::find(user.needed, version->library);
  const bool is_named = named != user.needed.end();
  for (const LoadNode* library : is_named ? LoadNodes{unbound.user->needs.at(named - user.needed.begin())} : scope) {
    const std::vector<Export> others =
        library->elf ? library->elf->exports.named(unbound.import->name) : std::vector<Export>();
    const std::string other(others.empty() ? "" : library->elf->exports.version_of(others.back()));
    if (is_named || !other.empty()) return SymbolCause{CauseKind::version, library, other};
  }
  return std::nullopt;
}

std::optional<SymbolCause> SymbolCauses::in_string_abi(const std::string& symbol, const LoadNodes& scope) {
  const QualifiedName name = qualified_name(symbol);
  if (!is_mangled(symbol) || is_of_language(name)) return std::nullopt;
  const std::string readable = readable_symbol(symbol);
  for (const LoadNode* library : scope) {
    for (const std::string_view other : namesakes(*library, name.text, Weak::included)) {
      if (has_new_string_abi(other) != has_new_string_abi(symbol) && readable_symbol(other) == readable) {
        return SymbolCause{CauseKind::string_abi, library, std::string(other)};
      }
    }
  }
  return std::nullopt;
}

std::optional<SymbolCause> SymbolCauses::in_linking(const UnboundImport& unbound) {
  const Resolution& resolution = graph_.resolution();
  for (const SystemExport& symbol : system_exports(resolution.target, unbound.import->name)) {
    if (symbol.is_default) return SymbolCause{CauseKind::never_linked, nullptr, std::string(symbol.library)};
  }
  const auto has_it = [&](const LoadNode* library) {
    return meets_import(*library->elf, *unbound.user->elf, *unbound.import, resolution.target.libc);
  };
  for (const Binary* binary : resolution.binaries) {
    const LoadNode* library = &graph_.node_of(*binary);
    if (has_it(library)) return SymbolCause{CauseKind::never_linked, library};
  }
  for (const LoadNode* needed : unbound.user->needs) {
    if (needed->distribution == nullptr) continue;
    const LoadNodes& neighbours = neighbours_of(*needed);
    const auto library = std::ranges::find_if(neighbours, has_it);
    if (library != neighbours.end()) return SymbolCause{CauseKind::never_linked, *library};
  }
  return std::nullopt;
}

std::optional<SymbolCause> SymbolCauses::in_declaration(const std::string& symbol, const LoadNodes& scope) {
  const QualifiedName name = qualified_name(symbol);
  if (!name.is_whole || is_of_language(name)) return std::nullopt;
  std::optional<SymbolCause> nearest;
  for (const LoadNode* library : scope) {
    for (const std::string_view other : namesakes(*library, name.text, Weak::left_out)) {
      if (other == symbol || (nearest && likeness(symbol, other) <= likeness(symbol, nearest->detail))) continue;
      const CauseKind kind = is_mangled(other) == is_mangled(symbol) ? CauseKind::signature : CauseKind::linkage;
      nearest = {kind, library, std::string(other)};
    }
  }
  return nearest;
}

/// The library with the most names in the innermost namespace or class that any has names in.
std::optional<SymbolCause> SymbolCauses::in_namespace(const std::string& symbol, const LoadNodes& scope) {
  const QualifiedName name = qualified_name(symbol);
  if (is_of_language(name)) return std::nullopt;
  for (std::string space = name.text; has_text(space, "::");) {
    space.resize(space.rfind("::"));
    const auto names_in_space = [&](const LoadNode* library) {
      const NameIndex& index = index_of(*library, true).own;
      return std::distance(index.lower_bound(space + "::"), index.lower_bound(space + ":;"));
    };
    const LoadNode* owner = std::ranges::max(scope, {}, names_in_space);
    if (names_in_space(owner) > 0) return SymbolCause{CauseKind::namespace_owner, owner, space};
  }
  return std::nullopt;
}

std::vector<std::string_view> SymbolCauses::namesakes(const LoadNode& library, const std::string& name, Weak weak) {
  std::vector<std::string_view> symbols;
  const auto add_from = [&](const NameIndex& index) {
    const auto [first, last] = index.equal_range(name);
    for (auto entry = first; entry != last; ++entry) symbols.push_back(entry->second);
  };
  const Names& names = index_of(library, has_text(name, "::"));
  add_from(names.own);
  if (weak == Weak::included) add_from(names.weak);
  if (library.elf != nullptr && !library.elf->exports.named(name).empty())
    symbols.push_back(library.elf->exports.named(name)[0].name);
  return symbols;
}

const SymbolCauses::Names& SymbolCauses::index_of(const LoadNode& library, bool is_nested) {
  const auto [known, is_new] = indexes_.try_emplace({&library, is_nested});
  Names& names = known->second;
  if (!is_new || library.elf == nullptr) return names;
  library.elf->exports.for_each([&](const Export& symbol) {
    if (!is_mangled(symbol.name) || (!is_nested && symbol.name.starts_with("_ZN"))) return;
    QualifiedName name = qualified_name(symbol.name);
    if (!is_of_language(name)) (symbol.weak ? names.weak : names.own).emplace(std::move(name.text), symbol.name);
  });
  return names;
}

/// The libraries of its distribution in its folder.
const LoadNodes& SymbolCauses::neighbours_of(const LoadNode& sibling) {
  const std::string folder = folder_of(sibling.path);
  const auto [known, is_new] = neighbours_.try_emplace({sibling.distribution, folder});
  if (!is_new) return known->second;
  for (const std::string& path : sibling.distribution->files()) {
    if (!is_named_as_library(path) || folder_of(path) != folder) continue;
    if (const LoadNode* node = graph_.node_of(*sibling.distribution, path)) known->second.push_back(node);
  }
  return known->second;
}

}  // namespace truewheel
