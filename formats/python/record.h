// RECORD: a CSV file with a path, a hash and a size for each file of a distribution.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace truewheel {

struct RecordRow {
  std::string path;
  std::string hash;  // "sha256=<base64>", or empty.
  std::string size;  // Decimal, or empty.
};

/// Missing columns are left empty. Fails on a quote that is not closed.
std::vector<RecordRow> parse_record(std::string_view text);
/// Fails on what `parse_record` forgives and pip or uv does not.
void require_readable_record(std::string_view text);
std::string record_text(const std::vector<RecordRow>& rows);

/// The hash column for a raw SHA-256 digest.
std::string record_hash(std::string_view sha256_digest);

/// Whether the member is RECORD, or a signature of it, which cannot survive a new one.
bool belongs_to_record(std::string_view dist_info, std::string_view member);

}  // namespace truewheel
