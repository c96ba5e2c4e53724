#include "repair/wheel/wheel_distribution.h"

#include <map>
#include <memory>

#include "base/system/file.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "bundler/contents/member_places.h"
#include "formats/python/installed_path.h"
#include "formats/zip/member_reader.h"
#include "repair/wheel/wheel.h"

namespace truewheel {
namespace {

/// A wheel's files, by the paths that RECORD has for them once it is installed.
class WheelAsInstalled {
 public:
  explicit WheelAsInstalled(Wheel wheel) : wheel_(std::move(wheel)) {
    for (const ZipEntry& entry : wheel_.entries()) {
      if (!entry.is_folder()) members_.emplace(path_from_site(entry.name), entry.name);
    }
  }

  const Wheel& wheel() const { return wheel_; }

  std::vector<std::string> files() const {
    std::vector<std::string> paths;
    paths.reserve(members_.size());
    for (const auto& [path, member] : members_) paths.push_back(path);
    return paths;
  }

  std::optional<std::string> text(const std::string& path) const {
    const ZipEntry* entry = entry_at(path);
    if (entry == nullptr) return std::nullopt;
    return with_context(wheel_.path(), [&] { return wheel_.read(entry->name); });
  }

  std::shared_ptr<const ElfFile> elf(const std::string& path) const {
    const ZipEntry* entry = entry_at(path);
    if (entry == nullptr) return nullptr;
    return with_context(fmt::format("{}: `{}`", wheel_.path(), entry->name), [&]() -> std::shared_ptr<const ElfFile> {
      const MemberReader reader(*wheel_.archive().file, *entry);
      return read_elf_identity(reader) ? std::make_shared<ElfFile>(read_elf(reader)) : nullptr;
    });
  }

 private:
  const ZipEntry* entry_at(const std::string& path) const {
    const auto found = members_.find(normal_path(path));
    return found == members_.end() ? nullptr : wheel_.find(found->second);
  }

  Wheel wheel_;
  std::map<std::string, std::string> members_;
};

Distribution distribution_in_wheel(const std::string& path) {
  const auto source = std::make_shared<const WheelAsInstalled>(Wheel::open(path));
  const std::string& dist_info = source->wheel().dist_info();
  if (!has_text(dist_info, "-")) fail("{}: the name of `{}` lacks a version", path, dist_info);
  Distribution distribution(path, dist_info,
                            {.files = [source] { return source->files(); },
                             .text = [source](const std::string& file) { return source->text(file); },
                             .elf = [source](const std::string& file) { return source->elf(file); }});
  distribution.is_installed = false;
  return distribution;
}

}  // namespace

std::vector<Distribution> distributions_in_wheels(const std::vector<std::string>& paths) {
  std::vector<Distribution> distributions;
  for (const std::string& path : paths) {
    if (is_folder(path)) refuse("`{}` is a folder; give a wheel, or name the folder with `--site-packages`", path);
    Distribution distribution = distribution_in_wheel(path);
    const Distribution* earlier = find_distribution(distributions, distribution.name);
    if (earlier == nullptr) {
      distributions.push_back(std::move(distribution));
    } else if (!same_file(earlier->site, path)) {
      refuse("`{}` and `{}` are both `{}`, and only one can be installed", earlier->site, path, distribution.name);
    }
  }
  return distributions;
}

}  // namespace truewheel
