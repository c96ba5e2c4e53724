"""A library that the user supplies, in a folder that only an absolute search path leads to."""

import json

import pytest
from support import elf
from support.declared import RECORD, VALUE, codes, manifest, opener, search_path
from support.install import call
from support.repairs import EXTENSION, extension, repair, wheel_with
from support.wheels import read_member

EXCLUDE = "--exclude=libvendor.so.1"


@pytest.fixture
def vendor(tmp_path):
    return elf.library(tmp_path / "opt/vendor/lib/libvendor.so.1", "int vendor(void) { return 2; }")


def path_flag(tag, *folders):
    return f"-Wl,--{'enable' if tag == 'RUNPATH' else 'disable'}-new-dtags,-rpath,{':'.join(map(str, folders))}"


def shipped_value(build, members, *flags):
    """Also asserts that the result passes a strict check, and that a second repair leaves it alone."""
    value = call(build.ship(build.wheel(members), EXCLUDE, *flags) / EXTENSION)
    assert codes(build.repaired) <= {"symbol-unproven"}
    assert repair(build.repaired, build.folder).read_bytes() == build.repaired.read_bytes()
    return value


@pytest.mark.parametrize("tag", ["RPATH", "RUNPATH"])
def test_it_stays_last_under_its_own_tag_and_the_build_folder_goes(tag, vendor, build):
    source = "int vendor(void), leaf(void); int value(void) { return vendor() + leaf(); }"
    module = extension(
        build.folder / "_ext.so", source, vendor, build.leaf(), path_flag(tag, vendor.parent, build.system)
    )
    assert shipped_value(build, {EXTENSION: module}) == 42
    assert search_path(build.repaired, EXTENSION, build.folder, tag) == ["$ORIGIN/../demo.libs", str(vendor.parent)]
    assert json.loads(read_member(build.repaired, RECORD))["fixed_folders"] == [str(vendor.parent)]


@pytest.mark.parametrize("runpath", ["true", "false"])
def test_an_inherited_one_stays(runpath, vendor, build):
    source = "int vendor(void), leaf(void); int mid(void) { return vendor() + leaf(); }"
    mid = build.library("libmid.so.1", source, vendor, build.leaf())
    module = build.extension("mid", mid, path_flag("RPATH", build.system, vendor.parent))
    assert shipped_value(build, {EXTENSION: module}, manifest(build.folder, f"runpath = {runpath}")) == 42


def test_a_bundled_library_still_finds_its_excluded_neighbour(vendor, build):
    source = "int vendor(void); int front(void) { return vendor() + 40; }"
    front = elf.library(vendor.with_name("libfront.so.1"), source, vendor, path_flag("RUNPATH", "$ORIGIN"))
    assert shipped_value(build, {EXTENSION: build.extension("front", front, path_flag("RUNPATH", vendor.parent))}) == 42


def test_the_excluded_librarys_own_needs_keep_their_folder(build):
    inner = elf.library(build.folder / "opt/llvm/libinner.so.1", "int inner(void) { return 42; }")
    vendor = elf.library(
        build.folder / "opt/lib/libvendor.so.1", "int inner(void); int vendor(void) { return inner(); }", inner
    )
    module = build.extension("vendor", vendor, path_flag("RPATH", inner.parent, vendor.parent))
    assert shipped_value(build, {EXTENSION: module}) == 42


def test_another_build_in_the_systems_folders_does_not_take_its_place(build):
    vendor = elf.library(build.folder / "opt/libgomp.so.1", "int vendor(void) { return 2; }")
    module = build.extension("vendor", vendor, path_flag("RUNPATH", vendor.parent))
    assert shipped_value(build, {EXTENSION: module}, "--exclude=libgomp.so.1") == 2


def test_a_way_through_the_build_folder_is_straightened(vendor, build):
    module = build.extension("vendor", vendor, path_flag("RUNPATH", build.system / "../opt/vendor/lib"))
    assert shipped_value(build, {EXTENSION: module}) == 2


