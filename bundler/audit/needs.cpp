#include "bundler/audit/needs.h"

#include <algorithm>
#include <set>

#include "base/errors/error.h"
#include "bundler/resolve/siblings.h"
#include "formats/elf/symbol_versions.h"

namespace truewheel {
namespace {

/// The libraries that importing an extension module loads. A plugin that is opened later finds them there.
std::set<const Binary*> loaded_by_imports(const Resolution& resolution) {
  std::vector<const Binary*> pending;
  std::ranges::copy_if(resolution.binaries, std::back_inserter(pending), &Binary::is_extension_module);
  std::set<const Binary*> loaded(pending.begin(), pending.end());
  while (!pending.empty()) {
    const Binary* binary = pending.back();
    pending.pop_back();
    for (const Need& need : binary->needs) {
      if (need.binary != nullptr && need.reached && loaded.insert(need.binary).second) pending.push_back(need.binary);
    }
  }
  return loaded;
}

void audit_versions(const Binary& binary, const Need& need, Libc libc, Findings& findings) {
  for (const std::string& version : missing_versions(*binary.elf, need.name, *need.binary->elf, libc)) {
    findings.add(FindingCode::library_version, binary.member,
                 fmt::format("`{}` needs the symbol version `{}`, which `{}` lacks", binary.member, version,
                             need.binary->member),
                 {version});
  }
}

/// What has loaded the library, if something has on every way to `user`.
std::optional<std::string> earlier_loader(const LoadNode& user, const std::string& name, LoadGraph& graph,
                                          ImportOrder& order) {
  const Libc libc = graph.resolution().target.libc;
  const auto loader_among = [&](const std::vector<EarlierLoad>& loaded) {
    const auto load = std::ranges::find_if(loaded, [&](const EarlierLoad& any) { return any.answers(name, libc); });
    return load == loaded.end() ? std::nullopt : std::optional(load->cause);
  };
  std::optional<std::string> cause;
  for (const Binary* root : graph.roots_loading(user)) {
    cause = loader_among(order.loaded_early(*root));
    if (!cause) cause = loader_among(order.loaded_before(*root));
    if (!cause) break;
  }
  return cause;
}

class NeedsAudit {
 public:
  NeedsAudit(LoadGraph& graph, ImportOrder& order, Findings& findings)
      : graph_(graph), order_(order), findings_(findings), imported_(loaded_by_imports(graph.resolution())) {}

  void audit(const Binary& binary) {
    for (const Need& need : binary.needs) {
      if (need.binary != nullptr) audit_versions(binary, need, graph_.resolution().target.libc, findings_);
      audit_supplier(binary, need);
    }
  }

 private:
  Finding& report(FindingCode code, const Binary& binary, const Need& need, const std::string& which) {
    return findings_.add(binary.optional ? FindingCode::optional_unmet : code, binary.member,
                         fmt::format("`{}` needs `{}`{}", binary.member, need.name, which), {need.name});
  }

  void audit_supplier(const Binary& binary, const Need& need) {
    if (need.supplier == Supplier::missing) {
      report(FindingCode::library_missing, binary, need, ", which nothing supplies");
    } else if (need.supplier == Supplier::driver) {
      report(FindingCode::library_missing, binary, need, ", a driver library that is not excluded");
    } else if (need.supplier == Supplier::python) {
      report(binary.in_interpreter ? FindingCode::libpython_needed : FindingCode::libpython_program, binary, need, "");
    } else if (!need.reached && (need.binary != nullptr || need.sibling != nullptr)) {
      audit_unreached(binary, need);
    }
  }

  void audit_unreached(const Binary& binary, const Need& need) {
    if (const auto cause = earlier_loader(graph_.node_of(binary), need.name, graph_, order_)) {
      const std::string message =
          fmt::format("`{}` has no search path to `{}`, but {} loads it first", binary.member, need.name, *cause);
      findings_.add(FindingCode::import_order, binary.member, message, {need.name}).cause = *cause;
      return;
    }
    const bool preloaded = !binary.elf->is_program() && !imported_.contains(&binary) && imported_.contains(need.binary);
    const std::string place = need.binary != nullptr ? "`" + need.binary->member + "`" : folder_label(*need.sibling);
    const char* musl_remark =
        binary.search_path.is_void ? ": musl ignores a path that has any token but `$ORIGIN`" : "";
    report(preloaded ? FindingCode::needs_preload : FindingCode::library_unreachable, binary, need,
           ", but no search path leads to " + place + musl_remark);
  }

  LoadGraph& graph_;
  ImportOrder& order_;
  Findings& findings_;
  const std::set<const Binary*> imported_;
};

}  // namespace

void audit_needs(LoadGraph& graph, ImportOrder& order, Findings& findings) {
  NeedsAudit needs(graph, order, findings);
  for (const Binary* binary : graph.resolution().binaries) needs.audit(*binary);
}

}  // namespace truewheel
