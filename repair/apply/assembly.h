// Writes one wheel. Members are edited, compressed and hashed on all cores, while another thread writes
// them in the archive's order as each becomes ready.
//
// For example, a wheel has `a.py`, `libbig.so` and `b.py`, and only the library is edited:
//
//   the pool:    edit and compress libbig.so -> release it -> hash it -> make the SBOM and RECORD -> release them
//   the writer:  copy a.py -> wait for libbig.so -> write it -> copy b.py -> wait for the SBOM and RECORD -> write them
//
// Each member that has to be made has a promise, which the writer waits on and `release` keeps. A member that is copied
// has none. When making a member fails, the promises are destroyed unkept: the writer's wait then throws, which ends
// its thread, and the first error is the one that is reported.
#pragma once

#include <future>
#include <unordered_map>

#include "base/log/log.h"
#include "formats/python/record.h"
#include "repair/apply/debug_folder.h"
#include "repair/apply/output_members.h"

namespace truewheel {

class Assembly {
 public:
  Assembly(const Wheel& wheel, const Plan& plan, const Scan& scan, MemberMaker& maker);

  /// Fails with every member that could not be made.
  void write(const File& output);
  /// Names, sizes and metadata are read back from the written file; ELF facts are those of the files that were edited
  /// or added.
  WheelContents contents_of(const Wheel& written) const;
  std::vector<MadeDebugFile> debug_files() const;

 private:
  const Member* scanned(const ZipEntry& entry) const;
  const Unpacked* unpacked(const ZipEntry& entry) const;
  bool reads_everything() const { return scan_.depth == ScanDepth::everything; }
  std::string trusted_hash(const ZipEntry& entry) const;
  bool is_copied(const OutputMember& member) const;
  bool carry_over(OutputMember& member) const;
  void make(OutputMember& member);
  void make_all(const std::vector<OutputMember*>& work, Progress& progress);
  void make_text(OutputMember& member, const std::string& text);
  std::string sbom() const;
  std::string record() const;
  void release(const OutputMember& member);

  const Wheel& wheel_;
  const Plan& plan_;
  const Scan& scan_;
  MemberMaker& maker_;
  std::vector<OutputMember> members_;
  std::unordered_map<const OutputMember*, std::promise<void>> awaited_;  // The members whose data is still to be made.
  std::unordered_map<std::string, const Member*> scanned_;
  std::unordered_map<std::string, RecordRow> recorded_;
  std::unordered_map<const ZipEntry*, int> uses_;
};

}  // namespace truewheel
