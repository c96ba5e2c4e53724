"""However many wheels, binaries and jobs there are, a run keeps within `ulimit`, and writes the same bytes."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from support import elf, repairs
from support.repairs import EXTENSION, repair
from support.tool import PATCHELF, TO_NATIVE, TRUEWHEEL, run
from support.wheels import assert_record_is_right, make_wheel, only_wheel

MIB = 1 << 20


def with_many_extensions(chain, folder):
    return make_wheel(folder, {f"demo/part{number}/_ext.so": chain.ext for number in range(40)})


@pytest.mark.parametrize("command", ["repair", "edit", "inject"])
def test_more_wheels_than_open_files(command, job, tmp_path):
    members = {EXTENSION: elf.library(tmp_path / "_ext.so", "int value;")}
    wheels = [make_wheel(tmp_path, members, name=f"demo{number}") for number in range(30)]
    flags = {"repair": [], "edit": ["--local-version", "x"], "inject": ["--library", job.leaf, "--dest", "demo"]}
    run("prlimit", "--nofile=24", TRUEWHEEL, command, *flags[command], "-w", tmp_path / "out", *wheels)
    written = list((tmp_path / "out").iterdir())
    assert len(written) == len(wheels)
    for wheel in written:
        assert_record_is_right(wheel)


@pytest.mark.parametrize(
    "limits",
    [["--nofile=32"], [f"--as={512 * MIB}"], [f"--data={128 * MIB}"], [f"--as={512 * MIB}", f"--stack={1024 * MIB}"]],
    ids=" ".join,
)
def test_more_jobs_than_fit(limits, job, tmp_path):
    wheel = with_many_extensions(job, tmp_path)
    run("prlimit", *limits, TRUEWHEEL, "repair", "-j", "200", "-w", tmp_path / "out", wheel)
    assert only_wheel(tmp_path / "out").read_bytes() == repair(wheel, tmp_path, "-j", "2").read_bytes()


def test_threads_leave_room_for_patchelf_under_a_limit_on_processes():
    """The limit counts all of a user's processes, and does not bind root. So the tool runs as a user of its own."""
    user = 1_000_000 + os.getpid() % 1_000_000
    as_root = ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups"]
    alone = as_root if os.geteuid() == 0 else ["unshare", "--user", "--map-current-user"]
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        folder = Path(name)
        wheel = with_many_extensions(repairs.chain(folder), folder)
        tool = shutil.copy(TRUEWHEEL, folder)
        shutil.copy(PATCHELF, folder / "truewheel-patchelf")
        run("chmod", "-R", "a+rwX", folder)

        def limited(processes, *arguments, **options):
            return run(*alone, "prlimit", f"--nproc={processes}", tool, *arguments, env={"TMPDIR": folder}, **options)

        results = set()
        for processes in (3, 12):
            done = limited(processes, "repair", "--patcher=patchelf", "-j", "64", "-w", folder / str(processes), wheel)
            assert TO_NATIVE not in done.stderr
            results.add(only_wheel(folder / str(processes)).read_bytes())
        assert len(results) == 1
        limited(1, "check", "-j", "64", only_wheel(folder / "3"))


def test_the_ordering_file_of_a_long_list_is_not_held_in_memory(tmp_path):
    names = [f"f{number:0500}" for number in range(30_000)]
    (tmp_path / "hot.txt").write_text("\n".join(names))
    order = ["sdk", "order", tmp_path / "hot.txt", "--linker", "bfd", "--output", tmp_path / "script"]
    run("prlimit", f"--data={96 * MIB}", TRUEWHEEL, *order)
    lines = (tmp_path / "script").read_text().splitlines()
    assert [line for line in lines if ".text.f" in line] == [f'    *(".text.{name}")' for name in names]
    assert lines[-1] == "INSERT BEFORE .text;"
