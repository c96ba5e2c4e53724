// Makes the compressed data of the members that a plan adds or changes.
#pragma once

#include <list>

#include "bundler/plan/plan.h"
#include "formats/deflate/compress.h"
#include "formats/elf/editor/elf_editor.h"
#include "formats/zip/zip_writer.h"
#include "repair/apply/compression.h"
#include "repair/wheel/scan.h"

namespace truewheel {

struct MadeMember {
  ZipData data;
  std::string sha256;                          // Raw.
  std::shared_ptr<const ByteSource> unhashed;  // The content, while `sha256` is still to be taken from it.
  std::shared_ptr<const ElfFile> elf;          // Null for data, and for a member that is as it was.
  std::shared_ptr<const GpuCode> gpu;          // Of a file of the machine.
  std::string debug_file;                      // In the scratch folder, after a `DebugSplit`.

  /// Only RECORD and the SBOM want the hash, so it is taken while the data is being written.
  void finish_hash();
};

/// Threads may share one, and so may the wheels of one run.
class MemberMaker {
 public:
  MemberMaker(ScratchFolder& scratch, Compression compression, Patcher patcher);

  MadeMember from_bytes(std::shared_ptr<const ByteSource> content);
  /// Each file of the machine is edited and compressed once, however many wheels and aliases take it.
  MadeMember from_file(const std::string& path, const ElfEdit& edit);
  /// A member of the input, edited, or only deflated when it was stored. `unpacked` may be null; its file is used up.
  MadeMember from_member(const Wheel& wheel, const ZipEntry& entry, const Unpacked* unpacked, const ElfEdit& edit);

 private:
  struct Cached {
    ElfEdit edit;
    std::mutex making;
    std::optional<MadeMember> made;
  };

  int level() const { return compression_.level.value_or(default_compression_level); }
  std::vector<Extent> compress_or_reuse(const ByteSource& content, bool is_library);
  MadeMember make_file(const std::string& path, const ElfEdit& edit);
  MadeMember make_member(const ZipEntry& entry, const ElfInput& input, EarlierStream earlier, const ElfEdit& edit);

  ScratchFolder& scratch_;
  Compression compression_;
  Spool spool_;
  ElfEditor editor_;
  std::mutex mutex_;
  std::map<std::string, std::list<Cached>> cache_;
};

}  // namespace truewheel
