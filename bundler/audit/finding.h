// What `check` reports. Codes are stable; docs/findings.md lists them.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace truewheel {

enum class Severity { warning, error };

struct FindingKind {
  std::string_view code;
  Severity severity;
  std::string_view remedy;
};

struct Finding {
  const FindingKind* kind;
  std::string member;  // Empty when it is about the whole wheel.
  std::string message;
  std::string remedy;

  bool is_error() const { return kind->severity == Severity::error; }
};

std::span<const FindingKind> finding_kinds();

class Findings {
 public:
  /// Without a `remedy` of its own, the finding gets that of its code.
  void add(std::string_view code, std::string member, std::string message, std::string remedy = "");
  const std::vector<Finding>& all() const { return findings_; }

 private:
  std::vector<Finding> findings_;
};

}  // namespace truewheel
