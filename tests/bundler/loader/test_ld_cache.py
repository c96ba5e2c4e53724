"""Libraries that only ldconfig's cache leads to. The judge is glibc's loader, shown that cache in place of its own."""

import json
import re

import pytest
from support import elf
from support.generator_parts import LOADERS
from support.install import call, install
from support.repairs import EXTENSION, repair
from support.tool import TRUEWHEEL, run


def with_cache(folder, *library_folders, layout="new"):
    """The start of a command that sees a cache with these folders too."""
    run("/sbin/ldconfig", "-X", "-i", "--format", layout, "-C", folder / "cache", *library_folders)
    return ["bwrap", "--dev-bind", "/", "/", "--ro-bind", folder / "cache", "/etc/ld.so.cache"]


def assert_found_as_by_the_loader(view, file, names):
    trace = run(*view, "env", "LD_TRACE_LOADED_OBJECTS=1", LOADERS["glibc"], file).stdout
    theirs = {name: path or None for name, path in re.findall(r"(\S+) => (?:not found|(\S+))", trace)}
    ours = json.loads(run(*view, TRUEWHEEL, "lddtree", "--json", file, status=None).stdout)["libraries"]
    assert {name: ours[name]["path"] for name in names} == {name: theirs[name] for name in names}
    return theirs


@pytest.mark.parametrize("layout", ["new", "compat"])
def test_a_cached_library_is_found_and_bundled(layout, build):
    module = build.extension("leaf", build.leaf())
    view = with_cache(build.folder, build.system, layout=layout)
    assert assert_found_as_by_the_loader(view, module, ["libleaf.so.1", "libc.so.6"])["libleaf.so.1"]
    repaired = repair(build.wheel({EXTENSION: module}), build.folder, tool=lambda *words: run(*view, TRUEWHEEL, *words))
    assert call(install(repaired, build.folder / "site") / EXTENSION, hide=[build.system]) == 40


def test_nodeflib_skips_only_the_built_in_folders(build):
    module = build.extension("leaf", build.leaf(), "-l:libz.so.1", "-Wl,-z,nodefaultlib")
    found = assert_found_as_by_the_loader(with_cache(build.folder, build.system), module, ["libleaf.so.1", "libz.so.1"])
    assert (found["libleaf.so.1"], found["libz.so.1"]) == (str(build.leaf()), None)


def test_the_baseline_build_is_taken_from_the_cache(build):
    module = build.extension("leaf", build.leaf())
    elf.library(build.system / "glibc-hwcaps/x86-64-v2/libleaf.so.1", "int leaf(void) { return 2; }")
    printed = run(*with_cache(build.folder, build.system), TRUEWHEEL, "lddtree", "--json", module).stdout
    assert json.loads(printed)["libraries"]["libleaf.so.1"]["path"] == str(build.leaf())


def test_a_damaged_cache_is_ignored(build):
    view = with_cache(build.folder)
    (build.folder / "cache").write_bytes((build.folder / "cache").read_bytes()[:100])
    assert (
        run(*view, TRUEWHEEL, "lddtree", elf.library(build.folder / "libx.so", "", "-l:libz.so.1")).stdout.count(
            "libz.so.1 => /"
        )
        == 1
    )
