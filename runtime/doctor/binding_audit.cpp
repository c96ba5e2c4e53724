#include "runtime/doctor/binding_audit.h"

#include <algorithm>

#include "base/system/parallel.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/policy/special_libraries.h"
#include "bundler/policy/symbol_prefixes.h"
#include "bundler/policy/system_exports.h"
#include "bundler/process/binding.h"
#include "formats/elf/mangling.h"

namespace truewheel {
namespace {

struct Unbound {
  const Import* import;
  const Load* load;
};

struct LooseFile {
  const DiskFile* file;
  std::vector<const Load*> loads;
  std::vector<Unbound> unbound;
};

bool has_known_scope(const Load& load) {
  return std::ranges::all_of(load.links, [](const Link& link) { return link.library != nullptr; }) &&
         std::ranges::all_of(load.scope, [](const DiskFile* file) { return file->elf->filtees.empty(); });
}

/// Each file of the audited distributions, with the modules that load it.
std::vector<LooseFile> files_of_modules(const MachineLoader& loader, const InstalledSet& audited) {
  std::vector<LooseFile> files;
  std::map<const DiskFile*, size_t> places;
  for (const Load& load : loader.loads()) {
    if (!load.root->is_module() || !has_known_scope(load)) continue;
    for (const DiskFile* file : load.scope) {
      if (!audited.contains(file->owner)) continue;
      const auto [place, is_new] = places.try_emplace(file, files.size());
      if (is_new) files.push_back({file});
      files[place->second].loads.push_back(&load);
    }
  }
  return files;
}

bool is_in_any_python(const std::string& symbol, const Target& target) {
  const auto is_of_libc = [&](const SystemExport& each) {
    return target.libc == Libc::musl ? each.library == "libc.so" : is_part_of_glibc(std::string(each.library));
  };
  return is_interpreter_symbol(symbol) || std::ranges::any_of(system_exports(target, symbol), is_of_libc);
}

/// Any definition will do, so the libraries that have met imports are tried first: a scope has scores of others.
void find_unbound(LooseFile& loose, const MachineLoader& loader) {
  const ElfFile& user = *loose.file->elf;
  std::vector<const DiskFile*> providers;
  for (const Import& import : user.imports) {
    if (!import.is_required()) continue;
    const auto meets = [&](const DiskFile* file) {
      return meets_import(*file->elf, user, import, loader.target().libc);
    };
    const auto usual = std::ranges::find_if(providers, meets);
    const DiskFile* provider = usual != providers.end() ? *usual : nullptr;
    for (const Load* load : loose.loads) {
      if (provider != nullptr && contains(load->scope, provider)) continue;
      if (const auto found = std::ranges::find_if(load->scope, meets); found != load->scope.end()) {
        provider = *found;
        if (!contains(providers, provider)) providers.push_back(provider);
      } else if (loader.interpreter() != nullptr || !is_in_any_python(import.name, loader.target())) {
        loose.unbound.push_back({&import, load});
      }
    }
  }
}

class BindingJudge {
 public:
  BindingJudge(const MachineLoader& loader, Essentials& essentials, Arrivals& arrivals)
      : loader_(loader), essentials_(essentials), arrivals_(arrivals) {}

  void report(const LooseFile& loose, Findings& findings) {
    const DiskFile& file = *loose.file;
    std::set<const Import*> missing;
    std::optional<Finding> note;
    for (const Unbound& unbound : loose.unbound) {
      const std::string doubt = doubt_about(file, unbound);
      if (doubt.empty() && essentials_.is_essential(*unbound.load->root)) {
        if (missing.insert(unbound.import).second) report_missing(file, *unbound.import, findings);
      } else if (!note) {
        note = {.code = doubt.empty() ? FindingCode::plugin_unmet : FindingCode::symbol_unproven,
                .message = lack_text(file, *unbound.import) + (doubt.empty() ? "" : ", but " + doubt),
                .subjects = {readable_symbol(unbound.import->name)}};
      }
    }
    const auto says_as_much = [&](const Finding& finding) {
      return finding.member == file.recorded &&
             (finding.code == FindingCode::symbol_unproven || finding.code == FindingCode::plugin_unmet);
    };
    if (missing.empty() && note && std::ranges::none_of(findings.all(), says_as_much)) {
      findings.add(note->code, file.recorded, note->message, note->subjects);
    }
  }

