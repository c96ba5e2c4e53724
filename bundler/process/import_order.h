#pragma once

#include "bundler/process/load_graph.h"

namespace truewheel {

/// A library that is in the process already when a binary is opened.
struct EarlierLoad {
  const LoadNode* library;
  std::string cause;  // For messages: "importing `torch`".
};

class ImportOrder {
 public:
  ImportOrder(const WheelContents& /*wheel*/, const MemberAccess& /*access*/, LoadGraph& /*graph*/,
              const std::optional<std::vector<Distribution>>& /*installed*/) {}

  /// What is loaded on every way to `root`, which is one of `Resolution::roots`. It reads Python files, so ask only
  /// when the answer matters.
  const std::vector<EarlierLoad>& loaded_before(const Binary& /*root*/) { return none_; }

 private:
  std::vector<EarlierLoad> none_;
};

}  // namespace truewheel
