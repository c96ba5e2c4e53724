// One run of a trial: its imports or its command, and all that was seen of them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "runtime/trial/launch.h"
#include "runtime/trial/stage.h"
#include "runtime/watch/loader_log.h"
#include "runtime/watch/tracer.h"

namespace truewheel {

/// From the mildest to the worst.
enum class Ending { passed, failed, hung, crashed, illegal_instruction };

/// One import, or the command.
struct Attempt {
  const WheelModule* module = nullptr;  // Null for the command, and for Python's exit after the imports.
  Ending ending = Ending::passed;
  int status = 0;
  Fault fault;
  std::string exception;
  std::string absent_module;  // That a `ModuleNotFoundError` names.
  std::string output;         // Its last lines, when it did not pass.

  bool lacks_a_library() const;
};

struct Run {
  bool is_hidden = false;
  std::vector<Attempt> attempts;
  std::vector<ProgramRequests> programs;
  std::vector<LoadRequest> through_ctypes;  // Each has a Python file as its requester, and no outcome.
  std::vector<LoadRequest> lookups;         // The same, for the answers of `find_library`.
  std::map<std::string, FileUse> files;
  bool files_were_watched = false;

  /// How many attempts ended so.
  size_t count(Ending ending) const;
  bool passed() const { return count(Ending::passed) == attempts.size(); }
};

Run run_trial(Stage& stage, const RunSetting& setting);

/// What went wrong when the interpreter alone was started; nothing if it started.
std::optional<std::string> why_python_fails(Stage& stage, const RunSetting& setting);

}  // namespace truewheel
