#include "cli/commands/sdk_text.h"

#include <algorithm>
#include <map>

#include "base/log/log.h"
#include "base/system/file.h"
#include "base/system/scratch.h"
#include "sdk/hot_symbols/hot_symbols.h"
#include "sdk/text_order/order_files.h"

namespace truewheel {
namespace {

namespace text_flag {
constexpr RequiredValue list{"LIST", "", "A file with one symbol to a line."};
constexpr RequiredValue linker{"--linker", "NAME", "The linker that will read it.", {.choices = "bfd lld gold"}};
constexpr OptionalValue output{"-o,--output", "FILE", "Write here, and only if the text has changed."};
constexpr ValueList maps{"MAP", "", "What the linker wrote for `-Map`.", {.required = true}};
constexpr OptionalValue min_placed{
    "--min-placed", "SHARE", "Fail if less of the list was placed, such as `80%`.", {.yields_abbreviations = true}};
constexpr ValueList profiles{
    "PROFILE", "", "perf.data, the output of `perf script`, or folded stacks.", {.required = true}};
constexpr RequiredValue library{"--library", "FILE", "A build of the library with its symbols, for any architecture."};
constexpr ValueList profiled_as{"--profiled-as", "NAME",
                                "The library's file in the profiles, if that has another name or a namesake."};
constexpr OptionalValue cover{"--cover", "SHARE",
                              "Stop at this share of the library's samples, such as `95%`; all by default."};
constexpr OptionalValue merge{"--merge",
                              "HOW",
                              "`equal`, the default, gives each profile the same weight; `sum` adds their samples.",
                              {.choices = "equal sum"}};
constexpr OptionalValue list_output{"-o,--output", "FILE", "Write the list here, and only if it could be made."};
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

Command sdk_hot_symbols_command() {
  return {.name = "hot-symbols",
          .summary = "List a library's hot functions from profiles, for prioritized text.",
          .examples = {"truewheel sdk hot-symbols perf.data --library build/libfast.so -o hot.txt",
                       "truewheel sdk hot-symbols import.folded train.folded --library arm/libfast.so --cover 99%"},
          .options = {text_flag::profiles, text_flag::library, text_flag::profiled_as, text_flag::cover,
                      text_flag::merge, text_flag::list_output},
          .run = run_sdk_hot_symbols};
}

Command sdk_order_command() {
  return {.name = "order",
          .summary = "Turn a list of functions into a linker's ordering file.",
          .examples = {"truewheel sdk order hot.txt --linker bfd -o hot.ld"},
          .options = {text_flag::list, text_flag::linker, text_flag::output},
          .run = run_sdk_order};
}

Command sdk_placed_command() {
  return {.name = "placed",
          .summary = "Count the listed functions that links placed in order; none is an error.",
          .examples = {"truewheel sdk placed hot.txt libfast.map"},
          .options = {text_flag::list, text_flag::maps, text_flag::min_placed},
          .run = run_sdk_placed};
}

}  // namespace

std::vector<Command> sdk_text_commands() {
  return {sdk_hot_symbols_command(), sdk_order_command(), sdk_placed_command()};
}

}  // namespace truewheel
