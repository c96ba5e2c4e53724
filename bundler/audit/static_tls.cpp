// Initial-exec code reaches thread-local data at a fixed distance from the thread pointer. The whole PT_TLS block of
// the file that defines the data must then lie in the area that is laid out when a process starts, called static TLS.
//   - glibc leaves 1,664 bytes of it for all the files that are opened later. Two libraries with 1,000 bytes each load
//     alone, and a module that needs both fails with "cannot allocate memory in static TLS block".
//   - musl leaves none: "initial-exec TLS resolves to dynamic definition".
// What a program needs is loaded at its start, and has no limit.
// Sources: glibc's dl-tls.c, and `_dl_try_allocate_static_tls` in its dl-reloc.c; `do_relocs` in musl's dynlink.c.
// glibc's limit was measured on x86-64 and aarch64 only.
#include "bundler/audit/static_tls.h"

#include <elf.h>

#include <algorithm>
#include <set>

#include "base/text/text.h"
#include "bundler/policy/system_exports.h"

namespace truewheel {
namespace {

constexpr uint64_t glibc_tls_reserve = 1664;
/// No block may ask for more. The area is rounded up to this at most, so some Pythons have up to 63 bytes more to give.
constexpr uint64_t glibc_tls_alignment = 64;

const Segment* tls_block_of(const LoadNode& node) {
  const Segment* block = node.elf != nullptr ? node.elf->segment(PT_TLS) : nullptr;
  return block != nullptr && block->memory_size > 0 ? block : nullptr;
}

/// Null when the definition is the system's, or may be in a file that was not read.
const LoadNode* definer_of(const Import& import, const LoadNodes& scope, const Target& target) {
  if (!system_exports(target, import.name).empty()) return nullptr;
  for (const LoadNode* node : scope) {
    if (node->elf != nullptr && !node->elf->exports.named(import.name).empty()) return node;
  }
  return nullptr;
}

/// The files of the scope whose blocks must be in static TLS, in its order.
LoadNodes static_tls_owners(const LoadNodes& scope, const Target& target) {
  std::set<const LoadNode*> owners;
  for (const LoadNode* node : scope) {
    if (node->elf == nullptr) continue;
    if (node->elf->has_static_tls) owners.insert(node);
    for (const Import& import : node->elf->imports) {
      if (import.static_tls) owners.insert(definer_of(import, scope, target));
    }
  }
  LoadNodes found = scope;
  std::erase_if(found, [&](const LoadNode* node) { return !owners.contains(node) || tls_block_of(*node) == nullptr; });
  return found;
}

/// Allocators, sanitizers and profilers stand in for functions of the libc, which works only through `LD_PRELOAD`.
bool is_made_for_preloading(const Binary& binary, const Target& target) {
  bool replaces_libc = false;
  binary.elf->exports.for_each([&](const Export& symbol) {
    if (replaces_libc || symbol.name.starts_with('_')) return;  // Old linkers export `_init` from every file.
    replaces_libc = std::ranges::any_of(system_exports(target, symbol.name),
                                        [](const SystemExport& place) { return place.library.starts_with("libc.so"); });
  });
  return replaces_libc;
}

std::set<const LoadNode*> loaded_by_programs(const LoadGraph& graph) {
  std::set<const LoadNode*> loaded;
  for (const Binary* root : graph.resolution().roots) {
    if (!root->is_started()) continue;
    for (const LoadNode* node : scope_of(graph.node_of(*root))) loaded.insert(node);
  }
  return loaded;
}

/// The end of a sentence about those blocks, or nothing when the loader may take them.
std::optional<std::string> why_refused(const LoadNodes& owners, Libc libc) {
  if (owners.empty()) return std::nullopt;
  if (libc == Libc::musl) return "musl has no room for any";
  uint64_t total = 0;
  for (const LoadNode* owner : owners) {
    const Segment& block = *tls_block_of(*owner);
    if (block.alignment > glibc_tls_alignment) {
      return fmt::format("glibc aligns it to {} bytes at most, not {}", glibc_tls_alignment, block.alignment);
    }
    total += std::min<uint64_t>(block.memory_size, UINT32_MAX);
  }
  if (total < glibc_tls_reserve + glibc_tls_alignment) return std::nullopt;
  return fmt::format("glibc has room for {} bytes", glibc_tls_reserve);
}

void report_static_tls(const Binary& root, const LoadNodes& owners, const std::string& reason, Findings& findings) {
  std::vector<std::string> blocks;
  for (const LoadNode* owner : owners) {
    blocks.push_back(fmt::format("{} in {}", counted(tls_block_of(*owner)->memory_size, "byte", "bytes"),
                                 owner->binary == &root ? "itself" : owner->label()));
  }
  const std::string message =
      fmt::format("`{}` cannot be opened: it needs static TLS for initial-exec thread-local data ({}), and {}",
                  root.member, join(blocks, ", "), reason);
  Finding& finding = findings.add(root.optional ? FindingCode::optional_unmet : FindingCode::static_tls, root.member,
                                  message, {"static TLS"});
  finding.remedy = kind_of(FindingCode::static_tls).remedy;
  for (const LoadNode* owner : owners) finding.cause += owner->label();
}

}  // namespace

void audit_static_tls(const LoadGraph& graph, ImportOrder& order, Findings& findings) {
  const Target& target = graph.resolution().target;
  const std::set<const LoadNode*> of_programs = loaded_by_programs(graph);
  for (const Binary* root : graph.resolution().roots) {
    if (root->is_started()) continue;
    LoadNodes owners = static_tls_owners(scope_of(graph.node_of(*root)), target);
    if (!why_refused(owners, target.libc)) continue;
    const bool is_in_python = root->is_extension_module() || order.arrival_of(*root).opener == Arrival::Opener::python;
    // Another library may be the plugin of one of the wheel's programs.
    if (!is_in_python) std::erase_if(owners, [&](const LoadNode* owner) { return of_programs.contains(owner); });
    const std::optional<std::string> reason = why_refused(owners, target.libc);
    if (reason && (is_in_python || !is_made_for_preloading(*root, target))) {
      report_static_tls(*root, owners, *reason, findings);
    }
  }
}

}  // namespace truewheel
