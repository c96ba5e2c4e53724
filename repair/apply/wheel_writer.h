// The one writer. It applies a `Plan` beside the destination, verifies the result, and renames only on `commit`,
// so that several wheels and their debug files appear together or not at all.
#pragma once

#include <list>
#include <map>

#include "repair/apply/debug_folder.h"
#include "repair/apply/member_maker.h"

namespace truewheel {

class WheelWriter {
 public:
  /// A plan with a `DebugSplit` needs a `debug_folder`.
  WheelWriter(std::string folder, Compression compression, Patcher patcher, DebugFolder* debug_folder);

  ScratchFolder& scratch() { return scratch_; }

  /// With a scan of `everything`, its hashes go in RECORD and stored members are deflated. With a lesser one, untouched
  /// members are not read: their hashes are taken from the input's RECORD.
  /// Refuses a name that another staged wheel has, and output that would replace an input with other bytes.
  /// Returns what `Assembly::contents_of` reads back.
  WheelContents stage(const Wheel& wheel, const Plan& plan, const Scan& scan);
  /// Stages the wheel byte for byte.
  void stage_copy(const Wheel& wheel);
  /// Tells the writer of inputs that are still to be staged, so that no output replaces one.
  void protect(const std::vector<std::string>& inputs);

  /// Renames the wheels, and before them the files `also`. Returns the wheels' paths, in the order staged.
  std::vector<std::string> commit(std::vector<PendingFile*> also = {});

 private:
  PendingFile& open_output(const Wheel& input, const std::string& file_name);
  void require_inputs_survive(PendingFile& output) const;

  std::string folder_;
  DebugFolder* debug_folder_;
  ScratchFolder scratch_;
  MemberMaker maker_;
  std::map<FileIdentity, std::string> inputs_;
  std::list<PendingFile> outputs_;  // Sealed, so that their number is not bound by `ulimit -n`.
};

}  // namespace truewheel
