// A wheel that may be read ahead of its turn, while the one before it is planned and written.
//
// Reading ahead changes nothing but the time. With `a.whl` and a damaged `b.whl`, the damage may be met while `a.whl`
// is being written, but it is raised only when the flow comes to `b.whl` and calls `open` or `scan`.
#pragma once

#include <future>
#include <memory>
#include <string>
#include <vector>

#include "repair/wheel/scan.h"

namespace truewheel {

struct ScannedWheel {
  std::vector<std::string> link_warnings;
  Scan scan;
};

class InputWheel {
 public:
  /// Reads nothing yet. Members are kept in `scratch` if it is given, as for `scan_wheel`.
  InputWheel(const std::string& path, ScanDepth depth, ScratchFolder* scratch);

  /// Not where the members that it would keep might take room that the wheel before it needs.
  void read_ahead() const;
  const Wheel& open() const { return *opened_.get(); }
  /// Once only.
  ScannedWheel scan() { return scanned_.get(); }

 private:
  bool has_room_to_spare() const;

  ScratchFolder* scratch_;
  std::shared_future<std::unique_ptr<Wheel>> opened_;
  std::future<ScannedWheel> scanned_;
};

}  // namespace truewheel
