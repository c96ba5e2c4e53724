// The loader reads no section header, but strip, linkers and debuggers read nothing else. So whatever they said truly
// before an edit they must say after it, and what is not loaded, such as debugging information, keeps its bytes.
#include <elf.h>

#include <numeric>
#include <tuple>

#include "base/text/text.h"
#include "formats/elf/verifier/comparison.h"

namespace truewheel::verifier {
namespace {

/// The sections' numbers, in an order that no edit changes. patchelf sorts the headers by offset.
std::vector<size_t> in_lasting_order(const std::vector<Section>& sections) {
  std::vector<size_t> numbers(sections.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  std::ranges::stable_sort(numbers, {}, [&](size_t number) {
    const Section& section = sections[number];
    return std::tuple(std::string_view(section.name), section.type, is_loader_table(section) ? 0 : section.address,
                      is_loader_table(section) ? 0 : section.offset);
  });
  return numbers;
}

/// For each section, the name of the one that its `sh_link` leads to.
std::vector<std::string_view> linked_names(const Side& side) {
  const Range table = section_header_offsets(side.elf);
  const std::string bytes = side.bytes.read(table.begin, table.size());
  std::vector<std::string_view> names;
  for (ElfReader headers(bytes, "a section header", side.elf.identity); headers.remaining() > 0;) {
    const uint64_t link = headers.header<SectionHeader>().sh_link;
    names.push_back(link < side.sections.size() ? side.sections[link].name : std::string_view());
  }
  return names;
}

/// Whether a table's section is where the loader finds the table, and as long.
bool agrees_with_loader(const ElfFile& elf, const Section& section) {
  const auto is_at = [&](uint64_t tag) { return elf.dynamic_value(tag) == section.address; };
  const auto is_in = [&](uint32_t type, bool fills_it) {
    return std::ranges::any_of(elf.segments, [&](const Segment& segment) {
      return segment.type == type && fits(section.address - segment.address, section.size, segment.file_size) &&
             (!fills_it || section.size == segment.file_size);
    });
  };
  switch (section.type) {
    case SHT_STRTAB:
      return is_at(DT_STRTAB) && elf.dynamic_value(DT_STRSZ) == section.size;
    case SHT_DYNSYM:
      return is_at(DT_SYMTAB);
    case SHT_HASH:
      return is_at(DT_HASH);
    case SHT_GNU_HASH:
      return is_at(DT_GNU_HASH);
    case SHT_GNU_versym:
      return is_at(DT_VERSYM);
    case SHT_GNU_verneed:
      return is_at(DT_VERNEED);
    case SHT_GNU_verdef:
      return is_at(DT_VERDEF);
    case SHT_RELA:
      return is_at(DT_RELA) || is_at(DT_JMPREL);
    case SHT_REL:
      return is_at(DT_REL) || is_at(DT_JMPREL);
    case sht_relr:
      return is_at(dt_relr);
    case SHT_DYNAMIC:
      return is_in(PT_DYNAMIC, true);
    case SHT_NOTE:
      return is_in(PT_NOTE, false);
    default:
      return is_in(PT_INTERP, true);
  }
}

bool is_still_true(const Comparison& files, const Section& was, const Section& is) {
  if (is.flags != was.flags || (is_mapped(files.before.elf, was) && !is_mapped(files.after.elf, is))) return false;
  if (!is_loader_table(was)) return is.address == was.address && is.size == was.size;
  if (was.size > 0 && agrees_with_loader(files.before.elf, was) && !agrees_with_loader(files.after.elf, is))
    return false;
  return is.size == was.size || was.type == SHT_STRTAB || was.type == SHT_DYNAMIC;
}

/// For the sections that are not compared as memory, or by their meaning.
bool keeps_its_bytes(const Comparison& files, const Section& was, const Section& is) {
  constexpr uint32_t edited_tables[] = {SHT_DYNAMIC, SHT_STRTAB, SHT_DYNSYM, SHT_GNU_verneed};
  if (was.type == SHT_NULL || was.type == SHT_NOBITS || !fits(was.offset, was.size, files.before.elf.size)) return true;
  if (is_code_or_data(was) || (is_loader_table(was) && contains(edited_tables, was.type))) return true;
  const Place place{was.offset, is.offset, was.size};
  if (was.type == SHT_SYMTAB) return same_symbols(files, place);
  return files.same_bytes(place, [&](uint64_t at, std::string_view old_bytes, std::string_view bytes) {
    return with_planned_text(files.edit, was, at, old_bytes) == bytes;
  });
}

void compare_each_section(Comparison& files) {
  const std::vector<Section>& was = files.before.sections;
  const std::vector<Section>& is = files.after.sections;
  if (is.empty()) return files.expect(false, "the section headers no longer describe the file");
  const std::vector<size_t> old_order = in_lasting_order(was);
  const std::vector<size_t> order = in_lasting_order(is);
  if (!std::ranges::equal(old_order, order, [&](size_t old_number, size_t number) {
        return was[old_number].name == is[number].name && was[old_number].type == is[number].type;
      })) {
    return files.expect(false, "sections were added or lost");
  }
  const std::vector<std::string_view> old_links = linked_names(files.before);
  const std::vector<std::string_view> links = linked_names(files.after);
  for (size_t i = 0; i < order.size(); ++i) {
    const Section& section = was[old_order[i]];
    files.expect(is_still_true(files, section, is[order[i]]) && old_links[old_order[i]] == links[order[i]],
                 fmt::format("the section header of `{}` is no longer true", section.name));
    files.expect(keeps_its_bytes(files, section, is[order[i]]),
                 fmt::format("the contents of `{}` changed", section.name));
  }
}

bool holds_text(const Side& side, const DataEdit& data, const std::string& text) {
  const auto section = std::ranges::find(side.sections, data.section, &Section::name);
  return section != side.sections.end() && fits(data.offset, text.size(), section->size) &&
         side.bytes.read(section->offset + data.offset, text.size(), data.section) == text;
}

}  // namespace

void compare_sections(Comparison& files) {
  if (!files.edit.strip && !files.before.sections.empty()) compare_each_section(files);
  for (const DataEdit& data : files.edit.replace_data) {
    files.expect(holds_text(files.before, data, data.from),
                 fmt::format("`{}` does not hold `{}`", data.section, data.from));
    files.expect(holds_text(files.after, data, data.to),
                 fmt::format("the text in `{}` is not as planned", data.section));
  }
}

}  // namespace truewheel::verifier
