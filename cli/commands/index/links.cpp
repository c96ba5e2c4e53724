#include "base/log/log.h"
#include "cli/commands/index/subcommands.h"
#include "cli/options/network.h"
#include "remote/index/links_job.h"

namespace truewheel {
namespace {

namespace links_flag {
constexpr ValueList requirements{"REQUIREMENT", "",
                                 "A project whose matching files are wanted, such as `rocm==7.14`. `name[extra]` adds "
                                 "what that extra pins. Markers are not evaluated, and a URL is refused."};
constexpr ValueList files{"-r,--requirements", "FILE", "Read more requirements from this file."};
constexpr ValueList extras_of{"--extras-of", "WHEEL",
                              "Add what this wheel's extras pin with `==`. Give a file, or a requirement whose newest "
                              "wheel on the index is read."};
constexpr ValueList extras{"--extra", "NAME", "Take this extra of the `--extras-of` wheels."};
constexpr OptionalValue dockerfile{"--dockerfile", "FILE",
                                   "Take the value of each `${NAME}` from the `ARG` defaults of this Dockerfile."};
constexpr ValueList build_arguments{"--build-arg", "NAME=VALUE",
                                    "Set the value of `${NAME}`, overriding the Dockerfile."};
constexpr ValueList gpu_archs{"--gpu-archs", "GPUS",
                              "Put each of these GPUs in place of `{gfx}` in turn, such as `gfx90a;gfx942`. A suffix "
                              "such as `:xnack+` is dropped."};
constexpr Switch html{"--html", "Print an index page (PEP 503), in place of one address to a line."};
}  // namespace links_flag

ExitStatus run_index_links(const Arguments& arguments) {
  using namespace links_flag;
  print_data(links_text({.index_url = arguments[network_flag::index_url],
                         .http = http_options_from(arguments),
                         .filter = filter_from(arguments),
                         .requirements = arguments[requirements],
                         .requirement_files = arguments[files],
                         .extras_of = arguments[extras_of],
                         .extras = arguments[extras],
                         .dockerfile = arguments[dockerfile],
                         .build_arguments = arguments[build_arguments],
                         .gpu_archs = arguments[gpu_archs],
                         .as_html = arguments[html]}));
  return ExitStatus::done;
}

}  // namespace

Command index_links_command() {
  using namespace links_flag;
  return {.name = "links",
          .summary = "Print the addresses of another index's files, to link to.",
          .description = R"(
            Use this when your index should link to the dependencies of your wheels instead of hosting copies. The
            address of every file that matches a requirement is printed, source distributions included.

            A requirement may hold `${NAME}`, which stands for a build argument of a Dockerfile, and `{gfx}`, which
            stands for each of `--gpu-archs`. `${NAME}` also works in `--index-url` and `--gpu-archs`, and `{gfx}` in
            `--extra`.)",
          .options = concat({{requirements, files, extras_of, extras, dockerfile, build_arguments, gpu_archs, html},
                             index_options(),
                             network_options()}),
          .variables = network_variables(),
          .examples = {{"Link to the ROCm wheels that a Dockerfile pins.",
                        "truewheel index links -i https://example.org/whl --dockerfile Dockerfile --gpu-archs "
                        "'${PYTORCH_ROCM_ARCH}' --html 'rocm-sdk-device-{gfx}==${ROCM_VERSION}'"}},
          .run = run_index_links};
}

}  // namespace truewheel
