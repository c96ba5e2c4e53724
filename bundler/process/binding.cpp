#include "bundler/process/binding.h"

#include <algorithm>

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/abi/python_exports.h"
#include "bundler/policy/symbol_prefixes.h"
#include "bundler/policy/system_exports.h"
#include "formats/elf/mangling.h"

namespace truewheel {
namespace {

/// glibc 2.34 moved the small libraries into libc, and every Python links them and libm.
bool is_in_every_process(std::string_view library, bool in_interpreter) {
  constexpr std::string_view of_libc[] = {"libc.so",         "libc.so.6",  "libdl.so.2",
                                          "libpthread.so.0", "librt.so.1", "libutil.so.1"};
  return contains(of_libc, library) || library.starts_with("ld") || (in_interpreter && library == "libm.so.6");
}

bool brings_system_library(const LoadNode& node, std::string_view library) {
  if (node.source != LoadNode::Source::system) return false;
  if (node.name == "libstdc++.so.6" && library == "libgcc_s.so.1") return true;
  return node.name == library ||
         (library == "libm.so.6" && (node.name == "libstdc++.so.6" || node.name == "libmvec.so.1"));
}

class Lookup {
 public:
  Lookup(const LoadNode& user, const Import& import, const Target& target)
      : user_(user), import_(import), target_(target), version_(version_asked(*user.elf, import, target.libc)) {}

  bool succeeds_in(const LoadNodes& scope, bool in_interpreter) const {
    const auto reads_as_met = [&](const LoadNode* node) {
      return node->elf != nullptr && meets_import(*node->elf, *user_.elf, import_, target_.libc);
    };
    const auto is_taken_as_met = [&](const LoadNode* node) { return node->elf == nullptr && is_met_by_unread(*node); };
    return std::ranges::any_of(scope, reads_as_met) || is_met_by_system(scope, in_interpreter) ||
           std::ranges::any_of(scope, is_taken_as_met);
  }

 private:
  bool is_met_by_system(const LoadNodes& scope, bool in_interpreter) const {
    const std::string_view libc = target_.libc == Libc::musl ? "libc.so" : "libc.so.6";
    if (version_ == nullptr && !is_mangled(import_.name) && !has_export_table(target_, libc)) return true;
    return std::ranges::any_of(system_exports(target_, import_.name), [&](const SystemExport& symbol) {
      if (version_ != nullptr ? symbol.version != version_->version : !symbol.is_default) return false;
      return is_in_every_process(symbol.library, in_interpreter) ||
             std::ranges::any_of(scope,
                                 [&](const LoadNode* node) { return brings_system_library(*node, symbol.library); });
    });
  }

  bool is_met_by_unread(const LoadNode& node) const {
    if (node.source == LoadNode::Source::python) return is_interpreter_symbol(import_.name);
    const bool is_system = node.source == LoadNode::Source::system;
    const bool is_tabled = is_system && has_export_table(target_, node.name);
    if (version_ != nullptr) {
      return base_name(version_->library) == node.name && !(is_tabled && is_tabled_version(target_, version_->version));
    }
    if (is_tabled) return false;
    // With no table for the architecture, only libstdc++ has C++ names.
    return may_define(node.name, import_.name)
        .value_or(is_system && is_mangled(import_.name) == (node.name == "libstdc++.so.6"));
  }

  const LoadNode& user_;
  const Import& import_;
  const Target& target_;
  const VersionNeed* version_;
};

/// Most imports are met by the file's own needs, whoever loads it.
std::vector<const Import*> imports_left_to_root(const LoadNode& user, const Target& target) {
  std::vector<const Import*> left;
  for (const Import& import : user.elf->imports) {
    if (import.is_required() && !Lookup(user, import, target).succeeds_in(user.needs, false)) left.push_back(&import);
  }
  return left;
}

}  // namespace

std::vector<UnboundImport> unbound_imports(const WheelContents& wheel, const LoadGraph& graph) {
  const Resolution& resolution = graph.resolution();
  std::unordered_map<const Binary*, std::vector<const Import*>> left;
  for (const Binary* binary : resolution.binaries) {
    left[binary] = imports_left_to_root(graph.node_of(*binary), resolution.target);
  }
  PythonExports pythons(wheel, resolution.target);
  std::vector<UnboundImport> unbound;
  for (const Binary* root : resolution.roots) {
    const bool in_interpreter = !root->is_started();
    const bool is_module = root->is_extension_module();
    const LoadNodes scope = scope_of(graph.node_of(*root));
    for (const LoadNode* user : scope) {
      for (const Import* import : left[user->binary]) {
        const bool is_pythons = in_interpreter && is_interpreter_symbol(import->name);
        const auto python = is_pythons && is_module ? pythons.lacking(root->member, import->name) : std::nullopt;
        if (is_pythons && !python) continue;
        if (Lookup(*user, *import, resolution.target).succeeds_in(scope, in_interpreter)) continue;
        unbound.push_back({user, import, scope.front(), python.value_or("")});
      }
    }
  }
  return unbound;
}

const VersionNeed* version_asked(const ElfFile& user, const Import& import, Libc libc) {
  return libc == Libc::musl ? nullptr : user.version_of(import);
}

bool meets_import(const ElfFile& library, const ElfFile& user, const Import& import, Libc libc) {
  const VersionNeed* version = version_asked(user, import, libc);
  return library.exports.meets(import.name, version != nullptr ? std::string_view(version->version) : "", libc);
}

}  // namespace truewheel
