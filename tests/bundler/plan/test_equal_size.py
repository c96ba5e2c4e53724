"""Two builds of one size, without build IDs, are told apart however large they are and however the repair is run."""

import json

import pytest
from support import elf
from support.declared import manifest
from support.install import call
from support.repairs import EXTENSION, bundled_stems, refused
from support.tool import truewheel
from support.wheels import with_members


def build_giving(path, value, size=5 << 20):
    source = f"const char padding[{size}] = {{1}}; int leaf(void) {{ return {value}; }}"
    return elf.library(path, source, "-Wl,--build-id=none", soname="libleaf.so.1")


@pytest.mark.parametrize(("in_wheel", "bundled"), [(41, ["libleaf"]), (42, [])], ids=["another build", "the same"])
def test_the_linked_build_is_used(in_wheel, bundled, build):
    module = build.extension("leaf", build_giving(build.system / "libleaf.so.1", 42), build.search)
    wheel = build.wheel({EXTENSION: module, "demo/old/libleaf.so.1": build_giving(build.folder / "old", in_wheel)})
    assert (str(build.system) in truewheel("show", wheel).stdout) == bool(bundled)
    assert call(build.ship(wheel) / EXTENSION) == 42
    assert bundled_stems(build.repaired) == bundled


def test_a_dry_run_makes_the_same_plan(build):
    module = build.extension("leaf", build_giving(build.system / "libleaf.so.1", 42), build.search)
    wheel = build.wheel({EXTENSION: module, "demo/old/libleaf.so.1": build_giving(build.folder / "old", 40)})
    stale = with_members(
        wheel, build.folder / "stale", {"demo/old/libleaf.so.1": build_giving(build.folder / "new", 41).read_bytes()}
    )
    reports = []
    for flags in ([], ["--dry-run"]):
        truewheel("repair", *flags, "-w", build.folder / "out", "--report", build.folder / "report.json", stale)
        reports.append(json.loads((build.folder / "report.json").read_text()))
    assert reports[0] == reports[1]


def test_another_build_is_not_taken_for_an_alias(build):
    library = build_giving(build.system / "libleaf.so.1", 42, size=1)
    wheel = build.wheel(
        {
            EXTENSION: build.extension("leaf", library),
            "demo.libs/libalias.so": build_giving(build.folder / "old", 41, size=1),
        }
    )
    declared = manifest(build.folder, f'[[library]]\nname = "{library}"\naliases = ["libalias.so"]')
    refused(wheel, build.folder, declared, naming=["demo.libs/libalias.so", "another file"])
