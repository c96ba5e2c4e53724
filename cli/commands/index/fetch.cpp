#include "cli/commands/index/subcommands.h"
#include "cli/options/network.h"
#include "remote/index/listing.h"

namespace truewheel {
namespace {

namespace fetch_flag {
constexpr RequiredValue wheel_dir{"-w,--wheel-dir", "DIR", "Save the files in this folder."};
constexpr Switch overwrite{"--overwrite", "Replace a file that has the same name and other contents."};
}  // namespace fetch_flag

ExitStatus run_index_fetch(const Arguments& arguments) {
  PackageIndex index = index_from(arguments);
  const std::vector<ListedFile> files =
      find_asked(index, arguments[network_flag::requirements], filter_from(arguments));
  fetch_files(index, files, arguments[fetch_flag::wheel_dir], arguments[fetch_flag::overwrite]);
  return ExitStatus::done;
}

}  // namespace

Command index_fetch_command() {
  return {.name = "fetch",
          .summary = "Download files from an index, and verify their hashes.",
          .description = R"(
            Every file that matches a requirement is saved, and its path is printed. A file that is there already is
            not fetched again. Where the index lists no hash, there is a warning, and the archive is tested instead.)",
          .options = concat({{network_flag::requirements, fetch_flag::wheel_dir, fetch_flag::overwrite},
                             index_options(),
                             network_options()}),
          .variables = network_variables(),
          .examples = {{"Download one release.",
                        "truewheel index fetch -i https://example.org/whl torch==2.14.0 -w published"}},
          .run = run_index_fetch};
}

}  // namespace truewheel
