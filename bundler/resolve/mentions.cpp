#include "bundler/resolve/mentions.h"

#include <unordered_map>
#include <unordered_set>

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/contents/member_places.h"
#include "bundler/policy/special_libraries.h"
#include "bundler/resolve/wanted_names.h"

namespace truewheel {
namespace {

/// The libraries that are bundled for a need, by the names that lead to them on this machine.
class BundledByName {
 public:
  BundledByName(const Resolution& resolution, SystemLibraries& system) : system_(system) {
    for (const auto& [place, member] : resolution.unloadable) taken_.insert(base_name(member));
    for (Binary* binary : resolution.binaries) {
      if (binary->declaration != nullptr)
        taken_.insert(binary->declaration->aliases.begin(), binary->declaration->aliases.end());
      if (binary->kind != Binary::Kind::needed_library) {
        taken_.insert(base_name(binary->member));
        continue;
      }
      by_source_.emplace(binary->source, binary);
      by_name_[base_name(binary->found_at)].push_back(binary);
      if (binary->elf->soname) by_name_[*binary->elf->soname].push_back(binary);
      for (const std::string& folder : folders_beside(*binary)) add_unique(folders_, folder);
    }
  }

  bool empty() const { return by_source_.empty(); }

  /// Of two builds with one name, the one that `opener` links. Null also when the wheel has a file of that name.
  Binary* find(const std::string& name, const Binary& opener) {
    if (taken_.contains(name)) return nullptr;
    const auto [entry, is_new] = by_name_.try_emplace(name);
    if (is_new) entry->second = targets_of_links(name);
    const std::vector<Binary*>& libraries = entry->second;
    const auto linked = std::ranges::find_if(libraries, [&](const Binary* any) { return opener.links(*any); });
    if (linked != libraries.end()) return *linked;
    return libraries.empty() ? nullptr : libraries.front();
  }

 private:
  std::vector<Binary*> targets_of_links(const std::string& name) {
    std::vector<Binary*> libraries;
    for (const std::string& folder : folders_) {
      if (!std::ranges::binary_search(system_.names_in(folder), name)) continue;
      const SystemLibrary* library = system_.probe(join_path(folder, name)).library;
      if (library != nullptr && by_source_.contains(library->path)) libraries.push_back(by_source_.at(library->path));
    }
    return libraries;
  }

  SystemLibraries& system_;
  std::unordered_map<std::string, Binary*> by_source_;
  std::unordered_map<std::string, std::vector<Binary*>> by_name_;
  std::vector<std::string> folders_;
  std::unordered_set<std::string> taken_;
};

/// Python's own modules load the system's builds of these, which would then take the place of the wheel's.
bool is_loaded_by_standard_modules(const std::string& name) {
  constexpr std::string_view libraries[] = {"libbz2",  "libcrypto",   "libedit",     "libffi",
                                            "liblzma", "libncursesw", "libreadline", "libsqlite3",
                                            "libssl",  "libtinfo",    "libuuid",     "libzstd"};
  return has_text(name, ".so.") && contains(libraries, name_without_version(name));
}

/// Whether the name is a version, or the start, of one that the binary is known to open.
bool is_explained(const std::string& name, const Binary& binary) {
  return std::ranges::any_of(binary.opens, [&](const Opening& opening) {
    return opening.evidence != Opening::Evidence::mention &&
           name_without_version(opening.name) == name_without_version(name);
  });
}

}  // namespace

std::string name_without_version(const std::string& name) {
  return name.substr(0, name.find(".so"));
}

bool is_opened_on_users_system(const std::string& name, const Target& target, const Manifest& manifest) {
  return is_driver_interface(name) || is_libpython(name) || most_lenient_policy(target).allows_library(name) ||
         matching_pattern(manifest.exclude, name) != nullptr ||
         matching_pattern(manifest.optional_plugins, name) != nullptr;
}

void add_mentions(Resolution& resolution, const Manifest& manifest, SystemLibraries& system) {
  BundledByName bundled(resolution, system);
  if (bundled.empty()) return;
  for (Binary* binary : resolution.binaries) {
    std::erase_if(binary->opens, [](const Opening& opening) { return opening.evidence == Opening::Evidence::mention; });
    const bool is_outside_site = !binary->member.empty() && !is_in_site(binary->member);
    for (const std::string& name : binary->dlopen_names) {
      if (is_opened_on_users_system(name, resolution.target, manifest) || is_explained(name, *binary)) continue;
      if (is_loaded_by_standard_modules(name)) continue;
      if (resolution.target.libc == Libc::musl && is_reserved_by_musl(name)) continue;
      Binary* const library = bundled.find(name, *binary);
      // A library's own name is mostly there for messages. A mere name is no cause to move a program, either.
      if (library == nullptr || library == binary || (is_outside_site && !binary->links(*library))) continue;
      binary->opens.push_back(
          {{.name = name, .supplier = Supplier::wheel, .binary = library}, Opening::Evidence::mention});
    }
  }
}

}  // namespace truewheel
