#include "bundler/plan/placement.h"

#include <unordered_map>
#include <unordered_set>

#include "base/bytes/digest.h"
#include "base/text/posix_path.h"
#include "bundler/contents/member_places.h"
#include "bundler/plan/linking.h"
#include "bundler/plan/opened_names.h"
#include "formats/python/installed_path.h"

namespace truewheel {
namespace {

/// auditwheel's rule: eight digits of the unedited file's hash go before the first dot of its real name.
std::string hashed_name(const std::string& source, std::string_view sha256) {
  std::string name = base_name(source);
  const std::string mark = "-" + to_hex(sha256).substr(0, 8);
  const size_t dot = std::min(name.find('.'), name.size());
  return name.substr(0, dot).ends_with(mark) ? name : name.insert(dot, mark);
}

bool awaits_place(const Binary* binary) {
  return binary != nullptr && binary->kind == Binary::Kind::needed_library;
}

struct PlacedNeeds {
  bool inside = false;  // Of site-packages.
  bool outside = false;
};

/// Where the libraries are that have their place already, and that the binary needs, also through bundled ones.
PlacedNeeds placed_needs(const Binary& binary) {
  PlacedNeeds found;
  std::vector<const Binary*> pending{&binary};
  std::unordered_set<const Binary*> seen;
  for (size_t next = 0; next < pending.size(); ++next) {
    for_needs_and_openings(*pending[next], [&](const Need& need) {
      if (need.sibling != nullptr) found.inside = true;
      if (need.binary == nullptr || !seen.insert(need.binary).second) return;
      if (awaits_place(need.binary)) {
        pending.push_back(need.binary);
      } else {
        (is_in_site(need.binary->member) ? found.inside : found.outside) = true;
      }
    });
  }
  return found;
}

bool takes_libraries_outside(const Binary& binary) {
  const std::string_view scheme = scheme_path(binary.member).scheme;
  if (awaits_place(&binary) || (scheme != "data" && scheme != "scripts")) return false;
  const PlacedNeeds needs = placed_needs(binary);
  // As with auditwheel, a command moves into site-packages, unless libraries outside hold it back.
  const bool is_command = scheme == "scripts" && binary.elf->is_program() && is_script(installed_path(binary.member));
  const bool moves = is_command && !needs.outside;
  return !needs.inside && !moves;
}

/// Each library that something in site-packages needs, with the first such needer.
std::unordered_map<const Binary*, const Binary*> needed_in_site_packages(const Resolution& resolution) {
  std::vector<const Binary*> pending;
  std::ranges::copy_if(resolution.binaries, std::back_inserter(pending),
                       [](const Binary* binary) { return !awaits_place(binary) && !takes_libraries_outside(*binary); });
  std::unordered_map<const Binary*, const Binary*> needed;
  for (size_t next = 0; next < pending.size(); ++next) {
    for_needs_and_openings(*pending[next], [&](const Need& need) {
      if (awaits_place(need.binary) && needed.emplace(need.binary, pending[next]).second)
        pending.push_back(need.binary);
    });
  }
  return needed;
}

void place_outside_site_packages(Resolution& resolution, const std::string& lib_dir) {
  std::vector<Binary*> pending;
  std::ranges::copy_if(resolution.binaries, std::back_inserter(pending),
                       [](const Binary* binary) { return takes_libraries_outside(*binary); });
  if (pending.empty()) return;
  const std::string folder = in_scheme(pending.front()->member, "data", join_path("libexec", lib_dir));
  const auto also_inside = needed_in_site_packages(resolution);
  std::unordered_map<const Binary*, Binary*> placed;
  for (size_t next = 0; next < pending.size(); ++next) {
    for_needs_and_openings(*pending[next], [&](Need& need) {
      if (!awaits_place(need.binary)) return;
      Binary*& copy = placed[need.binary];
      if (copy == nullptr) {
        copy = need.binary;
        if (also_inside.contains(copy)) {
          copy->needed_by = also_inside.at(copy);
          copy = resolution.binaries.emplace_back(&resolution.storage.emplace_back(*copy));
        }
        copy->member = join_path(folder, base_name(copy->found_at));
        copy->needed_by = pending[next];
        pending.push_back(copy);
      }
      need.binary = copy;
    });
  }
}

bool is_to_be_renamed(const Binary& binary, const Manifest& manifest) {
  if (binary.is_member() || binary.kind == Binary::Kind::declared_file) return false;
  return binary.declaration != nullptr ? binary.declaration->rename : manifest.rename;
}

}  // namespace

bool gets_hashed_name(const Binary& binary, const Manifest& manifest) {
  return is_to_be_renamed(binary, manifest) && binary.opened_as.empty();
}

std::optional<std::string> new_soname(const Binary& binary, const Manifest& manifest) {
  if (!is_to_be_renamed(binary, manifest)) return std::nullopt;
  const std::optional<std::string>& old = binary.elf->soname;
  if (!binary.opened_as.empty() && (!old || old == binary.opened_as || binary.is_opened_by_soname)) return std::nullopt;
  const std::string hashed = hashed_name(binary.source, binary.sha256);
  return old == hashed ? std::nullopt : std::optional(hashed);
}

void place_bundled(Resolution& resolution, const Manifest& manifest, const std::string& lib_dir) {
  choose_opened_names(resolution, manifest);
  place_outside_site_packages(resolution, lib_dir);
  for (Binary* binary : resolution.binaries) {
    if (binary->is_member()) continue;
    if (binary->member.empty()) binary->member = join_path(lib_dir, base_name(binary->found_at));
    if (gets_hashed_name(*binary, manifest)) {
      binary->member = join_path(folder_of(binary->member), hashed_name(binary->source, binary->sha256));
    } else if (!binary->opened_as.empty()) {
      binary->member = join_path(folder_of(binary->member), binary->opened_as);
    }
    binary->declared_search_path = declared_search_path(binary->member, manifest, lib_dir);
  }
}

}  // namespace truewheel
