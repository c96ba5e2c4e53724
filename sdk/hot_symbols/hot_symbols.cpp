#include "sdk/hot_symbols/hot_symbols.h"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "base/log/log.h"
#include "base/system/file.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "sdk/hot_symbols/profile_file.h"
#include "sdk/hot_symbols/spellings.h"
#include "sdk/text_order/text_order.h"

namespace truewheel {
namespace {

FunctionTable read_library_functions(const std::string& path) {
  const File file = File::open(path);
  FunctionTable table = with_context(path, [&] { return read_function_table(file); });
  if (table.functions.empty()) fail("`{}` has no symbols of functions; give a build that is not stripped", path);
  if (!table.is_complete) {
    log_warning("`{}` is stripped, so only its exported functions can be listed; give a build that is not", path);
  }
  return table;
}

/// A profile has the name of the real file, and the user may have given a link to it, or the other way round.
ProfiledNames profiled_names(const HotSymbolsRequest& request, const FunctionTable& table) {
  ProfiledNames names{.stems = {library_stem(request.library), library_stem(real_path(request.library).value_or("")),
                                library_stem(table.soname)}};
  for (const std::string& name : request.other_names) {
    names.stems.insert(library_stem(name));
    const std::string folder = folder_of(normal_path(name));
    if (!folder.empty()) names.folders.push_back(folder);
  }
  return names;
}

/// "`a` (12), `b` (3) and 4 more".
std::string most_sampled(const std::map<std::string, double>& samples, size_t most) {
  std::vector<std::pair<std::string, double>> sorted(samples.begin(), samples.end());
  std::ranges::stable_sort(sorted, std::greater(), [](const auto& entry) { return entry.second; });
  std::vector<std::string> shown;
  for (size_t i = 0; i < std::min(most, sorted.size()); ++i) {
    shown.push_back(fmt::format("`{}` ({:.0f})", sorted[i].first.substr(0, 200), sorted[i].second));
  }
  return join(shown, ", ") + (sorted.size() > most ? fmt::format(" and {} more", sorted.size() - most) : "");
}

/// Why some of the library's samples are in none of its functions.
std::string describe_lost_samples(const Tally& tally) {
  std::vector<std::string> causes;
  if (tally.counts.unnamed > 0) {
    causes.push_back(fmt::format(
        "The profile has no name for {:.0f}: profile a build that is not stripped, leave it in place until perf "
        "has read the profile, and have `perf script` print the field `sym`.",
        tally.counts.unnamed));
  }
  if (!tally.absent.empty()) {
    causes.push_back(
        fmt::format("These names fit no function of this build, or too many: {}.", most_sampled(tally.absent, 3)));
  }
  return join(causes, " ");
}

void require_hot_functions(const Tally& tally, const std::string& library) {
  if (tally.counts.all == 0)
    fail("there are no samples in the profiles. `perf script` must print the fields `ip` and `sym`");
  if (tally.counts.in_library == 0 && tally.files.empty()) {
    fail("no sample is in `{}`: the profiles name no library, and none of its functions", library);
  }
  if (tally.counts.in_library == 0) {
    fail("no sample is in `{}`. The profiles have samples in {}. If it is one of those, say which with `--profiled-as`",
         library, most_sampled(tally.files, 20));
  }
  if (tally.functions.empty()) {
    fail("none of the {:.0f} samples in `{}` is in a function that it has a symbol for. {}", tally.counts.in_library,
         library, describe_lost_samples(tally));
  }
}

Tally tally_profiles(const HotSymbolsRequest& request) {
  const FunctionTable table = read_library_functions(request.library);
  LibraryFunctions functions(table.functions);
  TallyBuilder builder(functions, profiled_names(request, table), request.merge);
  std::vector<std::string> of_no_use;
  for (const std::string& profile : request.profiles) {
    read_profile(profile, [&](const Sample& sample) { builder.add(sample); });
    if (builder.end_profile().in_library == 0) of_no_use.push_back(profile);
  }
  Tally tally = builder.finish();
  require_hot_functions(tally, request.library);
  for (const std::string& profile : of_no_use) log_warning("`{}` has no sample in `{}`", profile, request.library);
  if (!tally.namesakes.empty()) {
    log_warning("{} are all taken for the library. To choose one, give `--profiled-as` its folder and name",
                join_quoted(tally.namesakes));
  }
  return tally;
}

void log_coverage(const Tally& tally, const std::vector<size_t>& listed, size_t symbols, const std::string& library) {
  double covered = 0;
  for (const size_t function : listed) covered += tally.functions[function].samples;
  const double in_library = tally.counts.in_library;
  log_info("{}: {:.0f} of {:.0f} samples are in the library; the list has {}, and covers {:.0f} of them ({:.1f}%)",
           base_name(library), in_library, tally.counts.all, counted(symbols, "symbol", "symbols"), covered,
           std::floor(1000 * covered / in_library) / 10);
  double lost = tally.counts.unnamed;
  for (const auto& [name, samples] : tally.absent) {
    log_debug("not in the library: {} ({:.0f})", name, samples);
    lost += samples;
  }
  if (lost * 10 > in_library) {
    log_warning("{:.0f} of the library's samples are in no function that it has a symbol for. {}", lost,
                describe_lost_samples(tally));
  }
}

}  // namespace

std::string list_hot_symbols(const HotSymbolsRequest& request) {
  const Tally tally = tally_profiles(request);
  const double wanted = request.cover < 1 ? request.cover * tally.library_heat : HUGE_VAL;
  const std::vector<size_t> listed = cluster_by_calls(tally.graph, hottest_functions(tally.graph, wanted));
  std::string text;
  std::unordered_set<std::string_view> seen;
  for (const size_t function : listed) {
    for (const std::string& symbol : tally.functions[function].symbols) {
      if (seen.insert(symbol).second) text.append(symbol) += '\n';
    }
  }
  if (seen.size() > max_listed_functions) {
    fail("a list may have {} functions, and this would have {}; lower `--cover`", max_listed_functions, seen.size());
  }
  log_coverage(tally, listed, seen.size(), request.library);
  return text;
}

}  // namespace truewheel
