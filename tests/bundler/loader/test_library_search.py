"""Which file a repair takes for a needed name."""

import json
import struct

import pytest
from support import elf
from support.repairs import (
    EXTENSION,
    TAG,
    auditwheel,
    bundled,
    bundled_stems,
    extension,
    installed_value,
    refused,
    repair,
    wheel_with,
)
from support.tool import truewheel
from support.wheels import make_wheel

CALLS_PICK = "int pick(void); int value(void) { return pick(); }"


def pick(folder, number, name="libpick.so.1"):
    return elf.library(folder / name, f"int pick(void) {{ return {number}; }}")


@pytest.mark.parametrize(("style", "winner"), [("--enable-new-dtags", 2), ("--disable-new-dtags", 1)])
def test_ld_library_path_comes_after_rpath_and_before_runpath(style, winner, tmp_path):
    linked, listed = pick(tmp_path / "linked", 1), pick(tmp_path / "listed", 2)
    wheel = wheel_with(tmp_path, CALLS_PICK, linked, f"-Wl,{style},-rpath,{linked.parent}")
    repaired = repair(wheel, tmp_path, env={"LD_LIBRARY_PATH": listed.parent})
    assert installed_value(repaired, tmp_path, linked.parent, listed.parent) == winner


@pytest.mark.parametrize("tool", [truewheel, auditwheel])
def test_ldpaths_and_auditwheels_variable_come_before_ld_library_path(tool, tmp_path):
    first, second = pick(tmp_path / "first", 1), pick(tmp_path / "second", 2)
    wheel, variables = wheel_with(tmp_path, CALLS_PICK, first), {"LD_LIBRARY_PATH": second.parent}
    by_flag = repair(wheel, tmp_path, "--ldpaths", f"{tmp_path}/absent:{first.parent}", env=variables, tool=tool)
    by_variable = repair(wheel, tmp_path, env={"AUDITWHEEL_LD_LIBRARY_PATH": first.parent, **variables}, tool=tool)
    assert installed_value(by_flag, tmp_path) == installed_value(by_variable, tmp_path) == 1


def test_ldpaths_replaces_the_system_folders(tmp_path):
    wheel = wheel_with(tmp_path, "", "-lyaml")
    refused(wheel, tmp_path, "--ldpaths", tmp_path, naming=["libyaml-0.so.2"])


def test_a_namesake_of_another_architecture_is_passed_over(tmp_path):
    foreign = elf.library(tmp_path / "foreign/libpick.so.1", "int pick(void) { return 1; }", cc=elf.AARCH64_CC)
    native = pick(tmp_path / "native", 2)
    wheel = wheel_with(tmp_path, CALLS_PICK, native)
    repaired = repair(wheel, tmp_path, env={"LD_LIBRARY_PATH": f"{foreign.parent}:{native.parent}"})
    assert installed_value(repaired, tmp_path) == 2
    refused(wheel, tmp_path, env={"LD_LIBRARY_PATH": foreign.parent}, naming=["libpick.so.1", foreign.parent])


def test_a_library_that_the_wheel_has_is_not_bundled_again(tmp_path):
    inside, outside = pick(tmp_path / "inside", 1), pick(tmp_path / "outside", 2)
    ext = extension(tmp_path / "_ext.so", CALLS_PICK, inside, f"-Wl,-rpath,$ORIGIN/lib:{outside.parent}")
    repaired = repair(make_wheel(tmp_path, {EXTENSION: ext, "demo/lib/libpick.so.1": inside}, tag=TAG), tmp_path)
    assert bundled(repaired) == []
    assert installed_value(repaired, tmp_path) == 1


def test_a_library_of_the_wheel_has_its_own_needs_bundled(chain, tmp_path):
    source = "int mid(void); int value(void) { return mid(); }"
    ext = extension(tmp_path / "_ext.so", source, chain.mid, "-Wl,-rpath,$ORIGIN/lib")
    repaired = repair(make_wheel(tmp_path, {EXTENSION: ext, "demo/lib/libmid.so.1": chain.mid}, tag=TAG), tmp_path)
    assert bundled_stems(repaired) == ["libleaf"]
    assert installed_value(repaired, tmp_path, chain.system) == 40


