#include "cli/commands/commands.h"
#include "cli/options/shared.h"
#include "cli/options/variables.h"
#include "repair/show/show_wheel.h"

namespace truewheel {
namespace {

namespace show_flag {
constexpr RequiredValue wheel{"WHEEL", "", "The wheel to describe."};
constexpr Switch tree{"--tree",
                      "Print all that each binary loads, and every row of the GPU table, however long that is."};
constexpr Switch size{
    "--size", "Print what takes up the wheel's size, in place of the usual report.", {.yields_abbreviations = true}};
constexpr OptionalValue html{
    "--html", "FILE", "Save the whole report as one web page too.", {.yields_abbreviations = true}};
// `TRUEWHEEL_MANIFEST` is not read, so that a pipeline that sets it for `repair` sees the wheel as its users would.
constexpr ValueList manifest{shared_flag::manifest.names, shared_flag::manifest.value, shared_flag::manifest.help};
}  // namespace show_flag

ExitStatus run_show(const Arguments& arguments) {
  apply_jobs(arguments);
  show_wheel(arguments[show_flag::wheel], {.system = system_options(arguments),
                                           .manifest = manifest_sources(arguments),
                                           .installed = installed_in_site_packages(arguments),
                                           .format = output_format(arguments),
                                           .whole_tree = arguments[show_flag::tree],
                                           .sizes = arguments[show_flag::size],
                                           .page = arguments[show_flag::html],
                                           .check_isa = !arguments[shared_flag::any_isa],
                                           .allow_pure = arguments[shared_flag::allow_pure]});
  return ExitStatus::done;
}

}  // namespace

Command show_command() {
  return {.name = "show",
          .summary = "Show what a wheel needs from a machine, and what it loads.",
          .description = R"(
            The report gives the platform tag that the wheel qualifies for as it is, the tag that a repair can give
            it, and what keeps it from a better one. It also names the C library, processor, GPUs and driver that the
            wheel needs, and where each of its libraries comes from. Libraries are looked for on this machine, as
            `truewheel repair` would look for them.

            The exit status is 0 even if libraries are missing; use `truewheel check` to stop a release. A wheel with
            no binary and no GPU code is an error, unless `--size`, `--html` or `--allow-pure-python-wheel` is given.)",
          .options = concat(
              {{show_flag::wheel, show_flag::tree, show_flag::size, show_flag::html, shared_flag::auditwheel_json,
                shared_flag::any_isa, shared_flag::allow_pure, shared_flag::jobs},
               under_heading(dependency_heading, {show_flag::manifest, shared_flag::profile, shared_flag::exclude,
                                                  added_later(shared_flag::site_packages), shared_flag::with}),
               search_options()}),
          .variables = {shared_variable::library_path},
          .examples = {{"Describe a wheel.", "truewheel show dist/demo-*.whl"},
                       {"Show all that it loads, with the libraries of its requirements.",
                        "truewheel show --tree --site-packages .venv/lib/python3.12/site-packages dist/demo-*.whl"},
                       {"Find out why it is so large.", "truewheel show --size dist/demo-*.whl"}},
          .run = run_show};
}

}  // namespace truewheel
