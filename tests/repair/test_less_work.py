"""Work that is left out must not change the result."""

import shlex
import shutil

from support.tool import PATCHELF, TRUEWHEEL, run, truewheel
from support.wheels import make_wheel, only_wheel


def with_logging_patchelf(folder):
    """A copy of the tool whose patchelf first logs the size of the file it is given."""
    tool, wrapper, log = folder / "bin" / "truewheel", folder / "libexec" / "truewheel" / "patchelf", folder / "log"
    tool.parent.mkdir(parents=True)
    wrapper.parent.mkdir(parents=True)
    shutil.copy(TRUEWHEEL, tool)
    logging = f'stat -c %s "${{@: -1}}" >> {shlex.quote(str(log))}'
    wrapper.write_text(f'#!/bin/bash\n{logging}\nexec {shlex.quote(str(PATCHELF))} "$@"\n')
    wrapper.chmod(0o755)
    return tool, lambda: [int(size) for size in log.read_text().split()]


def test_the_native_editor_starts_no_patchelf(tmp_path, large):
    tool, _ = with_logging_patchelf(tmp_path / "tool")
    run(tool, "repair", "--patcher=native", "-w", tmp_path / "out", make_wheel(tmp_path, {"ext.so": large}))
    assert not (tmp_path / "tool/log").exists()


def test_wheels_of_one_release_share_their_libraries(tmp_path, large):
    wheels = [make_wheel(tmp_path, {"ext.so": large}, tag=f"cp3{n}-cp3{n}-linux_x86_64") for n in (11, 12, 13)]
    tool, sizes = with_logging_patchelf(tmp_path / "tool")
    run(tool, "repair", "--patcher=patchelf", "-w", tmp_path / "together", *wheels)
    assert len(sizes()) == len(wheels) + 1

    truewheel("repair", "--patcher=patchelf", "-w", tmp_path / "alone", wheels[-1])
    alone = only_wheel(tmp_path / "alone")
    assert alone.read_bytes() == (tmp_path / "together" / alone.name).read_bytes()
