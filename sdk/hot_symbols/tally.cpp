#include "sdk/hot_symbols/tally.h"

#include <algorithm>
#include <utility>

#include "base/text/posix_path.h"
#include "sdk/hot_symbols/spellings.h"

namespace truewheel {

bool TallyBuilder::is_library(const std::string& file) {
  const auto [known, is_new] = known_files_.try_emplace(file);
  if (is_new) {
    const std::string folder = "/" + folder_of(file);
    const auto holds_it = [&](const std::string& end) {
      return folder.ends_with(end.starts_with('/') ? end : "/" + end);
    };
    const bool is_placed = names_.folders.empty() || folder == "/" || std::ranges::any_of(names_.folders, holds_it);
    known->second = is_placed && names_.stems.contains(library_stem(file));
  }
  if (known->second) library_files_.insert(file);
  return known->second;
}

std::optional<size_t> TallyBuilder::function_of(const Frame& frame) {
  const std::string& symbol = frame.symbol;
  // A stub of the PLT has the name of the function that it leads to.
  if (symbol.empty() || symbol.ends_with("@plt")) return std::nullopt;
  const auto [known, is_new] = known_symbols_.try_emplace(frame.may_lack_scopes ? "::" + symbol : symbol);
  if (!is_new) return known->second;
  SymbolGroup group = library_.find(symbol, frame.may_lack_scopes);
  if (group.symbols.empty()) return std::nullopt;
  const auto [place, is_first] = places_.try_emplace(group.symbols, places_.size());
  if (is_first) {
    tally_.functions.push_back({std::move(group.symbols)});
    tally_.graph.emplace_back();
  }
  tally_.graph[place->second].size = std::max(tally_.graph[place->second].size, group.size);
  return known->second = place->second;
}

void TallyBuilder::add(const Sample& sample) {
  EventHeat& heat = events_[sample.event];
  counts_.all += sample.count;
  const auto placed = std::ranges::find_if(sample.frames, [](const Frame& frame) { return !frame.file.empty(); });
  if (placed != sample.frames.end()) tally_.files[placed->file] += sample.count;

  std::vector<size_t> stack;
  const Frame* innermost = nullptr;
  for (const Frame& frame : sample.frames) {
    if (!frame.file.empty() && !is_library(frame.file)) continue;
    const std::optional<size_t> function = function_of(frame);
    if (function) stack.push_back(*function);
    if (innermost == nullptr && (function || !frame.file.empty())) innermost = &frame;
  }
  if (innermost == nullptr) return;
  heat.in_library += sample.weight;
  counts_.in_library += sample.count;

  // A function that this build lacks was most likely inlined, so its caller takes the sample.
  std::optional<size_t> owner;
  if (innermost->symbol.empty()) {
    counts_.unnamed += sample.count;
  } else if (!stack.empty()) {
    owner = stack.front();
    heat.functions[*owner].own += sample.weight;
    tally_.functions[*owner].samples += sample.count;
  } else if (!innermost->symbol.ends_with("@plt")) {
    tally_.absent[innermost->symbol] += sample.count;
  }
  add_callers(std::move(stack), owner, sample.weight, heat);
}

void TallyBuilder::add_callers(std::vector<size_t> stack, std::optional<size_t> owner, double weight, EventHeat& heat) {
  // Recursion repeats functions and calls, and each counts once.
  std::set<std::pair<size_t, size_t>> calls;
  for (size_t i = 1; i < stack.size(); ++i) {
    if (stack[i - 1] != stack[i]) calls.emplace(stack[i - 1], stack[i]);
  }
  for (const auto& [callee, caller] : calls) heat.functions[callee].callers[caller] += weight;
  std::ranges::sort(stack);
  stack.erase(std::unique(stack.begin(), stack.end()), stack.end());
  for (const size_t function : stack) {
    if (function != owner) heat.functions[function].below += weight;
  }
}

SampleCounts TallyBuilder::end_profile() {
  if (library_files_.size() > 1) tally_.namesakes.merge(library_files_);
  library_files_.clear();
  std::erase_if(events_, [](const auto& event) { return event.second.in_library == 0; });
  for (const auto& [event, heat] : events_) {
    const double whole = merge_ == Merge::sum ? 1 : heat.in_library * static_cast<double>(events_.size());
    tally_.library_heat += heat.in_library / whole;
    for (const auto& [place, function] : heat.functions) {
      FunctionHeat& total = tally_.graph[place];
      total.own += function.own / whole;
      total.below += function.below / whole;
      for (const auto& [caller, weight] : function.callers) total.callers[caller] += weight / whole;
    }
  }
  events_.clear();
  tally_.counts.all += counts_.all;
  tally_.counts.in_library += counts_.in_library;
  tally_.counts.unnamed += counts_.unnamed;
  return std::exchange(counts_, {});
}

Tally TallyBuilder::finish() {
  // Sorting makes ties independent of the order of the samples.
  std::vector<size_t> new_place(places_.size());
  size_t next = 0;
  for (const auto& [symbols, place] : places_) new_place[place] = next++;
  std::vector<TalliedFunction> functions = std::exchange(tally_.functions, {});
  CallGraph graph = std::exchange(tally_.graph, {});
  for (const auto& [symbols, place] : places_) {
    tally_.functions.push_back(std::move(functions[place]));
    FunctionHeat& function = tally_.graph.emplace_back(std::move(graph[place]));
    for (const auto& [caller, weight] : std::exchange(function.callers, {}))
      function.callers[new_place[caller]] = weight;
  }
  return std::move(tally_);
}

}  // namespace truewheel
