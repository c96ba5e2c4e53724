#include "bundler/loader/search_path.h"

#include <algorithm>

#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/contents/member_places.h"
#include "formats/elf/path_tokens.h"
#include "formats/python/installed_path.h"

namespace truewheel {
namespace {

/// Whether the entry steps back out of a folder that will not be there. Another distribution's folders are not known,
/// so they are trusted on the way to a folder that is not this wheel's either.
bool passes_missing_folder(const std::string& entry, const std::string& member, InstalledFolders& folders) {
  const std::vector<std::string> parts = split(entry, '/');
  const std::string own_folder = installed_folder(member);
  bool has_descended = parts[0] != "$ORIGIN" && parts[0] != "${ORIGIN}";
  for (size_t i = 1; i < parts.size(); ++i) {
    if (parts[i] != "..") {
      has_descended = has_descended || (!parts[i].empty() && parts[i] != ".");
    } else if (has_descended) {
      if (member.empty()) return true;
      const std::string left = folder_reached(join(std::span(parts).first(i), "/"), own_folder);
      const bool is_ours = left.starts_with(own_folder + "/") || folders.has(folder_reached(entry, own_folder));
      if (is_ours && !folders.has(left)) return true;
    }
  }
  return false;
}

}  // namespace

std::vector<std::string> SearchPath::certain() const {
  std::vector<std::string> found;
  for (const std::string& entry : entries) {
    if (!is_void && starts_at_origin(entry) && !contains(uncertain, entry)) found.push_back(entry);
  }
  return found;
}

bool InstalledFolders::has(const std::string& folder) {
  if (wheel_ == nullptr) return false;
  if (!folders_) {
    folders_.emplace();
    for (const Member& member : wheel_->members) {
      std::string above = installed_folder(member.name);
      while (folders_->insert(above).second) above = folder_of(above);
    }
  }
  return folders_->contains(folder);
}

SearchPath read_search_path(const ElfFile& elf, Libc libc, const std::string& member, InstalledFolders& folders) {
  SearchPath path;
  for (const std::string& between_colons : elf.search_path()) {
    for (const std::string& raw : libc == Libc::musl ? split(between_colons, '\n') : std::vector{between_colons}) {
      const std::string& entry = path.entries.emplace_back(portable_spelling(raw, libc));
      const bool has_token = has_unportable_token(entry, libc);
      if (has_token && libc == Libc::musl) path.is_void = true;
      if (has_token || (starts_at_origin(entry) && passes_missing_folder(entry, member, folders))) {
        path.uncertain.push_back(entry);
      }
    }
  }
  return path;
}

}  // namespace truewheel
