#include "formats/zip/rare_decoder.h"

#include <archive.h>

#include <algorithm>
#include <utility>

namespace truewheel {
namespace {

constexpr size_t rare_piece_size = 64 * 1024;
constexpr uint64_t zip_lzma_header_size = 9;

/// In a ZIP file the stream follows a version, a length, one byte of settings and the dictionary's size (APPNOTE 5.8).
/// libarchive wants the header of a `.lzma` file: the last two, and the content's size or -1.
std::string lzma_file_header(std::string_view zip_header, const ZipEntry& entry) {
  ByteReader reader(zip_header, "its LZMA header");
  reader.skip(4);
  std::string header(reader.take(1));
  const auto append = [&](uint64_t value, unsigned bytes) {
    for (unsigned i = 0; i < bytes; ++i) header += static_cast<char>(value >> (8 * i));
  };
  append(std::min<uint64_t>(reader.u32(), entry.size), 4);  // More than the content would be allocated for nothing.
  append(entry.rare_method == RareMethod::lzma_with_end_mark ? UINT64_MAX : entry.size, 8);
  return header;
}

}  // namespace

RareDecoder::RareDecoder(const ByteSource& source, const ZipEntry& entry)
    : source_(source),
      position_(entry.data_offset),
      end_(entry.data_offset + entry.compressed_size),
      output_(rare_piece_size, '\0'),
      reader_(archive_read_new(), archive_read_free) {
  const bool is_bzip2 = entry.rare_method == RareMethod::bzip2;
  if (!is_bzip2) {
    header_ = lzma_file_header(source.read(position_, std::min(zip_lzma_header_size, entry.compressed_size)), entry);
    position_ += zip_lzma_header_size;
  }
  // A filter that is appended is the only one, so content that is itself compressed stays as it is.
  archive_entry* ignored = nullptr;
  require(archive_read_support_format_raw(reader_.get()) == ARCHIVE_OK &&
          archive_read_support_format_empty(reader_.get()) == ARCHIVE_OK &&
          archive_read_append_filter(reader_.get(), is_bzip2 ? ARCHIVE_FILTER_BZIP2 : ARCHIVE_FILTER_LZMA) ==
              ARCHIVE_OK &&
          archive_read_open(reader_.get(), this, nullptr, supply, nullptr) == ARCHIVE_OK);
  const int status = archive_read_next_header(reader_.get(), &ignored);
  require(status == ARCHIVE_OK || status == ARCHIVE_EOF);
  if (status == ARCHIVE_EOF) reader_.reset();
}

ssize_t RareDecoder::supply(struct archive* /*reader*/, void* self, const void** bytes) {
  RareDecoder& decoder = *static_cast<RareDecoder*>(self);
  try {
    const uint64_t count = std::min<uint64_t>(rare_piece_size, decoder.end_ - decoder.position_);
    decoder.input_ = std::exchange(decoder.header_, "") + decoder.source_.read(decoder.position_, count);
    decoder.position_ += count;
    *bytes = decoder.input_.data();
    return static_cast<ssize_t>(decoder.input_.size());
  } catch (...) {
    decoder.failure_ = std::current_exception();
    return -1;
  }
}

void RareDecoder::require(bool succeeded) const {
  if (failure_) std::rethrow_exception(failure_);
  if (succeeded) return;
  const char* cause = archive_error_string(reader_.get());
  fail("its data cannot be decompressed: {}", cause != nullptr ? cause : "it is damaged");
}

std::string_view RareDecoder::next() {
  if (!reader_) return {};
  const ssize_t count = archive_read_data(reader_.get(), output_.data(), output_.size());
  require(count >= 0);
  return std::string_view(output_).substr(0, static_cast<size_t>(count));
}

}  // namespace truewheel
