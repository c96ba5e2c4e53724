"""Runs the built tool and other programs."""

import contextlib
import os
import signal
import subprocess
from pathlib import Path
from types import SimpleNamespace

REPO = Path(__file__).resolve().parents[2]
# A build folder or an install prefix: both have bin/, libexec/ and share/.
PREFIX = Path(os.environ.get("TRUEWHEEL_PREFIX", REPO / "build" / "dev")).absolute()
TRUEWHEEL = PREFIX / "bin" / "truewheel"
PATCHELF = PREFIX / "libexec" / "truewheel" / "patchelf"
# Downloads and slow fixtures that are kept between runs.
CACHE = Path(os.environ.get("TRUEWHEEL_TEST_CACHE", REPO / "build" / "cache")).absolute()

_STEERING = ("AUDITWHEEL_", "TRUEWHEEL_", "LD_LIBRARY_PATH", "LIBRARY_PATH", "SOURCE_DATE_EPOCH")

# pytest's `--patcher` sets `name`. `handed_to_native` has the warning of each file that patchelf could not edit.
EDITOR = SimpleNamespace(name="native", handed_to_native=[])
TO_PATCHELF = "was edited by patchelf, since the native editor could not"
TO_NATIVE = "was edited by the native editor, since patchelf could not"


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


def run(*command, status=0, env=None, input=None, timeout=None, falls_back=False, **options):
    """Runs a command and asserts its exit status (None: any). In `env`, None removes a variable.

    It also asserts that the native editor left no file to patchelf, unless the test expects that with `falls_back`.
    """
    variables = {name: value for name, value in os.environ.items() if not name.startswith(_STEERING)}
    if EDITOR.name != "native":
        variables["AUDITWHEEL_PATCHER"] = EDITOR.name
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
    assert falls_back or TO_PATCHELF not in result.stderr, f"{result.args} needed patchelf\n{result.stderr}"
    if command[0] == TRUEWHEEL:  # Copies of it are given stand-ins for patchelf.
        EDITOR.handed_to_native += [line for line in result.stderr.splitlines() if TO_NATIVE in line]
    return result


def truewheel(*arguments, **options):
    return run(TRUEWHEEL, *arguments, **options)
