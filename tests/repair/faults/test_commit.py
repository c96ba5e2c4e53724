"""Several wheels appear together or not at all, each is on the disk first, and their order decides no exit status."""

import itertools
import random
import re
import signal

import pytest
from support import elf
from support.gpu_sdks import write
from support.repairs import new_folder, wheel_with
from support.tool import TRUEWHEEL, run, truewheel
from support.wheels import make_wheel

OLD = b"the output of an earlier run"


@pytest.mark.parametrize("signal_number", [signal.SIGTERM, 0], ids=["signal", "full disk"])
def test_a_mishap_at_each_step_leaves_all_the_wheels_or_none(signal_number, mishap, tmp_path):
    wheels = [make_wheel(tmp_path, {}, name=name) for name in "abc"]
    names = [wheel.name.replace("1.0", "1.0+x") for wheel in wheels]
    for step in range(1, 100):
        output = new_folder(tmp_path)
        (output / names[1]).write_bytes(OLD)
        variables = {"LD_PRELOAD": mishap, "MISHAP_STEP": step, "MISHAP_SIGNAL": int(signal_number)}
        result = truewheel("edit", "--local-version", "x", "-w", output, *wheels, env=variables, status=None)
        is_old = {path.name: path.read_bytes() == OLD for path in output.iterdir()}
        assert is_old in ({names[1]: True}, dict.fromkeys(names, False))
        if "mishap" not in result.stdout.splitlines():
            break
    assert 9 < step < 99, "the tool's steps were not seen"


@pytest.mark.parametrize("signal_number", [signal.SIGTERM, 0], ids=["signal", "full disk"])
def test_a_mishap_at_each_step_leaves_a_wheel_with_its_debug_file_or_neither(signal_number, mishap, tmp_path):
    wheel = wheel_with(tmp_path, "int value(void) { return 1; }", "-g")
    for step in range(1, 100):
        output, scratch, debug = new_folder(tmp_path), new_folder(tmp_path), new_folder(tmp_path) / "debug"
        variables = {"LD_PRELOAD": mishap, "MISHAP_STEP": step, "MISHAP_SIGNAL": int(signal_number), "TMPDIR": scratch}
        result = truewheel("repair", "--debug-dir", debug, "-w", output, wheel, env=variables, status=None)
        written = [path.suffix for path in [*output.iterdir(), *debug.glob(".build-id/*/*")]]
        assert written == [".whl", ".debug"] or (written == [] and result.returncode != 0 and not debug.exists())
        assert list(scratch.iterdir()) == []
        if "mishap" not in result.stdout.splitlines():
            break
    assert 9 < step < 99, "the tool's steps were not seen"


def disk_calls(folder, *arguments):
    """The calls that sync or rename, as strace sees them: a name, and the first path."""
    calls = "trace=fsync,syncfs,/^rename"
    run("strace", "-f", "-qq", "-y", "-s", "4096", "-e", calls, "-o", folder / "trace", TRUEWHEEL, *arguments)
    return re.findall(r'(fsync|syncfs|rename)\w*\((?:AT_FDCWD<.*?>, )?\d*[<"](.*?)[>"]', (folder / "trace").read_text())


def test_each_file_is_synced_before_its_rename_and_the_folder_after(job, tmp_path):
    output = tmp_path / "out"
    calls = disk_calls(tmp_path, "repair", "-w", output, "--report", output / "report.json", job.wheel)
    renames = [index for index, (call, _) in enumerate(calls) if call == "rename"]
    assert len(renames) == 2
    for index in renames:
        assert ("fsync", calls[index][1]) in calls[:index]
        assert calls[index + 1] == ("fsync", str(output))


def test_a_patched_folder_is_synced_too(tmp_path):
    source = write(tmp_path / "source/a.py", "old\n").parent
    patch = write(tmp_path / "fix.patch", "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-old\n+new\n")
    calls = disk_calls(tmp_path, "edit", source, "--patch", patch, "-w", tmp_path / "out")
    assert [call for call, _ in calls] == ["syncfs", "rename", "fsync"]


def test_a_failure_outranks_a_refusal_in_any_order(job, tmp_path):
    too_new = wheel_with(tmp_path / "new", "int getentropy(void*, long); int f(void) { return getentropy(0, 0); }")
    damaged = write(tmp_path / "damaged-1.0-py3-none-linux_x86_64.whl", "not a ZIP")
    repair = ["repair", "--plat", "manylinux_2_17_x86_64", "-w", tmp_path / "out"]
    truewheel(*repair, too_new, status=2)
    for wheels in itertools.permutations([too_new, damaged]):
        truewheel(*repair, *wheels, status=1)
    # This failure shows only when the wheel is written.
    (tmp_path / "out" / job.result.name).mkdir(parents=True)
    for wheels in itertools.permutations([tmp_path / "gone.whl", job.wheel]):
        assert "is a folder" in truewheel("repair", "-w", tmp_path / "out", *wheels, status=1).stderr


def test_a_large_output_is_synced_while_it_is_written_and_no_error_of_that_is_lost(tmp_path):
    """Linux reports a write error to one sync only, and the preloaded library does the same."""
    failing_once = """
        #include <errno.h>
        int fsync(int file) { static _Atomic int calls; return calls++ ? 0 : (errno = EIO, -1); }
    """
    wheel = make_wheel(tmp_path, {"demo/noise": random.Random(1).randbytes(40 << 20)})
    output = tmp_path / "out"
    edit = ["edit", "--local-version", "x", "-w", output, wheel]
    result = truewheel(*edit, env={"LD_PRELOAD": elf.library(tmp_path / "sync.so", failing_once)}, status=1)
    assert "Input/output error" in result.stderr
    assert list(output.iterdir()) == []
    assert len([path for call, path in disk_calls(tmp_path, *edit) if call == "fsync" and ".part" in path]) > 1
