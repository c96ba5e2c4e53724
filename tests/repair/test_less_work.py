"""Work that is left out must not change the result."""

import shlex
import shutil

from elftools.elf.elffile import ELFFile
from support.elf import dynamic
from support.install import install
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


def section_contents(path):
    with path.open("rb") as file:
        return [section.data() for section in ELFFile(file).iter_sections()]


def test_a_hollow_copy_gives_what_the_whole_file_would(tmp_path, large):
    tool, sizes = with_logging_patchelf(tmp_path / "tool")
    run(tool, "repair", "-w", tmp_path / "out", make_wheel(tmp_path, {"ext.so": large}))
    assert max(sizes()) < large.stat().st_size / 50

    repaired = install(only_wheel(tmp_path / "out"), tmp_path / "site") / "ext.so"
    entries = dynamic(repaired)
    edits = ["--replace-needed", "libdep.so.1", entries["NEEDED"][0], "--set-rpath", *entries["RPATH"], "--force-rpath"]
    run(PATCHELF, *edits, "--output", tmp_path / "whole", large)
    assert run("readelf", "-aW", repaired).stdout == run("readelf", "-aW", tmp_path / "whole").stdout
    assert section_contents(repaired) == section_contents(tmp_path / "whole")


def test_wheels_of_one_release_share_their_libraries(tmp_path, large):
    wheels = [make_wheel(tmp_path, {"ext.so": large}, tag=f"cp3{n}-cp3{n}-linux_x86_64") for n in (11, 12, 13)]
    tool, sizes = with_logging_patchelf(tmp_path / "tool")
    run(tool, "repair", "-w", tmp_path / "together", *wheels)
    assert len(sizes()) == len(wheels) + 1

    truewheel("repair", "-w", tmp_path / "alone", wheels[-1])
    alone = only_wheel(tmp_path / "alone")
    assert alone.read_bytes() == (tmp_path / "together" / alone.name).read_bytes()
