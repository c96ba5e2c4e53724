// Adds up the samples of several profiles, by the library's functions.
//
// A sample belongs to the innermost function of the library on its stack. So the time that `memcpy` or a page fault
// takes on behalf of a function counts for that function, whose code is in use all the while.
//
// By default, a function's heat is its share of the library's samples in each profile, added up, so that a long
// recording does not drown a short one.
#pragma once

#include <optional>
#include <set>

#include "sdk/hot_symbols/call_graph.h"
#include "sdk/hot_symbols/library_functions.h"
#include "sdk/hot_symbols/sample.h"

namespace truewheel {

enum class Merge {
  equal,  // The library's samples weigh the same in each profile, and in each event within one.
  sum,    // Periods and counts are added as they are.
};

struct SampleCounts {
  double all = 0;
  double in_library = 0;
  double unnamed = 0;  // In the library, at a place that the profiler had no name for.
};

struct TalliedFunction {
  std::vector<std::string> symbols;
  double samples = 0;
};

struct Tally {
  SampleCounts counts;
  double library_heat = 0;                 // Also of samples in none of the functions.
  std::vector<TalliedFunction> functions;  // Sorted by their symbols.
  CallGraph graph;                         // In the same order.
  std::map<std::string, double> files;     // Samples by the innermost file that they name.
  std::map<std::string, double> absent;    // Samples by a name that was seen in the library, and is not in this build.
  std::set<std::string> namesakes;  // Files that one profile has side by side, and that all pass for the library.
};

/// How the library is known in a profile.
struct ProfiledNames {
  std::set<std::string> stems;       // As `library_stem` gives them.
  std::vector<std::string> folders;  // If there are any, a file's folder must end in one of them.
};

class TallyBuilder {
 public:
  TallyBuilder(LibraryFunctions& library, ProfiledNames names, Merge merge)
      : library_(library), names_(std::move(names)), merge_(merge) {}

  void add(const Sample& sample);
  /// Returns the counts of the samples that were added since the last call.
  SampleCounts end_profile();
  Tally finish();

 private:
  struct EventHeat {
    double in_library = 0;
    std::unordered_map<size_t, FunctionHeat> functions;
  };

  bool is_library(const std::string& file);
  std::optional<size_t> function_of(const Frame& frame);
  static void add_callers(std::vector<size_t> stack, std::optional<size_t> owner, double weight, EventHeat& heat);

  LibraryFunctions& library_;
  ProfiledNames names_;
  Merge merge_;
  std::unordered_map<std::string, bool> known_files_;
  std::unordered_map<std::string, std::optional<size_t>> known_symbols_;
  std::map<std::vector<std::string>, size_t> places_;  // In `tally_`, which is in order of appearance until `finish`.
  std::map<std::string, EventHeat> events_;            // Of the current profile.
  std::set<std::string> library_files_;                // Likewise.
  SampleCounts counts_;                                // Likewise.
  Tally tally_;
};

}  // namespace truewheel
