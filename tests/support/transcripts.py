"""Follows a guide as its reader would: in one shell, typing each command of its `console` blocks.

    ```console
    $ truewheel check dist/*.whl  # exits with 1
    demo-1.0-...whl: FAILED (1 error)
    ```

The lines below a command must appear in its output, in that order. Line breaks do not count, and `...` stands for any
text. A block such as ```toml title="truewheel.toml" is saved under that name.
"""

import os
import re
import shlex
import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from support.tool import PREFIX, REPO, run

# What differs between two machines that are both right: Python's release, hashes, sizes and times.
_VARIES = r"(?<=cp3)\d+|(?<=python-3)\d+|(?<=python3\.)\d+|\b3\.1\d(\.\d+)?\b|\b[0-9a-f]{8}\b|[\d.]+ ([kMG]?B|s)\b"


@dataclass
class Step:
    command: str
    shown: str = ""

    @property
    def status(self):
        return int(stated[1]) if (stated := re.search(r"# exits with (\d+)", self.command)) else 0


def steps_of(page, *sections):
    """The steps under these second-level headings, or those of the whole page."""
    text = (REPO / page).read_text()
    if sections:
        parts = {part.partition("\n")[0]: part for part in text.split("\n## ")}
        text = "".join(parts[section] for section in sections)
    steps = []
    for language, title, body in re.findall(r'```(\w+)(?: title="(.*)")?\n((?:.*\n)*?)```', text):
        if title:
            steps.append(Step(f"printf %s {shlex.quote(body)} >{shlex.quote(title)}"))
        elif language == "console":
            steps += [Step(*step) for step in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", body, re.M)]
    assert steps, f"{page} has no commands"
    return steps


def _plain(text):
    return re.sub(_VARIES, "#", " ".join(text.split()))


def assert_shows(output, shown):
    rest = _plain(output)
    for piece in filter(None, map(_plain, re.split(r"\n|\.\.\.", shown))):
        _, found, rest = rest.partition(piece)
        assert found, f"The guide shows `{piece}`, which is not at that place in:\n{output}"


def follow(steps, folder, *, env=None, start=()):
    """Runs the steps in `folder`, with `start` before the shell."""
    variables = {"PATH": f"{PREFIX}/bin:{Path(sys.executable).parent}:{os.environ['PATH']}", "VIRTUAL_ENV": None}
    with tempfile.TemporaryDirectory(dir=folder.parent) as logs:
        script = "".join(
            f"{{ {step.command}\n}} >{logs}/{number} 2>&1; status=$?; ((status == {step.status})) || exit 99\n"
            for number, step in enumerate(steps)
        )
        stopped = run(*start, "bash", "-c", script, cwd=folder, env=variables | (env or {}), input="", status=None)
        outputs = [Path(logs, str(number)).read_text() for number in range(len(os.listdir(logs)))]
    assert outputs, stopped.stderr
    assert stopped.returncode == 0, f"`{steps[len(outputs) - 1].command}` has another status:\n{outputs[-1]}"
    for step, output in zip(steps, outputs):
        print(f"$ {step.command}\n{output}")
    for step, output in zip(steps, outputs):
        assert_shows(output, step.shown)


def clone(tmp_path):
    """The parts of this repository that the guides use, in a folder that may be written to."""
    for name in ("ci", "examples"):
        shutil.copytree(REPO / name, tmp_path / "clone" / name)
    return tmp_path / "clone"
