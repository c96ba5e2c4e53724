// Applies an `ElfEdit` with one of two editors, and believes only what the verifier finds in the result.
#pragma once

#include <memory>
#include <string>

#include "base/system/parallel.h"
#include "base/system/scratch.h"
#include "formats/elf/verifier.h"

namespace truewheel {

/// The editor that is tried first. The other is tried where it cannot make a sound result.
enum class Patcher { native, patchelf };

struct ElfInput {
  std::shared_ptr<const File> file;
  std::shared_ptr<const ElfFile> elf;  // What `read_elf` gives for it; null if that is not known yet.

  ElfImage image() const { return {*file, *elf}; }
};

struct EditedFile {
  std::shared_ptr<const ByteSource> bytes;  // Null when the edit came to nothing.
  std::shared_ptr<const ElfFile> elf;
  std::vector<Range> changes;
  std::string debug_file;  // In the scratch folder, after a `DebugSplit`.
};

/// Threads may share one. The programs that it runs are held to half of the memory that the process may use.
class ElfEditor {
 public:
  ElfEditor(ScratchFolder& scratch, Patcher patcher);

  /// Leaves `original` as it is; `label` names it in warnings. Fails, with the cause, unless the result is exactly that
  /// file with `edit` made.
  EditedFile apply(ElfInput original, ElfEdit edit, const std::string& label);

 private:
  EditedFile strip_and_apply(const ElfInput& original, const ElfEdit& edit, const std::string& label);
  EditedFile apply_to_headers(const ElfInput& original, const ElfEdit& edit, uint64_t trailer,
                              const std::string& label);
  EditedFile apply_with(Patcher patcher, const ElfInput& original, const ElfEdit& edit);

  ScratchFolder& scratch_;
  Patcher patcher_;
  Budget memory_;
};

}  // namespace truewheel
