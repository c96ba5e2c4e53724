#include "formats/elf/editor/dynamic_edit.h"

#include <elf.h>

#include <algorithm>

#include "base/text/text.h"
#include "formats/elf/elf_tables.h"

namespace truewheel {
namespace {

bool holds_a_name(const DynamicEntry& entry) {
  constexpr uint64_t tags[] = {DT_NEEDED, DT_SONAME, DT_RPATH,    DT_RUNPATH, DT_AUXILIARY,
                               DT_FILTER, DT_CONFIG, DT_DEPAUDIT, DT_AUDIT,   dt_used};
  return contains(tags, entry.tag);
}

class DynamicTableEditor {
 public:
  DynamicTableEditor(ElfImage image, const ElfEdit& edit) : image_(image), edit_(edit) {
    const std::optional<uint64_t> address = image.elf.dynamic_value(DT_STRTAB);
    if (!address) fail("its dynamic table has no strings");
    const uint64_t size = image.elf.dynamic_value(DT_STRSZ).value_or(0);
    result_.entries = image.elf.dynamic;
    result_.strings = read_mapped(image.bytes, image.elf, *address, size, "the string table");
    if (!result_.strings.ends_with('\0')) fail("its string table does not end with a zero");
    strings_offset_ = file_offset(image.elf, *address, size, "the string table");
  }

  EditedDynamicTable edit() && {
    if (edit_.search_path) set_search_path(join(*edit_.search_path, ":"));
    if (edit_.soname) set_soname(*edit_.soname);
    edit_needs();
    rename_in_version_needs();
    for (DynamicEntry& entry : result_.entries) {
      if (entry.tag == DT_FLAGS_1 && edit_.clear_nodeflib) entry.value &= ~uint64_t{DF_1_NODEFLIB};
    }
    return std::move(result_);
  }

 private:
  std::string name_at(uint64_t offset) const {
    if (offset >= result_.strings.size()) fail("a name lies outside the string table");
    return result_.strings.substr(offset, result_.strings.find('\0', offset) - offset);
  }

  uint64_t offset_of(const std::string& name) {
    const std::string terminated = name + '\0';
    const uint64_t offset = std::min(result_.strings.find(terminated), result_.strings.size());
    if (offset == result_.strings.size()) result_.strings += terminated;
    return offset;
  }

  /// New entries go behind the needs, where linkers put them.
  void add_entry(DynamicEntry entry) {
    std::vector<DynamicEntry>& entries = result_.entries;
    const auto last_need = std::ranges::find(entries.rbegin(), entries.rend(), uint64_t{DT_NEEDED}, &DynamicEntry::tag);
    entries.insert(last_need.base(), entry);
  }

  void set_soname(const std::string& name) {
    std::erase_if(result_.entries, [](const DynamicEntry& entry) { return entry.tag == DT_SONAME; });
    add_entry({DT_SONAME, offset_of(name)});
  }

  void edit_needs() {
    std::vector<DynamicEntry> entries;
    entries.reserve(edit_.add_needed.size() + result_.entries.size());
    for (const std::string& name : edit_.add_needed) entries.push_back({DT_NEEDED, offset_of(name)});
    for (DynamicEntry entry : result_.entries) {
      if (entry.tag == DT_NEEDED) {
        const std::string name = name_at(entry.value);
        if (contains(edit_.remove_needed, name)) continue;
        if (edit_.replace_needed.contains(name)) entry.value = offset_of(edit_.replace_needed.at(name));
      }
      entries.push_back(entry);
    }
    result_.entries = std::move(entries);
  }

  /// The loader matches each version record to a loaded library by this name.
  void rename_in_version_needs() {
    if (edit_.replace_needed.empty()) return;
    for (const VersionName& field : version_names(image_.bytes, image_.elf)) {
      if (!field.names_needed_library) continue;
      const auto renamed = edit_.replace_needed.find(name_at(field.string));
      if (renamed == edit_.replace_needed.end()) continue;
      result_.in_place.push_back({file_offset(image_.elf, field.address, 4, "a version record"),
                                  integer_bytes(offset_of(renamed->second), 4, image_.elf.identity)});
    }
  }

  void set_search_path(const std::string& path) {
    const auto is_search_path = [](const DynamicEntry& entry) {
      return entry.tag == DT_RPATH || entry.tag == DT_RUNPATH;
    };
    std::erase_if(result_.entries, is_search_path);
    // Of several entries with one tag, the loader reads the last. One path may be the tail of the other.
    std::vector<Range> freed;
    for (const uint64_t tag : {DT_RPATH, DT_RUNPATH}) {
      const std::optional<uint64_t> old = image_.elf.dynamic_value(tag);
      if (old && !is_shared(*old)) freed.push_back({*old, *old + name_at(*old).size()});
    }
    for (const Range& room : freed) overwrite_string(room.begin, std::string(room.size(), '\0'));
    if (edit_.search_path->empty()) return;

    const auto room = std::ranges::find_if(freed, [&](const Range& each) { return path.size() <= each.size(); });
    if (room != freed.end()) overwrite_string(room->begin, path);
    add_entry({edit_.as_runpath ? uint64_t{DT_RUNPATH} : uint64_t{DT_RPATH},
               room != freed.end() ? room->begin : offset_of(path)});
  }

  void overwrite_string(uint64_t offset, const std::string& text) {
    result_.strings.replace(offset, text.size(), text);
    result_.in_place.push_back({strings_offset_ + offset, text});
  }

  /// Whether a name that is still in use ends with the same zero as the string at `offset`.
  bool is_shared(uint64_t offset) const {
    const uint64_t end = offset + name_at(offset).size();
    const uint64_t begin = result_.strings.rfind('\0', offset) + 1;
    bool shared = false;
    const auto note = [&](uint64_t name) { shared = shared || (name >= begin && name < end); };
    for (const DynamicEntry& entry : result_.entries) {
      if (holds_a_name(entry)) note(entry.value);
    }
    for (const VersionName& field : version_names(image_.bytes, image_.elf)) note(field.string);

    const ElfFile& elf = image_.elf;
    if (elf.symbol_count == 0) return shared;
    constexpr std::string_view what = "the symbol table";
    const uint64_t size = symbol_size(elf.identity);
    const std::string symbols =
        read_mapped(image_.bytes, elf, elf.dynamic_value(DT_SYMTAB).value_or(0), elf.symbol_count * size, what);
    for (ElfReader table(symbols, what, elf.identity); table.remaining() > 0; table.skip(size - 4)) note(table.u32());
    return shared;
  }

  ElfImage image_;
  const ElfEdit& edit_;
  uint64_t strings_offset_ = 0;
  EditedDynamicTable result_;
};

}  // namespace

EditedDynamicTable edit_dynamic_table(ElfImage image, const ElfEdit& edit) {
  return DynamicTableEditor(image, edit).edit();
}

}  // namespace truewheel