def test_a_need_written_as_an_absolute_path_is_bundled(tmp_path):
    library = elf.library(tmp_path / "system/libpick.so", "int pick(void) { return 7; }", soname=False)
    wheel = wheel_with(tmp_path, CALLS_PICK, library)
    assert elf.dynamic(tmp_path / "_ext.so")["NEEDED"][0] == str(library)
    assert installed_value(repair(wheel, tmp_path), tmp_path, library.parent) == 7


def test_a_cycle_of_links_ends_in_a_refusal(tmp_path):
    library = pick(tmp_path / "system", 1)
    wheel = wheel_with(tmp_path, CALLS_PICK, library, elf.rpath(library.parent))
    library.unlink()
    library.symlink_to("other")
    library.with_name("other").symlink_to(library.name)
    refused(wheel, tmp_path, naming=["cycle of symlinks", library, library.with_name("other")])


def test_a_sysroots_ld_so_conf_is_followed_through_includes(tmp_path):
    root = tmp_path / "root"
    library = pick(root / "opt/vendor/lib", 5)
    pick(root / "usr/lib", 6)
    (root / "etc/ld.so.conf.d").mkdir(parents=True)
    (root / "etc/ld.so.conf").write_text("# The system's.\ninclude /etc/ld.so.conf.d/*.conf\n")
    (root / "etc/ld.so.conf.d/a.conf").write_text("include ../more.list\n")
    (root / "etc/more.list").write_text("  /opt/vendor/lib  # No final newline.")
    repaired = repair(wheel_with(tmp_path, CALLS_PICK, library), tmp_path, "--sysroot", root)
    assert installed_value(repaired, tmp_path, root) == 5


@pytest.mark.parametrize("climb", ["", "../" * 20], ids=["absolute", "climbing"])
def test_links_stay_inside_the_sysroot(climb, tmp_path):
    root, on_host = tmp_path / "root", pick(tmp_path / "opt", 1)
    in_root = pick(root / on_host.parent.relative_to("/"), 2)
    (root / "usr/lib").mkdir(parents=True)
    (root / "usr/lib/libpick.so.1").symlink_to(f"{climb}{on_host}")
    wheel = wheel_with(tmp_path, CALLS_PICK, on_host)
    assert installed_value(repair(wheel, tmp_path, "--sysroot", root), tmp_path) == 2
    in_root.unlink()
    refused(wheel, tmp_path, "--sysroot", root, naming=["libpick.so.1"])


def test_a_library_without_section_headers_is_read(chain, tmp_path):
    data = bytearray(chain.ext.read_bytes())
    struct.pack_into("<Q", data, 0x28, 0)
    struct.pack_into("<HH", data, 0x3C, 0, 0)
    (tmp_path / "bare.so").write_bytes(data)
    libraries = json.loads(truewheel("lddtree", "--json", tmp_path / "bare.so").stdout)["libraries"]
    assert libraries["libleaf.so.2"]["realpath"] == str(chain.leaf)


def test_lddtree_has_auditwheels_fields_and_values(chain):
    log = auditwheel("lddtree", chain.ext).stderr
    theirs = json.loads(log[log.index("{") :])
    ours = json.loads(truewheel("lddtree", "--json", chain.ext).stdout)
    assert ours.keys() >= theirs.keys()
    for field in ("path", "realpath", "needed", "rpath", "runpath", "interpreter"):
        assert ours[field] == theirs[field]
    for name in ("libmid.so.1", "libleaf.so.2"):
        for field in ("soname", "path", "realpath", "needed"):
            assert ours["libraries"][name][field] == theirs["libraries"][name][field]
    tree = truewheel("lddtree", chain.ext).stdout
    assert tree.index("libmid.so.1") < tree.index("libleaf.so.2")
