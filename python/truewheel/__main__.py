"""`python -m truewheel`: becomes the executable."""

import os
import signal
import sys

from truewheel import executable

if __name__ == "__main__":
    # Python ignores these two, and an ignored signal stays ignored across exec.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    try:
        program = str(executable())
        os.execv(program, [program, *sys.argv[1:]])
    except OSError as error:
        sys.exit(f"error: {error}")
