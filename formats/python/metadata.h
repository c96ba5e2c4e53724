// METADATA and WHEEL: e-mail style headers, then a blank line and a body. The headers end where they do for Python's
// `email` parser: at the first line that is neither a field nor indented.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace truewheel {

/// Keeps every byte that is not edited, line endings included. Field names match in any letter case.
class Metadata {
 public:
  explicit Metadata(std::string_view text);

  /// Values are trimmed, with continuation lines joined.
  std::vector<std::string> values(std::string_view name) const;
  std::optional<std::string> value(std::string_view name) const;
  /// As Python's parser gives them, with their line breaks and final spaces.
  std::vector<std::string> exact_values(std::string_view name) const;
  /// Each field once, as it is first spelled.
  std::vector<std::string> names() const;
  /// What follows the fields and the blank line.
  std::string_view body() const;

  /// Replaces the `index`th field of that name, which must exist.
  void replace(std::string_view name, size_t index, std::string_view value);
  /// Adds a field after the last of that name, or else at the end.
  void add(std::string_view name, std::string_view value);
  /// Makes `values` the only fields of that name, where the first one stood or else at the end.
  void set(std::string_view name, const std::vector<std::string>& values);

  std::string text() const;

 private:
  struct Field {
    std::string name;  // Lower case.
    std::string lines;
  };

  Field make_field(std::string_view name, std::string_view value) const;
  void close_last_field();

  std::string byte_order_mark_;
  std::vector<Field> fields_;
  std::string body_;
  std::string newline_ = "\n";
};

}  // namespace truewheel
