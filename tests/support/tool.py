"""Runs the built tool and other programs."""

import os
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


def run(*command, status=0, env=None, **options):
    """Runs a command and asserts its exit status (None: any). In `env`, None removes a variable."""
    variables = {name: value for name, value in os.environ.items() if not name.startswith(_STEERING)}
    variables.update(env or {})
    result = subprocess.run(
        [str(word) for word in command],
        env={name: str(value) for name, value in variables.items() if value is not None},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
        **options,
    )
    assert status is None or result.returncode == status, (
        f"{result.args} exited with {result.returncode}, not {status}\n{result.stdout}\n{result.stderr}"
    )
    return result


def truewheel(*arguments, **options):
    return run(TRUEWHEEL, *arguments, **options)
