#include "formats/zip/zip_writer.h"

#include <sys/stat.h>
#include <zip.h>

#include <cstdlib>
#include <ctime>
#include <deque>
#include <exception>
#include <optional>

#include "base/system/early_sync.h"

namespace truewheel {
namespace {

constexpr size_t buffer_size = 512 * 1024;

/// libzip moves 8 KiB at a time and goes back to rewrite each local header; this turns that into few large writes.
class BufferedOutput {
 public:
  BufferedOutput(const File& file, const std::function<void(uint64_t)>& on_written)
      : file_(file), on_written_(on_written), early_sync_(file) {}

  uint64_t position = 0;
  uint64_t size() const { return start_ + buffer_.size(); }

  void write(std::string_view bytes) {
    const size_t flushed_part = position < start_ ? std::min<uint64_t>(bytes.size(), start_ - position) : 0;
    file_.write_at(position, bytes.substr(0, flushed_part));
    position += bytes.size();
    bytes.remove_prefix(flushed_part);
    if (!bytes.empty()) buffer_.replace(position - bytes.size() - start_, bytes.size(), bytes);
    // Whole, aligned runs let the kernel use large pages for the file.
    if (buffer_.size() >= buffer_size) flush(buffer_size);
  }

  void flush(size_t count) {
    file_.write_at(start_, std::string_view(buffer_).substr(0, count));
    early_sync_.note_written(count);
    on_written_(count);
    start_ += count;
    buffer_.erase(0, count);
  }

  void finish() {
    flush(buffer_.size());
    early_sync_.finish();
  }

 private:
  const File& file_;
  const std::function<void(uint64_t)>& on_written_;
  EarlySync early_sync_;
  std::string buffer_;
  uint64_t start_ = 0;
};

/// Members mostly follow one another in their source, so one read serves many.
class BufferedInput {
 public:
  /// At least one byte from the start of `extent`.
  std::string_view read(const Extent& extent) {
    if (extent.source != source_ || extent.offset < start_ || extent.offset >= start_ + buffer_.size()) {
      source_ = extent.source;
      start_ = extent.offset;
      buffer_.resize(std::min<uint64_t>(std::max<uint64_t>(source_->size() - start_, 1), buffer_size / 2));
      source_->read_into(start_, buffer_.data(), buffer_.size());
    }
    return std::string_view(buffer_).substr(extent.offset - start_, extent.length);
  }

