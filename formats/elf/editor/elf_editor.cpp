// One edit takes these steps, and whatever a program or an editor gives is verified against what it was given:
//
//   strip, or split off the debug file  ->  edit the tables  ->  repeat the trailing data
//
// An editor that fails, or whose result is unsound, hands over to the other. So with `--patcher patchelf`, a file
// without section headers is edited by the native editor, with a warning. Only when both fail is it an error.
#include "formats/elf/editor/elf_editor.h"

#include "base/log/log.h"
#include "base/system/environment.h"
#include "base/text/text.h"
#include "formats/elf/debug_info.h"
#include "formats/elf/editor/native_editor.h"
#include "formats/elf/editor/patchelf.h"
#include "formats/elf/editor/stripping.h"

namespace truewheel {
namespace {

/// An edited file, followed by the last bytes of the original.
class WithTrailer final : public ByteSource {
 public:
  WithTrailer(std::shared_ptr<const ByteSource> edited, std::shared_ptr<const ByteSource> original, uint64_t trailer)
      : edited_(std::move(edited)), original_(std::move(original)), trailer_(trailer) {}

  uint64_t size() const override { return edited_->size() + trailer_; }
  void read_into(uint64_t offset, char* buffer, size_t count) const override {
    const size_t first = std::min<uint64_t>(count, edited_->size() - std::min(offset, edited_->size()));
    if (first > 0) edited_->read_into(offset, buffer, first);
    if (first < count)
      original_->read_into(original_->size() - (size() - offset - first), buffer + first, count - first);
  }

