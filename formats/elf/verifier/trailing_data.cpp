// Data that was appended to a file is whatever follows all that its headers describe. When a tool has only cleared the
// ELF header's fields for sections, the unloaded sections still follow the segments, and are no such data. They are
// known by how they end: with a section header table, whose last section ends where the table starts.
#include <elf.h>

#include "formats/elf/verifier.h"
#include "formats/elf/verifier/comparison.h"

namespace truewheel::verifier {
namespace {

uint64_t end_of_described_bytes(const ElfFile& elf, const std::vector<Section>& sections) {
  uint64_t end = program_header_offsets(elf).end;
  const auto include = [&](uint64_t offset, uint64_t size) {
    if (fits(offset, size, elf.size)) end = std::max(end, offset + size);
  };
  for (const Segment& segment : elf.segments) include(segment.offset, segment.file_size);
  for (const Section& section : sections) {
    if (section.type != SHT_NOBITS) include(section.offset, section.size);
  }
  if (!sections.empty()) include(elf.section_headers_offset, section_header_offsets(elf).size());
  return end;
}

bool ends_with_its_section_headers(ElfImage image, uint64_t end_of_segments) {
  constexpr uint64_t longest_table = 8 << 20;
  constexpr uint64_t most_padding = 16;
  const uint64_t entry = header_size<SectionHeader>(image.elf.identity);
  const uint64_t start = image.elf.size - std::min(image.elf.size - end_of_segments, longest_table);
  const std::string bytes = image.bytes.read(start, image.elf.size - start);
  uint64_t end_of_sections = 0;
  for (uint64_t at = bytes.size(); at >= entry;) {
    at -= entry;
    const auto header =
        ElfReader(std::string_view(bytes).substr(at), "a section header", image.elf.identity).header<SectionHeader>();
    if (header.sh_type == SHT_NULL) {
      return end_of_sections > 0 && end_of_sections <= start + at && start + at - end_of_sections < most_padding;
    }
    if (header.sh_type == SHT_NOBITS) continue;
    end_of_sections = std::max(end_of_sections, range_at(header.sh_offset, header.sh_size).end);
  }
  return false;
}

}  // namespace
}  // namespace truewheel::verifier

namespace truewheel {

uint64_t trailing_data_size(ElfImage image) {
  const std::vector<Section> sections = verifier::true_sections(image);
  const Range rest{verifier::end_of_described_bytes(image.elf, sections), image.elf.size};
  if (rest.begin >= rest.end || verifier::holds_only(image.bytes, rest, verifier::zero_byte)) return 0;
  return sections.empty() && verifier::ends_with_its_section_headers(image, rest.begin) ? 0 : rest.size();
}

}  // namespace truewheel
