#include "formats/elf/editor/new_segment.h"

#include <elf.h>

#include <algorithm>

#include "formats/elf/elf_tables.h"

namespace truewheel {
namespace {

Range file_range(const ProgramHeader& segment) {
  return {segment.p_offset, segment.p_offset + segment.p_filesz};
}

bool is_load(const ProgramHeader& segment) {
  return segment.p_type == PT_LOAD;
}

class SegmentLayout {
 public:
  SegmentLayout(const ElfFile& elf, const FileMap& map, const RoomWanted& wanted)
      : elf_(elf), map_(map), wanted_(wanted), result_{.segments = map.segments}, file_end_(elf.size) {}

  NewSegment lay_out() && {
    drop_earlier_segment();
    make_room_for_headers();
    if (moves_headers_) describe_moved_headers();
    choose_start();
    fill();
    add_header();
    return std::move(result_);
  }

 private:
  auto last_load() { return std::ranges::find_if(result_.segments.rbegin(), result_.segments.rend(), is_load); }

  bool is_vacated(Range range) const { return overlap(range, result_.abandoned) || overlap(range, header_growth_); }

  /// No linker puts the strings in the last of several segments, so such a segment is an editor's.
  void drop_earlier_segment() {
    const ProgramHeader last = *last_load();
    const Range range = file_range(last);
    if (std::ranges::count_if(result_.segments, is_load) == 1 || last.p_filesz != last.p_memsz) return;
    if ((last.p_flags & PF_X) != 0 || !overlap(range, map_.strings.range) || !map_.can_vacate(range)) return;
    const auto is_zeros_in_it = [&](const SectionHeader& section) {  // patchelf can leave `.bss` described there.
      return section.sh_type == SHT_NOBITS && section.sh_addr - last.p_vaddr < last.p_memsz;
    };
    if (std::ranges::any_of(map_.sections, is_zeros_in_it)) return;
    result_.segments.erase(last_load().base() - 1);
    result_.abandoned = range;
    rights_ |= last.p_flags;
    if (range.end == elf_.size) file_end_ = range.begin;
  }

  void make_room_for_headers() {
    // mold can leave spare entries, and strip leaves one for a header that it drops.
    std::erase_if(result_.segments, [](const ProgramHeader& segment) { return segment.p_type == PT_NULL; });
    const size_t count = result_.segments.size() + 1 + wanted_.other_headers;
    if (count + 1 >= PN_XNUM) fail("it has too many program headers to add one");
    headers_size_ = count * header_size<ProgramHeader>(elf_.identity);
    const Range table = map_.program_headers;
    moves_headers_ = is_vacated(table);
    if (moves_headers_ || headers_size_ <= table.size()) return;

    const Range growth{table.end, table.begin + headers_size_};
    moves_headers_ = map_.sections.empty() || !map_.can_vacate(growth) || !map_in_place(growth);
    if (moves_headers_) return;
    header_growth_ = growth;
    file_end_ = std::max(file_end_, growth.end);
    slide_notes();
  }

  /// Widens what is vacated behind the program headers, if their segment has only movable tables there.
  bool clear_up_to(uint64_t end) {
    const auto holds_all = [&](const ProgramHeader& load) {
      return is_load(load) && load.p_offset <= header_growth_.begin && end <= file_range(load).end;
    };
    if (std::ranges::none_of(result_.segments, holds_all) || !map_.can_vacate({header_growth_.end, end})) return false;
    header_growth_.end = end;
    return true;
  }

  /// A core dump holds the first page of each file, and tools look for the build ID there. So notes only slide on.
  void slide_notes() {
    for (const MovableBlock& table : map_.other_tables) {
      if (!table.belongs_in_front || !overlap(table.range, header_growth_)) continue;
      const uint64_t distance = round_up(header_growth_.end - table.range.begin, table.alignment);
      if (!clear_up_to(table.range.end + distance)) continue;
      result_.other_tables.push_back(
          {table, table.range.begin + distance, table.address + distance, table.range.size()});
    }
  }

  /// patchelf before 0.18 takes section headers to be in order, and may write new program headers over a table here.
  bool would_hinder_patchelf(const MovableBlock& table) const {
    const uint64_t end = map_.program_headers.begin + headers_size_;
    const Range later_headers{end, end + 4 * header_size<ProgramHeader>(elf_.identity)};
    return !moves_headers_ && !table.belongs_in_front && overlap(table.range, later_headers);
  }

  bool has_slid(const MovableBlock& table) const {
    return std::ranges::any_of(result_.other_tables,
                               [&](const MovedBlock& moved) { return moved.from.range.begin == table.range.begin; });
  }

  /// The longer table must be mapped as the old one was, so a segment that ends with it is lengthened.
  bool map_in_place(Range growth) {
    ProgramHeader* holder = nullptr;
    uint64_t next_address = UINT64_MAX;
    for (ProgramHeader& load : result_.segments) {
      if (!is_load(load)) continue;
      if (holder == nullptr && overlap(file_range(load), map_.program_headers)) {
        holder = &load;
      } else if (overlap(file_range(load), growth)) {
        return false;
      } else if (holder != nullptr) {
        next_address = std::min(next_address, load.p_vaddr);
      }
    }
    if (holder == nullptr || file_range(*holder).end >= growth.end) return true;
    const uint64_t size = growth.end - holder->p_offset;
    if (holder->p_filesz != holder->p_memsz || !fits(holder->p_vaddr, size, next_address)) return false;
    holder->p_filesz = holder->p_memsz = size;
    return true;
  }

