"""Archives that pip installs, though no backend should write them. A repair gives a wheel that everything takes."""

import bz2
import random
import zipfile
from unittest import mock

import pytest
from support import elf
from support.declared import findings
from support.install import install
from support.odd_wheels import CODE, DATA, INFO, MARK, METADATA, WHEEL, odd_wheel, spelled_as
from support.repairs import EXTENSION, TAG, installed_value, new_folder, refused, repair
from support.tool import truewheel
from support.wheels import assert_record_is_right, data_range, members_of, only_wheel, read_member

# Large enough for many pieces, with a stretch that expands more than deflate can, and one that is itself compressed.
BULK = {
    "demo/noise": random.Random(1).randbytes(200_000),
    "demo/zeros": bytes(3 << 20),
    "demo/packed.bz2": bz2.compress(b"text"),
    "demo/empty": b"",
    "demo/folder/": b"",
}
ODDITIES = {
    "twice": {"more": [("demo/__init__.py", CODE), ("demo/", ""), ("demo/", "")]},
    "twice, once executable": {"more": [("demo/__init__.py", CODE, 0o755)]},
    "in platlib too": {"more": [(f"{DATA}/platlib/demo/__init__.py", CODE)]},
    "spellings": {"more": [(name, "") for name in ("./", "./demo/a.py", "demo//b.py", "demo/x/../c.py", "demo/d\\e")]},
    "a folder with content": {"more": [("demo/folder/", "content")]},
    "bzip2": {"method": zipfile.ZIP_BZIP2, "more": BULK.items()},
    "LZMA": {"method": zipfile.ZIP_LZMA, "more": BULK.items()},
    "bytes before": {"archive": lambda data: b"#!/bin/sh\n" + data},
    "code page 437": spelled_as("café".encode("cp437")),
}


def with_extension(chain, folder, more=(), **oddities):
    return odd_wheel(folder, tag=TAG, more=[(EXTENSION, chain.ext.read_bytes()), *more], **oddities)


def files_from_pip(wheel, folder):
    """What pip installs, but for the metadata and the extension."""
    site = install(wheel, new_folder(folder), "pip")
    return {p.relative_to(site): p.read_bytes() for p in site.glob("demo/**/*") if p.is_file() and p.suffix != ".so"}


@pytest.mark.parametrize("oddity", ODDITIES)
def test_the_repaired_wheel_installs_the_files_that_pip_did(oddity, chain, tmp_path):
    wheel = with_extension(chain, tmp_path, **ODDITIES[oddity])
    repaired = repair(wheel, tmp_path)
    assert findings(repaired, "--pypi") == []
    assert len(set(members_of(repaired))) == len(members_of(repaired))
    assert files_from_pip(repaired, tmp_path) == files_from_pip(wheel, tmp_path)
    assert installed_value(repaired, tmp_path, chain.system) == 42


@pytest.mark.parametrize("name", [EXTENSION, f"./{EXTENSION}", f"{DATA}/platlib/{EXTENSION}"])
def test_a_binary_that_is_there_twice(name, chain, tmp_path):
    repaired = repair(with_extension(chain, tmp_path, [(name, chain.ext.read_bytes())]), tmp_path)
    assert installed_value(repaired, tmp_path, chain.system) == 42


def test_copies_that_differ_under_one_crc_are_refused(chain, tmp_path):
    one, other = b"plumless", b"buckeroo"
    assert zipfile.crc32(one) == zipfile.crc32(other)
    wheel = with_extension(chain, tmp_path, [("demo/a.txt", one), ("./demo/a.txt", other)])
    refused(wheel, tmp_path, naming=["demo/a.txt", "different content"])


@pytest.mark.parametrize("name", ["..\\outside", "demo\\..\\..\\outside", "\\outside", "demo/a/.."])
def test_a_name_that_is_unsafe_on_any_system_is_refused(name, chain, tmp_path):
    refused(with_extension(chain, tmp_path, [(name, "")]), tmp_path, naming=[name, "unsafe"])


def test_bytes_before_a_zip64_archive(chain, tmp_path):
    with mock.patch("zipfile.ZIP_FILECOUNT_LIMIT", 1):
        wheel = with_extension(chain, tmp_path, **ODDITIES["bytes before"])
    assert b"PK\6\6" in wheel.read_bytes()
    assert installed_value(repair(wheel, tmp_path), tmp_path, chain.system) == 42


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_an_edit_deflates_what_uv_cannot_read(method, tmp_path):
    wheel = odd_wheel(tmp_path, method=method, more=BULK.items())
    truewheel("edit", "--local-version", "x", "-w", tmp_path / "out", wheel)
    assert_record_is_right(only_wheel(tmp_path / "out"))
    assert (install(only_wheel(tmp_path / "out"), tmp_path / "site") / "demo/noise").read_bytes() == BULK["demo/noise"]


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_library_is_read_in_any_order(method, tmp_path):
    source = "const char bulk[1 << 20] = {1}; int value(void) { return bulk[0]; }"
    library = elf.library(tmp_path / "_ext.so", source, "-lyaml")
    wheel = odd_wheel(tmp_path, tag=TAG, method=method, more=[(EXTENSION, library.read_bytes())])
    assert "libyaml" in truewheel("show", wheel).stdout


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
@pytest.mark.parametrize("offset", [0, 4, 10, 100_000])
def test_damage_under_a_rare_method(method, offset, chain, tmp_path):
    wheel = with_extension(chain, tmp_path, BULK.items(), method=method)
    data, start = bytearray(wheel.read_bytes()), data_range(wheel, "demo/noise").start + offset
    data[start : start + 5] = b"\xff" * 5
    wheel.write_bytes(data)
    refused(wheel, tmp_path, naming=["demo/noise"])


@pytest.mark.parametrize("flags", [[], ["--no-update-tags"]])
def test_byte_order_marks_are_removed(flags, chain, tmp_path):
    texts = {"metadata": MARK + METADATA, "wheel": MARK + WHEEL.replace("py3-none-any", TAG)}
    repaired = repair(with_extension(chain, tmp_path, **texts), tmp_path, *flags)
    assert read_member(repaired, f"{INFO}/METADATA") == METADATA.encode()
    assert [finding for finding in findings(repaired) if finding["severity"] == "error"] == []
    assert installed_value(repaired, tmp_path, chain.system) == 42


def test_a_repair_tells_of_what_it_cannot_make_installable(chain, tmp_path):
    wheel = with_extension(chain, tmp_path, metadata=METADATA + "Requires-Python: 3.9\n")
    assert "Requires-Python: 3.9" in truewheel("repair", "-w", tmp_path / "out", wheel).stderr


def test_a_patch_may_not_spoil_the_entry_points(tmp_path):
    wheel = odd_wheel(tmp_path, entry_points="[console_scripts]\na = demo:main\n")
    member = f"{INFO}/entry_points.txt"
    (tmp_path / "a.patch").write_text(f"--- a/{member}\n+++ b/{member}\n@@ -2 +2 @@\n-a = demo:main\n+a = demo\n")
    result = truewheel("edit", "--patch", tmp_path / "a.patch", "-w", tmp_path / "out", wheel, status=2)
    assert "module:function" in result.stderr
    assert not (tmp_path / "out").exists()
