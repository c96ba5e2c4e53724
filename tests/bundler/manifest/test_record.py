"""The record of declarations in .dist-info. Wheels with record-format-1.json are published: never edit that file."""

import json
from pathlib import Path

import pytest
from support import elf
from support.declared import PORTABLE, RECORD, VALUE, added, codes, manifest, repacked
from support.gpu_sdks import write
from support.repairs import EXTENSION, refused, repair
from support.wheels import make_wheel, members_of, read_member

FORMAT_1 = Path(__file__).with_name("record-format-1.json").read_text()
MANIFEST = """
exclude = ["libcuda.so.1"]
optional-members = ["demo/_extra*"]
[[library]]
name = "libplug.so.1"
aliases = ["libplug.so"]
needed-by = ["demo/_ext.so"]
search = ["${BUILD}"]
[[file]]
source = "${BUILD}/tool"
dest = "demo/bin/tool"
executable = true
[[sibling]]
distribution = "vendor-runtime"
via = "tool-kit[run]"
dir = "vendor/lib"
libraries = ["librun.so.13"]
"""


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    folder = tmp_path_factory.mktemp("build")
    for name in ("libplug.so.1", "libcuda.so.1", "librun.so.13", "libextra.so"):
        elf.library(folder / name, VALUE)
    paths = elf.rpath("$ORIGIN/../demo.libs:$ORIGIN/../vendor/lib")
    elf.library(folder / "_ext.so", VALUE, folder / "libcuda.so.1", folder / "librun.so.13", paths)
    elf.library(folder / "_extra.so", VALUE, folder / "libextra.so")
    (folder / "libextra.so").unlink()
    write(folder / "tool", "#!/bin/sh\n").chmod(0o755)
    return folder


def wheel_of(build, folder, more=()):
    members = {EXTENSION: build / "_ext.so", "demo/_extra.so": build / "_extra.so", **dict(more)}
    return make_wheel(folder, members, tag=PORTABLE, requires=["tool-kit[run]"])


@pytest.fixture
def published(build, tmp_path):
    """A wheel as the first release left it, made without today's tool."""
    members = dict.fromkeys(["demo.libs/libplug.so.1", "demo.libs/libplug.so"], build / "libplug.so.1")
    return wheel_of(build, tmp_path, {**members, "demo/bin/tool": build / "tool", RECORD: FORMAT_1})


def test_a_stored_format_1_record_still_opens_and_is_enforced(published, tmp_path):
    assert codes(published) == {"optional-unmet"}
    assert "library-missing" in codes(repacked(published, tmp_path, {RECORD: None}))
    for member in ("demo.libs/libplug.so.1", "demo.libs/libplug.so", "demo/bin/tool"):
        assert "declared-missing" in codes(repacked(published, tmp_path, {member: None}))
    metadata = {"demo-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: demo\nVersion: 1.0\n"}
    assert "sibling-not-required" in codes(repacked(published, tmp_path, metadata))
    assert added(repair(published, tmp_path)) == added(published)


def test_a_repair_writes_the_published_format_and_no_path_of_the_machine(build, tmp_path):
    flags = [manifest(tmp_path, MANIFEST), "--exclude", f"{build}/libother*"]
    repaired = repair(wheel_of(build, tmp_path), tmp_path, *flags, env={"BUILD": build})
    assert json.loads(read_member(repaired, RECORD)) == json.loads(FORMAT_1)
    for again in (flags, []):
        assert repair(repaired, tmp_path, *again, env={"BUILD": build}).read_bytes() == repaired.read_bytes()


def test_a_wheel_without_declarations_gets_no_record(plain, tmp_path):
    assert RECORD not in members_of(repair(plain, tmp_path))


@pytest.mark.parametrize("member", ["demo.libs/libplug.so.1", "demo/bin/tool"])
def test_a_record_never_causes_a_file_of_the_machine_to_be_copied(published, build, tmp_path, member):
    wheel = repacked(published, tmp_path, {member: None})
    refused(wheel, tmp_path, env={"LD_LIBRARY_PATH": build}, naming=[Path(member).name, "declare it again"])
    assert member in added(repair(wheel, tmp_path, manifest(tmp_path, MANIFEST), env={"BUILD": build}))


@pytest.mark.parametrize(
    "text",
    [
        FORMAT_1.replace('"format": 1', '"format": 2'),
        FORMAT_1[:200],
        FORMAT_1.replace('["libplug.so"]', "7"),
        FORMAT_1.replace("tool-kit[run]", "tool-kit[run"),
        "[" * 100_000,
        "",
    ],
    ids=["later format", "cut short", "wrong type", "bad via", "deep", "empty"],
)
def test_a_record_that_cannot_be_read_stops_check_and_repair(published, tmp_path, text):
    wheel = repacked(published, tmp_path, {RECORD: text})
    assert "declarations-unreadable" in codes(wheel)
    refused(wheel, tmp_path, naming=["truewheel.json"])
