#include "base/system/parallel.h"
#include "cli/commands/index/subcommands.h"
#include "cli/options/network.h"
#include "cli/options/stores.h"
#include "remote/pages/pages_job.h"

namespace truewheel {
namespace {

namespace pages_flag {
constexpr ValueList projects{
    "PROJECT", "",
    "The projects whose pages to write, with their lines in the list of projects. With none, all are written."};
constexpr ValueList yank{
    "--yank", "PATTERN",
    "Mark files as yanked, so that installers take them only for a pinned version. Give a requirement such as "
    "`demo==1.0`, or a file name such as `demo-1.0-*.whl`. A pattern that matches no file is an error."};
constexpr OptionalValue reason{"--reason", "TEXT", "Give this reason for `--yank`, which installers show."};
constexpr ValueList unyank{"--unyank", "PATTERN", "Remove the mark from yanked files, given as for `--yank`."};
constexpr Number jobs{"-j,--jobs", "N", "Send this many requests at once.", 1, 256, {.by_default = "16"}};
}  // namespace pages_flag

ExitStatus run_index_pages(const Arguments& arguments) {
  using namespace pages_flag;
  if (arguments[reason] && arguments[yank].empty()) refuse("`--reason` needs `--yank`");
  PagesJob job{
      .stores = stores_from(arguments), .projects = arguments[projects], .options = page_options_from(arguments)};
  for (const std::string& files : arguments[yank])
    job.yanks.push_back(parse_yank_rule(files, arguments[reason].value_or("")));
  for (const std::string& files : arguments[unyank]) job.yanks.push_back(parse_yank_rule(files, std::nullopt));
  // The work is waiting for replies, so the number of cores is no guide.
  set_job_count(arguments[jobs].value_or(16));
  return write_index_pages(job);
}

}  // namespace

Command index_pages_command() {
  using namespace pages_flag;
  return {.name = "pages",
          .summary = "Turn a folder of a store into a package index.",
          .description = R"(
            The HTML and JSON pages that installers read (PEP 503 and PEP 691) are made from the files that the store
            holds, and written to the store. No wheel is downloaded. The folder's public address then serves as the
            `--index-url` of pip or uv.

            A line is printed for each object that is written. A project that fails does not stop the others, and
            makes the exit status 1.)",
          .options = concat({{projects, yank, reason, unyank},
                             store_options(),
                             page_options(),
                             under_heading("Network options", {jobs}),
                             network_options()}),
          .variables = store_variables(),
          .examples = {{"Write or refresh all the pages.",
                        "truewheel index pages --store https://example.org/bucket/whl --acl public-read"},
                       {"Yank a release.",
                        "truewheel index pages --store https://example.org/bucket/whl --yank torch==2.14.0 --reason "
                        "'It lacks libnuma'"}},
          .run = run_index_pages};
}

}  // namespace truewheel
