"""bench/same_bytes.py passes a build beside itself, and names each kind of difference."""

import shlex
import sys

import pytest
from support.tool import CACHE, PATCHELF, PREFIX, REPO, run


def same_bytes(old, new, **options):
    command = [sys.executable, "-m", "bench.same_bytes", old, new, "--seeds", 1, "--jobs"]
    return run(*command, cwd=REPO, env={"TRUEWHEEL_TEST_CACHE": CACHE}, **options).stdout


def build_that_also(script, folder):
    """A prefix whose programs run the real ones, and then `script`."""
    (folder / "bin").mkdir()
    (folder / "bin/truewheel-patchelf").symlink_to(PATCHELF)
    for name in ("truewheel", "repair_wheel"):
        (folder / "bin" / name).write_text(f'#!/bin/sh\n{shlex.quote(str(PREFIX / "bin" / name))} "$@"\n{script}\n')
        (folder / "bin" / name).chmod(0o755)
    return folder


def test_a_build_is_the_same_as_itself():
    printed = same_bytes(PREFIX, PREFIX).splitlines()
    assert printed[:3] == [f"{command}: runs: 1, wheels compared: 1" for command in ("repair", "repair_wheel", "edit")]
    assert printed[3:] == ["differences: 0"]


@pytest.mark.parametrize(
    ("script", "fact"),
    [
        ("exit 3", "exit status 0 became 3"),
        ("mv out/*.whl out/other.whl", "the outputs"),
        ('for wheel in out/*; do echo >>"$wheel"; done', "the bytes of"),
    ],
    ids=["status", "name", "bytes"],
)
def test_a_difference_is_named_for_each_command(script, fact, tmp_path):
    printed = same_bytes(PREFIX, build_that_also(script, tmp_path), status=1)
    for command in ("repair", "repair_wheel", "edit"):
        assert f"seed 0: {command}: {fact}" in printed


def test_two_builds_that_write_nothing_do_not_pass(tmp_path):
    broken = build_that_also("rm out/*; exit 1", tmp_path)
    assert "repair: runs: 1, wheels compared: 0" in same_bytes(broken, broken, status=1)
