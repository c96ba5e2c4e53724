// Profiles as text, the names in them, and the list that comes of them. Each name is also a function of the library.
// The samples must not depend on how the stream is cut, and the hottest function must stay first.
#include <algorithm>

#include "base/text/text.h"
#include "sdk/hot_symbols/profile_text.h"
#include "sdk/hot_symbols/spellings.h"
#include "sdk/hot_symbols/tally.h"
#include "sdk/text_order/text_order.h"
#include "tests/fuzz/fuzz.h"

namespace truewheel {
namespace {

std::vector<Sample> samples_in(std::string_view text, size_t piece) {
  std::vector<Sample> samples;
  ProfileText reader([&](const Sample& sample) { samples.push_back(sample); });
  for (size_t at = 0; at < text.size(); at += piece) reader.feed(text.substr(at, piece));
  reader.finish();
  return samples;
}

bool are_same_samples(const Sample& left, const Sample& right) {
  return left.frames == right.frames && left.weight == right.weight && left.event == right.event;
}

std::vector<FunctionSymbol> symbols_of(const std::vector<Sample>& samples) {
  std::vector<FunctionSymbol> symbols{{"_ZN2ns1fIlEEvT_.isra.0", 0, 16}, {"_ZNK2ns1AclEi", 16, 16}};
  for (const Sample& sample : samples) {
    for (const Frame& frame : sample.frames) {
      // The library's symbols are trusted not to explode when they are demangled.
      const bool is_plain = !frame.symbol.empty() && !frame.symbol.starts_with("_Z");
      if (is_plain) symbols.push_back({frame.symbol, frame.symbol.size(), 4096 * frame.symbol.size()});
    }
  }
  return symbols;
}

void judge_the_list(const std::vector<Sample>& samples) {
  const std::vector<FunctionSymbol> symbols = symbols_of(samples);
  LibraryFunctions library(symbols);
  TallyBuilder builder(library, {.stems = {"libx"}}, Merge::equal);
  for (const Sample& sample : samples) builder.add(sample);
  builder.end_profile();
  const Tally tally = builder.finish();
  const std::vector<size_t> hottest = hottest_functions(tally.graph, tally.library_heat * 0.9);
  const std::vector<size_t> order = cluster_by_calls(tally.graph, hottest);
  require(std::ranges::is_permutation(order, hottest), "clustering only moves functions");
  require(order.empty() || order.front() == hottest.front(), "the hottest function is first");
  for (const TalliedFunction& function : tally.functions) {
    require(std::ranges::all_of(function.symbols, is_listable_symbol), "the linker can be given every symbol");
  }
}

}  // namespace

void fuzz(std::string_view input) {
  cut_name_key(without_template_arguments(name_keys(input).name));
  library_stem(input);
  const auto samples = unless_refused([&] { return samples_in(input, input.size()); });
  const auto in_pieces = unless_refused([&] { return samples_in(input, 3); });
  require(samples.has_value() == in_pieces.has_value(), "the verdict does not depend on how the stream is cut");
  if (!samples) return;
  require(std::ranges::equal(*samples, *in_pieces, are_same_samples), "nor do the samples");
  judge_the_list(*samples);
}

}  // namespace truewheel
