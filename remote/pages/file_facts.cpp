#include "remote/pages/file_facts.h"

#include <openssl/evp.h>

#include <array>

#include "base/bytes/digest.h"
#include "base/errors/error.h"
#include "base/log/log.h"
#include "base/text/escapes.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "formats/python/metadata.h"
#include "formats/python/version.h"
#include "formats/zip/member_reader.h"
#include "remote/index/unhashed.h"
#include "remote/store/attributes.h"
#include "remote/store/object_bytes.h"
#include "remote/store/upload.h"

namespace truewheel {
namespace {

constexpr uint64_t least_directory_read = 8 << 10;
constexpr uint64_t least_hashing_read = 16 << 20;
constexpr const char* yank_mark_header = "x-amz-meta-truewheel-yanked";
constexpr std::string_view yank_mark_start = "reason=";  // A store may drop an empty header.
constexpr size_t longest_marked_reason = 400;            // Escaped, it fits the 2 KB of an object's metadata.

/// The checksum that the store itself verified. That of an object made of parts is a hash of hashes, and ends in `-N`.
std::string verified_sha256(const HttpReply& reply) {
  const std::string base64 = reply.header("x-amz-checksum-sha256");
  std::array<unsigned char, 33> digest{};
  if (base64.size() != 44 || reply.header("x-amz-checksum-type") == "COMPOSITE" ||
      EVP_DecodeBlock(digest.data(), reinterpret_cast<const unsigned char*>(base64.data()), 44) < 0) {
    return "";
  }
  return to_hex({reinterpret_cast<const char*>(digest.data()), 32});
}

std::optional<std::string> marked_yank(const StoredObject& stored) {
  const auto mark = stored.headers.find(yank_mark_header);
  if (mark == stored.headers.end() || !mark->second.starts_with(yank_mark_start)) return std::nullopt;
  return percent_decode(mark->second.substr(yank_mark_start.size()));
}

/// The hash and the yank that the store records with the object.
ListedFile recorded_with(const Store& store, const ObjectEntry& entry) {
  const HttpReply reply =
      send_to_store(store, {.method = "HEAD", .object = entry.key, .headers = {{"x-amz-checksum-mode", "ENABLED"}}});
  // The checksum of an encrypted object needs a right that plain reading does not.
  const std::optional<StoredObject> stored =
      reply.succeeded() ? object_described_by(reply) : find_object(store, entry.key);
  if (!stored || stored->etag != entry.etag) throw ObjectChanged();
  std::string hex = verified_sha256(reply);
  // PyTorch's and our own uploads note it beside the object, also when that has parts.
  if (hex.empty()) hex = stored->sha256;
  const bool is_hash = hex.size() == 64 && is_hex_word(hex);
  return {.hash = is_hash ? ListedHash{"sha256", hex} : ListedHash(), .yanked = marked_yank(*stored)};
}

ListedHash unrecorded_hash(const StoredIndex& index, const ObjectEntry& entry, const PagedFile* earlier,
                           bool must_hash) {
  if (earlier != nullptr && earlier->stamp && earlier->stamp->etag == entry.etag && earlier->has_checked_hash()) {
    return earlier->link.hash;
  }
  if (!must_hash) return {};
  log_info("reading `{}` for its hash ({})", entry.key, human_size(entry.size));
  return {"sha256", to_hex(digest_of(ObjectBytes(index.store(), entry, least_hashing_read)))};
}

/// Whatever replaces a wheel writes its `.metadata` afterwards. One that was there before may be the old wheel's.
bool may_trust_metadata(const StoredFile& file, const PagedFile* earlier) {
  if (!file.metadata) return false;
  if (earlier != nullptr && earlier->stamp && earlier->stamp->metadata_etag == file.metadata->etag) {
    return earlier->stamp->etag == file.object.etag;
  }
  return file.metadata->modified >= file.object.modified;
}

bool is_metadata_of(const std::string& text, const std::string& wheel_name) {
  try {
    require_metadata_of(Metadata(text), wheel_name);
    return true;
  } catch (const Error&) {
    return false;
  }
}

std::optional<std::string> metadata_beside(const Store& store, const StoredFile& file) {
  if (!file.metadata) return std::nullopt;
  std::optional<ObjectText> stored = read_object(store, file.metadata->key);
  if (!stored || stored->object.etag != file.metadata->etag) throw ObjectChanged();
  return std::move(stored->text);
}

/// Reads the ZIP directory and one member. Nothing, with a warning, for a file that is not a readable wheel.
std::optional<std::string> metadata_within(const Store& store, const ObjectEntry& wheel) {
  const ObjectBytes bytes(store, wheel, least_directory_read);
  try {
    const std::vector<ZipEntry> entries = find_zip_entries(bytes, is_metadata_member);
    if (entries.size() != 1) fail("it has {} `METADATA` files", entries.size());
    if (entries.front().size > max_text_size) fail("its `METADATA` is over the limit of {} MiB", max_text_size >> 20);
    std::string text;
    MemberReader(bytes, entries.front(), [&](std::string_view piece) { text += piece; }).finish();
    return text;
  } catch (const Error& error) {
    if (bytes.request_failed()) throw;
    log_warning("store {}: `{}` is listed without metadata: {}", store.name, wheel.key, error.what());
    return std::nullopt;
  }
}

void write_metadata_file(const StoredIndex& index, StoredFile& file, const std::string& text, WrittenLines& lines) {
  const Store& store = index.store();
  const std::string key = file.object.key + ".metadata";
  const bool replaces = file.metadata.has_value();
  if (!index.options.dry_run) {
    const MemorySource bytes(text);
    const Upload upload{.object = key,
                        .bytes = bytes,
                        .sha256 = to_hex(sha256(text)),
                        .attributes = replaces ? attributes_to_keep(store, key) : acl_like(store, file.object.key)};
    const Swap swap = swap_object(store, upload, replaces ? file.metadata->etag : "");
    if (swap.outcome != Swap::done) throw ObjectChanged();
    // With no time, it is not trusted should the wheel change.
    file.metadata = {.key = key, .size = text.size(), .etag = swap.etag};
  }
  lines.push_back(written_line(index, key, replaces));
}

std::optional<std::string> settle_metadata(const StoredIndex& index, StoredFile& file, const PagedFile* earlier,
                                           WrittenLines& lines) {
  std::optional<std::string> beside = metadata_beside(index.store(), file);
  if (may_trust_metadata(file, earlier) && is_metadata_of(*beside, base_name(file.object.key))) return beside;
  std::optional<std::string> within = metadata_within(index.store(), file.object);
  if (within && within != beside) write_metadata_file(index, file, *within, lines);
  return within;
}

}  // namespace

FileStamp stamp_of(const StoredFile& file) {
  return {file.object.etag, file.object.modified, file.metadata ? file.metadata->etag : ""};
}

Fields yank_mark(const std::string& reason) {
  std::string kept = reason.substr(0, longest_marked_reason);
  while (is_utf8(reason) && !is_utf8(kept)) kept.pop_back();
  return {{yank_mark_header, std::string(yank_mark_start) + percent_encode(kept)}};
}

PagedFile inspect_stored_file(const StoredIndex& index, StoredFile& file, const PagedFile* earlier, bool must_hash,
                              WrittenLines& lines) {
  const ObjectEntry& entry = file.object;
  ListedFile link = recorded_with(index.store(), entry);
  link.name = base_name(entry.key);
  if (link.hash.empty()) link.hash = unrecorded_hash(index, entry, earlier, must_hash);
  link.size = entry.size;
  if (entry.modified.ends_with('Z')) link.upload_time = entry.modified;
  if (!link.name.ends_with(".whl")) {
    // A source distribution cannot be read in ranges, so only another tool's page can have said this.
    const bool still_holds = earlier != nullptr && (!earlier->stamp || earlier->stamp->etag == entry.etag);
    if (still_holds) link.requires_python = earlier->link.requires_python;
  } else if (const std::optional<std::string> metadata = settle_metadata(index, file, earlier, lines)) {
    link.metadata = ListedHash{"sha256", to_hex(sha256(*metadata))};
    link.requires_python = Metadata(*metadata).value("Requires-Python").value_or("");
  }
  if (!uv_reads_specifier(link.requires_python)) link.requires_python.clear();
  return {std::move(link), stamp_of(file)};
}

}  // namespace truewheel
