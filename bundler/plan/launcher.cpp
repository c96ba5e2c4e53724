// The program must start as it would have from the shell, so the launcher undoes what Python did to the process:
// it ignores two signals, and in the C locale it sets `LC_CTYPE` (PEP 538).
#include "bundler/plan/launcher.h"

#include <fmt/core.h>

#include "base/text/text.h"

namespace truewheel {

std::string launcher_script(const std::string& program) {
  // Installers point `#!python` at the environment's interpreter. Member names hold no backslash or line break.
  return fmt::format(R"(#!python
"""Starts a program that was moved into site-packages, beside the libraries it needs."""
import os
import signal
import sys
import sysconfig

PROGRAM = "{}"


def environment():
    """As it was before Python started."""
    try:
        with open("/proc/self/environ", "rb") as file:
            entries = [entry.partition(b"=") for entry in file.read().split(b"\0")]
    except EnvironmentError:
        return os.environ
    return dict((name, value) for name, _, value in entries if name)


if __name__ == "__main__":
    places = [os.path.join(folder, PROGRAM) for folder in sys.path[1:] + [sysconfig.get_path("platlib")]]
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    os.execve(next(iter(filter(os.path.isfile, places)), places[-1]), sys.argv, environment())
)",
                     replace_all(program, "\"", "\\\""));
}

}  // namespace truewheel
