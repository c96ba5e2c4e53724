#include "cli/commands/commands.h"
#include "cli/commands/index/subcommands.h"

namespace truewheel {

Command index_command() {
  return {.name = "index",
          .summary = "Download, publish and fix the wheels of a package index.",
          .description = R"(
            An index is the address that pip reads, given with `--index-url`. A store is a folder of an S3-compatible
            bucket that holds an index's files, given with `--store`. These commands read from an index and write to
            stores. There is no default for either.)",
          .examples = {{"See what an index has.", "truewheel index list -i https://example.org/whl torch"},
                       {"Publish wheels, and the pages that lead installers to them.",
                        "truewheel index publish --store https://example.org/bucket/whl --pages wheelhouse/*.whl"}},
          .subcommands = {index_list_command(), index_links_command(), index_fetch_command(), index_publish_command(),
                          index_pages_command(), index_hotfix_command()}};
}

}  // namespace truewheel
