#include "repair/wheel/wheel.h"

#include <set>

#include "base/text/path_walk.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "formats/zip/member_reader.h"
#include "repair/wheel/member_names.h"

namespace truewheel {
namespace {

std::string only_dist_info(const std::vector<ZipEntry>& entries) {
  std::set<std::string> found;
  for (const ZipEntry& entry : entries) {
    const size_t slash = entry.name.find('/');
    const std::string_view top = std::string_view(entry.name).substr(0, slash);
    if (slash != std::string::npos && top.ends_with(".dist-info")) found.emplace(top);
  }
  if (found.empty()) fail("it has no `.dist-info` folder");
  if (found.size() > 1) fail("it has more than one `.dist-info` folder: {}", join_quoted(found));
  return *found.begin();
}

}  // namespace

Wheel Wheel::open(const std::string& path) {
  if (!is_file(path)) refuse("cannot access {}. No such file", path);
  return with_context(path, [&] { return Wheel(open_zip(path), base_name(path)); });
}

Wheel::Wheel(ZipArchive archive, std::string_view file_name)
    : archive_(std::move(archive)), name_(parse_wheel_name(file_name)) {
  settle_member_names(archive_);
  dist_info_ = only_dist_info(entries());
  for (size_t i = 0; i < entries().size(); ++i) index_.emplace(entries()[i].name, i);
  for (const char* required : {"/WHEEL", "/METADATA"}) {
    if (find(dist_info_ + required) == nullptr) fail("it has no `{}{}`", dist_info_, required);
  }
}

const ZipEntry* Wheel::find(const std::string& member) const {
  const auto found = index_.find(member);
  return found == index_.end() ? nullptr : &entries()[found->second];
}

const ZipEntry& Wheel::entry(const std::string& member) const {
  const ZipEntry* found = find(member);
  if (found == nullptr) fail("it has no `{}`", member);
  return *found;
}

std::string Wheel::read(const std::string& member) const {
  return read_member(archive_, entry(member));
}

std::vector<std::string> Wheel::turn_links_into_copies() {
  std::vector<std::string> notes;
  for (ZipEntry& entry : archive_.entries) {
    if (!entry.is_link) continue;
    const ZipEntry* target = &entry;
    for (size_t hop = 0; hop < max_link_hops && target != nullptr && target->is_link; ++hop) {
      const std::string text = target->size <= max_member_name ? read(target->name) : "";
      target = text.starts_with('/') ? nullptr : find(normal_path(join_path(folder_of(target->name), text)));
    }
    if (target == nullptr || target->is_link) {
      notes.push_back(fmt::format("`{}` is a symlink to no file of the wheel; it becomes a text file", entry.name));
      continue;
    }
    notes.push_back(fmt::format("`{}` is a symlink, which pip cannot install; it becomes a copy of `{}`", entry.name,
                                target->name));
    const std::string name = entry.name;
    entry = *target;
    entry.name = name;
  }
  return notes;
}

std::string read_wheel_metadata(const std::string& path) {
  const Wheel wheel = Wheel::open(path);
  return with_context(path, [&] { return wheel.read(wheel.dist_info() + "/METADATA"); });
}

}  // namespace truewheel
