// What an audit reports.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "bundler/audit/finding_codes.h"

namespace truewheel {

struct Finding {
  FindingCode code;
  std::string member;  // Empty when it is about the whole wheel.
  std::string message;
  std::string remedy;
  /// What tells it from others of its code and member, such as the name that is needed. Two audits have the same
  /// finding when these agree, however the message differs.
  std::vector<std::string> subjects;
  /// Findings of one code that share it are one fault, which text reports print once. When empty, the subjects say.
  std::string cause;
  /// Where each finding of a code has a remedy of its own: one that does for them all, which text reports print once.
  std::string joint_remedy;
  /// Set where this case is milder than the worst that its code covers.
  std::optional<Severity> milder;

  const FindingKind& kind() const { return kind_of(code); }
  Severity severity() const { return milder.value_or(kind().severity); }
  bool is_error() const { return severity() == Severity::error; }
  bool is_note() const { return severity() == Severity::note; }
  /// The message, then the remedy if there is one.
  std::string text() const {
    const bool lacks_stop = !message.ends_with('.');
    return remedy.empty() ? message : message + (lacks_stop ? ".\n" : "\n") + remedy;
  }
};

class Findings {
 public:
  /// The finding has the remedy of its code, which the caller may replace.
  Finding& add(FindingCode code, std::string member, std::string message, std::vector<std::string> subjects = {});

  /// One that is complete already, such as another audit's.
  Finding& add(Finding finding) { return findings_.emplace_back(std::move(finding)); }
  const std::vector<Finding>& all() const { return findings_; }

 private:
  std::vector<Finding> findings_;
};

/// The codes that `--ignore` names, in any letter case and between commas. Refuses others.
std::vector<FindingCode> parse_ignored_codes(const std::vector<std::string>& values);

}  // namespace truewheel
