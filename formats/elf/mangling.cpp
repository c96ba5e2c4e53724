#include "formats/elf/mangling.h"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <optional>

#include "base/text/text.h"

namespace truewheel {
namespace {

/// Takes a length and that many letters, as in `4cuda`.
std::optional<std::string_view> take_source_name(std::string_view& rest) {
  const size_t digits = std::min(rest.find_first_not_of("0123456789"), rest.size());
  const std::optional<uint64_t> length = parse_unsigned(rest.substr(0, digits));
  if (!length || *length > rest.size() - digits) return std::nullopt;
  const std::string_view name = rest.substr(digits, *length);
  rest.remove_prefix(digits + *length);
  return name;
}

/// Each substitution, such as `S3_`, repeats an earlier part, so a short symbol can stand for gigabytes of text.
bool is_safe_to_demangle(std::string_view symbol) {
  constexpr size_t most_substitutions = 32;
  constexpr size_t longest_symbol = 1024;
  if (symbol.size() > longest_symbol) return false;
  size_t count = 0;
  for (size_t at = symbol.find_first_of("ST"); at != std::string_view::npos; at = symbol.find_first_of("ST", at + 1)) {
    const size_t end = symbol.find_first_not_of("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ", at + 1);
    if (end != std::string_view::npos && symbol[end] == '_') ++count;
  }
  return count <= most_substitutions;
}

}  // namespace

std::string_view QualifiedName::top_namespace() const {
  const size_t end = text.find("::");
  return std::string_view(text).substr(0, end == std::string::npos ? 0 : end);
}

bool is_mangled(std::string_view symbol) {
  return symbol.starts_with("_Z");
}

QualifiedName qualified_name(std::string_view symbol) {
  if (!is_mangled(symbol)) return {std::string(symbol), true};
  std::string_view rest = symbol.substr(2);
  const bool is_about_type = rest.starts_with('T') || rest.starts_with('G');  // A vtable, a typeinfo, a guard.
  if (is_about_type) rest.remove_prefix(std::min<size_t>(2, rest.size()));
  const bool is_nested = take_prefix(rest, "N");
  if (is_nested) rest.remove_prefix(std::min(rest.find_first_not_of("rVKRO"), rest.size()));

  QualifiedName name;
  if (take_prefix(rest, "S")) name.text = "std::";
  if (!name.text.empty() && !take_prefix(rest, "t")) return name;
  std::string_view last;
  while (const std::optional<std::string_view> part = take_source_name(rest)) {
    last = *part;
    name.text.append(last).append("::");
    while (take_prefix(rest, "B")) take_source_name(rest);  // An ABI tag.
    if (!is_nested) break;
  }
  if (last.empty()) return name;
  const bool is_constructor = is_nested && rest.size() > 2 && rest[0] == 'C';
  if (is_constructor) {
    name.text.append(last);
    rest.remove_prefix(2);
  } else if (!is_nested || rest.starts_with('E') || rest.starts_with('I')) {
    name.text.resize(name.text.size() - 2);
  }
  name.is_whole = !is_about_type && (is_nested ? rest.starts_with('E') : !rest.starts_with('I'));
  return name;
}

std::string demangle_trusted(std::string_view symbol) {
  const std::unique_ptr<char, decltype(&std::free)> demangled(
      abi::__cxa_demangle(std::string(symbol).c_str(), nullptr, nullptr, nullptr), &std::free);
  return demangled ? std::string(demangled.get()) : std::string(symbol);
}

std::string readable_symbol(std::string_view symbol) {
  if (!is_mangled(symbol) || !is_safe_to_demangle(symbol)) return std::string(symbol);
  std::string text = replace_all(demangle_trusted(symbol), "[abi:cxx11]", "");
  text = replace_all(text, "__cxx11::", "");
  text = replace_all(text, " >", ">");
  return replace_all(text, "std::basic_string<char, std::char_traits<char>, std::allocator<char>>", "std::string");
}

bool has_new_string_abi(std::string_view symbol) {
  return has_text(symbol, "7__cxx11") || has_text(symbol, "B5cxx11");
}

}  // namespace truewheel
