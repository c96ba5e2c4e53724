#include "sdk/hot_symbols/library_functions.h"

#include <algorithm>
#include <set>

#include "base/text/text.h"
#include "formats/elf/mangling.h"
#include "sdk/hot_symbols/spellings.h"
#include "sdk/text_order/text_order.h"

namespace truewheel {
namespace {

// Every library has these, from the C runtime's own objects.
constexpr std::string_view runtime_functions[] = {"_init",
                                                  "_fini",
                                                  "_start",
                                                  "frame_dummy",
                                                  "call_weak_fn",
                                                  "register_tm_clones",
                                                  "deregister_tm_clones",
                                                  "__do_global_dtors_aux"};

/// Whether it may have a section that a list can move.
bool can_be_ordered(std::string_view symbol) {
  return is_listable_symbol(symbol) && !is_cold_part(symbol) && !has_text(symbol, ".localalias") &&
         !contains(runtime_functions, symbol);
}

/// Whether they are the `C1` and `C2` of one constructor, or the `D1` and `D2` of one destructor.
bool are_object_variants(std::string_view complete, std::string_view base) {
  if (!is_mangled(complete) || complete.size() != base.size()) return false;
  const auto at = static_cast<size_t>(std::ranges::mismatch(complete, base).in1 - complete.begin());
  return at > 0 && at < base.size() && contains(std::string_view("CDI"), base[at - 1]) && complete[at] == '1' &&
         base[at] == '2' && complete.substr(at + 1) == base.substr(at + 1);
}

/// `f` for `ns::A<int>::f<long>`.
std::string last_word_of(std::string_view name) {
  const std::string plain = without_template_arguments(name);
  return plain.substr(plain.rfind(':') + 1);
}

}  // namespace

LibraryFunctions::LibraryFunctions(const std::vector<FunctionSymbol>& symbols) {
  for (const FunctionSymbol& symbol : symbols) {
    if (!can_be_ordered(symbol.name)) continue;
    clones_[without_clone_suffix(symbol.name)].push_back(&symbol);
    at_address_[symbol.address].push_back(&symbol);
  }
}

SymbolGroup LibraryFunctions::find(std::string_view spelling, bool may_lack_scopes) {
  spelling = spelling.substr(0, spelling.find('@'));  // A version.
  const std::string_view original = without_clone_suffix(spelling);
  Symbols found;
  for (const std::string_view function :
       clones_.contains(original) ? Functions{original} : find_demangled(spelling, may_lack_scopes)) {
    found.insert(found.end(), clones_.at(function).begin(), clones_.at(function).end());
  }
  if (found.size() > most_functions_of_a_name) {
    std::erase_if(found, [&](const FunctionSymbol* symbol) { return symbol->name != spelling; });
    found.resize(std::min<size_t>(found.size(), 1));
  }
  std::set<std::string> names;
  std::set<uint64_t> addresses;
  SymbolGroup group;
  for (const FunctionSymbol* symbol : found) {
    for (const FunctionSymbol* alias : with_aliases(*symbol)) names.insert(alias->name);
    if (addresses.insert(symbol->address).second) group.size += symbol->size;
  }
  group.symbols.assign(names.begin(), names.end());
  return group;
}

LibraryFunctions::Functions LibraryFunctions::find_demangled(std::string_view spelling, bool may_lack_scopes) {
  if (!is_indexed_) index_demangled_names();
  const NameKeys keys = name_keys(is_mangled(spelling) ? readable_symbol(without_clone_suffix(spelling)) : spelling);
  const auto look_up = [](const Index& index, const std::string& key) {
    const auto found = index.find(key);
    return found == index.end() ? Functions() : found->second;
  };
  Functions found = look_up(by_signature_, keys.signature);
  if (found.empty()) found = look_up(by_name_, keys.name);
  if (found.empty()) found = look_up(by_cut_name_, keys.whole);
  if (!found.empty()) return found;
  found = look_up(by_part_, contains(keys.name, '<') ? without_template_arguments(keys.name) + "<>" : keys.name);
  if (found.size() == 1) return found;
  return may_lack_scopes ? look_up(by_last_word_, last_word_of(keys.name)) : Functions();
}

void LibraryFunctions::index_demangled_names() {
  is_indexed_ = true;
  for (const auto& [function, clones] : clones_) {
    if (!is_mangled(function)) continue;
    const NameKeys keys = name_keys(demangle_trusted(function));
    if (!keys.signature.empty()) by_signature_[keys.signature].push_back(function);
    by_name_[keys.name].push_back(function);
    by_last_word_[last_word_of(keys.name)].push_back(function);
    if (contains(keys.name, '(')) by_cut_name_[cut_name_key(keys.name)].push_back(function);
    if (contains(keys.name, '<')) by_part_[without_template_arguments(keys.name) + "<>"].push_back(function);
    if (has_text(function, "_GLOBAL__N_")) by_part_[keys.name.substr(keys.name.rfind(':') + 1)].push_back(function);
  }
}

/// Aliases share one section, and the finished file does not say which of them it was named after.
LibraryFunctions::Symbols LibraryFunctions::with_aliases(const FunctionSymbol& symbol) const {
  constexpr size_t most_aliases = 4;  // More are functions that the linker folded, each from a section of its own.
  const Symbols& all = at_address_.at(symbol.address);
  if (all.size() > most_aliases) return {&symbol};
  Symbols aliases;
  for (const FunctionSymbol* alias : all) {
    const auto names_the_section = [&](const FunctionSymbol* other) {
      return are_object_variants(alias->name, other->name);
    };
    const bool is_empty_neighbour = alias->size == 0 && symbol.size > 0;
    if (!is_empty_neighbour && std::ranges::none_of(all, names_the_section)) aliases.push_back(alias);
  }
  return aliases;
}

}  // namespace truewheel
