// One wheel on its way out. Members are edited, compressed and hashed on all cores, largest first, while another thread
// writes them in order as each becomes ready.
#pragma once

#include <future>
#include <unordered_map>

#include "base/log/log.h"
#include "formats/python/record.h"
#include "repair/apply/output_members.h"

namespace truewheel {

class Assembly {
 public:
  /// `survey` may be null; see `WheelWriter::stage`.
  Assembly(const Wheel& wheel, const Plan& plan, const Survey* survey, MemberMaker& maker);

  /// Fails with every member that could not be made.
  void write(const File& output);
  /// Names, sizes and metadata are read back from the written file; ELF facts are those already read from the same
  /// bytes.
  WheelContents contents_of(const Wheel& written) const;

 private:
  const Member* surveyed(const ZipEntry& entry) const;
  const Unpacked* unpacked(const ZipEntry& entry) const;
  std::string trusted_hash(const ZipEntry& entry) const;
  bool is_copied(const OutputMember& member) const;
  bool carry_over(OutputMember& member) const;
  void make(OutputMember& member);
  void make_all(const std::vector<OutputMember*>& work, Progress& progress);
  void make_text(OutputMember& member, const std::string& text);
  void make_sbom();
  void make_record();
  void release(const OutputMember& member);

  const Wheel& wheel_;
  const Plan& plan_;
  const Survey* survey_;
  MemberMaker& maker_;
  std::vector<OutputMember> members_;
  std::unordered_map<const OutputMember*, std::promise<void>> awaited_;  // The members whose data is still to be made.
  std::unordered_map<std::string, const Member*> surveyed_;
  std::unordered_map<std::string, RecordRow> recorded_;
  std::unordered_map<const ZipEntry*, int> uses_;
};

}  // namespace truewheel
