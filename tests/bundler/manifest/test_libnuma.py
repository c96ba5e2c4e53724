"""A library that only opens libnuma.so at run time, as rocSHMEM does, with the system's real libnuma."""

from pathlib import Path

import pytest
from support import elf
from support.declared import added, codes, findings, manifest, opener, repacked
from support.install import hidden
from support.repairs import EXTENSION, extension, installed_value, refused, repair
from support.tool import TRUEWHEEL, truewheel
from support.wheels import make_wheel, only_wheel, with_members

SYSTEM_COPIES = [*Path("/usr/lib").glob("*/libnuma.so*"), *Path("/usr/lib64").glob("libnuma.so*")]
OPENER = "demo/deep/libshmem.so"
DECLARED = f"""
[[library]]
name = "libnuma.so.1"
aliases = ["libnuma.so"]
needed-by = ["{OPENER}"]
"""


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """`value()` gives the size of a page, as libnuma reports it."""
    folder = tmp_path_factory.mktemp("numa")
    shmem = elf.library(folder / "libshmem.so", opener("libnuma.so", "numa_pagesize"))
    ext = extension(folder / "_ext.so", "", shmem, elf.rpath("$ORIGIN/deep"))
    return make_wheel(folder, {EXTENSION: ext, OPENER: shmem})


@pytest.fixture(scope="module")
def finished(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    return repair(wheel, folder, manifest(folder, DECLARED))


def test_undeclared_it_is_warned_of_and_the_wheel_is_indeed_broken(wheel, tmp_path):
    said = truewheel("repair", "-w", tmp_path / "out", wheel).stderr
    shown = truewheel("show", wheel)
    checked = truewheel("check", only_wheel(tmp_path / "out"))
    for text in (said, shown.stdout + shown.stderr, checked.stdout):
        assert all(fact in text for fact in ("dlopen", "[[library]]", 'name = "libnuma.so"', f'["{OPENER}"]')), text
    assert installed_value(only_wheel(tmp_path / "out"), tmp_path, *SYSTEM_COPIES) == -1


def test_declared_and_absent_the_repair_fails_and_writes_nothing(wheel, tmp_path):
    facts = ["libnuma.so.1", "truewheel.toml:1", "Searched", "numactl-libs"]
    refused(wheel, tmp_path, manifest(tmp_path, DECLARED), command=[*hidden(*SYSTEM_COPIES), TRUEWHEEL], naming=facts)


@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_declared_and_present_it_loads_from_the_wheel(finished, tmp_path, installer):
    assert added(finished) == {EXTENSION, OPENER, "demo.libs/libnuma.so.1", "demo.libs/libnuma.so"}
    assert installed_value(finished, tmp_path, *SYSTEM_COPIES, installer=installer) == 4096


def test_the_finished_wheel_has_no_findings(finished):
    assert findings(finished) == []


@pytest.mark.parametrize("member", ["demo.libs/libnuma.so", "demo.libs/libnuma.so.1"])
def test_removed_from_the_finished_wheel_check_fails_without_a_manifest(finished, tmp_path, member):
    (finding,) = findings(repacked(finished, tmp_path, {member: None}))
    assert (finding["code"], finding["severity"], finding["member"]) == ("declared-missing", "error", member)
    assert "declared-missing" in codes(with_members(finished, tmp_path / "zip -d", {member: None}))


def test_check_with_the_manifest_fails_a_wheel_that_was_repaired_without_it(wheel, tmp_path):
    assert "declared-missing" in codes(repair(wheel, tmp_path), manifest(tmp_path, DECLARED))
