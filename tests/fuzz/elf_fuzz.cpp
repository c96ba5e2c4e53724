// The ELF reader, the layout rules, the scanner for library names, `.note.dlopen` and the judge of edits.
// The input is a file; its last bytes also say how a faulty editor changes it.
// No change of names may pass as unedited.
#include <fuzzer/FuzzedDataProvider.h>

#include "base/text/posix_path.h"
#include "formats/elf/function_symbols.h"
#include "formats/elf/layout.h"
#include "formats/elf/library_names.h"
#include "formats/elf/loader_features.h"
#include "formats/elf/path_strings.h"
#include "formats/elf/verifier.h"
#include "tests/fuzz/fuzz.h"

namespace truewheel {
namespace {

std::vector<std::string> names_in(std::string_view bytes, const ElfFile& elf, size_t piece) {
  LibraryNameScanner scanner;
  for (size_t at = 0; at < bytes.size(); at += piece) scanner.feed(bytes.substr(at, piece));
  return scanner.names(elf);
}

void judge_notes(const std::vector<DlopenNote>& notes) {
  for (const DlopenNote& note : notes) {
    require(!note.names.empty(), "a note has a name");
    for (const std::string& name : note.names) {
      require(is_plain_relative_path(name) && base_name(name) == name, "a note's name is safe as a file name");
    }
  }
}

void judge_an_edit(ElfImage before, const std::string& edited) {
  const MemorySource source(edited);
  const std::optional<ElfFile> elf = unless_refused([&] { return read_elf(source); });
  if (!elf) return;
  const std::vector<Range> changes = changed_ranges(before.bytes, source);
  const auto defects = unless_refused([&] { return verify_edit(before, {source, *elf}, {}, changes); });
  if (!defects || !defects->empty()) return;
  require(elf->needed == before.elf.needed && elf->soname == before.elf.soname &&
              elf->search_path() == before.elf.search_path() && layout_defects(*elf).empty(),
          "a file that passes as unedited has its old names and a sound layout");
}

}  // namespace

void fuzz(std::string_view input) {
  std::vector<DlopenNote> notes;
  read_dlopen_note(input, notes);
  judge_notes(notes);

  const MemorySource source(input);
  for (const std::string& path : path_strings(source)) require(path.starts_with('/'), "a path is absolute");
  const bool has_identity = read_elf_identity(source).has_value();
  const std::optional<ElfFile> elf = unless_refused([&] { return read_elf(source); });
  if (!elf) return;
  require(has_identity, "a file that can be read has an identity");
  unless_refused([&] { return read_function_table(source); });
  if (!elf->loadable) return;
  judge_notes(elf->dlopen_notes);
  layout_defects(*elf);
  largest_page_size(*elf);
  wants_executable_stack(*elf);
  reasons_no_loader_takes(*elf, elf->libc().value_or(Libc::glibc));
  unless_refused([&] { return trailing_data_size({source, *elf}); });

  FuzzedDataProvider choices(reinterpret_cast<const uint8_t*>(input.data()), input.size());
  require(names_in(input, *elf, input.size()) == names_in(input, *elf, choices.ConsumeIntegralInRange(50, 5000)),
          "the names found do not depend on how the stream is cut");
  std::string edited(input);
  for (int count = choices.ConsumeIntegralInRange(0, 3); count > 0; --count) {
    const auto at = choices.ConsumeIntegralInRange<size_t>(0, edited.size() - 1);
    edited[at] = choices.ConsumeIntegral<char>();
  }
  judge_an_edit({source, *elf}, edited);
}

}  // namespace truewheel
