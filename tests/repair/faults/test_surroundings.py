"""Real full disks, a patchelf that dies or hangs, and other repairs at work in the same folder."""

import os
import select
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.repairs import EXTENSION, new_folder, refused, repair
from support.tool import PATCHELF, TO_NATIVE, TRUEWHEEL, run, started, truewheel
from support.wheels import make_wheel, only_wheel


@pytest.mark.parametrize("full", ["output", "scratch"])
def test_a_disk_of_each_size_gives_the_whole_wheel_or_nothing(full, job, tmp_path, record_property):
    script = """
        "$0" repair -w "$1" "$2"; status=$?
        [ $status != 0 ] || { cmp "$1"/*.whl "$3" && rm "$1"/*.whl; }
        ls -A "$1"; ls -A "$TMPDIR"; exit $status"""
    folders, failures = {"output": new_folder(tmp_path), "scratch": new_folder(tmp_path)}, 0
    for size in (4096 << doublings for doublings in range(12)):
        small_disk = ["bwrap", "--dev-bind", "/", "/", "--size", size, "--tmpfs", folders[full]]
        command = ["sh", "-c", script, TRUEWHEEL, folders["output"], job.wheel, job.result]
        result = run(*small_disk, *command, env={"TMPDIR": folders["scratch"]}, status=None)
        assert result.stdout == ""
        assert (result.returncode, "No space left" in result.stderr) in [(0, False), (1, True)]
        failures += result.returncode
    assert failures > 1
    assert result.returncode == 0
    record_property("faults", failures)


def test_a_limit_on_file_size(job, tmp_path):
    refused(job.wheel, tmp_path, command=["prlimit", "--fsize=90000", TRUEWHEEL], naming=["File too large"])


def tool_whose_patchelf(script, folder):
    """A copy of the tool with a stand-in that runs the real patchelf, then `script`, with the output in `$new`."""
    stand_in = folder / "libexec/truewheel/patchelf"
    stand_in.parent.mkdir(parents=True)
    stand_in.write_text(f'#!/bin/bash\n"{PATCHELF}" "$@"\nnew=${{*: -2:1}}\n{script}\n')
    stand_in.chmod(0o755)
    (folder / "bin").mkdir()
    return shutil.copy(TRUEWHEEL, folder / "bin")


@pytest.mark.parametrize("name", ["KILL", "SEGV", "ABRT", "TERM"])
def test_a_patchelf_that_dies_half_way(name, job, tmp_path):
    tool = tool_whose_patchelf(f'ulimit -c 0; truncate --size=5000 "$new"; kill -{name} $$', tmp_path)
    output, scratch = new_folder(tmp_path), new_folder(tmp_path)
    said = run(tool, "repair", "--patcher=patchelf", "-w", output, job.wheel, env={"TMPDIR": scratch}).stderr
    assert any(TO_NATIVE in line and "signal" in line for line in said.splitlines())
    assert only_wheel(output).read_bytes() == repair(job.wheel, tmp_path, "--patcher=native").read_bytes()
    assert list(scratch.iterdir()) == []


def test_a_patchelf_that_hangs_ends_with_the_repair(job, tmp_path):
    output, scratch, pipe = new_folder(tmp_path), new_folder(tmp_path), tmp_path / "pipe"
    os.mkfifo(pipe)
    tool = tool_whose_patchelf(f'exec 7>"{pipe}"; echo >&7; exec sleep 300', tmp_path)
    command = [tool, "repair", "--patcher=patchelf", "-j", "1", "-w", output, job.wheel]
    with started(command, env={"TMPDIR": str(scratch)}) as process, pipe.open("rb", buffering=0) as held:
        assert held.read(1) == b"\n"
        process.terminate()
        assert process.wait() == -signal.SIGTERM
        assert select.select([held], [], [], 60)[0], "the stand-in still holds the pipe"
    assert list(output.iterdir()) == list(scratch.iterdir()) == []


def test_repairs_at_once_into_one_folder(job, tmp_path):
    """Two of the wheels have one name and different contents: either may win, but whole."""
    rival = make_wheel(tmp_path, {EXTENSION: job.ext, "demo/more": "x" * 500_000})
    other = make_wheel(tmp_path, {EXTENSION: job.ext}, name="other")
    rival_result, other_result = repair(rival, tmp_path), repair(other, tmp_path)
    for _ in range(3):
        output, scratch = new_folder(tmp_path) / "not/yet/there", new_folder(tmp_path)
        with ThreadPoolExecutor(6) as pool:
            wheels = [job.wheel, rival, other] * 2
            options = {"env": {"TMPDIR": scratch}, "timeout": 300}  # The test's own timeout cannot stop a thread.
            runs = [pool.submit(truewheel, "repair", "-w", output, wheel, **options) for wheel in wheels]
        assert [finished.result().returncode for finished in runs] == [0] * 6
        assert {path.name for path in output.iterdir()} == {job.result.name, other_result.name}
        assert (output / job.result.name).read_bytes() in (job.result.read_bytes(), rival_result.read_bytes())
        assert (output / other_result.name).read_bytes() == other_result.read_bytes()
        assert list(scratch.iterdir()) == []
