#include <new>

#include "base/descriptors/descriptor.h"
#include "base/log/log.h"
#include "base/system/capacity.h"
#include "base/system/environment.h"
#include "base/system/exec_lists.h"
#include "base/system/scratch.h"
#include "base/text/posix_path.h"
#include "cli/commands/commands.h"
#include "cli/parser/command_line.h"
#include "formats/zip/zip_writer.h"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only logging the error can throw.
  using namespace truewheel;
  if (argc < 1) return static_cast<int>(ExitStatus::refused);
  try {
    fill_standard_descriptors();
    keep_threads_small();
    set_program_name(argv[0]);
    keep_environment_for_programs();
    use_utc_for_archives();
    handle_interrupts();
    const Command command = base_name(argv[0]) == "repair_wheel" ? repair_wheel_command() : root_command();
    return static_cast<int>(run_command_line(command, {argv + 1, argv + argc}));
  } catch (const Error& error) {
    log_line(LogLevel::error, error.what());
    return static_cast<int>(error.status());
  } catch (const std::bad_alloc&) {
    log_line(LogLevel::error,
             address_space_limit() ? "out of memory; raise `ulimit -v` or `ulimit -d`" : "out of memory");
  } catch (const std::exception& error) {
    log_line(LogLevel::error, error.what());
  }
  return static_cast<int>(ExitStatus::failed);
}