 private:
  std::shared_ptr<const ByteSource> edited_;
  std::shared_ptr<const ByteSource> original_;
  uint64_t trailer_;
};

std::string_view name_of_editor(Patcher patcher) {
  return patcher == Patcher::native ? "the native editor" : "patchelf";
}

EditedFile verified(const ElfInput& original, std::shared_ptr<const ByteSource> bytes, std::vector<Range> changes,
                    const ElfEdit& edit) {
  const auto elf = std::make_shared<ElfFile>(read_elf(*bytes));
  const std::vector<std::string> defects = verify_edit(original.image(), {*bytes, *elf}, edit, changes);
  if (!defects.empty()) fail("{}", join(defects, "; "));
  return {std::move(bytes), elf, std::move(changes)};
}

/// Code finds data that was appended to its file by reading back from the end, or at an offset that it knows. An edit
/// that grows a library leaves the data where it was, and repeats it at the new end, which serves both.
EditedFile with_trailer(const ElfInput& original, EditedFile edited, uint64_t trailer) {
  if (trailer == 0 || edited.elf->size == original.elf->size) return edited;
  // The launchers of single-file programs also check the file's length against their payload.
  if (original.elf->is_program()) {
    fail(
        "the program has {} bytes of trailing data, which the edit moves from the end of the file. Link it with the "
        "search path it needs before the data is appended",
        trailer);
  }
  const auto bytes = std::make_shared<WithTrailer>(edited.bytes, original.file, trailer);
  edited.changes.push_back({edited.bytes->size(), bytes->size()});
  return {bytes, std::make_shared<ElfFile>(read_elf(*bytes)), std::move(edited.changes)};
}

void warn_of_padding(const ElfFile& original, const ElfFile& edited, const std::string& label) {
  constexpr uint64_t least_worth_telling = 16 << 20;
  const bool moved_headers = edited.program_headers_offset != original.program_headers_offset;
  if (!moved_headers || !original.is_program() || edited.size < original.size + least_worth_telling) return;
  log_warning(
      "`{}` grows to {}, nearly all zeros, since its program headers must move behind its `.bss`. Link it with "
      "the search path that it needs",
      label, human_size(edited.size));
}

}  // namespace

ElfEditor::ElfEditor(ScratchFolder& scratch, Patcher patcher)
    : scratch_(scratch), patcher_(patcher), memory_(usable_memory() / 2) {}

EditedFile ElfEditor::apply_with(Patcher patcher, const ElfInput& original, const ElfEdit& edit) {
  if (patcher == Patcher::native) {
    const auto edited = std::make_shared<PatchedFile>(original.file, plan_elf_patch(original.image(), edit));
    return with_context("its result is unsound", [&] { return verified(original, edited, edited->changes(), edit); });
  }
  const auto edited = edit_with_patchelf(original.image(), original.file->path(), edit, scratch_, memory_);
  return with_context("patchelf damaged the file",
                      [&] { return verified(original, edited, changed_ranges(*original.file, *edited), edit); });
}

EditedFile ElfEditor::apply_to_headers(const ElfInput& original, const ElfEdit& edit, uint64_t trailer,
                                       const std::string& label) {
  std::string cause;
  bool fault_is_the_files = false;
  try {
    EditedFile edited = apply_with(patcher_, original, edit);
    fault_is_the_files = true;  // The other editor is still tried, since it may need no more room.
    return with_trailer(original, std::move(edited), trailer);
  } catch (const Error& error) {
    cause = error.what();
  }
  const Patcher other = patcher_ == Patcher::native ? Patcher::patchelf : Patcher::native;
  try {
    EditedFile edited = with_trailer(original, apply_with(other, original, edit), trailer);
    log_warning("`{}` was edited by {}, since {} could not: {}", label, name_of_editor(other), name_of_editor(patcher_),
                cause);
    return edited;
  } catch (const Error& error) {
    if (fault_is_the_files || cause == error.what()) fail("{}", cause);
    fail("{} could not edit it: {}. Nor could {}: {}", name_of_editor(patcher_), cause, name_of_editor(other),
         error.what());
  }
}

/// Stripping comes first, since strip may lay out an added segment wrongly.
EditedFile ElfEditor::strip_and_apply(const ElfInput& original, const ElfEdit& edit, const std::string& label) {
  const std::optional<DebugSplit>& split = edit.debug_split;
  StrippedFiles files;
  memory_.spend(original.elf->size, [&] {
    files = split ? split_debug_file(original.image(), original.file->path(), *split, scratch_)
                  : strip_symbols(original.image(), original.file->path(), scratch_);
  });
  const auto stripped = std::make_shared<const File>(File::open(files.binary));
  EditedFile result = with_context(
      split ? "objcopy damaged the file (repair without `--debug-dir`, or name another program in `OBJCOPY`)"
            : "strip damaged the file (repair without `--strip`, or name another program in `STRIP`)",
      [&] {
        renumber_dynamic_symbols(original.image(), files.binary);
        return verified(original, stripped, {{0, UINT64_MAX}}, {.strip = true});
      });
  if (edit.changes_headers()) result = apply_to_headers({stripped, result.elf}, edit, 0, label);
  if (split) require_way_to_debug_file(original.image(), {*result.bytes, *result.elf}, *split, files.debug_file);
  result.changes = changed_ranges(*original.file, *result.bytes);
  result.debug_file = files.debug_file;
  remove_tree(files.binary);
  return result;
}

EditedFile ElfEditor::apply(ElfInput original, ElfEdit edit, const std::string& label) {
  if (!original.elf) original.elf = std::make_shared<const ElfFile>(read_elf(*original.file));
  const uint64_t trailer = trailing_data_size(original.image());
  edit.strip = edit.strip && read_debug_info(original.image()).can_be_stripped();
  if (edit.strip && trailer > 0) {
    log_warning("`{}` is not stripped, which would lose its {} bytes of trailing data", label, trailer);
    edit.strip = false;
  }
  if (edit.empty()) return {};
  EditedFile edited = edit.strip || edit.debug_split ? strip_and_apply(original, edit, label)
                                                     : apply_to_headers(original, edit, trailer, label);
  warn_of_padding(*original.elf, *edited.elf, label);
  if (trailer > 0 && edited.elf->size != original.elf->size) {
    log_warning("`{}` has {} bytes of trailing data, which are repeated at the end of the edited file", label, trailer);
  }
  return edited;
}

}  // namespace truewheel
