// The dynamic table and the tables that it points at. No table is held whole, and no symbol's name is read: a name is
// the same if its offset is, and if that offset leads to none of the few bytes in which the string tables differ.
//
//   before   \0 p u t s \0 / u s r / l i b \0
//   after    \0 p u t s \0 $ O R I G I N \0 \0
//   spoilt                 ^^^^^^^^^^^^^^^        so a symbol `lib` that shares the path's tail has changed
#include <elf.h>

#include "base/text/text.h"
#include "formats/elf/verifier/comparison.h"

namespace truewheel::verifier {
namespace {

void compare_names(Comparison& files) {
  const ElfFile& was = files.before.elf;
  const ElfFile& is = files.after.elf;
  const ElfEdit& edit = files.edit;
  const auto planned_name = [&](const std::string& name) {
    const auto replacement = edit.replace_needed.find(name);
    return replacement == edit.replace_needed.end() ? name : replacement->second;
  };
  std::vector<std::string> needed = edit.add_needed;
  for (const std::string& name : was.needed) {
    if (!contains(edit.remove_needed, name)) needed.push_back(planned_name(name));
  }
  files.expect(is.needed == needed, fmt::format("it needs {}, not {}", join_quoted(is.needed), join_quoted(needed)));
  files.expect(is.soname == (edit.soname ? edit.soname : was.soname), "the SONAME is not as planned");

  std::optional<std::string> rpath = edit.search_path ? std::nullopt : was.rpath;
  std::optional<std::string> runpath = edit.search_path ? std::nullopt : was.runpath;
  if (edit.search_path && !edit.search_path->empty())
    (edit.as_runpath ? runpath : rpath) = join(*edit.search_path, ":");
  files.expect(is.runpath == runpath && is.rpath == rpath, "the search path is not as planned");

  std::vector<VersionNeed> versions = was.version_needs;
  for (VersionNeed& version : versions) version.library = planned_name(version.library);
  files.expect(is.version_needs == versions && is.version_definitions == was.version_definitions,
               "the symbol version records are not as planned");
}

/// Where the string table lies in the file.
Range string_offsets(const ElfFile& elf) {
  const uint64_t size = elf.dynamic_value(DT_STRSZ).value_or(0);
  const std::optional<uint64_t> address = elf.dynamic_value(DT_STRTAB);
  const std::optional<uint64_t> offset = address ? offset_of(elf, *address, size) : std::nullopt;
  return offset ? range_at(*offset, size) : Range{0, 0};
}

/// The offsets in the old string table that no longer lead to the same text.
RangeSet spoilt_strings(const Comparison& files) {
  const Range was = string_offsets(files.before.elf);
  const Range is = string_offsets(files.after.elf);
  RangeSet spoilt;
  uint64_t spoilt_end = 0;
  const auto spoil = [&](uint64_t begin, uint64_t end) {
    for (size_t zero = std::string::npos; begin > spoilt_end && zero == std::string::npos;) {
      const uint64_t count = std::min<uint64_t>(begin - spoilt_end, 1024);
      zero = files.before.bytes.read(was.begin + begin - count, count).rfind('\0');
      begin -= zero == std::string::npos ? count : count - zero - 1;
    }
    spoilt.add({begin, end});
    spoilt_end = end;
  };
  const uint64_t shared = std::min(was.size(), is.size());
  files.same_bytes({was.begin, is.begin, shared}, [&](uint64_t at, std::string_view old_text, std::string_view text) {
    for (size_t i = 0; i < text.size(); ++i) {
      if (old_text[i] != text[i]) spoil(at + i, at + i + 1);
    }
    return true;
  });
  if (shared < was.size()) spoil(shared, was.size());
  return spoilt;
}

bool names_a_spoilt_string(const Comparison& files, Place symbols, const RangeSet& spoilt) {
  const ElfIdentity& identity = files.before.elf.identity;
  const uint64_t step = 4096 * symbol_size(identity);
  for (uint64_t at = 0; at < symbols.size && !spoilt.empty(); at += step) {
    const std::string piece = files.before.bytes.read(symbols.old_offset + at, std::min(step, symbols.size - at));
    for (ElfReader table(piece, "a symbol", identity); table.remaining() > 0; table.skip(symbol_size(identity) - 4)) {
      if (spoilt.overlaps(range_at(table.u32(), 1))) return true;
    }
  }
  return false;
}

/// The symbol table can be longer than the hash tables tell.
uint64_t size_of_symbols(const Comparison& files, uint64_t address, uint64_t hashed_size) {
  const auto section = std::ranges::find_if(files.before.sections, [&](const Section& candidate) {
    return candidate.type == SHT_DYNSYM && candidate.address == address && is_mapped(files.before.elf, candidate);
  });
  if (section == files.before.sections.end()) return hashed_size;
  return std::max(hashed_size, section->size - section->size % symbol_size(files.before.elf.identity));
}

bool same_version_records(const Comparison& files, const DynamicEntry& was, Place place, const RangeSet& spoilt) {
  const VersionRecords records = read_version_records(files.before, was);
  const auto only_libraries_differ = [&](uint64_t at, std::string_view old_bytes, std::string_view bytes) {
    return std::ranges::all_of(records.library_fields.outside(range_at(at, bytes.size())), [&](const Range& part) {
      return old_bytes.substr(part.begin - at, part.size()) == bytes.substr(part.begin - at, part.size());
    });
  };
  return files.same_bytes(place, only_libraries_differ) &&
         std::ranges::none_of(records.names, [&](uint64_t name) { return spoilt.overlaps(range_at(name, 1)); });
}

/// `size` is that of the old table.
bool same_table(const Comparison& files, const DynamicEntry& was, const DynamicEntry& is, uint64_t size,
                const RangeSet& spoilt) {
  if (was.tag == DT_SYMTAB) size = size_of_symbols(files, was.value, size);
  if (size == 0) return true;
  if (!offset_of(files.before.elf, was.value, size)) return was.value == is.value;
  const std::optional<Place> place = files.place_of(was.value, is.value, size);
  const uint64_t alignment = was.tag == DT_VERSYM ? 2 : 4;
  if (!place || (was.value % alignment == 0 && is.value % alignment != 0)) return false;
  if (was.tag == DT_SYMTAB) return same_symbols(files, *place) && !names_a_spoilt_string(files, *place, spoilt);
  if (was.tag == DT_VERNEED || was.tag == DT_VERDEF) return same_version_records(files, was, *place, spoilt);
  return files.same_bytes(*place);
}

std::string text_at(const Side& side, uint64_t offset) {
  const Range table = string_offsets(side.elf);
  std::string text;
  for (uint64_t at = table.begin + std::min(offset, table.size()); at < table.end; at += 256) {
    const std::string piece = side.bytes.read(at, std::min<uint64_t>(256, table.end - at));
    text += piece.substr(0, piece.find('\0'));
    if (piece.find('\0') != std::string::npos) break;
  }
  return text;
}

std::vector<DynamicEntry> tags_to_keep(const ElfFile& elf) {
  constexpr uint64_t compared_by_meaning[] = {DT_NEEDED, DT_SONAME, DT_RPATH, DT_RUNPATH, DT_STRTAB, DT_STRSZ};
  std::vector<DynamicEntry> entries = elf.dynamic;
  std::erase_if(entries, [&](const DynamicEntry& entry) { return contains(compared_by_meaning, entry.tag); });
  std::ranges::stable_sort(entries, {}, &DynamicEntry::tag);
  return entries;
}

std::string defect_of_tag(uint64_t tag) {
  if (tag == DT_SYMTAB || tag == DT_VERSYM) return "the dynamic symbols changed";
  if (tag == DT_VERNEED || tag == DT_VERDEF) return "the symbol version records are not as planned";
  return fmt::format("the dynamic tag {:#x} no longer leads to the same bytes", tag);
}

void compare_other_tags(Comparison& files) {
  constexpr uint64_t string_tags[] = {DT_FILTER, DT_AUXILIARY, DT_AUDIT, DT_DEPAUDIT, DT_CONFIG, dt_used};
  const std::vector<DynamicEntry> was = tags_to_keep(files.before.elf);
  const std::vector<DynamicEntry> is = tags_to_keep(files.after.elf);
  if (!std::ranges::equal(was, is, {}, &DynamicEntry::tag, &DynamicEntry::tag)) {
    return files.expect(false, "dynamic tags were added or lost");
  }
  const RangeSet spoilt = spoilt_strings(files);
  for (size_t i = 0; i < was.size(); ++i) {
    const uint64_t cleared = was[i].tag == DT_FLAGS_1 && files.edit.clear_nodeflib ? DF_1_NODEFLIB : 0;
    bool same = (was[i].value & ~cleared) == is[i].value;
    const bool is_overridden = i + 1 < was.size() && was[i + 1].tag == was[i].tag;
    if (contains(string_tags, was[i].tag)) {
      same = same ? !spoilt.overlaps(range_at(was[i].value, 1))
                  : text_at(files.before, was[i].value) == text_at(files.after, is[i].value);
    } else if (is_overridden) {
      same = same || was[i].value == was[i + 1].value;
    } else if (const std::optional<uint64_t> size = table_size(files.before, was[i])) {
      same = same_table(files, was[i], is[i], *size, spoilt);
    }
    files.expect(same, defect_of_tag(was[i].tag));
  }
}

/// With no name: the offset of that is compared.
std::pair<uint32_t, Symbol> next_symbol(ElfReader& table, const ElfIdentity& identity) {
  const uint32_t name = table.u32();
  return {name, read_symbol_fields(table, identity)};
}

/// Undefined, absolute, common, or in some section.
uint16_t kind_of_section(uint16_t number) {
  return number == SHN_UNDEF || number >= SHN_LORESERVE ? number : 1;
}

/// A section's own symbol, or `_DYNAMIC`.
bool labels_a_table(const Side& side, const Symbol& symbol) {
  if (symbol.section >= side.sections.size()) return false;
  const Section& section = side.sections[symbol.section];
  return is_loader_table(section) && (ELF64_ST_TYPE(symbol.info) == STT_SECTION || section.type == SHT_DYNAMIC);
}

}  // namespace

bool same_symbols(const Comparison& files, Place place) {
  const ElfIdentity& identity = files.before.elf.identity;
  const auto same_meaning = [&](uint64_t /*at*/, std::string_view old_bytes, std::string_view bytes) {
    ElfReader old_table(old_bytes, "a symbol", identity);
    for (ElfReader table(bytes, "a symbol", identity); table.remaining() >= symbol_size(identity);) {
      const auto [old_name, was] = next_symbol(old_table, identity);
      const auto [name, is] = next_symbol(table, identity);
      if (name != old_name || is.size != was.size || is.info != was.info || is.other != was.other ||
          kind_of_section(is.section) != kind_of_section(was.section)) {
        return false;
      }
      if (is.value != was.value && !(labels_a_table(files.before, was) && labels_a_table(files.after, is)))
        return false;
    }
    return true;
  };
  return files.same_bytes(place, same_meaning, symbol_size(identity));
}

void compare_tables(Comparison& files) {
  compare_names(files);
  compare_other_tags(files);
}

}  // namespace truewheel::verifier
