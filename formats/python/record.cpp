#include "formats/python/record.h"

#include "base/bytes/digest.h"
#include "base/errors/error.h"
#include "base/text/text.h"
#include "base/text/utf8.h"

namespace truewheel {
namespace {

/// Removes one field from `line`, and the comma after it.
std::string take_field(std::string_view& line) {
  std::string field;
  while (line.starts_with('"')) {
    const size_t close = line.find('"', 1);
    if (close == std::string_view::npos) fail("RECORD has a quote that is not closed");
    field += line.substr(1, close - 1);
    line.remove_prefix(close + 1);
    if (line.starts_with('"')) field += '"';
  }
  field += take_until(line, ',');
  return field;
}

std::string csv_field(const std::string& text) {
  const bool is_plain = text.find(',') == std::string::npos && text.find('"') == std::string::npos;
  return is_plain ? text : '"' + replace_all(text, "\"", "\"\"") + '"';
}

std::string with_lf_endings(std::string_view text) {
  return replace_all(replace_all(without_mark(text), "\r\n", "\n"), "\r", "\n");
}

std::vector<std::string> csv_fields(std::string_view line) {
  const std::string ended = std::string(line) + ",";
  std::vector<std::string> fields;
  for (std::string_view rest = ended; !rest.empty();) fields.push_back(take_field(rest));
  return fields;
}

}  // namespace

std::vector<RecordRow> parse_record(std::string_view text) {
  const std::string lines = with_lf_endings(text);
  std::vector<RecordRow> rows;
  for (std::string_view line : split_lines(lines)) {
    if (trim(line).empty()) continue;
    RecordRow& row = rows.emplace_back();
    row.path = take_field(line);
    row.hash = trim(take_field(line));
    row.size = trim(take_field(line));
  }
  return rows;
}

void require_readable_record(std::string_view text) {
  if (!is_utf8(text)) fail("RECORD is not UTF-8");
  const std::string lines = with_lf_endings(text);
  size_t number = 0;
  size_t columns = 0;
  for (const std::string_view line : split_lines(lines)) {
    const std::vector<std::string> fields = csv_fields(line);
    if (++number == 1) columns = std::max<size_t>(fields.size(), 3);
    if (line.empty()) fail("line {} of RECORD is empty, which stops pip", number);
    if (fields.size() != columns) fail("line {} of RECORD must have {} columns for uv to read it", number, columns);
    if (!fields[2].empty() && !parse_unsigned(fields[2]))
      fail("line {} of RECORD has a size that is no number", number);
  }
}

std::string record_text(const std::vector<RecordRow>& rows) {
  std::string text;
  for (const RecordRow& row : rows) {
    text.append(csv_field(row.path)).append(",").append(csv_field(row.hash)).append(",");
    text.append(csv_field(row.size)).append("\r\n");
  }
  return text;
}

std::string record_hash(std::string_view sha256_digest) {
  return "sha256=" + to_base64_url(sha256_digest);
}

bool belongs_to_record(std::string_view dist_info, std::string_view member) {
  if (!member.starts_with(dist_info)) return false;
  const std::string_view rest = member.substr(dist_info.size());
  return rest == "/RECORD" || rest == "/RECORD.jws" || rest == "/RECORD.p7s";
}

}  // namespace truewheel
