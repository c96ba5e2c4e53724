// A ZIP file is read from its end, where each record leads to the one before:
//
//   [local header, data, descriptor?] ...  [central header] ...  [ZIP64 end record, locator]?  [end record, comment]
//
// The central headers say what the members are, as they do for pip. Each local header is then read to find the member's
// data, and is held against its central one, because a reader that streams the file sees only the local one. Where
// the two differ in a size, say, pip still installs the wheel and uv does not, so that is a `ZipDefect` and no failure.
#include "formats/zip/zip_archive.h"

#include <sys/stat.h>

#include <algorithm>
#include <numeric>

#include "base/text/utf8.h"

namespace truewheel {
namespace {

constexpr uint32_t local_signature = 0x04034b50;
constexpr uint32_t central_signature = 0x02014b50;
constexpr uint32_t descriptor_signature = 0x08074b50;
constexpr uint32_t end64_signature = 0x06064b50;
constexpr uint32_t locator_signature = 0x07064b50;
constexpr std::string_view end_signature = "PK\5\6";
constexpr uint64_t local_size = 30;
constexpr uint64_t end_size = 22;
constexpr uint64_t end64_size = 56;
constexpr uint64_t locator_size = 20;
constexpr uint64_t max_directory_size = 512 << 20;
constexpr uint64_t overflowed = 0xFFFFFFFF;  // The real value is in the ZIP64 extra field.
constexpr uint64_t best_deflate_ratio = 1032;
constexpr uint16_t flag_encrypted = 1;
constexpr uint16_t flag_lzma_end_mark = 2;
constexpr uint16_t flag_descriptor = 8;
constexpr uint16_t flag_utf8 = 0x800;

struct Directory {
  uint64_t count;
  uint64_t size;
  uint64_t offset;
  uint64_t shift;  // The length of anything put before the archive.
};

/// The fields that local and central headers share.
struct Header {
  uint16_t flags;
  uint16_t method;
  DosTime time;
  uint32_t crc;
  uint64_t compressed_size;
  uint64_t size;
  uint16_t name_length;
  uint16_t extra_length;
  uint64_t local_offset;
};

/// Most members are small, so one read of the file serves many of their headers.
class HeaderWindow final : public ByteSource {
 public:
  explicit HeaderWindow(const ByteSource& file) : file_(file), size_(file.size()) {}
  uint64_t size() const override { return size_; }

  void read_into(uint64_t offset, char* buffer, size_t count) const override {
    constexpr uint64_t usual_size = 16 * 1024;
    if (count == 0) return;
    if (offset < start_ || !fits(offset - start_, count, window_.size())) {
      start_ = offset;
      window_.resize(std::max<uint64_t>(count, std::min(usual_size, size_ - offset)));
      file_.read_into(start_, window_.data(), window_.size());
    }
    window_.copy(buffer, count, offset - start_);
  }

