#include "remote/pages/file_facts.h"

#include <openssl/evp.h>

#include <array>

#include "base/bytes/digest.h"
#include "base/errors/error.h"
#include "base/log/log.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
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

/// In hex; empty when the store has none.
std::string recorded_sha256(const Store& store, const ObjectEntry& entry) {
  const HttpReply reply =
      send_to_store(store, {.method = "HEAD", .object = entry.key, .headers = {{"x-amz-checksum-mode", "ENABLED"}}});
  // The checksum of an encrypted object needs a right that plain reading does not.
  const std::optional<StoredObject> stored =
      reply.succeeded() ? object_described_by(reply) : find_object(store, entry.key);
  if (!stored || stored->etag != entry.etag) throw ObjectChanged();
  if (std::string verified = verified_sha256(reply); !verified.empty()) return verified;
  // PyTorch's and our own uploads note it beside the object, also when that has parts.
  const std::string& noted = stored->sha256;
  return noted.size() == 64 && noted.find_first_not_of("0123456789abcdef") == std::string::npos ? noted : "";
}

ListedHash hash_of_stored(const StoredIndex& index, const ObjectEntry& entry, const PagedFile* earlier,
                          bool must_hash) {
  std::string hex = recorded_sha256(index.store(), entry);
  if (hex.empty() && earlier != nullptr && earlier->stamp && earlier->stamp->etag == entry.etag) {
    hex = earlier->link.hash.hex;
  }
  if (hex.empty() && must_hash) {
    log_info("reading `{}` for its hash ({})", entry.key, human_size(entry.size));
    hex = to_hex(digest_of(ObjectBytes(index.store(), entry, least_hashing_read)));
  }
  return hex.empty() ? ListedHash() : ListedHash{"sha256", hex};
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
    const std::vector<ZipEntry> entries = find_zip_entries(bytes, [](const std::string& name) {
      return name.ends_with(".dist-info/METADATA") && name.find('/') == name.rfind('/');
    });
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

PagedFile inspect_stored_file(const StoredIndex& index, StoredFile& file, const PagedFile* earlier, bool must_hash,
                              WrittenLines& lines) {
  const ObjectEntry& entry = file.object;
  ListedFile link{.name = base_name(entry.key),
                  .hash = hash_of_stored(index, entry, earlier, must_hash),
                  .size = entry.size,
                  .upload_time = entry.modified.ends_with('Z') ? entry.modified : ""};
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
