// Each need is judged by the answer that the loader gave it:
//
//   a library                            it may lack a version, or `LD_LIBRARY_PATH` may have put it before another
//   a file that cannot be loaded         `unloadable`
//   none, and it is NVIDIA's driver      `driver-absent`
//   none, but one is installed           `library-unreachable`, unless something may have loaded it by then
//   none                                 `library-missing`, unless a distribution whose files are not known may have it
//
// A failure is an error only if it stops something essential (see loading/essential.h), and is otherwise a note.
#include "runtime/doctor/load_audit.h"

#include <algorithm>
#include <tuple>

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/policy/special_libraries.h"
#include "formats/elf/mangling.h"
#include "formats/elf/symbol_versions.h"
#include "runtime/doctor/lenders.h"

namespace truewheel {
namespace {

/// One answer to one need, with every load that gets it. They are charged to the needer's owner or, for a library of
/// the machine, to the root's.
struct Occurrence {
  const Installed* charged;
  Link link;
  std::vector<const Load*> loads;

  /// The start of a sentence about it.
  std::string needs() const { return fmt::format("`{}` needs `{}`", link.needer->name(), *link.name); }
};

std::vector<Occurrence> occurrences_in(const MachineLoader& loader, const WheelFindings& audited) {
  std::vector<Occurrence> found;
  std::map<std::tuple<const Installed*, const std::string*, const DiskFile*, const DiskFile*, const DiskFile*>, size_t>
      places;
  for (const Load& load : loader.loads()) {
    for (const Link& link : load.links) {
      const Installed* charged = link.needer->owner != nullptr ? link.needer->owner : load.root->owner;
      if (!audited.contains(charged)) continue;
      const auto [place, is_new] =
          places.try_emplace({charged, link.name, link.library, link.shadowed, link.forestalled}, found.size());
      if (is_new) found.push_back({charged, link});
      found[place->second].loads.push_back(&load);
    }
  }
  return found;
}

bool are_copies(const DiskFile& left, const DiskFile& right) {
  if (left.elf->size != right.elf->size || left.elf->build_id != right.elf->build_id) return false;
  return !left.elf->build_id.empty() || same_file(left.path, right.path) ||
         same_bytes(File::open(left.path), File::open(right.path));
}

/// The imports that the shadowed file would have met, and that nothing now does.
std::vector<std::string> symbols_lost(const Occurrence& occurrence, Libc libc) {
  const ElfFile& user = *occurrence.link.needer->elf;
  const Load intended{.scope = {occurrence.link.shadowed}};
  std::vector<std::string> lost;
  for (const Import& import : user.imports) {
    const auto meets = [&](const Load* load) { return load->meets(user, import, libc); };
    if (import.is_required() && meets(&intended) && !std::ranges::all_of(occurrence.loads, meets)) {
      lost.push_back(import.name);
    }
  }
  return lost;
}

std::string remedy_for_absence(const Installed& borrower, const Environment& environment) {
  const std::vector<std::string> absent = absent_requirements(borrower, environment);
  const std::string remedy = "Install the distribution or the system package that has it.";
  return absent.empty() ? remedy : remedy + " Required, and not installed: " + join_quoted(absent) + ".";
}

class LoadAudit {
 public:
  LoadAudit(const Environment& environment, const WheelFindings& of_wheels, Essentials& essentials,
            Diagnosis& diagnosis)
      : environment_(environment), of_wheels_(of_wheels), diagnosis_(diagnosis), essentials_(essentials) {}

  void audit(const Occurrence& occurrence) {
    const Link& link = occurrence.link;
    if (link.library != nullptr) {
      // By then an import has loaded an installed library of that name, so the search is never made.
      if (link.is_earlier || !is_told(occurrence, FindingCode::import_order, *link.name)) audit_found(occurrence);
    } else if (link.obstacle != nullptr) {
      audit_obstacle(occurrence);
    } else if (is_nvidia_driver(*link.name)) {
      add(FindingCode::driver_absent, occurrence, occurrence.needs() + ", and this machine has no NVIDIA driver");
    } else if (const auto copies = environment_.loader.installed_as(base_name(*link.name)); !copies.empty()) {
      audit_unreached(occurrence, copies);
    } else if (!is_libpython(*link.name) || environment_.loader.interpreter() != nullptr) {
      report_absent(occurrence);
    }
  }

 private:
  Libc libc() const { return environment_.loader.target().libc; }

  Finding& add(FindingCode code, const Occurrence& occurrence, const std::string& message) {
    return diagnosis_[occurrence.charged].add(code, occurrence.link.needer->name(), message, {*occurrence.link.name});
  }

