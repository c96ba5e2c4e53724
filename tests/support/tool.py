"""Runs the built tool and other programs."""

import contextlib
import os
import signal
import subprocess
from pathlib import Path

REPO = Path(__file__).resolve().parents[2]
# A build folder or an install prefix: both have bin/, libexec/ and share/.
PREFIX = Path(os.environ.get("TRUEWHEEL_PREFIX", REPO / "build" / "dev")).absolute()
TRUEWHEEL = PREFIX / "bin" / "truewheel"
PATCHELF = PREFIX / "libexec" / "truewheel" / "patchelf"
# Downloads and slow fixtures that are kept between runs.
CACHE = Path(os.environ.get("TRUEWHEEL_TEST_CACHE", REPO / "build" / "cache")).absolute()

_STEERING = ("AUDITWHEEL_", "TRUEWHEEL_", "LD_LIBRARY_PATH", "LIBRARY_PATH", "SOURCE_DATE_EPOCH")


@contextlib.contextmanager
def started(command, **options):
    """`subprocess.Popen` for a `with` block, which waits for the process at its end.

    If the block or the wait fails, as it does at a test's timeout, the process and all that it started are killed.
    `Popen` alone would go on waiting, and `subprocess.run` would leave the grandchildren.
    """
    with subprocess.Popen([str(word) for word in command], start_new_session=True, **options) as process:
        try:
            yield process
            process.wait()
        except BaseException:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            raise


def run(*command, status=0, env=None, input=None, timeout=None, **options):
    """Runs a command and asserts its exit status (None: any). In `env`, None removes a variable."""
    variables = {name: value for name, value in os.environ.items() if not name.startswith(_STEERING)}
    variables.update(env or {})
    if input is not None:
        options["stdin"] = subprocess.PIPE
    with started(
        command,
        env={name: str(value) for name, value in variables.items() if value is not None},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
        **options,
    ) as process:
        output = process.communicate(input, timeout)
    result = subprocess.CompletedProcess(process.args, process.returncode, *output)
    assert status is None or result.returncode == status, (
        f"{result.args} exited with {result.returncode}, not {status}\n{result.stdout}\n{result.stderr}"
    )
    return result


def truewheel(*arguments, **options):
    return run(TRUEWHEEL, *arguments, **options)
