#include "remote/index/unhashed.h"

#include <archive.h>

#include <memory>
#include <optional>

#include "base/errors/error.h"
#include "base/system/parallel.h"
#include "base/text/text.h"
#include "formats/python/requirement.h"
#include "formats/python/version.h"
#include "formats/python/wheel_name.h"
#include "formats/zip/member_reader.h"

namespace truewheel {
namespace {

/// Publishers add a local label by renaming the file, so the labels may differ.
bool are_different_releases(std::string_view left_text, std::string_view right_text) {
  const std::optional<Version> left = parse_version(left_text.substr(0, left_text.find('+')));
  const std::optional<Version> right = parse_version(right_text.substr(0, right_text.find('+')));
  return left && right && compare_versions(*left, *right) != 0;
}

void require_whole_zip(const std::string& path, const std::string& name) {
  const ZipArchive zip = open_zip(path);
  parallel_for(zip.entries.size(), [&](size_t i) {
    with_context("`" + zip.entries[i].name + "`", [&] { MemberReader(*zip.file, zip.entries[i]).finish(); });
  });
  if (!name.ends_with(".whl")) return;
  for (const ZipEntry& entry : zip.entries) {
    if (is_metadata_member(entry.name)) require_metadata_of(Metadata(read_member(zip, entry)), name);
  }
}

/// The compression marks its own end, so it is read as one stream.
void require_whole_tar(const std::string& path) {
  const std::unique_ptr<archive, int (*)(archive*)> reader(archive_read_new(), archive_read_free);
  const auto require = [&](bool done) {
    if (done) return;
    const char* reason = archive_error_string(reader.get());
    fail("{}", reason != nullptr ? reason : "it is damaged or cut short");
  };
  archive_read_support_filter_gzip(reader.get());
  archive_read_support_filter_bzip2(reader.get());
  archive_read_support_filter_xz(reader.get());
  archive_read_support_format_raw(reader.get());
  std::string block(256 * 1024, '\0');
  archive_entry* entry = nullptr;
  require(archive_read_open_filename(reader.get(), path.c_str(), block.size()) == ARCHIVE_OK);
  if (archive_filter_code(reader.get(), 0) == ARCHIVE_FILTER_NONE) fail("it is not a compressed archive");
  require(archive_read_next_header(reader.get(), &entry) == ARCHIVE_OK);
  uint64_t size = 0;
  while (const la_ssize_t count = archive_read_data(reader.get(), block.data(), block.size())) {
    require(count > 0);
    size += static_cast<uint64_t>(count);
    if (size > max_expanded_size) fail("it unpacks to over {}", human_size(max_expanded_size));
  }
}

}  // namespace

bool is_metadata_member(const std::string& name) {
  return name.ends_with(".dist-info/METADATA") && name.find('/') == name.rfind('/');
}

void require_whole_archive(const std::string& path, const std::string& name) {
  if (name.ends_with(".whl") || name.ends_with(".zip")) return require_whole_zip(path, name);
  require_whole_tar(path);
}

void require_metadata_of(const Metadata& metadata, const std::string& wheel_name) {
  const WheelName wheel = parse_wheel_name(wheel_name);
  const std::optional<std::string> project = metadata.value("Name");
  const std::optional<std::string> version = metadata.value("Version");
  if (!project || !version) fail("the metadata has no `Name` or no `Version`");
  if (normal_name(*project) != normal_name(wheel.distribution) || are_different_releases(*version, wheel.version)) {
    fail("the metadata is that of `{}` {}", *project, *version);
  }
}

}  // namespace truewheel