 private:
  const ByteSource& file_;
  uint64_t size_;
  mutable uint64_t start_ = 0;
  mutable std::string window_;
};

Header read_shared_fields(ByteReader& reader) {
  reader.skip(2);  // The version needed.
  return {reader.u16(), reader.u16(), reader.u32(), reader.u32(),
          reader.u32(), reader.u32(), reader.u16(), reader.u16()};
}

/// Some writers repeat both sizes in every local header's ZIP64 field, as in protobuf's wheels, and uv takes that.
bool repeats_local_sizes(ByteReader values, const std::vector<uint64_t*>& fields) {
  return fields.size() == 2 && values.remaining() == 16 && values.u64() == *fields[0] && values.u64() == *fields[1];
}

/// Replaces each overflowed field from the ZIP64 extra field. Returns whether there is one.
bool widen(std::string_view extra, const std::vector<uint64_t*>& fields, const std::string& name, DefectList& defects) {
  bool found = false;
  for (ByteReader list(extra, "an extra field"); list.remaining() >= 4;) {
    const uint16_t id = list.u16();
    const uint16_t length = list.u16();
    ByteReader values(list.take(std::min<uint64_t>(length, list.remaining())), "a ZIP64 field");
    if (id != 1) continue;
    if (std::exchange(found, true)) defects.add(fmt::format("`{}` has two ZIP64 fields", name));
    if (repeats_local_sizes(values, fields)) continue;
    for (uint64_t* field : fields) {
      if (*field == overflowed) *field = values.u64();
    }
    if (values.remaining() > 0) {
      defects.add(fmt::format("`{}` has a ZIP64 field that its header does not call for", name));
    }
  }
  return found;
}

/// The last bytes, as many as may hold the end record. Hardly any archive has a comment after that.
std::string read_zip_tail(const ByteSource& source) {
  const auto last = [&](uint64_t most) {
    const uint64_t count = std::min(source.size(), most);
    return source.read(source.size() - count, count);
  };
  std::string tail = last(end_size);
  return tail.starts_with(end_signature) ? tail : last(end_size + 0xFFFF);
}

Directory find_directory(const ByteSource& source, DefectList& defects) {
  const std::string tail = read_zip_tail(source);
  const uint64_t tail_at = source.size() - tail.size();
  const size_t found = tail.size() < end_size ? std::string::npos : tail.rfind(end_signature, tail.size() - end_size);
  if (found == std::string::npos) {
    const bool starts_well = source.size() >= 4 && ByteReader(source.read(0, 4), "").u32() == local_signature;
    fail("{}", starts_well ? "the ZIP file is truncated: it has no end record" : "not a ZIP file");
  }
  ByteReader end(std::string_view(tail).substr(found), "the end record");
  end.skip(10);
  Directory directory{end.u16(), end.u32(), end.u32()};
  const size_t comment_length = end.u16();
  if (comment_length > end.remaining()) defects.add("the archive's comment is cut short");
  if (comment_length > 0) defects.add("the archive has a comment", true);
  if (comment_length < end.remaining()) {
    const bool zeros = tail.find_first_not_of('\0', found + end_size + comment_length) == std::string::npos;
    defects.add("bytes follow the end record", zeros);
  }

  uint64_t directory_end = tail_at + found;
  const std::string locator_bytes = source.read(directory_end - std::min(directory_end, locator_size), locator_size);
  if (ByteReader locator(locator_bytes, "the ZIP64 locator"); locator.u32() == locator_signature) {
    locator.skip(4);
    uint64_t record_at = locator.u64();
    // Bytes before the archive move the record from where the locator says, but it still ends at the locator.
    const uint64_t usual_place = directory_end - std::min(directory_end, locator_size + end64_size);
    if (record_at < usual_place && ByteReader(source.read(usual_place, 4), "").u32() == end64_signature) {
      record_at = usual_place;
    }
    const std::string record_bytes = source.read(record_at, end64_size, "the ZIP64 end record");
    ByteReader record(record_bytes, "the ZIP64 end record");
    if (record.u32() != end64_signature) fail("the ZIP64 end record is not where its locator says");
    if (record.u64() != end64_size - 12 || record_at + end64_size + locator_size != directory_end) {
      defects.add("the ZIP64 end record has extension data");
    }
    record.skip(20);
    directory = {record.u64(), record.u64(), record.u64()};
    directory_end = record_at;
  }
  if (directory.count > max_members) fail("{} members is over the limit of {}", directory.count, max_members);
  if (directory.size > max_directory_size) {
    fail("the central directory is over the limit of {} MiB", max_directory_size >> 20);
  }
  if (!fits(directory.offset, directory.size, directory_end)) fail("the ZIP file is truncated: part of it is missing");
  directory.shift = directory_end - directory.size - directory.offset;
  return directory;
}

RareMethod rare_method_of(const Header& header, const std::string& name) {
  switch (header.method) {
    case 0:
    case 8:
      return RareMethod::none;
    case 12:
      return RareMethod::bzip2;
    case 14:
      return (header.flags & flag_lzma_end_mark) != 0 ? RareMethod::lzma_with_end_mark : RareMethod::lzma;
    default:
      fail("`{}` uses compression method {}; wheels use only stored and deflate", name, header.method);
  }
}

ZipEntry read_central_header(ByteReader& reader, Header& header, DefectList& defects) {
  if (reader.u32() != central_signature) fail("the central directory is damaged");
  reader.skip(2);  // The version that made it.
  header = read_shared_fields(reader);
  const uint16_t comment_length = reader.u16();
  reader.skip(4);  // The disk, and the internal attributes.
  const uint32_t unix_mode = reader.u32() >> 16;
  header.local_offset = reader.u32();
  const std::string name(reader.take(header.name_length));
  widen(reader.take(header.extra_length), {&header.size, &header.compressed_size, &header.local_offset}, name, defects);
  if (!reader.take(comment_length).empty()) defects.add(fmt::format("`{}` has a comment", name), true);

  if ((header.flags & flag_encrypted) != 0) fail("`{}` is encrypted", name);
  const RareMethod rare_method = rare_method_of(header, name);
  if (rare_method != RareMethod::none) {
    defects.add(fmt::format("`{}` is compressed with {}", name, rare_method == RareMethod::bzip2 ? "bzip2" : "LZMA"));
  } else if (header.method == 0 ? header.size != header.compressed_size
                                : header.size / best_deflate_ratio > header.compressed_size) {
    fail("`{}` claims {} bytes, which its {} bytes of data cannot hold", name, header.size, header.compressed_size);
  }
  const unsigned usual_mode = name.ends_with('/') ? 0755 : 0644;
  return {.name = name,
          .deflated = header.method == 8,
          .crc = header.crc,
          .size = header.size,
          .compressed_size = header.compressed_size,
          .time = header.time,
          .mode = (unix_mode & 0777) != 0 ? unix_mode & 0777 : usual_mode,
          .is_link = S_ISLNK(unix_mode),
          .mode_has_type = (unix_mode & S_IFMT) != 0,
          .rare_method = rare_method};
}

/// Fills in `local` from the record that follows a streamed member's data, and returns that record's length.
uint64_t read_descriptor(const ByteSource& source, uint64_t offset, bool wide, Header& local) {
  const std::string bytes = source.read(offset, 24, "a data descriptor");
  ByteReader reader(bytes, "a data descriptor");
  local.crc = reader.u32();
  if (local.crc == descriptor_signature) local.crc = reader.u32();
  local.compressed_size = reader.integer(wide ? 8 : 4);
  local.size = reader.integer(wide ? 8 : 4);
  return reader.position();
}

/// Sets `entry.data_offset` and returns where the member ends.
uint64_t read_local_header(const ByteSource& source, const Header& central, ZipEntry& entry, DefectList& defects) {
  const std::string bytes = source.read(central.local_offset, local_size + central.name_length, "its header");
  ByteReader reader(bytes, "its header");
  if (reader.u32() != local_signature) fail("its local header is damaged");
  Header local = read_shared_fields(reader);
  if (local.name_length != central.name_length || reader.take(local.name_length) != entry.name) {
    fail("its local header has another name");
  }
  const std::string extra = source.read(central.local_offset + bytes.size(), local.extra_length, "its header");
  const bool wide = widen(extra, {&local.size, &local.compressed_size}, entry.name, defects);
  entry.data_offset = central.local_offset + bytes.size() + extra.size();
  if (!fits(entry.data_offset, entry.compressed_size, source.size())) fail("its data passes the end of the file");

  uint64_t end = entry.data_offset + entry.compressed_size;
  if ((local.flags & flag_descriptor) != 0) {
    defects.add(fmt::format("`{}` has a data descriptor", entry.name), true);
    end += read_descriptor(source, end, wide || std::max(entry.size, entry.compressed_size) >= overflowed, local);
  }
  if (local.method != central.method || local.crc != central.crc || local.size != central.size ||
      local.compressed_size != central.compressed_size) {
    defects.add(fmt::format("the local and central headers of `{}` disagree", entry.name));
  }
  return end;
}

/// Members must tile the file from its first byte to the directory: streaming readers see whatever lies between.
void read_local_headers(const ByteSource& source, const std::vector<Header>& headers, uint64_t directory_start,
                        std::vector<ZipEntry>& entries, DefectList& defects) {
  std::vector<size_t> order(headers.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t i) { return headers[i].local_offset; });
  uint64_t position = 0;
  const auto arrive_at = [&](uint64_t offset, const std::string& what) {
    if (offset < position) fail("{} overlaps the member before it", what);
    if (offset > position) defects.add(fmt::format("{} bytes before {} belong to no member", offset - position, what));
  };
  for (const size_t i : order) {
    const std::string quoted = "`" + entries[i].name + "`";
    arrive_at(headers[i].local_offset, quoted);
    position = with_context(quoted, [&] { return read_local_header(source, headers[i], entries[i], defects); });
  }
  arrive_at(directory_start, "the central directory");
}

/// A name that is not marked as UTF-8 is in code page 437, and Python reads it so. But many tools write UTF-8 without
/// the mark, and text in that code page is hardly ever valid UTF-8.
void decode_unmarked_name(std::string& name, DefectList& defects) {
  constexpr std::u16string_view upper_half =
      u"ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒ"
      u"áíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐"
      u"└┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀"
      u"αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u00a0";
  if (is_ascii(name)) return;
  std::string decoded;
  for (const char c : name) {
    const auto byte = static_cast<unsigned char>(c);
    decoded += byte < 0x80 ? std::string(1, c) : utf8_of(upper_half[byte - 0x80]);
  }
  if (!is_utf8(name)) name = decoded;
  defects.add(fmt::format("the name `{}` is not marked as UTF-8", name));
}

}  // namespace

