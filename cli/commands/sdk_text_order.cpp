// The two halves of prioritized text: what the linker is told, and the count of what it did.
#include "base/log/log.h"
#include "sdk/text_order/text_order.h"
#include "base/system/file.h"
#include "base/system/scratch.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "cli/commands/sdk.h"

namespace truewheel {
namespace {

constexpr uint64_t max_link_map_size = uint64_t{4} << 30;
constexpr uint64_t page_size = 64 * 1024;

Option list_option() {
  return {.names = "LIST", .help = "A file with one symbol to a line.", .required = true};
}

std::vector<ListedFunction> read_list(const Arguments& arguments) {
  const std::string path = *arguments.value("LIST");
  const std::string text = read_saved_text(path);
  return with_context(path, [&] { return parse_function_list(text); });
}

ExitStatus write_order(const Arguments& arguments) {
  const std::string name = *arguments.value("--linker");
  const Linker linker = name == "lld" ? Linker::lld : (name == "gold" ? Linker::gold : Linker::bfd);
  const std::string text = ordering_file(read_list(arguments), linker);
  const std::optional<std::string> output = arguments.value("--output");
  if (!output) {
    print_data(text);
  } else if (same_file(*output, *arguments.value("LIST"))) {
    refuse("`{}` is the list itself; name another output", *output);
  } else if (read_file_if_present(*output) != text) {
    write_file_atomically(*output, text);
  }
  return ExitStatus::done;
}

ExitStatus count_placed(const Arguments& arguments) {
  const std::vector<ListedFunction> functions = read_list(arguments);
  size_t total = 0;
  for (const std::string& map : arguments.values("MAP")) {
    const std::string name = base_name(map.ends_with(".map") ? map.substr(0, map.size() - 4) : map);
    const Placement placement = measure_placement(functions, read_file(map, max_link_map_size));
    std::string line = fmt::format("{}: placed {} of {} listed functions", name, placement.placed, functions.size());
    if (placement.placed > 0) {
      const uint64_t pages = (placement.end - 1) / page_size - placement.start / page_size + 1;
      line += fmt::format(", spanning {} of 64 KiB", counted(pages, "page", "pages"));
    }
    print_data(line + "\n");
    if (placement.misplaced > 0) {
      log_warning("{}: {} more linked out of the list's order", name, counted(placement.misplaced, "was", "were"));
    }
    for (const std::string& function : placement.absent) log_debug("{}: not placed: {}", name, function);
    total += placement.placed;
  }
  if (total == 0) {
    fail(
        "none of the functions listed in `{}` was placed. The list must hold symbols as `nm` prints them, from a build "
        "by the same compiler, and their code must be compiled with `-ffunction-sections`.",
        *arguments.value("LIST"));
  }
  return ExitStatus::done;
}

}  // namespace

Command sdk_order_command() {
  return {
      .name = "order",
      .summary = "Turn a list of functions into a linker's ordering file.",
      .examples = {"truewheel sdk order hot.txt --linker bfd -o hot.ld"},
      .options = {list_option(),
                  {.names = "--linker",
                   .value = "NAME",
                   .help = "The linker that will read it.",
                   .required = true,
                   .choices = {"bfd", "lld", "gold"}},
                  {.names = "-o,--output", .value = "FILE", .help = "Write here, and only if the text has changed."}},
      .run = write_order};
}

Command sdk_placed_command() {
  return {
      .name = "placed",
      .summary = "Count the listed functions that links placed in order; none is an error.",
      .examples = {"truewheel sdk placed hot.txt libfast.map"},
      .options = {list_option(),
                  {.names = "MAP", .help = "What the linker wrote for `-Map`.", .repeatable = true, .required = true}},
      .run = count_placed};
}

}  // namespace truewheel
