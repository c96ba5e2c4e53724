#include "bundler/audit/dlopen.h"

#include <fmt/core.h>

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/audit/declarations.h"
#include "bundler/audit/dlopen_remedy.h"
#include "bundler/contents/member_places.h"
#include "bundler/machine/declared_search.h"
#include "bundler/resolve/mentions.h"

namespace truewheel {
namespace {

class Suppliers {
 public:
  Suppliers(const Resolution& resolution, const Target& target, const Manifest& manifest)
      : target_(target), manifest_(manifest), is_for_repair_(resolution.is_for_repair) {
    for (const Binary* binary : resolution.binaries) {
      if (!binary->member.empty()) {
        folders_.emplace(base_name(binary->member), installed_folder(binary->member));
      }
      if (binary->declaration != nullptr) known_.insert(base_name(binary->member));
      for (const Need& need : binary->needs) add_linked(need);
    }
    for (const LibraryRule& library : manifest.libraries) {
      if (library.injected) continue;  // It must be within reach.
      known_.insert({library.name, base_name(library.member)});
      known_.insert(library.aliases.begin(), library.aliases.end());
    }
  }

  bool supplies(const std::string& name, const Binary& opener) const {
    const auto is_met = [&](const Opening& opening) { return opening.name == name && is_sure(opening); };
    return known_.contains(name) || is_opened_on_users_system(name, target_, manifest_) ||
           manifest_.sibling_with(name) != nullptr || std::ranges::any_of(opener.opens, is_met) ||
           is_within_reach(name, opener);
  }

  bool supplies_any(const std::vector<std::string>& names, const Binary& opener) const {
    return std::ranges::any_of(names, [&](const std::string& name) { return supplies(name, opener); });
  }

  /// Wherever it lies in the wheel.
  bool has_any(const std::vector<std::string>& names) const {
    return std::ranges::any_of(names, [&](const std::string& name) { return folders_.contains(name); });
  }

 private:
  /// A name that something links is loaded already, or else is reported as a need. glibc knows it by its SONAME too.
  void add_linked(const Need& need) {
    const Binary* library = need.binary;
    const bool has_place = library != nullptr && !library->member.empty();
    if (!has_place || base_name(library->member) == need.name) known_.insert(need.name);
    if (!has_place || target_.libc != Libc::glibc || !library->elf->soname) return;
    if (library->is_member() || library->is_opened_by_soname) known_.insert(*library->elf->soname);
  }

  /// A repair makes a way to what it has resolved, if the library can have that name.
  bool is_sure(const Opening& opening) const {
    const Binary* library = opening.binary;
    if (library == nullptr) return opening.supplier != Supplier::missing;
    if (!is_for_repair_) return opening.reached;
    return library->opened_as.empty() ? library->member.empty() || library->kind != Binary::Kind::needed_library
                                      : library->opened_as == opening.name;
  }

  /// Through the file's own search path, or the DT_RPATH of the file that loads it.
  bool is_within_reach(const std::string& name, const Binary& opener) const {
    const Binary* loader = opener.elf->runpath ? nullptr : opener.needed_by;
    const auto [first, last] = folders_.equal_range(name);
    return std::any_of(first, last, [&](const auto& place) {
      return has_path_to(opener, place.second) ||
             (loader != nullptr && !loader->elf->runpath && has_path_to(*loader, place.second));
    });
  }

  const Target& target_;
  const Manifest& manifest_;
  bool is_for_repair_;
  std::set<std::string> known_;
  std::multimap<std::string, std::string> folders_;
};

/// The names that a file would not find, but for those that a note requires and that are nowhere.
struct UnsuppliedNames {
  std::vector<std::string> opened;  // Companions, and what a note requires or recommends.
  std::vector<std::string> mentioned;
  std::vector<std::string> suggested;

