"""`--reuse` takes only what this build would have written, so the wheel's bytes never depend on it."""

import os
import random
import re
import shutil
import threading
import zipfile
import zlib
from types import SimpleNamespace

import pytest
from support import elf
from support.repairs import EXTENSION, auditwheel, bundled, extension, installed_value, new_folder, refused, repair
from support.tool import TRUEWHEEL, run, truewheel
from support.wheels import data_range, make_wheel, only_wheel, read_member, with_members

MARK = b"a mark in the middle of the data"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Wheels for two Pythons, which need a small library and one of two chunks, and their plain repairs."""
    folder = tmp_path_factory.mktemp("reuse")
    letters = bytes(random.Random(1).choices(b"abcdefgh", k=20_000))
    (folder / "data").write_bytes(letters * 120 + MARK + letters * 120)
    source = f'asm(".section .rodata; .incbin \\"{folder}/data\\"; .text"); int large(void) {{ return 40; }}'
    large = elf.library(folder / "system/liblarge.so", source)
    small = elf.library(folder / "system/libsmall.so", "int small(void) { return 2; }")
    source = "int large(void), small(void); int value(void) { return large() + small(); }"
    ext = extension(folder / "_ext.so", source, large, small, elf.rpath(large.parent))
    first, second = (make_wheel(folder, {EXTENSION: ext}, tag=f"{py}-none-linux_x86_64") for py in ["py311", "py3"])
    earlier = repair(first, folder)
    member = f"demo.libs/{bundled(earlier)[0]}"
    return SimpleNamespace(
        first=first, second=second, earlier=earlier, plain=repair(second, folder), large=large, member=member
    )


def reused(project, folder, *places, flags=(), output=None):
    """How many of the two libraries a repair reuses. Its wheel must be the one that is written without the flag."""
    output = output or new_folder(folder)
    log = truewheel("repair", *(f"--reuse={place}" for place in places), *flags, "-w", output, project.second).stderr
    assert (output / project.plain.name).read_bytes() == project.plain.read_bytes()
    return int(re.search(r"Reused (\d) of 2 libraries", log)[1])


def stream_of(wheel, member):
    return wheel.read_bytes()[data_range(wheel, member)]


def with_stream(wheel, folder, member, stream):
    """A copy in which only the compressed bytes of one member differ."""
    data = bytearray(wheel.read_bytes())
    assert len(stream) == len(stream_of(wheel, member))
    data[data_range(wheel, member)] = stream
    copy = new_folder(folder) / wheel.name
    copy.write_bytes(data)
    return copy


@pytest.mark.parametrize("jobs", ["1", "5"])
def test_a_wheel_or_its_folder_gives_every_library(project, tmp_path, jobs):
    assert reused(project, tmp_path, project.earlier, flags=["-j", jobs]) == 2
    assert reused(project, tmp_path, tmp_path / "none", project.earlier.parent, flags=["-j", jobs]) == 2


def test_sealed_libraries_are_read_by_other_tools(project, tmp_path):
    run("unzip", "-tq", project.plain)
    for installer in ["uv", "pip"]:
        assert installed_value(project.plain, tmp_path, project.large.parent, installer=installer) == 42
    truewheel("check", "--pypi", project.plain)


def test_the_output_folder_serves_from_when_it_is_missing_until_its_wheel_is_replaced(project, tmp_path):
    output = tmp_path / "wheelhouse"
    assert reused(project, tmp_path, output, output=output) == 0
    assert reused(project, tmp_path, output, output=output) == 2
    assert reused(project, tmp_path, only_wheel(output), output=output) == 2


def test_a_named_wheel_must_exist(project, tmp_path):
    refused(project.second, tmp_path, "--reuse", tmp_path / "gone.whl", status=2, naming=["--reuse", "gone.whl"])
    refused(project.second, tmp_path, "--reuse", "", status=2, naming=["--reuse"])


def test_only_the_same_level_is_reused_and_the_files_do_not_depend_on_it(project, tmp_path):
    other = repair(project.second, tmp_path, "-z", "4")
    record = "demo-1.0.dist-info/RECORD"
    assert read_member(other, record) == read_member(project.plain, record)
    assert reused(project, tmp_path, other) == 0
    assert reused(project, tmp_path, other, project.earlier) == 2
    log = truewheel("repair", "-z", "4", "--reuse", other, "-w", tmp_path / "again", project.second).stderr
    assert "Reused 2 of 2" in log
    assert only_wheel(tmp_path / "again").read_bytes() == other.read_bytes()


def test_what_other_tools_compressed_is_not_reused(project, tmp_path):
    repacked = with_members(project.earlier, tmp_path / "deflated", {})
    stored = with_members(project.earlier, tmp_path / "stored", {}, zipfile.ZIP_STORED)
    assert reused(project, tmp_path, repacked, stored, repair(project.first, tmp_path, tool=auditwheel)) == 0


def test_an_edit_of_the_metadata_leaves_the_libraries_fit_for_reuse(project, tmp_path):
    truewheel("edit", "--local-version", "cpu", "-w", tmp_path / "edited", project.earlier)
    assert reused(project, tmp_path, tmp_path / "edited") == 2


def test_another_stream_for_the_same_content_is_not_reused(project, tmp_path):
    stored = repair(project.second, tmp_path, "-z", "0")
    stream = bytearray(stream_of(stored, project.member))
    stream[0] ^= 0x80  # A bit that decoders skip.
    assert zlib.decompress(stream, -15) == read_member(stored, project.member)
    other = with_stream(stored, tmp_path, project.member, stream)
    assert repair(project.second, tmp_path, "-z", "0", "--reuse", other).read_bytes() == stored.read_bytes()


def test_other_content_is_not_reused_though_its_seal_name_crc_and_record_are_right(project, tmp_path):
    def stored_repair(*flags, **options):
        return repair(project.second, tmp_path, "-z", "0", *flags, **options)

    (tmp_path / "other").mkdir()
    (tmp_path / "other/liblarge.so").write_bytes(project.large.read_bytes().replace(MARK, MARK.upper()))
    other, right = stored_repair(env={"LD_LIBRARY_PATH": tmp_path / "other"}), stored_repair()
    stream = stream_of(other, f"demo.libs/{bundled(other)[0]}")
    assert MARK.upper() in stream
    forged = with_stream(right, tmp_path, project.member, stream)
    assert stored_repair("--reuse", forged).read_bytes() == right.read_bytes()


def test_damaged_and_unrelated_files_are_passed_over(project, tmp_path):
    folder, whole = tmp_path / "earlier", project.earlier.read_bytes()
    make_wheel(folder, {"other/data": bytes(len(read_member(project.earlier, project.member)))}, name="other")
    (folder / "cut.whl").write_bytes(whole[: len(whole) // 2])
    (folder / "empty.whl").touch()
    (folder / "folder.whl").mkdir()
    (folder / "link.whl").symlink_to("nowhere")
    os.mkfifo(folder / "pipe.whl")
    stream = stream_of(project.earlier, project.member)
    shutil.copy(with_stream(project.earlier, tmp_path, project.member, b"\xff" * len(stream)), folder)
    assert reused(project, tmp_path, folder, folder / "cut.whl") == 1
    shutil.copy(project.earlier, folder / "whole.whl")
    assert reused(project, tmp_path, folder) == 2


def test_a_wheel_may_be_overwritten_meanwhile(project, tmp_path):
    earlier, whole, done = tmp_path / "earlier.whl", project.earlier.read_bytes(), threading.Event()
    place = data_range(project.earlier, project.member)
    earlier.write_bytes(whole)

    def overwrite():
        with open(earlier, "r+b", buffering=0) as file:
            while not done.wait(0.004):
                os.pwrite(file.fileno(), bytes(100), place.stop - 200)
                done.wait(0.002)
                os.pwrite(file.fileno(), whole, 0)

    writer = threading.Thread(target=overwrite)
    writer.start()
    try:
        for _ in range(8):
            assert reused(project, tmp_path, earlier) >= 1
    finally:
        done.set()
        writer.join()


def test_bundled_data_is_reused_too(project, tmp_path):
    (tmp_path / "table").write_text("row\n" * 5000)
    manifest = tmp_path / "truewheel.toml"
    manifest.write_text(f'[[file]]\nsource = "{tmp_path}/table"\ndest = "demo/table"\n')
    plain = repair(project.second, tmp_path, "--manifest", manifest)
    log = truewheel("repair", "--manifest", manifest, "--reuse", plain, "-w", tmp_path / "out", project.second).stderr
    assert "Reused 2 of 2 libraries and 1 data file from 1 earlier wheel" in log
    assert only_wheel(tmp_path / "out").read_bytes() == plain.read_bytes()


def test_builds_that_differ_only_at_their_ends_take_no_scratch_room(tmp_path):
    """A library that never changes needs one that does, so each night's copy of it has another name in its tail."""
    (tmp_path / "noise").write_bytes(random.Random(2).randbytes(12 << 20))
    system, earlier = tmp_path / "system", tmp_path / "earlier"
    source = f'asm(".section .rodata; .incbin \\"{tmp_path}/noise\\"; .text"); int inner(void);'
    inner = elf.library(system / "libinner.so", "int inner(void) { return 0; }")
    outer = elf.library(system / "libouter.so", source + "int outer(void) { return inner(); }", inner)
    ext = extension(tmp_path / "_ext.so", "int outer(void); int value(void) { return outer(); }", outer)
    for night in range(5):
        elf.library(inner, f"int inner(void) {{ return {night}; }}")
        wheel = make_wheel(tmp_path, {EXTENSION: ext}, name=f"night{night}")
        command = [TRUEWHEEL, "repair", "--ldpaths", system, "--reuse", earlier, "-w", earlier, wheel]
        assert "Reused 0 of 2" in run("prlimit", f"--fsize={14 << 20}", *command).stderr


def test_a_named_file_that_is_no_wheel_gets_a_warning_and_is_not_counted(project, tmp_path):
    (tmp_path / "notes.txt").write_text("notes")
    places = [f"--reuse={place}" for place in (tmp_path / "notes.txt", project.earlier.parent, project.earlier.parent)]
    log = truewheel("repair", *places, "-w", tmp_path / "out", project.second).stderr
    assert re.search("warning: nothing is reused from .*notes.txt", log)
    assert "Reused 2 of 2 libraries from 1 earlier wheel\n" in log
