#include "bundler/report/lddtree.h"
#include "base/log/log.h"
#include "cli/commands/commands.h"
#include "cli/options/shared.h"
#include "cli/options/variables.h"

namespace truewheel {
namespace {

namespace lddtree_flag {
constexpr RequiredValue file{"FILE", "", "A program or a shared library."};
}  // namespace lddtree_flag

ExitStatus run_lddtree(const Arguments& arguments) {
  print_data(lddtree_report(arguments[lddtree_flag::file], system_options(arguments), output_format(arguments)));
  return ExitStatus::done;
}

}  // namespace

Command lddtree_command() {
  return {.name = "lddtree",
          .summary = "Show what an ELF file would load, without running it.",
          .description = R"(
            The libraries are printed as a tree, each with the place where the dynamic loader would find it. Unlike
            `ldd`, this also works on a file for another architecture.)",
          .options = concat({{lddtree_flag::file, shared_flag::auditwheel_json}, search_options()}),
          .variables = {shared_variable::library_path},
          .examples = {{"Show what an extension module loads.", "truewheel lddtree build/ext.so"},
                       {"Do the same for a cross build.", "truewheel lddtree --sysroot aarch64-root build/ext.so"}},
          .run = run_lddtree};
}

}  // namespace truewheel
