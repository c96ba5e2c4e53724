#include "sdk/text_order/text_order.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <unordered_set>

#include "base/errors/error.h"
#include "base/text/text.h"

namespace truewheel {
namespace {

// `.text.unlikely.f` is left out: it holds the cold part that was split from a hot `f`.
constexpr std::string_view section_prefixes[] = {".text.", ".text.hot.", ".text.startup.", ".text.exit."};

/// A profile names a constructor or destructor by either of two symbols (`C1` or `C2`), but where they share their
/// code the section has the second name.
std::optional<std::string> base_object_variant(const std::string& name) {
  if (!name.starts_with("_ZN")) return std::nullopt;
  for (const std::string_view mark : {"C1E", "C1I", "C1B", "D1E"}) {
    const size_t at = name.find(mark);
    if (at != std::string::npos) return name.substr(0, at + 1) + "2" + name.substr(at + 2);
  }
  return std::nullopt;
}

/// The names that the function's section may be called after.
std::vector<std::string_view> section_stems(const ListedFunction& function) {
  if (function.twin.empty()) return {function.name};
  return {function.name, function.twin};
}

}  // namespace

bool is_listable_symbol(std::string_view name) {
  return std::ranges::all_of(name, [](char c) {
    return is_letter_or_digit(c) || c == '_' || c == '.' || c == '$' || static_cast<unsigned char>(c) >= 0x80;
  });
}

std::optional<double> parse_decimal(std::string_view text) {
  if (text.empty() || text.find_first_not_of("0123456789.") != std::string_view::npos) return std::nullopt;
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

double parse_share(std::string_view text, std::string_view flag) {
  std::string_view number = trim(text);
  const bool has_sign = number.ends_with('%');
  if (has_sign) number = trim(number.substr(0, number.size() - 1));
  const std::optional<double> value = parse_decimal(number);
  if (!value || *value > 100) refuse("`{}` takes a share from 0 to 100%, such as `90%` or `0.9`, not `{}`", flag, text);
  return !has_sign && *value <= 1 ? *value : *value / 100;
}

std::vector<ListedFunction> parse_function_list(std::string_view text) {
  std::vector<ListedFunction> functions;
  std::unordered_set<std::string_view> seen;
  size_t line_number = 0;
  for (const std::string_view line : split_lines(text)) {
    ++line_number;
    const std::string_view name = trim(line.substr(0, line.find('#')));
    if (!is_listable_symbol(name)) {
      fail("line {}: `{}` is not a symbol. List one to a line, mangled, as `nm` prints it", line_number,
           name.substr(0, 200));
    }
    if (name.empty() || !seen.insert(name).second) continue;
    if (functions.size() == max_listed_functions) fail("more than {} functions are listed", max_listed_functions);
    functions.push_back({std::string(name)});
  }
  if (functions.empty()) fail("no functions are listed");
  for (ListedFunction& function : functions) {
    function.twin = base_object_variant(function.name).value_or("");
    if (!function.twin.empty() && !seen.insert(function.twin).second) function.twin.clear();
  }
  return functions;
}

std::vector<std::string> possible_sections(const ListedFunction& function) {
  std::vector<std::string> names;
  for (const std::string_view stem : section_stems(function)) {
    for (const std::string_view prefix : section_prefixes) names.push_back(std::string(prefix).append(stem));
  }
  return names;
}

void stream_ordering_file(const std::vector<ListedFunction>& functions, Linker linker, const ByteSink& sink) {
  constexpr size_t piece_size = 256 * 1024;
  std::string text = linker == Linker::bfd ? "SECTIONS {\n  .text.prioritized : {\n" : "";
  for (const ListedFunction& function : functions) {
    if (linker == Linker::lld) {
      for (const std::string_view stem : section_stems(function)) text.append(stem) += '\n';
    } else {
      // One statement with many patterns would keep the order of the object files. A statement for each gives the
      // order of the list.
      for (const std::string& name : possible_sections(function)) {
        text += linker == Linker::bfd ? fmt::format("    *(\"{}\")\n", name) : name + "\n";
      }
    }
    if (text.size() < piece_size) continue;
    sink(text);
    text.clear();
  }
  // INSERT adds to the default script, which stays right for the kind of output and for the architecture.
  if (linker == Linker::bfd) text += "  }\n}\nINSERT BEFORE .text;\n";
  sink(text);
}

}  // namespace truewheel