  /// Without PT_PHDR, glibc takes a library's headers from the first segment that maps their page of the file. After a
  /// strip that is the segment before theirs, where `.bss` has zeroed them, and no exception can then be caught.
  void describe_moved_headers() {
    if (elf_.segment(PT_PHDR) != nullptr) return;
    headers_size_ += header_size<ProgramHeader>(elf_.identity);
    const ProgramHeader headers{.p_type = PT_PHDR,
                                .p_flags = PF_R,
                                .p_filesz = headers_size_,
                                .p_memsz = headers_size_,
                                .p_align = word_size(elf_.identity)};
    result_.segments.insert(result_.segments.begin(), headers);
  }

  /// No strip program takes a file without section headers.
  bool strip_may_meet_moved_headers() const { return moves_headers_ && !map_.sections.empty(); }

  /// The first offset from `offset` on at which the segment may start. GNU strip writes moved program headers right
  /// behind the contents of the segment before, and misplaces all that follows unless they keep their place in a page.
  uint64_t next_start(uint64_t offset) const {
    if (!strip_may_meet_moved_headers()) return round_up(offset, 8);
    uint64_t contents_end = 0;
    for (const ProgramHeader& load : result_.segments) {
      if (is_load(load) && load.p_filesz > 0) contents_end = load.p_vaddr + load.p_filesz;
    }
    return offset + (contents_end - offset) % page();
  }

  /// A segment's bias is its address less its offset. Some readers take the first segment's for the whole file: Linux
  /// before 5.18 and qemu when they look for a program's headers, and ldconfig before glibc 2.31 for the strings.
  /// Giving the new segment that bias costs padding, in the file or in memory. It is paid for a program's moved
  /// headers, and where it is small.
  void choose_start() {
    constexpr uint64_t small_padding = 32 << 10;
    constexpr uint64_t most_padding = uint64_t{4} << 30;
    uint64_t memory_end = 0;
    for (const ProgramHeader& load : result_.segments) {
      if (!is_load(load)) continue;
      require_addresses(load.p_vaddr, load.p_memsz);
      memory_end = std::max(memory_end, load.p_vaddr + load.p_memsz);
    }
    const uint64_t free_page = round_up(memory_end, page());
    const uint64_t free_offset = next_start(file_end_);
    offset_ = free_offset;
    address_ = free_page + free_offset % page();

    const ProgramHeader& first = *std::ranges::find_if(result_.segments, is_load);
    const uint64_t bias = first.p_vaddr - first.p_offset;
    const uint64_t level_offset = next_start(std::max(free_offset, free_page - bias));
    const uint64_t padding = (level_offset - free_offset) + (level_offset + bias - free_page);
    const bool must_be_level = moves_headers_ && elf_.is_program();
    const uint64_t allowed = must_be_level ? most_padding : std::max(small_padding, elf_.size / 64);
    if (padding <= allowed && bias % page() == 0) {
      offset_ = level_offset;
      address_ = level_offset + bias;
    } else if (must_be_level) {
      fail(
          "its program headers must move behind its `.bss`, which would take over {} GiB of padding. Link it with the "
          "search path that it needs",
          most_padding >> 30);
    }
  }

  /// A table keeps its address modulo its alignment, so the padding between notes stays right.
  MovedBlock append(const MovableBlock& from, uint64_t size) {
    size_ += (from.address - (address_ + size_)) % from.alignment;
    const MovedBlock moved{from, offset_ + size_, address_ + size_, size};
    size_ += size;
    return moved;
  }

  void fill() {
    if (strip_may_meet_moved_headers()) size_ = 1;  // Older llvm-strip misaligns a segment that starts with PT_PHDR.
    if (moves_headers_) result_.program_headers = append({map_.program_headers, 0, 8}, headers_size_);
    result_.strings = append(map_.strings, wanted_.strings_size);
    for (const MovableBlock& table : map_.other_tables) {
      if ((is_vacated(table.range) || would_hinder_patchelf(table)) && !has_slid(table))
        result_.other_tables.push_back(append(table, table.range.size()));
    }
    if (wanted_.dynamic_size > map_.dynamic.range.size() || is_vacated(map_.dynamic.range)) {
      result_.dynamic = append(map_.dynamic, wanted_.dynamic_size);
    }
    result_.file_size = offset_ + size_;
    if (is_vacated(map_.section_headers)) {  // Go's linker and patchelf put them there.
      result_.section_headers_offset = round_up(result_.file_size, 8);
      result_.file_size = *result_.section_headers_offset + map_.section_headers.size();
    }
    require_addresses(address_, size_);
    require_addresses(0, result_.file_size);
  }

  /// The loader writes to the dynamic table, and qemu starts a program's heap behind its last writable segment.
  void add_header() {
    if (result_.dynamic || elf_.is_program()) rights_ |= PF_W;
    result_.segments.insert(last_load().base(), {PT_LOAD, rights_, offset_, address_, address_, size_, size_, page()});
  }

  uint64_t page() const { return architecture_of(elf_.identity)->page_size; }

  void require_addresses(uint64_t start, uint64_t size) const {
    if (!fits(start, size, uint64_t{1} << (elf_.identity.is_64 ? 56 : 32)))
      fail("it has no addresses left to grow into");
  }

  const ElfFile& elf_;
  const FileMap& map_;
  const RoomWanted& wanted_;
  NewSegment result_;

  uint64_t file_end_;
  uint64_t headers_size_ = 0;
  Range header_growth_{};
  bool moves_headers_ = false;

  // Of the new segment.
  uint64_t rights_ = PF_R;
  uint64_t offset_ = 0;
  uint64_t address_ = 0;
  uint64_t size_ = 0;
};

}  // namespace

NewSegment lay_out_new_segment(const ElfFile& elf, const FileMap& map, const RoomWanted& wanted) {
  return SegmentLayout(elf, map, wanted).lay_out();
}

}  // namespace truewheel
