#include "formats/python/metadata.h"

#include <algorithm>

#include "base/errors/error.h"
#include "base/text/text.h"
#include "base/text/utf8.h"

namespace truewheel {

Metadata::Metadata(std::string_view text) : byte_order_mark_(mark_of(text)) {
  text = without_mark(text);
  while (!text.empty()) {
    const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    if (fields_.empty() && line.ends_with("\r\n")) newline_ = "\r\n";
    if (!fields_.empty() && (line[0] == ' ' || line[0] == '\t')) {
      fields_.back().lines += line;
    } else if (const size_t colon = line.find(':'); colon != std::string_view::npos) {
      fields_.push_back({lowercase(trim(line.substr(0, colon))), std::string(line)});
    } else {
      break;
    }
    text.remove_prefix(line.size());
  }
  body_ = text;
}

std::vector<std::string> Metadata::values(std::string_view name) const {
  const std::string wanted = lowercase(name);
  std::vector<std::string> found;
  for (const Field& field : fields_) {
    if (field.name != wanted) continue;
    found.push_back(join(split_list(std::string_view(field.lines).substr(field.lines.find(':') + 1), "\n"), " "));
  }
  return found;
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

void Metadata::set(std::string_view name, const std::vector<std::string>& values) {
  const auto named = [wanted = lowercase(name)](const Field& field) { return field.name == wanted; };
  auto place = std::ranges::find_if(fields_, named) - fields_.begin();
  std::erase_if(fields_, named);
  if (!fields_.empty() && !fields_.back().lines.ends_with('\n')) fields_.back().lines += newline_;
  if (body_.starts_with(' ') || body_.starts_with('\t')) {
    body_.insert(0, newline_);  // It would continue the last field.
  }
  for (const std::string& value : values) fields_.insert(fields_.begin() + place++, make_field(name, value));
}

std::string Metadata::text() const {
  std::string text = byte_order_mark_;
  for (const Field& field : fields_) text += field.lines;
  return text + body_;
}

}  // namespace truewheel