  /// An error if it keeps something essential from loading, and else a note.
  void add_failure(FindingCode code, const Occurrence& occurrence, const std::string& message, std::string_view remedy,
                   const std::string& cause = "") {
    const auto is_essential = [&](const Load* load) { return essentials_.is_essential(*load->root); };
    if (std::ranges::any_of(occurrence.loads, is_essential)) {
      Finding& finding = add(code, occurrence, message);
      finding.remedy = remedy;
      finding.cause = cause;
    } else {
      Finding& finding = add(FindingCode::plugin_unmet, occurrence, message);
      finding.cause = kind_of(code).name;
      if (occurrence.link.is_by_variable) finding.remedy = "No import is known to need it. " + std::string(remedy);
    }
  }

  /// Whether the audit of the wheel has said so already.
  bool is_told(const Occurrence& occurrence, FindingCode code, std::string_view name) const {
    return std::ranges::any_of(of_wheels_.at(occurrence.charged), [&](const Finding& finding) {
      const auto names_it = [&](const std::string& subject) { return has_text(subject, name); };
      return finding.code == code && finding.member == occurrence.link.needer->recorded &&
             std::ranges::any_of(finding.subjects, names_it);
    });
  }

  static std::string found_library(const Link& link) {
    return link.library->label() + (link.is_by_variable ? ", found through `LD_LIBRARY_PATH`," : "");
  }

  static std::string_view remedy_for(const Link& link) {
    if (link.is_by_variable) return kind_of(FindingCode::library_shadowed).remedy;
    return link.library->owner != nullptr ? "Install versions of the two that were built for each other."
                                          : "Install a newer build of that library, or an older one of the wheel.";
  }

  void audit_found(const Occurrence& occurrence) {
    const Link& link = occurrence.link;
    if (link.forestalled != nullptr) note_forestalled(occurrence, *link.library, *link.forestalled);
    if (link.shadowed != nullptr && may_be_forestalled(occurrence)) {
      note_forestalled(occurrence, *link.shadowed, *link.library);
      return;
    }
    const auto report_lack = [&](FindingCode code, const std::string& what) {
      add_failure(code, occurrence,
                  fmt::format("`{}` needs {}, which {} lacks", link.needer->name(), what, found_library(link)),
                  remedy_for(link));
    };
    const std::vector<std::string> versions =
        missing_versions(*link.needer->elf, *link.name, *link.library->elf, libc());
    if (!versions.empty()) report_lack(FindingCode::library_version, "the symbol version " + join_quoted(versions));

    if (link.shadowed == nullptr || are_copies(*link.library, *link.shadowed)) return;
    add(FindingCode::library_shadowed, occurrence,
        fmt::format("`{}` gets `{}` through `LD_LIBRARY_PATH`, in place of {}", link.needer->name(),
                    link.library->name(), link.shadowed->label()));
    const std::vector<std::string> lost = symbols_lost(occurrence, libc());
    if (lost.empty() || !versions.empty()) return;
    const std::string others = lost.size() > 1 ? " and " + counted(lost.size() - 1, "other", "others") : "";
    report_lack(FindingCode::symbol_missing, fmt::format("the symbol `{}`{}", readable_symbol(lost.front()), others));
  }

  bool may_be_forestalled(const Occurrence& occurrence) {
    const auto opens_it = [&](const Load* load) {
      return essentials_.may_open_first(*occurrence.link.shadowed, *load->root);
    };
    return !environment_.loader.is_settled(occurrence.link) && std::ranges::all_of(occurrence.loads, opens_it);
  }

  void note_forestalled(const Occurrence& occurrence, const DiskFile& installed, const DiskFile& of_variable) {
    if (are_copies(installed, of_variable)) return;
    add(FindingCode::import_order, occurrence,
        fmt::format("`{}` gets {} only if the package has loaded it first: `LD_LIBRARY_PATH` leads to `{}`",
                    occurrence.link.needer->name(), installed.label(), of_variable.name()))
        .remedy = "Nothing is wrong if it does. Importing the package shows it.";
  }

  /// For a library that the search does not find.
  void add_unless_hidden(FindingCode code, const Occurrence& occurrence, const std::string& message,
                         std::string_view remedy, const std::string& cause = "") {
    if (const Installed* lender = unread_lender(occurrence)) {
      Finding& finding = add(FindingCode::distribution_unread, occurrence,
                             fmt::format("{}, which was not found, but may come from {}, whose files are not known",
                                         occurrence.needs(), lender->label()));
      finding.remedy = "Nothing is wrong if that distribution loads it first. Importing the package shows it.";
      finding.cause = lender->label();
    } else {
      add_failure(code, occurrence, message, remedy, cause);
    }
  }

