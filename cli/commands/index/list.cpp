#include "base/log/log.h"
#include "cli/commands/index/subcommands.h"
#include "cli/options/network.h"
#include "cli/options/shared.h"
#include "remote/index/listing.h"

namespace truewheel {
namespace {

ExitStatus run_index_list(const Arguments& arguments) {
  PackageIndex index = index_from(arguments);
  const std::vector<ListedFile> files =
      find_asked(index, arguments[network_flag::requirements], filter_from(arguments));
  print_data(file_list(files, output_format(arguments)));
  return ExitStatus::done;
}

}  // namespace

Command index_list_command() {
  return {.name = "list",
          .summary = "List the files that an index has for a project.",
          .description = R"(
            Each file is printed as its name, a tab and its address. The index may serve HTML or JSON. A requirement
            that matches no file is an error.)",
          .options = concat({{network_flag::requirements, shared_flag::json}, index_options(), network_options()}),
          .variables = network_variables(),
          .examples = {{"List one release's wheels for Python 3.12.",
                        "truewheel index list -i https://example.org/whl torch==2.14.0 --only-python cp312"}},
          .run = run_index_list};
}

}  // namespace truewheel
