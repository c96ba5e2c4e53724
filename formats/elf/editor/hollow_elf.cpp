#include "formats/elf/editor/hollow_elf.h"

#include <elf.h>

#include <bit>

#include "base/bytes/extent.h"
#include "base/system/scratch.h"
#include "formats/elf/elf_tables.h"

namespace truewheel {
namespace {

constexpr uint64_t smallest_cut = 256 * 1024;
constexpr uint64_t type_offset = EI_NIDENT;

uint64_t hollow_offset(const std::vector<Range>& cuts, uint64_t offset) {
  uint64_t removed = 0;
  for (const Range& cut : cuts) removed += cut.end <= offset ? cut.size() : 0;
  return offset - removed;
}

uint64_t whole_offset(const std::vector<Range>& cuts, uint64_t offset) {
  for (const Range& cut : cuts) offset += offset >= cut.begin ? cut.size() : 0;
  return offset;
}

/// What lies between the cuts in a file of `size` bytes.
std::vector<Range> kept_ranges(const std::vector<Range>& cuts, uint64_t size) {
  std::vector<Range> kept{{0, size}};
  for (const Range& cut : cuts) {
    kept.back().end = cut.begin;
    kept.push_back({cut.end, size});
  }
  return kept;
}

using OffsetMap = std::function<uint64_t(uint64_t)>;

/// Reads the `count` headers at `offset`, lets `change` have each, and writes them back.
template <typename Header, typename Change>
void rewrite_headers(const File& file, const ElfIdentity& identity, uint64_t offset, uint64_t count,
                     const Change& change) {
  constexpr std::string_view what = "a header table";
  const std::string table = file.read(offset, count * header_size<Header>(identity), what);
  std::string changed;
  for (ElfReader reader(table, what, identity); reader.remaining() > 0;) {
    auto header = reader.header<Header>();
    change(header);
    changed += header_bytes(header, identity);
  }
  file.write_at(offset, changed);
}

/// Passes every file offset in the three kinds of header through `map`. `locate` gives the place in `file` of a table
/// whose offset is still unmapped.
void remap_headers(const File& file, const OffsetMap& locate, const OffsetMap& map) {
  const ElfIdentity identity = read_elf_identity(file).value_or(ElfIdentity());
  const auto remap_segment = [&](ProgramHeader& header) {
    header.p_filesz = map(header.p_offset + header.p_filesz) - map(header.p_offset);
    header.p_offset = map(header.p_offset);
  };
  const auto remap_section = [&](SectionHeader& header) {
    if (header.sh_type != SHT_NOBITS) header.sh_size = map(header.sh_offset + header.sh_size) - map(header.sh_offset);
    header.sh_offset = map(header.sh_offset);
  };
  rewrite_headers<FileHeader>(file, identity, EI_NIDENT, 1, [&](FileHeader& header) {
    rewrite_headers<ProgramHeader>(file, identity, locate(header.e_phoff), header.e_phnum, remap_segment);
    rewrite_headers<SectionHeader>(file, identity, locate(header.e_shoff), header.e_shnum, remap_section);
    header.e_phoff = map(header.e_phoff);
    header.e_shoff = map(header.e_shoff);
  });
}

}  // namespace

Overwrite resize_segment(ElfImage image, const Segment& segment, uint64_t file_size, uint64_t memory_size) {
  constexpr std::string_view what = "a program header";
  const ElfFile& elf = image.elf;
  const uint64_t size = header_size<ProgramHeader>(elf.identity);
  const uint64_t offset = elf.program_headers_offset + static_cast<uint64_t>(&segment - elf.segments.data()) * size;
  const std::string bytes = image.bytes.read(offset, size, what);
  auto header = ElfReader(bytes, what, elf.identity).header<ProgramHeader>();
  header.p_filesz = file_size;
  header.p_memsz = memory_size;
  return {offset, header_bytes(header, elf.identity)};
}

std::vector<Range> choose_cuts(ElfImage image) {
  const ElfFile& elf = image.elf;
  if (elf.size < 4 * smallest_cut) return {};
  uint64_t page = architecture_of(elf.identity)->page_size;
  const Segment* last = elf.segment(PT_LOAD);
  std::vector<uint64_t> landmarks{elf.program_headers_offset, elf.section_headers_offset};
  for (const Segment& segment : elf.segments) {
    page = std::max(page, segment.alignment);
    if (segment.type == PT_LOAD) last = &segment;
    landmarks.insert(landmarks.end(), {segment.offset, segment.offset + segment.file_size});
  }
  if (!std::has_single_bit(page) || page > elf.size) return {};
  const std::vector<Section> sections = read_sections(image.bytes, elf);
  for (const Section& section : sections) landmarks.push_back(section.offset);

  constexpr size_t most_cuts = 64;
  std::vector<Range> cuts;
  for (const Section& section : sections) {
    const bool opaque = section.type == SHT_PROGBITS || (section.type == SHT_STRTAB && section.name == ".strtab");
    if (!opaque || !fits(section.offset, section.size, elf.size) || section.size < smallest_cut + 4 * page) continue;
    const Range cut{round_up(section.offset, page) + page, (section.offset + section.size) / page * page - page};
    // patchelf may grow the last segment, and works its size out from offsets.
    const bool in_last_segment = cut.begin - last->offset < last->file_size;
    const auto inside = [&](uint64_t offset) { return offset >= cut.begin && offset <= cut.end; };
    if (!in_last_segment && std::ranges::none_of(landmarks, inside)) cuts.push_back(cut);
    if (cuts.size() == most_cuts) break;
  }
  std::ranges::sort(cuts, {}, &Range::begin);
  const auto overlap = [](const Range& left, const Range& right) { return right.begin <= left.end; };
  return std::ranges::adjacent_find(cuts, overlap) == cuts.end() ? cuts : std::vector<Range>();
}

void write_hollow_copy(ElfImage image, const std::vector<Range>& cuts, const std::string& path) {
  File file = File::create(path);
  for (const Range& kept : kept_ranges(cuts, image.elf.size)) {
    copy_bytes(ExtentSource({&image.bytes, kept.begin, kept.size()}), file);
  }
  const OffsetMap to_hollow = [&](uint64_t offset) { return hollow_offset(cuts, offset); };
  remap_headers(file, to_hollow, to_hollow);
  file.write_at(type_offset, integer_bytes(ET_DYN, 2, image.elf.identity));
  file.close();
}

bool write_level_copy(ElfImage image, const std::string& path) {
  constexpr uint64_t most_padding = 512 << 20;
  const ElfFile& elf = image.elf;
  const uint64_t base = elf.segment(PT_LOAD)->address - elf.segment(PT_LOAD)->offset;
  uint64_t end = elf.size;
  for (const Segment& load : elf.segments) {
    if (load.type == PT_LOAD) end = std::max(end, load.address + load.memory_size - base);
  }
  if (end - elf.size > most_padding || elf.segment(PT_GNU_STACK) == nullptr) return false;
  write_hollow_copy(image, {}, path);
  const File file = File::open(path, File::Access::read_write);
  if (end > elf.size) file.write_at(end - 1, std::string(1, '\0'));
  // patchelf appends above the highest address that any header claims. The stack's header claims it until `touch_up`.
  const Segment& stack = *elf.segment(PT_GNU_STACK);
  const Overwrite resized = resize_segment(image, stack, stack.file_size, base + end);
  file.write_at(resized.offset, resized.bytes);
  return true;
}

RefilledElf::RefilledElf(const std::string& path, std::shared_ptr<const File> original, std::vector<Range> cuts)
    : hollow_(File::open(path, File::Access::read_write)),
      original_(std::move(original)),
      cuts_(std::move(cuts)),
      size_(whole_offset(cuts_, hollow_.size())) {
  remove_tree(path);  // The open file lasts as long as it is needed.
  if (size_ > type_offset + 2) hollow_.write_at(type_offset, original_->read(type_offset, 2));
  if (cuts_.empty()) return;
  if (size_ < cuts_.back().end) fail("it is cut short");
  remap_headers(hollow_, std::identity(), [&](uint64_t offset) { return whole_offset(cuts_, offset); });
}

void RefilledElf::read_into(uint64_t offset, char* buffer, size_t count) const {
  while (count > 0) {
    const auto cut = std::ranges::upper_bound(cuts_, offset, {}, &Range::end);
    const bool in_cut = cut != cuts_.end() && offset >= cut->begin;
    const size_t step =
        cut == cuts_.end() ? count : std::min<uint64_t>(count, (in_cut ? cut->end : cut->begin) - offset);
    (in_cut ? *original_ : hollow_).read_into(in_cut ? offset : hollow_offset(cuts_, offset), buffer, step);
    offset += step;
    buffer += step;
    count -= step;
  }
}

void RefilledElf::write_at(uint64_t offset, std::string_view bytes) const {
  hollow_.write_at(hollow_offset(cuts_, offset), bytes);
}

std::vector<Range> RefilledElf::changes() const {
  std::vector<Range> changes;
  for (const Range& kept : kept_ranges(cuts_, size_)) {
    const uint64_t old_end = kept.end == size_ ? original_->size() : kept.end;
    const ExtentSource before({original_.get(), kept.begin, old_end - kept.begin});
    for (const Range& change : changed_ranges(before, ExtentSource({this, kept.begin, kept.size()}))) {
      changes.push_back({kept.begin + change.begin, kept.begin + change.end});
    }
  }
  return changes;
}

}  // namespace truewheel
