#include <algorithm>
#include <map>

#include "base/log/log.h"
#include "base/system/file.h"
#include "base/system/scratch.h"
#include "cli/commands/sdk/subcommands.h"
#include "sdk/hot_symbols/hot_symbols.h"
#include "sdk/text_order/order_files.h"

namespace truewheel {
namespace {

namespace text_flag {
constexpr RequiredValue list{
    "LIST", "", "A file of functions, with one mangled name to a line, as `truewheel sdk hot-symbols` writes it."};
constexpr RequiredValue linker{
    "--linker", "NAME", "Write the format that this linker reads.", {.choices = "bfd lld gold"}};
constexpr OptionalValue output{
    "-o,--output",
    "FILE",
    "Write to this file. One that has the same text already is not touched, so nothing is linked again.",
    {.by_default = "standard output"}};
constexpr ValueList maps{
    "MAP", "", "The link maps, which the linker writes when it is given `-Map`.", {.required = true}};
constexpr OptionalValue min_placed{"--min-placed",
                                   "SHARE",
                                   "Fail if less than this share of the list was placed, such as `80%` or `0.8`.",
                                   {.yields_abbreviations = true}};
constexpr ValueList profiles{
    "PROFILE",
    "",
    "The recordings: perf.data, the output of `perf script`, or folded stacks. `-` is standard input.",
    {.required = true}};
constexpr RequiredValue library{"--library", "FILE",
                                "List the functions of this library. It may be a build for any architecture, or its "
                                "debug file. A stripped one gives only its exported functions."};
constexpr ValueList profiled_as{"--profiled-as", "NAME",
                                "Look for the library under this file name in the recordings. Add a folder, as in "
                                "`mine/_C.so`, to leave out other files of that name."};
constexpr OptionalValue cover{
    "--cover",
    "SHARE",
    "End the list when it covers this share of the library's samples, such as `95%` or `0.95`.",
    {.by_default = "100%"}};
constexpr DefaultedValue merge{
    "--merge",
    "HOW",
    "equal",
    "Choose how several recordings are combined. `equal` gives each the same weight, so that a long one does not drown "
    "a short one. `sum` adds their samples, which suits parts of one recording.",
    {.choices = "equal sum"}};
constexpr OptionalValue list_output = reworded(output, "Write the list to this file. A failure leaves the old list.");
}  // namespace text_flag

double given_share(const Arguments& arguments, const OptionalValue& option, double usual) {
  const std::optional<std::string> text = arguments[option];
  return text ? parse_share(*text, option.names) : usual;
}

ExitStatus run_sdk_hot_symbols(const Arguments& arguments) {
  const HotSymbolsRequest request{.profiles = arguments[text_flag::profiles],
                                  .library = arguments[text_flag::library],
                                  .other_names = arguments[text_flag::profiled_as],
                                  .cover = given_share(arguments, text_flag::cover, 1),
                                  .merge = arguments[text_flag::merge] == "sum" ? Merge::sum : Merge::equal};
  if (request.cover == 0) refuse("`--cover` must be more than 0");
  const std::optional<std::string> output =
      arguments[text_flag::list_output] == "-" ? std::nullopt : arguments[text_flag::list_output];
  const auto is_output = [&](const std::string& input) { return output && same_file(*output, input); };
  if (is_output(request.library) || std::ranges::any_of(request.profiles, is_output)) {
    refuse("`{}` is an input; name another output", *output);
  }
  const std::string list = list_hot_symbols(request);
  if (output) {
    write_output_file(*output, list);
  } else {
    print_data(list);
  }
  return ExitStatus::done;
}

ExitStatus run_sdk_order(const Arguments& arguments) {
  const std::map<std::string, Linker> linkers{{"bfd", Linker::bfd}, {"lld", Linker::lld}, {"gold", Linker::gold}};
  write_ordering_file(arguments[text_flag::list], linkers.at(arguments[text_flag::linker]),
                      arguments[text_flag::output]);
  return ExitStatus::done;
}

ExitStatus run_sdk_placed(const Arguments& arguments) {
  report_placement(arguments[text_flag::list], arguments[text_flag::maps],
                   given_share(arguments, text_flag::min_placed, 0));
  return ExitStatus::done;
}

}  // namespace

Command sdk_hot_symbols_command() {
  using namespace text_flag;
  return {.name = "hot-symbols",
          .summary = "List a library's most used functions, from a profiler's data.",
          .description = R"(
            The list has one mangled name to a line. Give it to `truewheel sdk order`, or to
            `truewheel_prioritize_text` in CMake, to link those functions side by side.)",
          .options = {text_flag::profiles, library, profiled_as, cover, merge, list_output},
          .examples = {{"Make the list from a recording by perf.",
                        "truewheel sdk hot-symbols perf.data --library build/libfast.so -o hot.txt"},
                       {"Combine two recordings, and drop the rarest functions.",
                        "truewheel sdk hot-symbols import.folded train.folded --library build/libfast.so --cover 99%"}},
          .run = run_sdk_hot_symbols};
}

Command sdk_order_command() {
  return {.name = "order",
          .summary = "Turn a list of functions into a linker's ordering file.",
          .description = R"(
            The file makes the linker put the listed functions side by side, in the order of the list. Their code must
            be compiled with `-ffunction-sections`. `truewheel sdk placed` then tells whether it worked.)",
          .options = {text_flag::list, text_flag::linker, text_flag::output},
          .examples = {{"Write a script for GNU ld.", "truewheel sdk order hot.txt --linker bfd -o hot.ld"}},
          .run = run_sdk_order};
}

Command sdk_placed_command() {
  return {.name = "placed",
          .summary = "Count the listed functions that the linker put in order.",
          .description = R"(
            A line is printed for each link map, and `--verbose` names the functions that were not placed. Less than
            half of the list is a warning, since it usually means that the list is stale. If none was placed, or less
            than `--min-placed`, the exit status is 1.)",
          .options = {text_flag::list, text_flag::maps, text_flag::min_placed},
          .examples = {{"Fail a build whose list has gone stale.",
                        "truewheel sdk placed hot.txt libfast.map --min-placed 80%"}},
          .run = run_sdk_placed};
}

}  // namespace truewheel
