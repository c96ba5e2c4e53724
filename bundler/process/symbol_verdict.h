// Whether an unbound import really stops its file from loading.
//
// It does unless something that was not seen could define it: a library that was not read, one that the package opens
// globally first, or the unknown host of a plugin. Some causes hold even so. A torch extension that links an excluded
// library still gets its `c10::` symbols from torch alone.
#pragma once

#include "bundler/process/import_order.h"
#include "bundler/process/symbol_cause.h"

namespace truewheel {

struct SymbolVerdict {
  /// The worst last.
  enum class Kind {
    reported_otherwise,  // The library that should have it is missing, or lacks the whole version.
    bound_earlier,
    left_to_unread,  // The file loads a library that was not read.
    unproven,
    missing,
  };

  UnboundImport unbound;
  SymbolCause cause;
  Kind kind = Kind::missing;
  std::string reason;  // Why it is only worth a note, as a clause.
};

/// One for each import that is unbound for some root, and the worst of those; in the order of the binaries.
std::vector<SymbolVerdict> judge_symbols(const WheelContents& wheel, LoadGraph& graph, ImportOrder& order);

}  // namespace truewheel
