#include "bundler/plan/opened_names.h"

#include <tuple>
#include <unordered_map>

#include "base/text/posix_path.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

struct NameInUse {
  bool is_certain = false;
  std::vector<const Binary*> openers;
};

using NamesInUse = std::map<std::string, NameInUse>;

/// The name that certain openers want, then the one that serves the most, then the SONAME.
const NamesInUse::value_type& best_name(const NamesInUse& names, const Binary& library) {
  return *std::ranges::max_element(names, {}, [&](const NamesInUse::value_type& entry) {
    return std::tuple(entry.second.is_certain, entry.second.openers.size(), entry.first == library.elf->soname);
  });
}

/// The names that the openers of `served` do not account for.
NamesInUse names_besides(const NamesInUse& names, const NameInUse& served) {
  NamesInUse others = names;
  std::erase_if(others, [&](const NamesInUse::value_type& entry) {
    return std::ranges::all_of(entry.second.openers,
                               [&](const Binary* opener) { return contains(served.openers, opener); });
  });
  return others;
}

void choose_name_of(Binary& library, const NamesInUse& names, Libc libc) {
  const auto& [name, use] = best_name(names, library);
  library.opened_as = name;
  library.opened_by = use.openers.front();
  if (libc != Libc::glibc || !library.elf->soname) return;
  const NamesInUse others = names_besides(names, use);
  if (others.contains(*library.elf->soname)) {
    library.is_opened_by_soname = true;
  } else if (name == library.elf->soname && !others.empty()) {
    const auto& [other_name, other_use] = best_name(others, library);
    library.opened_as = other_name;
    library.opened_by = other_use.openers.front();
    library.is_opened_by_soname = true;
  }
}

}  // namespace

void choose_opened_names(Resolution& resolution, const Manifest& manifest) {
  std::unordered_map<const Binary*, NamesInUse> uses;
  std::unordered_map<std::string, const Binary*> owners;  // Two builds cannot have one name for a mere mention.
  for (const bool is_certain : {true, false}) {
    for (const Binary* opener : resolution.binaries) {
      for (const Opening& opening : opener->opens) {
        if (opening.binary == nullptr || opening.binary->kind != Binary::Kind::needed_library) continue;
        if (is_certain == (opening.evidence == Opening::Evidence::mention)) continue;
        if (!manifest.rename && opening.name != base_name(opening.binary->found_at)) continue;
        if (owners.emplace(opening.name, opening.binary).first->second != opening.binary && !is_certain) continue;
        NameInUse& use = uses[opening.binary][opening.name];
        use.is_certain = use.is_certain || is_certain;
        use.openers.push_back(opener);
      }
    }
  }
  for (Binary* library : resolution.binaries) {
    if (uses.contains(library)) choose_name_of(*library, uses.at(library), resolution.target.libc);
  }
}

void note_kept_names(const Resolution& resolution, std::vector<Finding>& notes) {
  for (const Binary* library : resolution.binaries) {
    if (library->opened_by == nullptr || (library->opened_as != library->elf->soname && !library->is_opened_by_soname))
      continue;
    const auto is_certain = [&](const Opening& opening) {
      return opening.binary == library && opening.evidence != Opening::Evidence::mention;
    };
    if (std::ranges::any_of(library->opened_by->opens, is_certain)) continue;
    notes.push_back(
        {.code = FindingCode::undeclared_dlopen,
         .member = library->member,
         .message = fmt::format(
             "`{}` keeps its name, which `{}` holds and may open, so another wheel's build of it could take its place",
             *library->elf->soname, library->opened_by->label()),
         .remedy = "If it is never opened by that name, list the name in `optional-plugins`, and it gets a hash.",
         .subjects = {*library->elf->soname},
         .milder = Severity::note});
  }
}

}  // namespace truewheel