def test_a_library_that_the_excluded_one_had_from_the_wheel_is_named(build):
    vendor = elf.library(
        build.folder / "opt/libvendor.so.1", "int leaf(void); int vendor(void) { return leaf(); }", build.leaf()
    )
    module = build.extension("vendor", vendor, build.leaf(), path_flag("RUNPATH", vendor.parent, build.system))
    assert "--include libleaf.so.1" in build.warnings(build.wheel({EXTENSION: module}), EXCLUDE)
    assert shipped_value(build, {EXTENSION: module}, f"--include={build.leaf()}") == 40


def test_an_optional_plugin_keeps_its_folder(build):
    plugin = elf.library(build.folder / "opt/libplugin.so", "int plugin(void) { return 2; }")
    module = extension(build.folder / "_ext.so", opener(plugin.name, "plugin"), path_flag("RUNPATH", plugin.parent))
    assert shipped_value(build, {EXTENSION: module}, manifest(build.folder, 'optional-plugins = ["libplugin.so"]')) == 2


def test_a_library_that_is_opened_and_absent_keeps_a_folder_that_may_hold_it(build):
    wheel = wheel_with(
        build.folder, opener("libvendor.so.1"), path_flag("RPATH", "/opt/absent-vendor/lib", "/usr/share")
    )
    assert "`/usr/share` is taken off" in build.warnings(wheel, EXCLUDE)
    assert search_path(repair(wheel, build.folder, EXCLUDE), EXTENSION, build.folder) == ["/opt/absent-vendor/lib"]


def test_a_library_that_is_opened_keeps_its_folder(vendor, build):
    module = extension(build.folder / "_ext.so", opener(vendor.name, "vendor"), path_flag("RUNPATH", vendor.parent))
    assert shipped_value(build, {EXTENSION: module}) == 2


def test_a_library_that_is_needed_by_its_path_is_still_found(build):
    vendor = elf.library(build.folder / "opt/libvendor.so.1", "int vendor(void) { return 2; }", soname=False)
    assert shipped_value(build, {EXTENSION: build.extension("vendor", vendor)}) == 2


@pytest.mark.parametrize(
    ("name", "entries", "kept"),
    [
        ("libvendor.so.1", ["/usr/share", "/opt/absent-vendor/lib"], ["/opt/absent-vendor/lib"]),
        ("libvendor.so.1", ["/tmp/absent-build/lib", "/absent/lib/python3.12/site-packages/vendor"], []),
        ("libcuda.so.1", ["/opt/absent-cuda/lib64/stubs"], []),
        ("libgomp.so.1", ["/opt/absent-compiler/lib"], []),
    ],
    ids=["absent folder", "no fixed place", "driver", "a system's own"],
)
def test_without_the_library_only_a_folder_that_may_hold_it_stays(name, entries, kept, tmp_path):
    library = elf.library(tmp_path / "elsewhere" / name, "")
    repaired = repair(wheel_with(tmp_path, VALUE, library, path_flag("RPATH", *entries)), tmp_path, f"--exclude={name}")
    assert search_path(repaired, EXTENSION, tmp_path) == kept


def test_the_choice_is_told_and_a_manifest_overrules_it(vendor, build):
    wheel = build.wheel({EXTENSION: build.extension("vendor", vendor, path_flag("RPATH", vendor.parent, "/opt/ours"))})
    assert f"`{vendor.parent}` stays" in build.warnings(wheel, EXCLUDE)
    listed = manifest(build.folder, 'fixed-folders = ["/opt/ours/"]')
    assert search_path(repair(wheel, build.folder, EXCLUDE, listed), EXTENSION, build.folder) == ["/opt/ours"]
    none = manifest(build.folder, "fixed-folders = []")
    assert search_path(repair(wheel, build.folder, EXCLUDE, none), EXTENSION, build.folder) == []
