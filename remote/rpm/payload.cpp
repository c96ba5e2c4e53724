#include "remote/rpm/payload.h"

#include <archive.h>
#include <archive_entry.h>
#include <sys/stat.h>

#include <charconv>
#include <map>
#include <memory>

#include "base/errors/error.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "remote/rpm/package_header.h"

namespace truewheel {
namespace {

constexpr uint64_t max_metadata_size = 2'000'000'000;
constexpr size_t max_path_size = 4096;
constexpr size_t block_size = 256 * 1024;

class Reader {
 public:
  enum class Format { bytes, cpio };

  Reader(const std::string& path, Format format) : archive_(archive_read_new(), archive_read_free) {
    archive_read_support_filter_gzip(archive_.get());
    archive_read_support_filter_bzip2(archive_.get());
    archive_read_support_filter_xz(archive_.get());
    archive_read_support_filter_lzma(archive_.get());
    archive_read_support_filter_zstd(archive_.get());
    archive_read_support_filter_rpm(archive_.get());
    if (format == Format::cpio) {
      archive_read_support_format_cpio(archive_.get());
    } else {
      archive_read_support_format_raw(archive_.get());
    }
    if (archive_read_open_filename(archive_.get(), path.c_str(), block_size) != ARCHIVE_OK) fail("{}", error());
  }

  /// Null at the end. A warning is an error too: it means that libarchive skipped something.
  archive_entry* next() {
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(archive_.get(), &entry);
    if (status != ARCHIVE_OK && status != ARCHIVE_EOF) fail("{}", error());
    return status == ARCHIVE_OK ? entry : nullptr;
  }

  void stream(const ByteSink& sink) {
    while (const la_ssize_t count = archive_read_data(archive_.get(), block_.data(), block_.size())) {
      if (count < 0) fail("{}", error());
      sink({block_.data(), static_cast<size_t>(count)});
    }
  }

  void stream_exactly(uint64_t size, const ByteSink& sink) {
    while (size > 0) {
      const la_ssize_t count = archive_read_data(archive_.get(), block_.data(), std::min<uint64_t>(size, block_size));
      if (count <= 0) fail("{}", error());
      sink({block_.data(), static_cast<size_t>(count)});
      size -= static_cast<uint64_t>(count);
    }
  }

  std::string take(size_t size) {
    std::string bytes;
    stream_exactly(size, [&bytes](std::string_view piece) { bytes += piece; });
    return bytes;
  }

 private:
  std::string error() const {
    const char* text = archive_error_string(archive_.get());
    return fmt::format("cannot unpack it: {}", text ? text : "it is damaged or cut short");
  }

