// The native editor, and the verifier on what it makes.
// The input is a file, whose last bytes also choose an edit, and a second one to make of the result.
// The result must differ only where the patch says, and reading only those places must give the same verdict.
#include <fuzzer/FuzzedDataProvider.h>

#include <memory>

#include "formats/elf/editor/native_editor.h"
#include "formats/elf/elf_tables.h"
#include "formats/elf/verifier.h"
#include "tests/fuzz/fuzz.h"

namespace truewheel {
namespace {

/// Padding can make a result hundreds of megabytes long. That costs the patch nothing, but is not worth reading.
constexpr uint64_t longest_read = 1 << 20;

ElfEdit choose_edit(ElfImage image, FuzzedDataProvider& choices) {
  const auto wanted = choices.ConsumeIntegral<uint8_t>();
  const auto wants = [&](unsigned bit) { return (wanted >> bit & 1U) != 0; };
  const auto name = [&](char letter) { return std::string(choices.ConsumeIntegralInRange<size_t>(1, 200), letter); };
  const std::vector<std::string>& needed = image.elf.needed;
  ElfEdit edit{.as_runpath = choices.ConsumeBool(), .clear_executable_stack = wants(0), .clear_nodeflib = wants(1)};
  if (wants(2)) edit.soname = name('s');
  if (wants(3)) edit.add_needed = {name('a'), name('b')};
  if (wants(4) && !needed.empty()) edit.replace_needed[needed.front()] = name('r');
  if (wants(5) && needed.size() > 1) edit.remove_needed = {needed.back()};
  if (wants(6)) edit.search_path = std::vector<std::string>(choices.ConsumeIntegralInRange<size_t>(0, 2), name('p'));
  const std::vector<Section> sections = sections_if_readable(image.bytes, image.elf);
  if (wants(7) && !sections.empty()) {
    const Section& section = sections[choices.ConsumeIntegralInRange<size_t>(0, sections.size() - 1)];
    const auto first = unless_refused([&] { return image.bytes.read(section.offset, 1); });
    if (first) edit.replace_data.push_back({section.name, 0, *first, "x"});
  }
  return edit;
}

void require_honest_changes(std::string_view original, const PatchedFile& edited, std::string_view result) {
  std::string rebuilt(original);
  rebuilt.resize(result.size(), '?');
  uint64_t end = 0;
  for (const Range& change : edited.changes()) {
    require(end <= change.begin && change.begin < change.end, "the changes are in order");
    end = change.end;
    if (change.begin >= result.size()) continue;
    rebuilt.replace(change.begin, change.size(), result.substr(change.begin, change.size()));
  }
  require(rebuilt == result, "the result differs only where the patch says");
}

/// The result, if it is sound and short enough to edit again.
std::optional<std::string> edit_once(std::string_view bytes, FuzzedDataProvider& choices) {
  const auto source = std::make_shared<MemorySource>(bytes);
  const std::optional<ElfFile> elf = unless_refused([&] { return read_elf(*source); });
  if (!elf || !elf->loadable) return std::nullopt;
  const ElfEdit edit = choose_edit({*source, *elf}, choices);
  std::optional<ElfPatch> patch = unless_refused([&] { return plan_elf_patch({*source, *elf}, edit); });
  if (!patch) return std::nullopt;
  uint64_t held = 0;
  for (const Overwrite& overwrite : patch->overwrites) held += overwrite.bytes.size();
  require(held <= 8 * bytes.size() + 4096, "a patch holds little more than the file's tables");
  if (patch->size > longest_read) return std::nullopt;

  const PatchedFile edited(source, std::move(*patch));
  std::string result = edited.read(0, edited.size());
  require_honest_changes(bytes, edited, result);
  const auto is_sound = [&](const std::vector<Range>& changes) {
    const auto defects =
        unless_refused([&] { return verify_edit({*source, *elf}, {edited, read_elf(edited)}, edit, changes); });
    return defects && defects->empty();
  };
  const bool sound = is_sound(edited.changes());
  require(sound == is_sound({{0, UINT64_MAX}}), "reading only the changes gives the verdict that reading all does");
  if (!sound) return std::nullopt;
  return result;
}

}  // namespace

void fuzz(std::string_view input) {
  FuzzedDataProvider choices(reinterpret_cast<const uint8_t*>(input.data()), input.size());
  if (const std::optional<std::string> result = edit_once(input, choices)) edit_once(*result, choices);
}

}  // namespace truewheel
