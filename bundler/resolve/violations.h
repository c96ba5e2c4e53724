// What keeps a wheel's binaries, bundled ones included, from earning a platform tag.
#pragma once

#include "bundler/policy/target.h"
#include "bundler/resolve/resolution.h"

namespace truewheel {

struct Violation {
  enum class Kind { library, version, barred_symbol, isa_level, pyfpe, ucs2 };

  Kind kind;
  std::string library;
  std::string symbol;
  std::string message;       // Names the file, the symbol and its version.
  bool of_own_copy = false;  // The wheel has the library too, under the system's name for it.

  /// Set when a file needs a symbol version, or a feature of the loader, that is too new.
  const Binary* binary = nullptr;
  std::string version;
};

/// Only what may come from the user's system counts: the versions of a library with a name of its own are its affair.
std::vector<Violation> violations_of(const Policy& policy, const Resolution& resolution, bool check_isa = true);

/// How the binaries fare under a manylinux or musllinux tag that a wheel claims.
struct TagResult {
  bool some_binary_runs;
  std::optional<Policy> policy;
  std::vector<Violation> violations;

  bool is_earned() const { return some_binary_runs && policy && violations.empty(); }
};

TagResult evaluate_tag(const PlatformTag& tag, const Resolution& resolution, bool check_isa);

/// The most compatible policy with no violations, or null.
const Policy* best_policy(const Target& target, const Resolution& resolution, bool check_isa = true);

/// The first `most` messages, indented, one to a line.
std::string violation_lines(const std::vector<Violation>& violations, size_t most);
/// Those lines, then the best tag that the wheel could get.
std::string explain_violations(const std::vector<Violation>& violations, const Policy* best);

}  // namespace truewheel