 private:
  const ByteSource* source_ = nullptr;
  std::string buffer_;
  uint64_t start_ = 0;
};

struct Session {
  BufferedOutput output;
  BufferedInput input;
  std::exception_ptr failure;  // An exception must not cross libzip's C frames.
};

struct MemberState {
  Session& session;
  const ZipItem& item;
  std::optional<ZipData> data;
  size_t next_extent = 0;
};

template <typename Action>
zip_int64_t guarded(Session& session, zip_source_cmd_t command, void* data, zip_uint64_t length, const Action& action) {
  if (command == ZIP_SOURCE_ERROR) {
    zip_error_t error;
    zip_error_init_with_code(&error, ZIP_ER_INTERNAL);
    return zip_error_to_data(&error, data, length);
  }
  try {
    return action();
  } catch (...) {
    if (!session.failure) session.failure = std::current_exception();
    return -1;
  }
}

zip_int64_t describe_member(MemberState& member, zip_stat_t& stat) {
  if (!member.data) member.data = member.item.data();
  zip_stat_init(&stat);
  stat.valid = ZIP_STAT_SIZE | ZIP_STAT_COMP_SIZE | ZIP_STAT_COMP_METHOD | ZIP_STAT_CRC;
  stat.size = member.data->size;
  stat.comp_size = total_length(member.data->stream);
  stat.comp_method = member.item.deflated ? ZIP_CM_DEFLATE : ZIP_CM_STORE;
  stat.crc = member.data->crc;
  return sizeof stat;
}

zip_int64_t read_member_data(MemberState& member, char* buffer, size_t room) {
  std::vector<Extent>& stream = member.data.value().stream;
  while (member.next_extent < stream.size() && stream[member.next_extent].length == 0) ++member.next_extent;
  if (member.next_extent == stream.size()) return 0;
  Extent& extent = stream[member.next_extent];
  const size_t count = member.session.input.read(extent).copy(buffer, room);
  extent.offset += count;
  extent.length -= count;
  return static_cast<zip_int64_t>(count);
}

zip_int64_t member_callback(void* state, void* data, zip_uint64_t length, zip_source_cmd_t command) {
  MemberState& member = *static_cast<MemberState*>(state);
  return guarded(member.session, command, data, length, [&]() -> zip_int64_t {
    if (command == ZIP_SOURCE_SUPPORTS) return ZIP_SOURCE_SUPPORTS_READABLE;
    if (command == ZIP_SOURCE_STAT) return describe_member(member, *static_cast<zip_stat_t*>(data));
    if (command == ZIP_SOURCE_READ) return read_member_data(member, static_cast<char*>(data), length);
    return 0;
  });
}

/// To libzip this is an empty archive that it then fills.
zip_int64_t archive_callback(void* state, void* data, zip_uint64_t length, zip_source_cmd_t command) {
  Session& session = *static_cast<Session*>(state);
  BufferedOutput& output = session.output;
  return guarded(session, command, data, length, [&]() -> zip_int64_t {
    switch (command) {
      case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_WRITABLE;
      case ZIP_SOURCE_STAT:
        zip_stat_init(static_cast<zip_stat_t*>(data));
        static_cast<zip_stat_t*>(data)->valid = ZIP_STAT_SIZE;
        return sizeof(zip_stat_t);
      case ZIP_SOURCE_WRITE:
        output.write({static_cast<const char*>(data), length});
        return static_cast<zip_int64_t>(length);
      case ZIP_SOURCE_TELL_WRITE:
        return static_cast<zip_int64_t>(output.position);
      case ZIP_SOURCE_SEEK_WRITE: {
        const zip_int64_t target =
            zip_source_seek_compute_offset(output.position, output.size(), data, length, nullptr);
        if (target < 0) fail("libzip asked for a position outside the archive");
        output.position = static_cast<uint64_t>(target);
        return 0;
      }
      case ZIP_SOURCE_COMMIT_WRITE:
        output.finish();
        return 0;
      default:
        return 0;
    }
  });
}

bool add_member(zip_t* archive, MemberState& member) {
  const ZipItem& item = member.item;
  zip_source_t* source = zip_source_function(archive, member_callback, &member);
  const zip_int64_t added = source == nullptr ? -1 : zip_file_add(archive, item.name.c_str(), source, ZIP_FL_ENC_UTF_8);
  if (added < 0) {
    zip_source_free(source);
    return false;
  }
  const auto index = static_cast<zip_uint64_t>(added);
  constexpr uint32_t dos_folder = 0x10;
  const uint32_t attributes =
      item.name.ends_with('/') ? (S_IFDIR | item.mode) << 16 | dos_folder : (S_IFREG | item.mode) << 16;
  return zip_file_set_external_attributes(archive, index, 0, ZIP_OPSYS_UNIX, attributes) == 0 &&
         zip_file_set_dostime(archive, index, item.time & 0xFFFF, item.time >> 16, 0) == 0 &&
         (item.deflated || zip_set_file_compression(archive, index, ZIP_CM_STORE, 0) == 0);
}

}  // namespace

void write_zip(const File& output, const std::vector<ZipItem>& items, const std::function<void(uint64_t)>& on_written) {
  Session session{.output = {output, on_written}};
  std::deque<MemberState> members;
  zip_source_t* sink = zip_source_function_create(archive_callback, &session, nullptr);
  std::unique_ptr<zip_t, void (*)(zip_t*)> archive(zip_open_from_source(sink, ZIP_CREATE | ZIP_TRUNCATE, nullptr),
                                                   zip_discard);
  if (!archive) {
    zip_source_free(sink);
    fail("libzip could not start an archive");
  }
  const auto add = [&](const ZipItem& item) {
    members.push_back({session, item});
    return add_member(archive.get(), members.back());
  };
  if (!std::ranges::all_of(items, add) || zip_close(archive.get()) != 0) {
    if (session.failure) std::rethrow_exception(session.failure);
    fail("libzip could not write the archive: {}", zip_strerror(archive.get()));
  }
  [[maybe_unused]] const zip_t* freed_by_close = archive.release();
}

void use_utc_for_archives() {
  setenv("TZ", "UTC0", 1);
  tzset();
}

}  // namespace truewheel
