#include "repair/wheel/member_names.h"

#include <set>
#include <unordered_map>
#include <unordered_set>

#include "base/bytes/digest.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "formats/python/installed_path.h"
#include "formats/zip/member_reader.h"

namespace truewheel {
namespace {

bool have_same_content(const ZipArchive& archive, const ZipEntry& left, const ZipEntry& right) {
  const auto hash_of = [&](const ZipEntry& entry) {
    Hasher hasher;
    stream_member(archive, entry, [&](std::string_view piece) { hasher.update(piece); });
    return hasher.finish();
  };
  return left.size == right.size && left.crc == right.crc && left.is_link == right.is_link &&
         hash_of(left) == hash_of(right);
}

/// Installers look for these by their exact spelling.
bool must_be_spelled_plainly(const std::string& normal, const std::string& spelled) {
  const std::string top = normal.substr(0, normal.find('/'));
  if (top.ends_with(".data")) return !spelled.starts_with(top + "/");
  constexpr std::string_view read_by_name[] = {"/METADATA", "/WHEEL", "/RECORD", "/entry_points.txt"};
  return top.ends_with(".dist-info") && contains(read_by_name, normal.substr(top.size()));
}

/// Returns false for an entry that is to be left out.
bool normalise_entry(ZipEntry& entry, DefectList& defects, Problems& problems) {
  if (entry.name.size() > max_member_name + (entry.is_folder() ? 1 : 0)) {
    fail("a member's name is over the limit of {} bytes", max_member_name);
  }
  const std::string path = normal_path(entry.name);
  if (entry.is_folder() && (path.empty() || path == "/")) return false;
  // A backslash is a letter like any other on Linux, but the name must be safe where it is a separator too.
  if (!is_plain_relative_path(replace_all(path, "\\", "/")) || entry.name.ends_with("/.") ||
      entry.name.ends_with("/..")) {
    problems.add("the member `{}` has an unsafe name: it is absolute, leaves the wheel or has a control character",
                 entry.name);
    return false;
  }
  if (!is_utf8(path)) problems.add("the name of the member `{}` is not UTF-8", entry.name);
  const std::string normal = entry.is_folder() ? path + "/" : path;
  if (normal != entry.name && must_be_spelled_plainly(normal, entry.name)) {
    defects.add(fmt::format("`{}` must be spelled `{}`", entry.name, normal));
  }
  entry.name = normal;
  if (entry.is_folder() && entry.size > 0) {
    defects.add(fmt::format("the folder `{}` has content", entry.name));
    entry = {.name = normal, .time = entry.time, .mode = entry.mode};
  }
  return true;
}

void merge_repeated_entry(ZipEntry& first, const ZipEntry& again, DefectList& defects) {
  const bool modes_agree = first.is_folder() || ((first.mode ^ again.mode) & 0111) == 0;
  defects.add(fmt::format("`{}` is in the archive twice{}", first.name, modes_agree ? "" : ", with different modes"),
              modes_agree);
  first.mode |= again.mode;
}

/// Files by their installed paths.
using MemberPlaces = std::unordered_map<std::string, const ZipEntry*>;

void require_no_file_as_folder(const MemberPlaces& places, Problems& problems) {
  std::unordered_set<std::string_view> folders;
  for (const auto& [place, entry] : places) {
    std::string_view folder = place;
    do {
      folder = folder.substr(0, folder.rfind('/') == std::string_view::npos ? 0 : folder.rfind('/'));
    } while (!folder.empty() && folders.insert(folder).second);
  }
  for (const std::string_view folder : std::set(folders.begin(), folders.end())) {
    const auto file = places.find(std::string(folder));
    if (file != places.end()) problems.add("`{}` is both a file and a folder", file->second->name);
  }
}

/// The same bytes may be at the root and under `.data`. Both stay, since the two places can be different folders.
void require_one_content_for_each_place(const ZipArchive& archive, Problems& problems) {
  MemberPlaces places(archive.entries.size());
  for (const ZipEntry& entry : archive.entries) {
    if (entry.is_folder()) continue;
    const auto [place, is_new] = places.emplace(installed_path(entry.name), &entry);
    if (is_new || have_same_content(archive, *place->second, entry)) continue;
    problems.add("duplicate member: `{}` and `{}` differ, and install to the same place", place->second->name,
                 entry.name);
  }
  require_no_file_as_folder(places, problems);
}

}  // namespace

void settle_member_names(ZipArchive& archive) {
  Problems problems;
  DefectList defects(archive.defects);
  std::vector<ZipEntry> kept;
  kept.reserve(archive.entries.size());  // `by_name` points into it.
  std::unordered_map<std::string_view, ZipEntry*> by_name(archive.entries.size());
  for (ZipEntry& entry : archive.entries) {
    if (!normalise_entry(entry, defects, problems)) continue;
    const auto first = by_name.find(entry.name);
    if (first == by_name.end()) {
      ZipEntry& added = kept.emplace_back(std::move(entry));
      by_name.emplace(added.name, &added);
    } else if (have_same_content(archive, *first->second, entry)) {
      merge_repeated_entry(*first->second, entry, defects);
    } else {
      problems.add("duplicate member: `{}` is in the archive twice, with different content", entry.name);
    }
  }
  archive.entries = std::move(kept);
  require_one_content_for_each_place(archive, problems);
  problems.raise_if_any();
}

}  // namespace truewheel