 private:
  static std::string lack_text(const DiskFile& file, const Import& import) {
    return fmt::format("`{}` uses `{}`, which {}", file.recorded, readable_symbol(import.name),
                       is_interpreter_symbol(import.name) ? "this Python lacks"
                                                          : "none of the libraries that it gets on this machine has");
  }

  static void report_missing(const DiskFile& file, const Import& import, Findings& findings) {
    Finding& finding = findings.add(FindingCode::symbol_missing, file.recorded, lack_text(file, import),
                                    {readable_symbol(import.name)});
    finding.remedy = is_interpreter_symbol(import.name)
                         ? "Install the distribution again, with the environment's own Python."
                         : "`truewheel lddtree` shows those libraries. One is older than it was built for.";
    finding.cause = finding.remedy;
  }

  /// Why the symbol may be bound all the same, as a clause; or empty.
  std::string doubt_about(const DiskFile& user, const Unbound& unbound) {
    const DiskFile& root = *unbound.load->root;
    const Arrival& arrival = arrivals_.of(root);
    for (const EarlierLoad& earlier : arrival.loaded) {
      const bool is_user = earlier.library->elf == user.elf.get();
      if (is_user || (may_have(*earlier.library, user, *unbound.import) && is_in_scope(earlier, *unbound.load))) {
        return fmt::format("{} loads {} first", earlier.cause, earlier.library->label());
      }
    }
    if (!arrival.unseen_symbols.empty()) return arrival.unseen_symbols;
    for (const Link& link : unbound.load->links) {
      if (may_open_another_first(link, root)) return fmt::format("the package may open another `{}` first", *link.name);
    }
    if (loader_.interpreter() == nullptr && may_be_in_some_python(unbound.import->name)) {
      return "the interpreter is not known, and may have it";
    }
    return "";
  }

  bool may_have(const LoadNode& library, const DiskFile& user, const Import& import) const {
    if (library.elf != nullptr) return meets_import(*library.elf, *user.elf, import, loader_.target().libc);
    if (library.source == LoadNode::Source::python) return false;
    if (library.source == LoadNode::Source::unread || !has_export_table(loader_.target(), library.name)) {
      return may_define(library.name, import.name).value_or(true);
    }
    return std::ranges::any_of(system_exports(loader_.target(), import.name),
                               [&](const SystemExport& each) { return each.library == library.name; });
  }

  /// It is global, or takes the place of a library that the search finds.
  bool is_in_scope(const EarlierLoad& earlier, const Load& load) const {
    return earlier.is_global || std::ranges::any_of(load.links, [&](const Link& link) {
             return earlier.library->elf != nullptr && !loader_.is_settled(link) &&
                    earlier.answers(*link.name, loader_.target().libc);
           });
  }

  bool may_open_another_first(const Link& link, const DiskFile& root) {
    if (loader_.is_settled(link) || is_part_of_glibc(*link.name)) return false;
    if (link.shadowed != nullptr) return essentials_.may_open_first(*link.shadowed, root);
    return link.library->owner == nullptr && essentials_.code_of(*root.owner).may_open(stem_of(*link.name));
  }

  /// Some builds link zlib, expat or libstdc++.
  bool may_be_in_some_python(const std::string& symbol) const {
    const Target& target = loader_.target();
    return !has_export_table(target, target.libc == Libc::musl ? "libc.so" : "libc.so.6") ||
           !system_exports(target, symbol).empty() || symbol.starts_with("XML_");
  }

  const MachineLoader& loader_;
  Essentials& essentials_;
  Arrivals& arrivals_;
};

bool is_failed_or_unused(const DiskFile& file, const Findings& findings) {
  return std::ranges::any_of(findings.all(), [&](const Finding& finding) {
    return finding.member == file.recorded && (finding.is_error() || finding.code == FindingCode::module_unused);
  });
}

}  // namespace

void audit_bindings(const Environment& environment, const InstalledSet& audited, Essentials& essentials,
                    Arrivals& arrivals, Diagnosis& diagnosis) {
  std::vector<LooseFile> files = files_of_modules(environment.loader, audited);
  parallel_for(files.size(), [&](size_t i) { find_unbound(files[i], environment.loader); });
  BindingJudge judge(environment.loader, essentials, arrivals);
  for (const LooseFile& loose : files) {
    if (loose.unbound.empty() || is_failed_or_unused(*loose.file, diagnosis[loose.file->owner])) continue;
    judge.report(loose, diagnosis[loose.file->owner]);
  }
}

}  // namespace truewheel
