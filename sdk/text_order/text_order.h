// Prioritized text: a list of functions becomes a linker's ordering file. link_map.h reads what came of it.
// With `-ffunction-sections` a function `f` is alone in `.text.f`, or in `.text.hot.f`, `.text.startup.f` or
// `.text.exit.f` when the compiler has an opinion of it. Linkers order those sections.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes/byte_source.h"

namespace truewheel {

constexpr size_t max_listed_functions = 1'000'000;

struct ListedFunction {
  std::string name;
  /// A function that it may be an alias of, and whose name its section then has; "" for none.
  std::string twin;
};

/// Whether a linker's ordering file can hold the name.
bool is_listable_symbol(std::string_view name);

/// Digits, with or without a point.
std::optional<double> parse_decimal(std::string_view text);

/// The value of `flag`, from 0 to 1. `90%`, `90` and `0.9` are the same: a bare number up to 1 is a fraction.
double parse_share(std::string_view text, std::string_view flag);

/// One symbol to a line; blank lines, `#` comments and repeats are dropped. Fails on a line that is not a symbol.
std::vector<ListedFunction> parse_function_list(std::string_view text);

/// The names of the input sections that may hold it.
std::vector<std::string> possible_sections(const ListedFunction& function);

enum class Linker { bfd, lld, gold };

/// For `-T` (bfd), `--symbol-ordering-file` (lld) or `--section-ordering-file` (gold).
/// It is several times the size of the list, so `sink` gets it in pieces of whole lines.
void stream_ordering_file(const std::vector<ListedFunction>& functions, Linker linker, const ByteSink& sink);

}  // namespace truewheel
