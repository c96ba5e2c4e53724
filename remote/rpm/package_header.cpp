#include "remote/rpm/package_header.h"

#include <map>

namespace truewheel {
namespace {

constexpr uint64_t lead_size = 96;
constexpr uint64_t max_header_size = 256 << 20;  // rpm's own limit.
constexpr uint32_t header_magic = 0x8EADE801;
constexpr uint64_t ghost_flag = 1 << 6;
constexpr size_t max_name_size = 4096;

enum Tag : uint32_t {
  file_modes = 1030,
  file_mtimes = 1034,
  file_link_tos = 1036,
  file_flags = 1037,
  file_inodes = 1096,
  dir_indexes = 1116,
  base_names = 1117,
  dir_names = 1118,
  long_file_sizes = 5008,
};

class Header {
 public:
  Header(const ByteSource& package, uint64_t offset) {
    const std::string start = package.read(offset, 16, "the RPM header");
    ByteReader sizes(start, "the RPM header", true);
    if (sizes.u32() != header_magic) fail("it is not an RPM package");
    sizes.skip(4);
    const uint64_t table_size = uint64_t{sizes.u32()} * 16;
    const uint64_t values_size = sizes.u32();
    if (table_size + values_size > max_header_size) fail("its header is over {} bytes", max_header_size);
    const std::string table = package.read(offset + 16, table_size, "the RPM header");
    values_ = package.read(offset + 16 + table_size, values_size, "the RPM header");
    end_ = offset + 16 + table_size + values_size;
    for (ByteReader rows(table, "the RPM header", true); rows.remaining() > 0;) {
      Array& array = arrays_[rows.u32()];
      rows.skip(4);
      array = {rows.u32(), rows.u32()};
    }
  }

  uint64_t end() const { return end_; }
  size_t count(Tag tag) const { return arrays_.contains(tag) ? arrays_.at(tag).count : 0; }

  uint64_t integer(Tag tag, size_t index, size_t width) const {
    if (index >= count(tag)) fail("its header's lists of files differ in length");
    ByteReader reader(values_, "the RPM header", true);
    reader.skip(arrays_.at(tag).offset + index * width);
    return reader.integer(width);
  }

  std::vector<std::string_view> strings(Tag tag) const {
    if (count(tag) > max_package_files) fail("it holds more than {} files", max_package_files);
    std::vector<std::string_view> found;
    for (size_t at = count(tag) > 0 ? arrays_.at(tag).offset : 0; found.size() < count(tag);) {
      const size_t end = values_.find('\0', at);
      if (end == std::string::npos || end - at > max_name_size) fail("a name in its header is damaged");
      found.push_back(std::string_view(values_).substr(at, end - at));
      at = end + 1;
    }
    return found;
  }

 private:
  struct Array {
    uint32_t offset;
    uint32_t count;
  };

  std::map<uint32_t, Array> arrays_;
  std::string values_;
  uint64_t end_;
};

}  // namespace

std::vector<HeaderFile> read_large_file_table(const ByteSource& package) {
  const Header signature(package, lead_size);
  const Header header(package, (signature.end() + 7) / 8 * 8);
  if (header.count(long_file_sizes) == 0) return {};
  const std::vector<std::string_view> folders = header.strings(dir_names);
  const std::vector<std::string_view> names = header.strings(base_names);
  const std::vector<std::string_view> targets = header.strings(file_link_tos);
  std::vector<HeaderFile> files;
  for (size_t i = 0; i < names.size(); ++i) {
    const uint64_t folder = header.integer(dir_indexes, i, 4);
    if (folder >= folders.size() || i >= targets.size()) fail("its header's lists of files differ in length");
    files.push_back({.path = std::string(folders[folder]).append(names[i]),
                     .mode = static_cast<unsigned>(header.integer(file_modes, i, 2)),
                     .modified = static_cast<int64_t>(header.integer(file_mtimes, i, 4)),
                     .size = header.integer(long_file_sizes, i, 8),
                     .link_target = std::string(targets[i]),
                     .inode = header.integer(file_inodes, i, 4),
                     .in_payload = (header.integer(file_flags, i, 4) & ghost_flag) == 0});
  }
  return files;
}

}  // namespace truewheel
