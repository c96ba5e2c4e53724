#include "sdk/hot_symbols/spellings.h"

#include <algorithm>
#include <optional>

#include "base/text/text.h"
#include "sdk/hot_symbols/frame_text.h"

namespace truewheel {
namespace {

constexpr std::string_view clone_words[] = {"isra",     "part",     "constprop",  "cold",        "llvm",
                                            "lto_priv", "clone",    "localalias", "__uniq",      "_omp_fn",
                                            "default",  "resolver", "__part",     "specialized", "simdclone"};
// The versions of a function for several processors.
constexpr std::string_view clone_word_starts[] = {"arch_", "avx", "sse", "ssse", "fma", "bmi", "popcnt", "_M"};

// The longest first.
constexpr std::string_view operator_signs[] = {
    "<=>", "<<=", ">>=", "->*", "()", "[]", "<<", ">>", "<=", ">=", "->", "&&", "&=", "*=", "<", ">", "&", "*"};

bool is_clone_word(std::string_view word) {
  const auto starts_it = [&](std::string_view start) { return word.starts_with(start); };
  const bool is_number = !word.empty() && word.find_first_not_of("0123456789") == std::string_view::npos;
  return is_number || contains(clone_words, word) || std::ranges::any_of(clone_word_starts, starts_it);
}

bool is_identifier_letter(char c) {
  return is_letter_or_digit(c) || c == '_';
}

bool drop_ending(std::string_view& text, std::string_view ending) {
  if (!text.ends_with(ending)) return false;
  text.remove_suffix(ending.size());
  return true;
}

/// Takes what follows the word `operator`, and spells it so that it cannot be taken for the end of a name.
std::string take_operator(std::string_view& rest) {
  const auto* const sign = std::ranges::find_if(operator_signs, [&](auto known) { return rest.starts_with(known); });
  if (sign != std::end(operator_signs)) {
    rest.remove_prefix(sign->size());
    if (rest.starts_with(" <")) rest.remove_prefix(1);
    // `()` stays, because it is where a cut name ends.
    return *sign == "()" ? std::string("'()'") : "'" + std::to_string(sign - operator_signs);
  }
  if (!rest.starts_with(' ') && !rest.starts_with("\"\"")) return "";
  std::string words;  // `new[]`, or the type of a conversion.
  for (int depth = 0; !rest.empty(); rest.remove_prefix(1)) {
    const char c = rest.front();
    if (depth == 0 && (c == '(' || c == '>' || c == ',')) break;
    depth += static_cast<int>(c == '<') - static_cast<int>(c == '>');
    if (c != ' ') words += c == '*' || c == '&' ? '\'' : c;
  }
  return "'" + words;
}

/// Leaves brackets that come in pairs, and no space in a name outside them.
std::string with_plain_words(std::string_view demangled) {
  std::string text = replace_all(demangled, "(anonymous namespace)", "{anonymous}");
  text = replace_all(replace_all(text, " const::", "::"), "__cxx11::", "");
  std::string plain;
  for (std::string_view rest = text; !rest.empty();) {
    if (rest.starts_with("[abi:") || rest.starts_with(" [clone ")) {
      take_until(rest, ']');
    } else if (rest.starts_with("operator") && (plain.empty() || !is_identifier_letter(plain.back()))) {
      rest.remove_prefix(std::string_view("operator").size());
      plain += "operator" + take_operator(rest);
    } else {
      plain += rest.front();
      rest.remove_prefix(1);
    }
  }
  return plain;
}

std::string_view without_qualifiers(std::string_view text) {
  while (drop_ending(text, " const") || drop_ending(text, " volatile") || drop_ending(text, " &") ||
         drop_ending(text, " &&")) {
  }
  return text;
}

/// Where the name at the end of `text` starts. It is read backwards, since a return type may hold any expression.
size_t start_of_name(std::string_view text) {
  size_t depth = 0;
  for (size_t at = text.size(); at-- > 0;) {
    const char c = text[at];
    if (depth == 0 && contains(std::string_view(" *&("), c)) return at + 1;
    if (contains(std::string_view(">)]}"), c)) ++depth;
    if (contains(std::string_view("<([{"), c) && depth > 0) --depth;
  }
  return 0;
}

std::string without_spaces(std::string_view text) {
  // Demanglers differ in when they abbreviate it.
  return replace_all(replace_all(text, " ", ""), "std::basic_string<char,std::char_traits<char>,std::allocator<char>>",
                     "std::string");
}

/// Without each pair of brackets that `opens` picks, by the text from its first, and all that is between them.
template <typename Opens>
std::string without_groups(std::string_view text, const Opens& opens) {
  std::string kept;
  size_t depth = 0;
  bool is_dropping = false;
  for (size_t at = 0; at < text.size(); ++at) {
    if (contains(std::string_view("<([{"), text[at]) && depth++ == 0) is_dropping = opens(text.substr(at));
    if (!is_dropping) kept += text[at];
    if (contains(std::string_view(">)]}"), text[at]) && depth > 0) --depth;
    if (depth == 0) is_dropping = false;
  }
  return kept;
}

/// Rust ends a name in a hash, which depends on the target.
std::string_view without_rust_hash(std::string_view name) {
  constexpr size_t digits = 16;
  if (name.size() < digits || !is_hex_word(name.substr(name.size() - digits))) return name;
  std::string_view start = name.substr(0, name.size() - digits);
  return drop_ending(start, "::h") ? start : name;
}

}  // namespace

std::string_view without_clone_suffix(std::string_view symbol) {
  for (size_t dot = symbol.find('.', 1); dot != std::string_view::npos; dot = symbol.find('.', dot + 1)) {
    std::string_view rest = symbol.substr(dot + 1);
    if (symbol[dot - 1] != '.' && is_clone_word(take_until(rest, '.'))) return symbol.substr(0, dot);
  }
  return symbol;
}

bool is_cold_part(std::string_view symbol) {
  return symbol.ends_with(".cold") || has_text(symbol, ".cold.");
}

NameKeys name_keys(std::string_view demangled) {
  const std::string plain = with_plain_words(demangled);
  std::string_view text = without_qualifiers(plain);
  std::string parameters;
  if (const std::optional<size_t> open = opening_parenthesis(text)) {
    parameters = plain.substr(*open);
    text = text.substr(0, *open);
    // One that returns a pointer to a function: `void (*f<int>(int))(long)`.
    if (drop_ending(text, ")")) {
      text = without_qualifiers(text);
      const size_t own = opening_parenthesis(text).value_or(text.size());
      parameters = text.substr(own);
      text = text.substr(0, own);
    }
  }
  const size_t start = start_of_name(text);
  const std::string kind = has_text(text.substr(0, start), "thunk to ") ? "thunk'" : "";
  const std::string name = kind + without_spaces(without_rust_hash(text.substr(start)));
  // Some profilers give the parameters of the function around a lambda, and some do not.
  const auto is_parameters = [](std::string_view group) { return group.starts_with('(') && !group.starts_with("()'"); };
  return {parameters.empty() ? "" : name + without_spaces(parameters), without_groups(name, is_parameters),
          without_spaces(plain)};
}

std::string without_template_arguments(std::string_view name) {
  return without_groups(name, [](std::string_view group) { return group.starts_with('<'); });
}

std::string cut_name_key(std::string_view name) {
  std::string_view start = name.substr(0, name.find('('));
  drop_ending(start, "'");
  return std::string(start);
}

std::string library_stem(std::string_view path) {
  drop_ending(path, " (deleted)");
  std::string_view name = path.substr(path.rfind('/') + 1);
  for (const std::string_view ending : {".so.", ".cpython-", ".abi3", ".pypy", ".graalpy"}) {
    name = name.substr(0, name.find(ending));
  }
  drop_ending(name, ".debug");
  drop_ending(name, ".so");
  // A hash goes before the first dot, and a second repair by another tool may add another.
  constexpr size_t digits = 8;
  std::string_view start = name.substr(0, name.find('.'));
  const std::string_view rest = name.substr(start.size());
  while (start.size() > digits + 1 && start[start.size() - digits - 1] == '-' &&
         is_hex_word(start.substr(start.size() - digits))) {
    start.remove_suffix(digits + 1);
  }
  return std::string(start).append(rest);
}

}  // namespace truewheel