  std::unique_ptr<archive, int (*)(archive*)> archive_;
  std::string block_ = std::string(block_size, '\0');
};

/// Payloads write "./usr/bin/x", and older ones "usr/bin/x" or "/usr/bin/x".
std::string path_from_root(const char* stored) {
  const std::string_view path = stored ? stored : "";
  if (path.size() > max_path_size) fail("a path is longer than {} bytes", max_path_size);
  if (contains(split(path, '/'), "..")) fail("the path `{}` could lead outside the sysroot", path);
  return normal_path("/" + std::string(path)).substr(1);
}

PayloadEntry describe(const char* path, unsigned mode, int64_t modified, const char* link_target) {
  PayloadEntry entry{PayloadEntry::Kind::file, path_from_root(path), mode, modified};
  if (S_ISDIR(mode)) {
    entry.kind = PayloadEntry::Kind::folder;
  } else if (S_ISLNK(mode)) {
    entry.kind = PayloadEntry::Kind::symlink;
    entry.content = link_target ? link_target : "";
    if (entry.content.empty() || entry.content.size() > max_path_size) fail("`/{}` is a damaged link", entry.path);
  } else if (!S_ISREG(mode)) {
    fail("`/{}` is a device, pipe or socket, which a sysroot cannot hold; `--exclude` the package", entry.path);
  }
  return entry;
}

void save(Reader& reader, uint64_t size, const PayloadEntry& entry) {
  if (size > block_size && size > free_space(folder_of(entry.content))) {
    fail("there is no room for `/{}`, of {}", entry.path, human_size(size));
  }
  File file = File::create(entry.content, 0600);
  reader.stream_exactly(size, [&file](std::string_view piece) { file.append(piece); });
  file.close();
}

std::vector<PayloadEntry> read_cpio(const std::string& rpm_path, ScratchFolder& scratch) {
  Reader reader(rpm_path, Reader::Format::cpio);
  std::vector<PayloadEntry> entries;
  std::map<std::string, std::string> content_by_path;
  while (archive_entry* header = reader.next()) {
    if (entries.size() == max_package_files) fail("it holds more than {} files", max_package_files);
    PayloadEntry& entry = entries.emplace_back(describe(archive_entry_pathname(header), archive_entry_mode(header),
                                                        archive_entry_mtime(header), archive_entry_symlink(header)));
    if (entry.kind != PayloadEntry::Kind::file) continue;
    // Of the names of one file, the first is the plain entry and the last carries the bytes.
    const char* first_name = archive_entry_hardlink(header);
    entry.content = first_name ? content_by_path[path_from_root(first_name)] : scratch.new_path();
    if (entry.content.empty()) fail("`/{}` is a hard link to something that is not a file", entry.path);
    content_by_path[entry.path] = entry.content;
    const auto size = static_cast<uint64_t>(archive_entry_size(header));
    if (!first_name || size > 0) save(reader, size, entry);
  }
  return entries;
}

/// The position in the header of the next file; nothing at the trailer, which is cpio's.
std::optional<size_t> next_file_number(Reader& reader) {
  const std::string record = reader.take(16);
  if (record.starts_with("070701")) return std::nullopt;
  size_t number = 0;
  if (!record.starts_with("07070X") || std::from_chars(&record[6], &record[14], number, 16).ptr != &record[14]) {
    fail("cannot unpack it: its payload is damaged");
  }
  return number;
}

/// cpio's sizes have 32 bits. For a package with a larger file, rpm writes before each file's bytes only "07070X" and
/// the file's position in the package's header, each padded to four bytes. libarchive does not know that format.
std::vector<PayloadEntry> read_stripped_cpio(const std::string& rpm_path, const std::vector<HeaderFile>& files,
                                             ScratchFolder& scratch) {
  struct Inode {
    size_t names_left = 0;
    std::string content;
  };
  std::map<uint64_t, Inode> inodes;
  for (const HeaderFile& file : files) inodes[file.inode].names_left += file.in_payload ? 1 : 0;
  Reader reader(rpm_path, Reader::Format::bytes);
  reader.next();
  std::vector<PayloadEntry> entries;
  while (const std::optional<size_t> number = next_file_number(reader)) {
    if (*number >= files.size() || inodes[files[*number].inode].names_left == 0) {
      fail("its payload holds a file that its header does not list");
    }
    const HeaderFile& file = files[*number];
    Inode& inode = inodes[file.inode];
    PayloadEntry& entry =
        entries.emplace_back(describe(file.path.c_str(), file.mode, file.modified, file.link_target.c_str()));
    const bool last_name = --inode.names_left == 0;
    uint64_t size = entry.content.size();
    if (entry.kind == PayloadEntry::Kind::file) {
      if (inode.content.empty()) inode.content = scratch.new_path();
      entry.content = inode.content;
      size = last_name ? file.size : 0;
      save(reader, size, entry);
    } else {
      reader.take(size);
    }
    reader.take((4 - size % 4) % 4);
  }
  if (std::ranges::any_of(inodes, [](const auto& each) { return each.second.names_left > 0; })) {
    fail("its payload lacks a file that its header lists");
  }
  return entries;
}

}  // namespace

std::string read_compressed_text(const std::string& path) {
  Reader reader(path, Reader::Format::bytes);
  std::string text;
  if (!reader.next()) return text;
  reader.stream([&text](std::string_view piece) {
    if (text.size() + piece.size() > max_metadata_size) fail("it unpacks to over {}", human_size(max_metadata_size));
    text += piece;
  });
  return text;
}

std::vector<PayloadEntry> read_payload(const std::string& rpm_path, ScratchFolder& scratch) {
  const std::vector<HeaderFile> files = read_large_file_table(File::open(rpm_path));
  return files.empty() ? read_cpio(rpm_path, scratch) : read_stripped_cpio(rpm_path, files, scratch);
}

}  // namespace truewheel
