#include "bundler/report/lddtree.h"
#include "base/log/log.h"
#include "cli/commands/commands.h"
#include "cli/options/shared.h"

namespace truewheel {
namespace {

namespace lddtree_flag {
constexpr RequiredValue file{"FILE", "", "A program or shared library"};
}  // namespace lddtree_flag

ExitStatus run_lddtree(const Arguments& arguments) {
  print_data(lddtree_report(arguments[lddtree_flag::file], system_options(arguments),
                            output_format(arguments, shared_flag::auditwheel_json)));
  return ExitStatus::done;
}

}  // namespace

Command lddtree_command() {
  return {.name = "lddtree",
          .summary = "Show what an ELF file would load, without running it.",
          .examples = {"truewheel lddtree build/ext.so"},
          .options = concat({{lddtree_flag::file, shared_flag::auditwheel_json}, search_options()}),
          .run = run_lddtree};
}

}  // namespace truewheel
