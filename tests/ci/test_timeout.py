"""A test that hangs is failed, its processes are killed, and the suite goes on."""

import os
import select
import sys

import pytest
from support.tool import REPO, run

# Both processes hold the pipe open, so its end shows that both are gone.
HANGS = """
from support.tool import run, started

COMMAND = ["sh", "-c", "exec 7>pipe; echo >&7; sleep 300 & wait"]

def test_hangs():
    {statement}

def test_the_next_one_runs():
    assert run("echo", "next").stdout == "next\\n"
"""


@pytest.mark.parametrize("statement", ["run(*COMMAND)", "with started(COMMAND): pass"])
def test_a_hung_process_is_killed_with_its_children(tmp_path, statement):
    (tmp_path / "test_hangs.py").write_text(HANGS.format(statement=statement))
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as pipe:
        options = ["--config-file", REPO / "pytest.ini", "--rootdir", tmp_path, "--timeout", 2]
        printed = run(
            sys.executable, "-m", "pytest", *options, "test_hangs.py", cwd=tmp_path, status=1, timeout=120
        ).stdout
        assert "1 failed, 1 passed" in printed
        assert "Timeout" in printed
        assert pipe.read(1) == b"\n"
        assert select.select([pipe], [], [], 30)[0], "a process still holds the pipe"
        assert pipe.read(1) == b""
