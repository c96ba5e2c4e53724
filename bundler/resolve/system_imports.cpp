#include "bundler/resolve/system_imports.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/policy/system_exports.h"

namespace truewheel {
namespace {

using BinaryLinks = std::multimap<const Binary*, const Binary*>;

void add_all_linked(std::set<const Binary*>& binaries, const BinaryLinks& links) {
  for (std::vector<const Binary*> pending(binaries.begin(), binaries.end()); !pending.empty();) {
    auto [link, end] = links.equal_range(pending.back());
    pending.pop_back();
    for (; link != end; ++link) {
      if (binaries.insert(link->second).second) pending.push_back(link->second);
    }
  }
}

/// A library sees the symbols of all that is loaded with it, so what its users need counts too.
std::set<const Binary*> loaded_with_unread_libraries(const Resolution& resolution) {
  std::set<const Binary*> found;
  BinaryLinks to_needs;
  BinaryLinks to_users;
  for (const Binary* binary : resolution.binaries) {
    if (!binary->elf->filtees.empty()) found.insert(binary);
    for (const Need& need : binary->needs) {
      if (need.binary != nullptr) {
        to_needs.emplace(binary, need.binary);
        to_users.emplace(need.binary, binary);
      } else if (need.supplier != Supplier::system || !has_export_table(resolution.target, base_name(need.name))) {
        found.insert(binary);
      }
    }
  }
  add_all_linked(found, to_users);
  add_all_linked(found, to_needs);
  return found;
}

}  // namespace

std::vector<SystemImport> imports_left_to_system(const Resolution& resolution,
                                                 const std::function<bool(const Import&)>& is_of_interest) {
  const auto is_defined_in_wheel = [&](const Import& import) {
    return std::ranges::any_of(resolution.binaries, [&](const Binary* binary) {
      return binary->elf->exports.meets(import.name, "", resolution.target.libc);
    });
  };
  const std::set<const Binary*> unprovable = loaded_with_unread_libraries(resolution);
  std::vector<SystemImport> found;
  for (const Binary* binary : resolution.binaries) {
    if (unprovable.contains(binary)) continue;
    for (const Import& import : binary->elf->imports) {
      if (import.is_required() && is_of_interest(import) && !is_defined_in_wheel(import)) {
        found.push_back({binary, &import});
      }
    }
  }
  return found;
}

std::vector<LateMuslImport> imports_after_musl(const Resolution& resolution, std::string_view release) {
  const Target musl{resolution.target.architecture, Libc::musl};
  const auto first_release = [&](const Import& import) { return first_musl_with(musl, import.name).value_or(release); };
  const auto is_late = [&](const Import& import) { return compare_naturally(first_release(import), release) > 0; };
  std::vector<LateMuslImport> found;
  for (const auto& [binary, import] : imports_left_to_system(resolution, is_late)) {
    found.push_back({binary, import->name, first_release(*import)});
  }
  return found;
}

}  // namespace truewheel
