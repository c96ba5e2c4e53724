// Twins of the functions of libarchive that truewheel calls. See ../OnDemand.cmake.
#include <archive.h>
#include <archive_entry.h>

#include "real_function.h"

constexpr const char* purpose = "reading packages, source archives, and bzip2 or LZMA data";

archive* archive_read_new() {
  return REAL(archive_read_new)();
}

int archive_read_free(archive* reader) {
  return REAL(archive_read_free)(reader);
}

int archive_read_support_filter_bzip2(archive* reader) {
  return REAL(archive_read_support_filter_bzip2)(reader);
}

int archive_read_support_filter_gzip(archive* reader) {
  return REAL(archive_read_support_filter_gzip)(reader);
}

int archive_read_support_filter_lzma(archive* reader) {
  return REAL(archive_read_support_filter_lzma)(reader);
}

int archive_read_support_filter_rpm(archive* reader) {
  return REAL(archive_read_support_filter_rpm)(reader);
}

int archive_read_support_filter_xz(archive* reader) {
  return REAL(archive_read_support_filter_xz)(reader);
}

int archive_read_support_filter_zstd(archive* reader) {
  return REAL(archive_read_support_filter_zstd)(reader);
}

int archive_read_support_format_cpio(archive* reader) {
  return REAL(archive_read_support_format_cpio)(reader);
}

int archive_read_support_format_empty(archive* reader) {
  return REAL(archive_read_support_format_empty)(reader);
}

int archive_read_support_format_raw(archive* reader) {
  return REAL(archive_read_support_format_raw)(reader);
}

int archive_read_append_filter(archive* reader, int filter) {
  return REAL(archive_read_append_filter)(reader, filter);
}

int archive_read_open(archive* reader, void* state, archive_open_callback* on_open, archive_read_callback* on_read,
                      archive_close_callback* on_close) {
  return REAL(archive_read_open)(reader, state, on_open, on_read, on_close);
}

int archive_read_open_filename(archive* reader, const char* path, size_t block_size) {
  return REAL(archive_read_open_filename)(reader, path, block_size);
}

int archive_read_next_header(archive* reader, archive_entry** entry) {
  return REAL(archive_read_next_header)(reader, entry);
}

la_ssize_t archive_read_data(archive* reader, void* buffer, size_t size) {
  return REAL(archive_read_data)(reader, buffer, size);
}

int archive_filter_code(archive* reader, int index) {
  return REAL(archive_filter_code)(reader, index);
}

const char* archive_error_string(archive* reader) {
  return REAL(archive_error_string)(reader);
}

const char* archive_entry_pathname(archive_entry* entry) {
  return REAL(archive_entry_pathname)(entry);
}

const char* archive_entry_hardlink(archive_entry* entry) {
  return REAL(archive_entry_hardlink)(entry);
}

const char* archive_entry_symlink(archive_entry* entry) {
  return REAL(archive_entry_symlink)(entry);
}

mode_t archive_entry_mode(archive_entry* entry) {
  return REAL(archive_entry_mode)(entry);
}

time_t archive_entry_mtime(archive_entry* entry) {
  return REAL(archive_entry_mtime)(entry);
}

la_int64_t archive_entry_size(archive_entry* entry) {
  return REAL(archive_entry_size)(entry);
}
