#include "repair/flow/input_wheel.h"

#include <algorithm>

namespace truewheel {

InputWheel::InputWheel(const std::string& path, ScanDepth depth, ScratchFolder* scratch)
    : scratch_(depth == ScanDepth::everything ? scratch : nullptr) {
  opened_ = std::async(std::launch::deferred, [path] { return std::make_unique<Wheel>(Wheel::open(path)); });
  scanned_ = std::async(std::launch::deferred, [opened = opened_, depth, scratch] {
    Wheel& wheel = *opened.get();
    if (depth != ScanDepth::everything) return ScannedWheel{.scan = scan_wheel(wheel, depth)};
    return ScannedWheel{wheel.turn_links_into_copies(), scan_wheel(wheel, depth, {}, scratch)};
  });
}

void InputWheel::read_ahead() const {
  if (scratch_ == nullptr || has_room_to_spare()) scanned_.wait();
}

bool InputWheel::has_room_to_spare() const {
  uint64_t size = 0;
  try {
    for (const ZipEntry& entry : open().entries()) size += entry.size;
  } catch (const Error&) {
    return false;  // It is raised again in its turn.
  }
  return std::min(size, most_kept) <= free_space(scratch_->path()) / 16;
}

}  // namespace truewheel
