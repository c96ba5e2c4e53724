#include "cli/commands/commands.h"
#include "cli/commands/edit_options.h"

namespace truewheel {
namespace {

ExitStatus inject(const Arguments& arguments) {
  if (!arguments.has("--library")) refuse("`--library` is required");
  Mend mend;
  read_injection_options(arguments, mend);
  read_judging_options(arguments, mend);
  return mend_and_print(arguments, mend, /*skip_unchanged=*/true);
}

}  // namespace

Command inject_command() {
  const Option wheels{.names = "WHEEL", .help = "The wheels to add it to", .repeatable = true, .required = true};
  return {.name = "inject",
          .summary = "Add a library to finished wheels, without unpacking them.",
          .examples = {"truewheel inject dist/*.whl -w fixed --library /usr/lib64/libnuma.so.1 --dest torch/lib "
                       "--alias libnuma.so"},
          .options = all_of({{wheels}, mend_output_options(), injection_options(), judging_options()}),
          .run = inject};
}

}  // namespace truewheel
