"""Only our own patchelf runs, and what it writes is checked."""

import runpy
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from support import elf, repairs
from support.repairs import refused, repair
from support.tool import PATCHELF, TRUEWHEEL, run
from support.wheels import only_wheel

STAND_IN = Path(__file__).with_name("damaging_patchelf.py")
KINDS = [kind for table in ("DAMAGE", "MISHAPS") for kind in runpy.run_path(str(STAND_IN))[table]]
# What the refusal must say for each kind, so that one check cannot stand in for another.
CAUSES = {
    "segment-misaligned": "is misaligned",
    "segment-for-small-pages": "64 KiB pages",
    "segment-past-the-end": "passes the end of the file",
    "segment-cut-short": "passes the end of the file",
    "segments-overlap": "overlaps",
    "segment-moved": "`.text` is no longer mapped",
    "segment-read-only": "`.data` is no longer mapped with the same rights",
    "program-headers-unmapped": "program header table is no longer mapped",
    "needed-loses-a-letter": "it needs `ibleaf",
    "needed-dropped": "it needs `libc.so.6`, not",
    "soname-loses-a-letter": "SONAME",
    "rpath-holds-a-name": "search path",
    "rpath-becomes-runpath": "search path",
    "symbol-renamed": "dynamic symbols changed",
    "symbol-moved": "dynamic symbols changed",
    "version-file-wrong": "symbol version records",
    "version-name-wrong": "symbol version records",
    "version-hash-wrong": "symbol version records",
    "version-of-symbol-lost": "dynamic symbols changed",
    "code-changed": "`.text` changed",
    "data-changed": "`.data` changed",
    "constant-changed": "`.rodata` changed",
    "init-points-elsewhere": "dynamic tag 0xc ",
    "init-array-points-elsewhere": "dynamic tag 0x19 ",
    "relocations-point-elsewhere": "dynamic tag 0x7 ",
    "relocation-changed": "dynamic tag 0x17 ",
    "hash-table-changed": "dynamic tag 0x6ffffef5 ",
    "edits-nothing": "it needs `libleaf.so.2`",
    "writes-an-empty-file": "not an ELF file",
    "fails": "cannot go on",
    "is-killed": "signal 9",
}


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


def tool_with_stand_in(damage, folder):
    """A copy of the tool whose private patchelf is the stand-in."""
    (folder / "bin").mkdir()
    (folder / "real-patchelf").symlink_to(PATCHELF)
    command = shlex.join(map(str, [sys.executable, "-S", STAND_IN, damage, folder / "real-patchelf"]))
    script(folder / "libexec/truewheel/patchelf", f'exec {command} "$@"')
    return shutil.copy(TRUEWHEEL, folder / "bin")


@pytest.fixture(scope="module")
def arm_chain(tmp_path_factory):
    return repairs.chain(tmp_path_factory.mktemp("arm"), tag="py3-none-linux_aarch64", cc=elf.AARCH64_CC)


def test_a_broken_patchelf_first_on_path_changes_nothing(chain, tmp_path):
    script(tmp_path / "bin/patchelf", 'touch "$0.ran"; exit 1')
    with_broken = repair(chain.wheel, tmp_path, env={"PATH": f"{tmp_path / 'bin'}:/usr/bin:/bin"})
    assert with_broken.read_bytes() == repair(chain.wheel, tmp_path).read_bytes()
    assert not (tmp_path / "bin/patchelf.ran").exists()


def test_without_its_own_patchelf_the_tool_does_not_turn_to_path(chain, tmp_path):
    (tmp_path / "bin").mkdir()
    alone, path = shutil.copy(TRUEWHEEL, tmp_path / "bin"), f"{PATCHELF.parent}:/usr/bin:/bin"
    refused(chain.wheel, tmp_path, command=[alone], env={"PATH": path}, naming=["libexec/truewheel/patchelf"])


def test_the_stand_in_passes_when_it_does_no_damage(chain, tmp_path):
    run(tool_with_stand_in("none", tmp_path), "repair", "-w", tmp_path / "out", chain.wheel)
    assert only_wheel(tmp_path / "out").read_bytes() == repair(chain.wheel, tmp_path).read_bytes()


@pytest.mark.parametrize("damage", KINDS)
def test_damage_is_caught(damage, request, tmp_path):
    # 4 KiB pages are all that x86-64 has; aarch64 kernels may have 64 KiB.
    chain = request.getfixturevalue("arm_chain" if damage == "segment-for-small-pages" else "chain")
    said = refused(chain.wheel, tmp_path, command=[tool_with_stand_in(damage, tmp_path)])
    error = said[said.index("error:") :]
    assert "libmid" in error
    assert CAUSES[damage] in error
    assert (tmp_path / "damage-done").exists()
