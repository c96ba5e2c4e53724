"""Only our own patchelf runs, what it writes is checked, and either editor stands in for the other."""

import io
import runpy
import shlex
import shutil
import sys
import zipfile
from pathlib import Path

import pytest
from support import elf, repairs
from support.install import call
from support.repairs import EXTENSION, refused, repair
from support.soundness import PF_W, PF_X, segments, without_section_headers
from support.tool import PATCHELF, TO_NATIVE, TO_PATCHELF, TRUEWHEEL, run, truewheel
from support.wheels import only_wheel

STAND_IN = Path(__file__).with_name("damaging_patchelf.py")
KINDS = [kind for table in ("DAMAGE", "MISHAPS") for kind in runpy.run_path(str(STAND_IN))[table]]
# What the warning must say for each kind, so that one check cannot stand in for another.
CAUSES = {
    "segment-misaligned": "is misaligned",
    "segment-for-small-pages": "64 KiB pages",
    "segment-past-the-end": "passes the end of the file",
    "segment-cut-short": "passes the end of the file",
    "segments-overlap": "overlaps",
    "segment-moved": "`.text` is no longer mapped",
    "segment-read-only": "`.data` is no longer mapped with the same rights",
    "code-writable": "makes memory writable",
    "constants-writable": "makes memory writable",
    "tables-writable": "makes memory writable",
    "data-executable": "makes memory executable",
    "new-segment-executable": "makes memory executable",
    "zeros-come-from-the-file": "`.bss` changed",
    "relro-dropped": "program headers were added or lost",
    "unwinding-table-misplaced": "program header of type 0x6474e550",
    "note-changed": "a note can no longer be read",
    "auxiliary-renamed": "dynamic tag 0x7ffffffd ",
    "auxiliary-loses-a-letter": "dynamic tag 0x7ffffffd ",
    "padding-changed": "code or data in the segment at 0x1000 changed",
    "strings-section-short": "section header of `.dynstr`",
    "hash-section-misplaced": "section header of `.gnu.hash`",
    "symbols-lose-their-strings": "section header of `.dynsym`",
    "section-headers-dropped": "section headers no longer describe",
    "debug-info-changed": "contents of `.debug_info`",
    "local-symbol-changed": "contents of `.symtab`",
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


def with_native_result(chain, folder):
    chain.native = repair(chain.wheel, folder, "--patcher=native").read_bytes()
    return chain


@pytest.fixture(scope="module")
def rich_chain(tmp_path_factory):
    """Each of its files has a second note, a DT_AUXILIARY and debugging information."""
    folder = tmp_path_factory.mktemp("rich")
    note = '.section .note.package,"a",@note; .balign 4; .long 4, 4, 1; .asciz "own"; .long 7\n'
    (folder / "note.s").write_text(note + '.section .note.GNU-stack,"",@progbits\n')
    return with_native_result(repairs.chain(folder, "-g", "-Wl,-f,libabsent.so", folder / "note.s"), folder)


@pytest.fixture(scope="module")
def arm_chain(tmp_path_factory):
    folder = tmp_path_factory.mktemp("arm")
    return with_native_result(repairs.chain(folder, tag="py3-none-linux_aarch64", cc=elf.AARCH64_CC), folder)


def repair_with_patchelf(tool, wheel, folder, **options):
    """The result's bytes, and the warnings of what patchelf could not edit."""
    output = repairs.new_folder(folder)
    said = run(tool, "repair", "--patcher=patchelf", "-w", output, wheel, **options).stderr
    return only_wheel(output).read_bytes(), [line for line in said.splitlines() if TO_NATIVE in line]


def test_a_broken_patchelf_first_on_path_changes_nothing(chain, tmp_path):
    script(tmp_path / "bin/patchelf", 'touch "$0.ran"; exit 1')
    path = {"PATH": f"{tmp_path / 'bin'}:/usr/bin:/bin"}
    result, warnings = repair_with_patchelf(TRUEWHEEL, chain.wheel, tmp_path, env=path)
    assert (result, warnings) == (repair(chain.wheel, tmp_path, "--patcher=patchelf").read_bytes(), [])
    assert not (tmp_path / "bin/patchelf.ran").exists()


def test_without_its_own_patchelf_the_tool_does_not_turn_to_path(rich_chain, tmp_path):
    (tmp_path / "bin").mkdir()
    alone, path = shutil.copy(TRUEWHEEL, tmp_path / "bin"), {"PATH": f"{PATCHELF.parent}:/usr/bin:/bin"}
    result, warnings = repair_with_patchelf(alone, rich_chain.wheel, tmp_path, env=path)
    assert result == rich_chain.native
    assert ["libexec/truewheel/patchelf" in warning for warning in warnings] == [True] * 3


def test_the_stand_in_passes_when_it_does_no_damage(rich_chain, tmp_path):
    result, warnings = repair_with_patchelf(tool_with_stand_in("none", tmp_path), rich_chain.wheel, tmp_path)
    assert (result, warnings) == (repair(rich_chain.wheel, tmp_path, "--patcher=patchelf").read_bytes(), [])
    assert result != rich_chain.native


@pytest.mark.parametrize("damage", KINDS)
def test_damage_is_caught_and_the_native_editor_takes_over(damage, request, tmp_path):
    # 4 KiB pages are all that x86-64 has; aarch64 kernels may have 64 KiB.
    chain = request.getfixturevalue("arm_chain" if damage == "segment-for-small-pages" else "rich_chain")
    result, (warning,) = repair_with_patchelf(tool_with_stand_in(damage, tmp_path), chain.wheel, tmp_path)
    assert "libmid" in warning
    assert CAUSES[damage] in warning
    assert (tmp_path / "damage-done").exists()
    assert library_in(result, "libmid") == library_in(chain.native, "libmid")


def library_in(wheel_bytes, stem):
    with zipfile.ZipFile(io.BytesIO(wheel_bytes)) as archive:
        (name,) = (name for name in archive.namelist() if name.startswith(f"demo.libs/{stem}"))
        return archive.read(name)


def test_patchelf_may_not_make_the_headers_of_a_program_writable(build):
    """That is how it makes room in a program that is not position-independent."""
    source = "int leaf(void); int main(void) { return leaf(); }"
    program = elf.program(build.folder / "tool", source, build.leaf(), "-no-pie", build.search)
    run(PATCHELF, "--set-rpath", "/long" * 50, "--output", build.folder / "patched", program)
    assert segments(build.folder / "patched", "PT_LOAD")[0].p_flags & PF_W

    shipped = build.ship(build.wheel({"demo/tool": program}), "--patcher=patchelf") / "demo/tool"
    rights = [[load.p_flags for load in segments(path, "PT_LOAD")] for path in (program, shipped)]
    assert rights[1][:-1] == rights[0]
    assert not rights[1][-1] & PF_X
    run(shipped, status=40)


def wheel_that_the_native_editor_refuses(build):
    """Its library's DT_STRSZ takes in a last byte that is not zero. Neither a loader nor patchelf reads that tag."""
    library = build.leaf()
    wheel = build.wheel_calling("leaf", library)
    image = runpy.run_path(str(STAND_IN))["Image"](library.read_bytes())
    dt_strsz, sh_offset = 10, 24
    assert image.end_of(b".dynstr") < image.get(image.section(b".rela.dyn") + sh_offset), "there is no padding"
    image.data[image.end_of(b".dynstr")] = ord("X")
    image.add(image.entry(dt_strsz) + 8, 1)
    library.write_bytes(image.data)
    return wheel


def test_patchelf_takes_over_from_the_native_editor(build):
    wheel = wheel_that_the_native_editor_refuses(build)
    said = truewheel("repair", "--patcher=native", "-w", build.folder / "out", wheel, falls_back=True).stderr
    (warning,) = (line for line in said.splitlines() if TO_PATCHELF in line)
    assert "libleaf" in warning
    assert "string table" in warning
    assert call(build.ship(only_wheel(build.folder / "out")) / EXTENSION) == 40


def test_a_fallback_that_a_test_does_not_expect_fails_it(build):
    with pytest.raises(AssertionError, match="needed patchelf"):
        repair(wheel_that_the_native_editor_refuses(build), build.folder, "--patcher=native")


@pytest.mark.parametrize("patcher", ["native", "patchelf"])
def test_when_both_fail_the_error_has_both_causes(patcher, build):
    wheel = wheel_that_the_native_editor_refuses(build)
    without_section_headers(build.system / "libleaf.so.1")
    refused(wheel, build.folder, f"--patcher={patcher}", naming=["libleaf", "string table", "no section headers"])


def test_a_strip_that_adds_a_right_is_refused(rich_chain, tmp_path):
    damage = shlex.join(map(str, [sys.executable, "-S", STAND_IN, "code-writable", tmp_path / "real-strip"]))
    script(tmp_path / "real-strip", 'exec strip -s -o "$2" "$3"')
    script(tmp_path / "strip", f'exec {damage} --output "$3" "$4"')
    naming = ["libmid", "strip damaged the file", "makes memory writable"]
    refused(rich_chain.wheel, tmp_path, "--strip", env={"STRIP": tmp_path / "strip"}, naming=naming)
