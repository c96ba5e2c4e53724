#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bundler/audit/audit.h"

namespace truewheel {

/// A wheel on disk, ready to be published.
struct Publication {
  std::string path;
  std::string name;
  uint64_t size = 0;
  std::string sha256;    // In hex.
  std::string metadata;  // Published beside it as `<name>.metadata` (PEP 658).
  bool fails_check = false;
  std::optional<std::string> yanked;  // The reason, if its page is to list it so at first.
};

/// The audit of `check`, of which only the errors count.
struct PublishCheck {
  AuditOptions audit;
  std::vector<FindingCode> ignored;
  bool is_fatal = false;
};

/// Fails on a file that is not a wheel, or has a member that does not match its CRC.
/// With `check`, the same reading serves the audit, whose errors are logged.
Publication prepare_publication(const std::string& path, const PublishCheck* check = nullptr);

}  // namespace truewheel