  std::vector<std::string> to_warn_of() const {
    std::vector<std::string> names = opened;
    names.insert(names.end(), mentioned.begin(), mentioned.end());
    return names;
  }
};

bool is_required_and_missing(const Opening& opening) {
  return opening.evidence == Opening::Evidence::note && opening.supplier == Supplier::missing;
}

bool holds_version_of(const std::string& name, const Binary& binary) {
  return std::ranges::find(binary.dlopen_names, name_without_version(name), name_without_version) !=
         binary.dlopen_names.end();
}

UnsuppliedNames unsupplied_names(const Binary& binary, const Suppliers& suppliers) {
  UnsuppliedNames names;
  // Code tries several versions of a name, so one version that is accounted for does for them all.
  std::set<std::string> settled;
  for (const Opening& opening : binary.opens) {
    if (opening.evidence == Opening::Evidence::mention) continue;
    settled.insert(name_without_version(opening.name));
    if (suppliers.supplies(opening.name, binary) || is_required_and_missing(opening)) continue;
    // What the wheel has may be opened by its path, as MKL's kernels are, so only the held name tells against it.
    if (opening.binary == nullptr || (opening.evidence == Opening::Evidence::note && !opening.binary->is_member())) {
      add_unique(names.opened, opening.name);
    } else if (opening.evidence == Opening::Evidence::companion && holds_version_of(opening.name, binary)) {
      names.mentioned.push_back(opening.name);
    }
  }
  for (const DlopenNote& note : binary.elf->dlopen_notes) {
    for (const std::string& name : note.names) settled.insert(name_without_version(name));
    if (note.priority == DlopenNote::Priority::required || suppliers.has_any(note.names) ||
        suppliers.supplies_any(note.names, binary))
      continue;
    add_unique(note.priority == DlopenNote::Priority::suggested ? names.suggested : names.opened, note.names.front());
  }
  for (const std::string& name : binary.dlopen_names) {
    if (suppliers.supplies(name, binary)) settled.insert(name_without_version(name));
  }
  std::ranges::copy_if(binary.dlopen_names, std::back_inserter(names.mentioned),
                       [&](const std::string& name) { return !settled.contains(name_without_version(name)); });
  std::ranges::sort(names.mentioned);
  std::erase_if(names.suggested, [&](const std::string& name) { return contains(names.opened, name); });
  return names;
}

std::string unsupplied_text(const Binary& binary, const UnsuppliedNames& names) {
  const std::string& label = binary.label();
  if (names.opened.empty()) {
    return fmt::format("`{}` calls `dlopen` and names {}, which nothing supplies", label, join_quoted(names.mentioned));
  }
  return fmt::format("`{}` opens {} at run time{}, which nothing supplies", label, join_quoted(names.opened),
                     names.mentioned.empty() ? "" : ", and names " + join_quoted(names.mentioned));
}

void audit_filtees(const Binary& binary, const Suppliers& suppliers, Findings& findings) {
  for (const std::string& filtee : binary.elf->filtees) {
    if (suppliers.supplies(filtee, binary)) continue;
    findings
        .add(FindingCode::library_missing, binary.member,
             fmt::format("`{}` is a filter for `{}`, which nothing supplies", binary.label(), filtee), {filtee})
        .remedy =
        fmt::format("A filter's library must keep its name: repair with `--include {}`, or exclude it.", filtee);
  }
}

void audit_required_names(const Binary& binary, const Suppliers& suppliers, bool is_for_repair, Findings& findings) {
  for (const Opening& opening : binary.opens) {
    if (!is_required_and_missing(opening) || suppliers.supplies_any(opening.alternatives, binary)) continue;
    Finding& finding =
        findings.add(binary.optional ? FindingCode::optional_unmet : FindingCode::library_missing, binary.member,
                     fmt::format("the `.note.dlopen` of `{}` requires `{}`, which nothing supplies", binary.label(),
                                 join(opening.alternatives, "` or `")),
                     {opening.name});
    if (!is_for_repair || binary.optional) continue;
    finding.remedy = fmt::format(
        "{}\nInstall it, or add its folder to `LD_LIBRARY_PATH`; if the user's system supplies it, pass `--exclude "
        "{}`.",
        searched_lines(opening.searched), opening.name);
  }
}

void audit_suggested_names(const Binary& binary, const std::vector<std::string>& names, Findings& findings) {
  if (names.empty()) return;
  Finding& finding = findings.add(
      FindingCode::undeclared_dlopen, binary.member,
      fmt::format("the `.note.dlopen` of `{}` suggests {}, which nothing supplies", binary.label(), join_quoted(names)),
      names);
  finding.milder = Severity::note;
  finding.remedy = "The file works without what it suggests. A `[[library]]` in the manifest bundles it.";
}

}  // namespace

void audit_dlopen(const Resolution& resolution, const Target& target, const Manifest& manifest, Findings& findings) {
  const Suppliers suppliers(resolution, target, manifest);
  std::vector<std::pair<const Binary*, UnsuppliedNames>> openers;
  std::vector<std::string> all_mentioned;
  for (const Binary* binary : resolution.binaries) {
    audit_filtees(*binary, suppliers, findings);
    audit_required_names(*binary, suppliers, resolution.is_for_repair, findings);
    UnsuppliedNames names = unsupplied_names(*binary, suppliers);
    audit_suggested_names(*binary, names.suggested, findings);
    if (names.opened.empty()) {
      for (const std::string& name : names.mentioned) add_unique(all_mentioned, name);
    }
    if (!names.to_warn_of().empty()) openers.emplace_back(binary, std::move(names));
  }
  std::string joint_remedy;
  for (const auto& [binary, names] : openers) {
    Finding& finding = findings.add(FindingCode::undeclared_dlopen, binary->member, unsupplied_text(*binary, names),
                                    names.to_warn_of());
    finding.remedy = dlopen_remedy(*binary, names.to_warn_of(), std::max<size_t>(names.opened.size(), 1));
    if (names.opened.empty() && joint_remedy.empty()) joint_remedy = dlopen_remedy(*binary, all_mentioned, 1);
    finding.joint_remedy = names.opened.empty() ? joint_remedy : finding.remedy;
  }
}

}  // namespace truewheel
