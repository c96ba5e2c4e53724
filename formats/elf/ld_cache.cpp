#include "formats/elf/ld_cache.h"

#include "base/bytes/byte_reader.h"

namespace truewheel {
namespace {

constexpr std::string_view cache_label = "ld.so.cache";
constexpr std::string_view old_cache_magic = "ld.so-1.7.0";
constexpr std::string_view cache_magic = "glibc-ld.so.cache1.1";

std::string_view without_old_table(std::string_view bytes, bool big_endian) {
  if (!bytes.starts_with(old_cache_magic)) return bytes;
  constexpr uint64_t old_entry_size = 12;
  ByteReader reader(bytes, cache_label, big_endian);
  reader.skip(old_cache_magic.size() + 1);
  reader.skip(reader.u32() * old_entry_size);
  if (!bytes.substr(reader.position()).starts_with(cache_magic)) reader.skip(4);  // It is aligned to a word.
  return bytes.substr(reader.position());
}

std::string cache_string(std::string_view table, uint32_t offset) {
  constexpr size_t longest = 4096;  // PATH_MAX.
  const std::string_view text = table.substr(std::min<size_t>(offset, table.size()), longest);
  const size_t end = text.find('\0');
  if (end == std::string_view::npos) fail("{} has a name that does not end", cache_label);
  return std::string(text.substr(0, end));
}

}  // namespace

LdCache parse_ld_cache(std::string_view bytes, bool big_endian) {
  constexpr uint32_t most_entries = 1 << 17;
  const std::string_view table = without_old_table(bytes, big_endian);
  ByteReader reader(table, cache_label, big_endian);
  if (reader.take(cache_magic.size()) != cache_magic) fail("{} has an unknown format", cache_label);
  const uint32_t count = reader.u32();
  if (count > most_entries) fail("{} has over {} entries", cache_label, most_entries);
  reader.skip(24);  // The size of the strings, flags, and the place of extensions.

  LdCache cache;
  for (uint32_t i = 0; i < count; ++i) {
    reader.skip(4);  // The kind of ELF file, which the file itself tells too.
    const uint32_t name = reader.u32();
    const uint32_t path = reader.u32();
    reader.skip(4);
    const uint64_t processor_features = reader.u64();
    if (processor_features == 0) cache.emplace(cache_string(table, name), cache_string(table, path));
  }
  return cache;
}

}  // namespace truewheel
