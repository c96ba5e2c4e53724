#include "formats/python/metadata.h"

#include <algorithm>
#include <set>

#include "base/errors/error.h"
#include "base/text/text.h"
#include "base/text/utf8.h"

namespace truewheel {
namespace {

/// With its LF, CRLF or CR.
std::string_view first_line_of(std::string_view text) {
  const size_t end = std::min(text.find_first_of("\r\n"), text.size() - 1);
  return text.substr(0, end + (text.substr(end).starts_with("\r\n") ? 2 : 1));
}

/// A field's name is printable ASCII, with no space before the colon. Nothing for a line that ends the fields, and ""
/// for one that Python's parser passes over.
std::optional<std::string_view> field_name_in(std::string_view line) {
  if (line.starts_with("From ") || line[0] == ' ' || line[0] == '\t') return "";
  const std::string_view name = line.substr(0, line.find(':'));
  const bool is_name = name != line && std::ranges::all_of(name, [](char c) { return c > ' ' && c <= '~'; });
  return is_name ? std::optional(name) : std::nullopt;
}

}  // namespace

Metadata::Metadata(std::string_view text) : byte_order_mark_(mark_of(text)) {
  text = without_mark(text);
  while (!text.empty()) {
    const std::string_view line = first_line_of(text);
    if (fields_.empty() && line.ends_with("\r\n")) newline_ = "\r\n";
    if (!fields_.empty() && (line[0] == ' ' || line[0] == '\t')) {
      fields_.back().lines += line;
    } else if (const std::optional<std::string_view> name = field_name_in(line)) {
      fields_.push_back({lowercase(*name), std::string(line)});
    } else {
      break;
    }
    text.remove_prefix(line.size());
  }
  body_ = text;
}

std::vector<std::string> Metadata::names() const {
  std::set<std::string_view> seen{""};
  std::vector<std::string> names;
  for (const Field& field : fields_) {
    if (seen.insert(field.name).second) names.push_back(field.lines.substr(0, field.name.size()));
  }
  return names;
}

std::vector<std::string> Metadata::exact_values(std::string_view name) const {
  const std::string wanted = lowercase(name);
  std::vector<std::string> found;
  for (const Field& field : fields_) {
    if (field.name != wanted) continue;
    std::string& value = found.emplace_back(field.lines.substr(field.lines.find(':') + 1));
    value.erase(0, value.find_first_not_of(" \t"));
    value.erase(value.find_last_not_of("\r\n") + 1);
  }
  return found;
}

std::vector<std::string> Metadata::values(std::string_view name) const {
  std::vector<std::string> found = exact_values(name);
  for (std::string& value : found) value = join(split_list(value, "\r\n"), " ");
  return found;
}

std::string_view Metadata::body() const {
  const std::string_view rest = body_;
  return rest.substr(rest.starts_with('\r') || rest.starts_with('\n') ? first_line_of(rest).size() : 0);
}

std::optional<std::string> Metadata::value(std::string_view name) const {
  std::vector<std::string> found = values(name);
  if (found.empty()) return std::nullopt;
  return std::move(found.front());
}

Metadata::Field Metadata::make_field(std::string_view name, std::string_view value) const {
  if (value.find_first_of("\r\n") != std::string_view::npos) fail("the value of `{}` must be one line", name);
  return {lowercase(name), fmt::format("{}: {}{}", name, value, newline_)};
}

void Metadata::replace(std::string_view name, size_t index, std::string_view value) {
  Field replacement = make_field(name, value);
  for (Field& field : fields_) {
    if (field.name != replacement.name || index-- != 0) continue;
    field = std::move(replacement);
    return;
  }
  fail("there is no `{}` field to replace", name);
}

/// Lets a new field follow the last one.
void Metadata::close_last_field() {
  if (!fields_.empty() && !fields_.back().lines.ends_with('\n')) {
    fields_.back().lines += fields_.back().lines.ends_with('\r') ? "\n" : newline_;
  }
  if (body_.starts_with(' ') || body_.starts_with('\t')) {
    body_.insert(0, newline_);  // It would continue the last field.
  }
}

void Metadata::add(std::string_view name, std::string_view value) {
  Field field = make_field(name, value);
  close_last_field();
  const auto last = std::ranges::find(fields_.rbegin(), fields_.rend(), field.name, &Field::name);
  fields_.insert(last == fields_.rend() ? fields_.end() : last.base(), std::move(field));
}

void Metadata::set(std::string_view name, const std::vector<std::string>& values) {
  const auto named = [wanted = lowercase(name)](const Field& field) { return field.name == wanted; };
  auto place = std::ranges::find_if(fields_, named) - fields_.begin();
  std::erase_if(fields_, named);
  close_last_field();
  for (const std::string& value : values) fields_.insert(fields_.begin() + place++, make_field(name, value));
}

std::string Metadata::text() const {
  std::string text = byte_order_mark_;
  for (const Field& field : fields_) text += field.lines;
  return text + body_;
}

}  // namespace truewheel
