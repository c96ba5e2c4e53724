#include "formats/elf/verifier/regions.h"

#include <elf.h>

#include "base/text/text.h"

namespace truewheel::verifier {
namespace {

/// Zero where nothing is loaded, which ends any walk.
uint64_t number_at(ElfImage image, uint64_t address, uint64_t size) {
  const std::optional<uint64_t> offset = offset_of(image.elf, address, size);
  if (!offset) return 0;
  return ElfReader(image.bytes.read(*offset, size), "a number", image.elf.identity).integer(size);
}

/// Two counts, then the buckets and the chains. On s390x each has eight bytes, unless lld wrote them.
uint64_t hash_table_size(ElfImage image, uint64_t address) {
  const uint64_t entry = image.elf.identity.machine == EM_S390 && number_at(image, address, 4) == 0 ? 8 : 4;
  return (2 + number_at(image, address, entry) + number_at(image, address + entry, entry)) * entry;
}

/// Four counts, the Bloom filter, the buckets, and a link for each hashed symbol.
uint64_t gnu_hash_table_size(ElfImage image, uint64_t address) {
  const uint64_t buckets_size = 4 * number_at(image, address, 4);
  const uint64_t first_hashed = number_at(image, address + 4, 4);
  const uint64_t buckets_at = 16 + number_at(image, address + 8, 4) * word_size(image.elf.identity);
  bool hashes_any = false;
  if (const auto offset = offset_of(image.elf, address + buckets_at, buckets_size)) {
    image.bytes.stream(*offset, buckets_size, [&](std::string_view piece) {
      hashes_any = hashes_any || piece.find_first_not_of('\0') != std::string_view::npos;
    });
  }
  const uint64_t hashed = hashes_any ? image.elf.symbol_count - std::min(first_hashed, image.elf.symbol_count) : 0;
  return buckets_at + buckets_size + 4 * hashed;
}

void add_loaded_offsets(const ElfFile& elf, Range offsets, RangeSet& addresses) {
  for (const Segment& load : elf.segments) {
    if (load.type != PT_LOAD) continue;
    const uint64_t begin = std::max(offsets.begin, load.offset);
    const uint64_t end = std::min(offsets.end, load.offset + load.file_size);
    if (begin < end) addresses.add(range_at(load.address + (begin - load.offset), end - begin));
  }
}

/// patchelf can put the headers of zero-filled sections among the tables that it moves: before all code and data, or in
/// a segment that has none. No code uses those addresses.
void empty_misplaced_zeros(const ElfFile& elf, std::vector<Section>& sections) {
  uint64_t first = UINT64_MAX;
  RangeSet contents;
  for (const Section& section : sections) {
    if (!is_code_or_data(section) || section.type == SHT_NOBITS) continue;
    first = std::min(first, section.address);
    contents.add(range_at(section.address, section.size));
  }
  for (Section& section : sections) {
    const Segment* load = section.type == SHT_NOBITS ? elf.segment_holding(section.address, section.size) : nullptr;
    if (load == nullptr) continue;
    const bool is_with_tables =
        load->file_size == load->memory_size && !contents.overlaps(range_at(load->address, load->memory_size));
    if (section.address < first || is_with_tables) section.size = 0;
  }
}

}  // namespace

void RangeSet::add(Range range) {
  if (range.begin >= range.end) return;
  auto next = ends_.upper_bound(range.begin);
  if (next != ends_.begin() && std::prev(next)->second >= range.begin) --next;
  for (; next != ends_.end() && next->first <= range.end; next = ends_.erase(next)) {
    range = {std::min(range.begin, next->first), std::max(range.end, next->second)};
  }
  ends_[range.begin] = range.end;
}

std::vector<Range> RangeSet::inside(Range range) const {
  std::vector<Range> parts;
  auto next = ends_.upper_bound(range.begin);
  if (next != ends_.begin()) --next;
  for (; next != ends_.end() && next->first < range.end; ++next) {
    const Range part{std::max(range.begin, next->first), std::min(range.end, next->second)};
    if (part.begin < part.end) parts.push_back(part);
  }
  return parts;
}

std::vector<Range> RangeSet::outside(Range range) const {
  std::vector<Range> parts;
  for (const Range& had : inside(range)) {
    if (range.begin < had.begin) parts.push_back({range.begin, had.begin});
    range.begin = had.end;
  }
  if (range.begin < range.end) parts.push_back(range);
  return parts;
}

std::optional<uint64_t> offset_of(const ElfFile& elf, uint64_t address, uint64_t size) {
  const Segment* load = elf.segment_holding(address, size);
  if (load == nullptr) return std::nullopt;
  return load->offset + (address - load->address);
}

bool is_mapped(const ElfFile& elf, const Segment& segment) {
  return offset_of(elf, segment.address, segment.file_size) == segment.offset;
}

bool is_mapped(const ElfFile& elf, const Section& section) {
  return (section.flags & SHF_ALLOC) != 0 && section.type != SHT_NOBITS && section.size > 0 &&
         offset_of(elf, section.address, section.size) == section.offset;
}

Range program_header_offsets(const ElfFile& elf) {
  return range_at(elf.program_headers_offset, elf.segments.size() * header_size<ProgramHeader>(elf.identity));
}

Range section_header_offsets(const ElfFile& elf) {
  return range_at(elf.section_headers_offset, elf.section_count * header_size<SectionHeader>(elf.identity));
}

std::vector<Section> true_sections(ElfImage image) {
  std::vector<Section> sections = sections_if_readable(image.bytes, image.elf);
  const Segment* dynamic = image.elf.segment(PT_DYNAMIC);
  const auto agrees_with_segments = [&](const Section& section) {
    return (dynamic == nullptr || (section.type == SHT_DYNAMIC && section.address == dynamic->address)) &&
           is_mapped(image.elf, section);
  };
  if (image.elf.loadable && std::ranges::none_of(sections, agrees_with_segments)) sections.clear();
  empty_misplaced_zeros(image.elf, sections);
  return sections;
}

bool is_loader_table(const Section& section) {
  constexpr uint32_t types[] = {SHT_DYNAMIC, SHT_STRTAB,      SHT_DYNSYM,     SHT_HASH,       SHT_GNU_HASH, SHT_RELA,
                                SHT_REL,     SHT_GNU_verneed, SHT_GNU_verdef, SHT_GNU_versym, sht_relr};
  return (section.flags & SHF_ALLOC) != 0 &&
         (contains(types, section.type) || is_note_for_tools(section) || section.name == ".interp");
}

bool is_code_or_data(const Section& section) {
  const bool has_no_address = section.type == SHT_NOBITS && (section.flags & SHF_TLS) != 0;
  return (section.flags & SHF_ALLOC) != 0 && section.size > 0 && !has_no_address && !is_loader_table(section);
}

bool holds_notes(ElfImage image, const Segment& segment) {
  constexpr uint64_t header = 12;
  if (segment.type != PT_NOTE && segment.type != PT_GNU_PROPERTY) return false;
  if (segment.file_size < header || !fits(segment.offset, segment.file_size, image.elf.size)) return false;
  const Range table = program_header_offsets(image.elf);
  if (segment.offset < table.end && table.begin < segment.offset + segment.file_size) return false;
  const std::string first = image.bytes.read(segment.offset, header);
  ElfReader note(first, "a note", image.elf.identity);
  const uint64_t name_size = note.u32();
  const uint64_t size = name_size + note.u32();
  return size > 0 && size <= segment.file_size - header;
}

VersionRecords read_version_records(ElfImage image, const DynamicEntry& entry) {
  // Each kind of record ends with the distance to the next, and has that to its first item just before.
  const bool is_need = entry.tag == DT_VERNEED;
  const uint64_t record_size = is_need ? 16 : 20;
  const uint64_t item_size = is_need ? 16 : 8;
  const uint64_t name_at = is_need ? 8 : 0;
  constexpr size_t most_names = 65536;

  VersionRecords records;
  if (is_need && image.elf.dynamic_value(DT_VERNEEDNUM) == 0) return records;
  const auto field = [&](uint64_t at) { return number_at(image, entry.value + at, 4); };
  for (uint64_t record = 0, step = 1; step != 0 && records.names.size() < most_names; record += step) {
    if (is_need) records.library_fields.add(range_at(record + 4, 4));
    uint64_t item = record + field(record + record_size - 8);
    for (uint64_t next = 1; next != 0 && records.names.size() < most_names; item += next) {
      records.names.push_back(field(item + name_at));
      next = field(item + item_size - 4);
    }
    records.size = std::max({records.size, record + record_size, item + item_size});
    step = field(record + record_size - 4);
  }
  return records;
}

std::optional<uint64_t> table_size(ElfImage image, const DynamicEntry& entry) {
  const auto given_by = [&](uint64_t tag) { return image.elf.dynamic_value(tag).value_or(0); };
  switch (entry.tag) {
    case DT_STRTAB:
      return given_by(DT_STRSZ);
    case DT_RELA:
      return given_by(DT_RELASZ);
    case DT_REL:
      return given_by(DT_RELSZ);
    case DT_JMPREL:
      return given_by(DT_PLTRELSZ);
    case dt_relr:
      return given_by(dt_relr_size);
    case DT_SYMTAB:
      return image.elf.symbol_count * symbol_size(image.elf.identity);
    case DT_VERSYM:
      return image.elf.symbol_count * 2;
    case DT_HASH:
      return hash_table_size(image, entry.value);
    case DT_GNU_HASH:
      return gnu_hash_table_size(image, entry.value);
    case DT_VERNEED:
    case DT_VERDEF:
      return read_version_records(image, entry).size;
    default:
      return std::nullopt;
  }
}

RangeSet table_addresses(ElfImage image, const std::vector<Section>& sections) {
  const ElfFile& elf = image.elf;
  RangeSet tables;
  add_loaded_offsets(elf, {0, EI_NIDENT + header_size<FileHeader>(elf.identity)}, tables);
  add_loaded_offsets(elf, program_header_offsets(elf), tables);
  if (!sections.empty()) add_loaded_offsets(elf, section_header_offsets(elf), tables);
  for (const Segment& segment : elf.segments) {
    const bool is_table = segment.type == PT_DYNAMIC || segment.type == PT_INTERP || holds_notes(image, segment);
    if (is_table && is_mapped(elf, segment)) tables.add(range_at(segment.address, segment.file_size));
  }
  const std::map<uint64_t, uint64_t> in_force = [&] {
    std::map<uint64_t, uint64_t> values;
    for (const DynamicEntry& entry : elf.dynamic) values[entry.tag] = entry.value;
    return values;
  }();
  for (const auto& [tag, address] : in_force) {
    const std::optional<uint64_t> size = table_size(image, {tag, address});
    if (size && offset_of(elf, address, *size)) tables.add(range_at(address, *size));
  }
  for (const Section& section : sections) {
    if (is_loader_table(section) && is_mapped(elf, section)) tables.add(range_at(section.address, section.size));
  }
  return tables;
}

}  // namespace truewheel::verifier
