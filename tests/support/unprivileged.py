"""Runs the tool so that file modes bind it, as they do not bind root."""

import contextlib
import os

from support.tool import TRUEWHEEL, run

BOUND_BY_MODES = ["setpriv", "--bounding-set", "-dac_override,-dac_read_search"] if os.geteuid() == 0 else []


def bound_truewheel(*arguments, **options):
    return run(*BOUND_BY_MODES, TRUEWHEEL, *arguments, **options)


@contextlib.contextmanager
def with_mode(path, mode=0):
    """Gives the file or folder that mode for the length of a `with` block."""
    before = path.stat().st_mode
    path.chmod(mode)
    try:
        yield
    finally:
        path.chmod(before)