  /// One that the borrower requires or imports. What the tag promises is for the machine to have.
  const Installed* unread_lender(const Occurrence& occurrence) {
    const std::string& name = *occurrence.link.name;
    if (most_lenient_policy(environment_.loader.target()).allows_library(name)) return nullptr;
    for (const Installed& other : environment_.installed) {
      if (other.unread.empty()) continue;
      const std::string module = replace_all(other.distribution.name, "-", "_");
      PythonCode& code = essentials_.code_of(*occurrence.charged);
      const bool is_used = required_by(*occurrence.charged).contains(&other) || code.mentions("import " + module) ||
                           code.mentions("from " + module);
      if (&other != occurrence.charged && is_used && other.may_hide(name)) return &other;
    }
    return nullptr;
  }

  void report_absent(const Occurrence& occurrence) {
    add_unless_hidden(FindingCode::library_missing, occurrence,
                      occurrence.needs() + ", which neither the environment nor this machine has",
                      remedy_for_absence(*occurrence.charged, environment_));
  }

  void audit_obstacle(const Occurrence& occurrence) {
    const Link& link = occurrence.link;
    if (is_told(occurrence, FindingCode::unloadable, *link.name)) return;
    add_failure(FindingCode::unloadable, occurrence,
                fmt::format("{}, and the loader first finds {}, which is no library that it can load",
                            occurrence.needs(), link.obstacle->label()),
                "Install that file again, or keep the loader from it.");
  }

  void audit_unreached(const Occurrence& occurrence, const std::vector<const DiskFile*>& copies) {
    const InstalledSet& required = required_by(*occurrence.charged);
    const auto near =
        std::ranges::find_if(copies, [&](const DiskFile* copy) { return required.contains(copy->owner); });
    const DiskFile& copy = near != copies.end() ? **near : *copies.front();
    const std::string message = fmt::format("{}, but no search path leads to {}", occurrence.needs(), copy.label());
    if (is_excused_by_audit(occurrence)) {
      Occurrence met = occurrence;
      met.link.library = &copy;
      if (copies.size() == 1) audit_found(met);
    } else if (near != copies.end() && may_be_opened_first(occurrence, copy)) {
      Finding& finding = add(FindingCode::import_order, occurrence, message);
      finding.remedy = "The package opens libraries by itself, so it may have loaded this one by then.";
      finding.cause = finding.remedy;
    } else if (base_name(copy.path) != *occurrence.link.name && !has_text(*occurrence.link.name, "/")) {
      report_absent(occurrence);  // No search finds a file by its SONAME.
    } else {
      add_unless_hidden(FindingCode::library_unreachable, occurrence, message,
                        "Import the package that loads that library first, or add its folder to `LD_LIBRARY_PATH`.",
                        copy.owner->label());
    }
  }

  /// The audit's silence is not enough, since it takes all site folders for one: it must have seen an import order.
  bool is_excused_by_audit(const Occurrence& occurrence) const {
    const Link& link = occurrence.link;
    const std::vector<Finding>& findings = of_wheels_.at(occurrence.charged);
    const auto is_error_about_it = [&](const Finding& finding) {
      return finding.is_error() && finding.member == link.needer->recorded && contains(finding.subjects, *link.name);
    };
    if (link.needer->owner == nullptr || std::ranges::any_of(findings, is_error_about_it)) return false;
    const auto is_about_order = [](const Finding& finding) {
      return finding.code == FindingCode::import_order || finding.code == FindingCode::needs_preload;
    };
    return std::ranges::any_of(findings, is_about_order);
  }

  /// Packages that take libraries from other wheels often open them with `ctypes` before they import their modules.
  bool may_be_opened_first(const Occurrence& occurrence, const DiskFile& library) {
    return std::ranges::all_of(occurrence.loads, [&](const Load* load) {
      PythonCode& code = essentials_.code_of(*load->root->owner);
      const bool is_lent_to_module = load->root->is_module() && library.owner != load->root->owner;
      return code.opens_libraries() && (is_lent_to_module || code.mentions(stem_of(library.path)));
    });
  }

  const InstalledSet& required_by(const Installed& installed) {
    const auto [known, is_new] = required_.try_emplace(&installed);
    if (is_new) known->second = all_required_by(installed, environment_.installed);
    return known->second;
  }

  const Environment& environment_;
  const WheelFindings& of_wheels_;
  Diagnosis& diagnosis_;
  Essentials& essentials_;
  std::map<const Installed*, InstalledSet> required_;
};

}  // namespace

void audit_loads(const Environment& environment, const WheelFindings& of_wheels, Essentials& essentials,
                 Diagnosis& diagnosis) {
  LoadAudit audit(environment, of_wheels, essentials, diagnosis);
  for (const Occurrence& occurrence : occurrences_in(environment.loader, of_wheels)) audit.audit(occurrence);
}

}  // namespace truewheel