void DefectList::add(std::string message, bool only_for_pypi) {
  // A writer that has a defect has it in every member, so a few examples of each severity are enough.
  constexpr ptrdiff_t most = 10;
  if (std::ranges::count(defects_, only_for_pypi, &ZipDefect::only_for_pypi) < most) {
    defects_.push_back({std::move(message), only_for_pypi});
  }
}

ZipArchive read_zip(const ByteSource& source) {
  ZipArchive archive;
  DefectList defects(archive.defects);
  const Directory directory = find_directory(source, defects);
  const std::string bytes = source.read(directory.offset + directory.shift, directory.size);
  std::vector<Header> headers;
  uint64_t expanded = 0;
  for (ByteReader reader(bytes, "the central directory"); reader.remaining() > 0;) {
    if (headers.size() == max_members) fail("the members number over the limit of {}", max_members);
    archive.entries.push_back(read_central_header(reader, headers.emplace_back(), defects));
    headers.back().local_offset += directory.shift;
    expanded += std::min(headers.back().size, max_expanded_size + 1);
    if (expanded > max_expanded_size) fail("the contents are over the limit of {} GiB", max_expanded_size >> 30);
  }
  if (headers.size() != directory.count) {
    defects.add(fmt::format("the end record counts {} members; there are {}", directory.count, headers.size()));
  }
  read_local_headers(HeaderWindow(source), headers, directory.offset + directory.shift, archive.entries, defects);
  for (size_t i = 0; i < headers.size(); ++i) {
    if ((headers[i].flags & flag_utf8) == 0) decode_unmarked_name(archive.entries[i].name, defects);
  }
  return archive;
}

std::vector<ZipEntry> find_zip_entries(const ByteSource& source,
                                       const std::function<bool(const std::string&)>& wanted) {
  std::vector<ZipDefect> ignored;
  DefectList defects(ignored);
  const Directory directory = find_directory(source, defects);
  const std::string bytes = source.read(directory.offset + directory.shift, directory.size);
  std::vector<ZipEntry> entries;
  for (ByteReader reader(bytes, "the central directory"); reader.remaining() > 0;) {
    Header header{};
    ZipEntry entry = read_central_header(reader, header, defects);
    if (!wanted(entry.name)) continue;
    header.local_offset += directory.shift;
    with_context("`" + entry.name + "`", [&] { read_local_header(source, header, entry, defects); });
    entries.push_back(std::move(entry));
  }
  return entries;
}

ZipArchive open_zip(const std::string& path) {
  auto file = std::make_shared<const File>(File::open(path));
  ZipArchive archive = read_zip(*file);
  archive.file = std::move(file);
  return archive;
}

}  // namespace truewheel
