#pragma once

namespace truewheel {

/// While one lives, a `Progress` that its thread starts shows nothing. It is for work that is done ahead of its turn,
/// while the log is about something else.
class QuietProgress {
 public:
  QuietProgress();
  ~QuietProgress();
  QuietProgress(const QuietProgress&) = delete;
  QuietProgress& operator=(const QuietProgress&) = delete;
};

}  // namespace truewheel
