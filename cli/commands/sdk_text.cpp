#include "cli/commands/sdk_text.h"

#include <map>

#include "sdk/text_order/order_files.h"

namespace truewheel {
namespace {

namespace text_flag {
constexpr RequiredValue list{"LIST", "", "A file with one symbol to a line."};
constexpr RequiredValue linker{"--linker", "NAME", "The linker that will read it.", {.choices = "bfd lld gold"}};
constexpr OptionalValue output{"-o,--output", "FILE", "Write here, and only if the text has changed."};
constexpr ValueList maps{"MAP", "", "What the linker wrote for `-Map`.", {.required = true}};
}  // namespace text_flag

ExitStatus run_sdk_order(const Arguments& arguments) {
  const std::map<std::string, Linker> linkers{{"bfd", Linker::bfd}, {"lld", Linker::lld}, {"gold", Linker::gold}};
  write_ordering_file(arguments[text_flag::list], linkers.at(arguments[text_flag::linker]),
                      arguments[text_flag::output]);
  return ExitStatus::done;
}

ExitStatus run_sdk_placed(const Arguments& arguments) {
  report_placement(arguments[text_flag::list], arguments[text_flag::maps]);
  return ExitStatus::done;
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
          .options = {text_flag::list, text_flag::maps},
          .run = run_sdk_placed};
}

}  // namespace

std::vector<Command> sdk_text_commands() {
  return {sdk_order_command(), sdk_placed_command()};
}

}  // namespace truewheel
