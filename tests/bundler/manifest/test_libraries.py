"""`[[library]]`, `--include`, `lib-dir`, `rename` and `runpath`."""

import re

import pytest
from support import elf
from support.declared import VALUE, added, codes, manifest, opener, repacked, search_path
from support.repairs import EXTENSION, bundled, bundled_stems, chain, installed_value, refused, repair, wheel_with
from support.tool import truewheel
from support.wheels import make_wheel, only_wheel, read_member


def plug(folder, system, more="", top=""):
    return manifest(folder, f'{top}\n[[library]]\nname = "libplug.so.1"\nsearch = ["{system}"]\n{more}')


def test_it_keeps_its_name_and_brings_its_dependencies(tmp_path, system):
    repaired = repair(wheel_with(tmp_path, opener("libplug.so.1")), tmp_path, plug(tmp_path, system))
    assert re.fullmatch(r"libhelp-[0-9a-f]{8}\.so\.2 libplug\.so\.1", " ".join(bundled(repaired)))
    assert installed_value(repaired, tmp_path, system) == 42


def test_an_alias_is_a_whole_copy_that_loads(tmp_path, system):
    flag = plug(tmp_path, system, 'aliases = ["libplug.so"]')
    repaired = repair(wheel_with(tmp_path, opener("libplug.so")), tmp_path, flag)
    assert read_member(repaired, "demo.libs/libplug.so") == read_member(repaired, "demo.libs/libplug.so.1")
    assert installed_value(repaired, tmp_path, system) == 42
    assert codes(repaired) == set()


def test_needed_by_gives_each_match_a_path_from_its_own_depth(tmp_path, system):
    # The name is put together at run time, so only the manifest can tell who opens it.
    source = opener("X").replace('dlopen("X"', 'dlopen(strcat((char[32]){"libplug"}, getenv("NONE") ?: ".so.1")')
    built = elf.library(tmp_path / "a.so", "#include <stdlib.h>\n#include <string.h>\n" + source, soname=False)
    wheel = make_wheel(tmp_path, dict.fromkeys(["a.so", "demo/x/y/a.so", "demo/other.so"], built))
    repaired = repair(wheel, tmp_path, plug(tmp_path, system, 'needed-by = ["a.so", "demo/*/a.so"]'))
    assert search_path(repaired, "a.so", tmp_path) == ["$ORIGIN/demo.libs"]
    assert search_path(repaired, "demo/x/y/a.so", tmp_path) == ["$ORIGIN/../../../demo.libs"]
    assert installed_value(repaired, tmp_path, system, member="demo/x/y/a.so") == 42
    assert read_member(repaired, "demo/other.so") == built.read_bytes()


def test_a_needed_by_that_matches_nothing_is_an_error(tmp_path, plain, system):
    refused(plain, tmp_path, plug(tmp_path, system, 'needed-by = ["demo/_typo*"]'), naming=["demo/_typo*", ".toml:1"])


def test_rename_on_the_table_hashes_the_library_but_not_its_alias(tmp_path, system):
    flag = plug(tmp_path, system, 'rename = true\naliases = ["libplug.so"]')
    repaired = repair(wheel_with(tmp_path, opener("libplug.so")), tmp_path, flag)
    assert re.fullmatch(r"libhelp-\S+ libplug-[0-9a-f]{8}\.so\.1 libplug\.so", " ".join(bundled(repaired)))
    assert installed_value(repaired, tmp_path, system) == 42
    assert repair(repaired, tmp_path, flag).read_bytes() == repaired.read_bytes()


def test_lib_dir_without_renaming_keeps_the_names_that_files_ask_for(tmp_path):
    built = chain(tmp_path)
    repaired = repair(
        built.wheel, tmp_path, manifest(tmp_path, 'lib-dir = "demo/lib/"\nrename = false\nrunpath = true')
    )
    assert added(repaired) - added(built.wheel) == {"demo/lib/libmid.so.1", "demo/lib/libleaf.so.2"}
    assert search_path(repaired, EXTENSION, tmp_path, "RUNPATH") == ["$ORIGIN/lib"]
    assert installed_value(repaired, tmp_path, built.system) == 42


def test_dest_puts_one_library_elsewhere(tmp_path, system):
    flag = plug(tmp_path, system, 'dest = "demo/plugins"')
    repaired = repair(wheel_with(tmp_path, opener("libplug.so.1")), tmp_path, flag)
    assert "demo/plugins/libplug.so.1" in added(repaired)
    assert installed_value(repaired, tmp_path, system) == 42


def test_search_is_tried_first_and_starts_at_the_manifest(tmp_path, system):
    elf.library(tmp_path / "config/mine/libplug.so.1", VALUE)
    elf.library(tmp_path / "config/shared/libplug.so.1", VALUE.replace("7", "8"))
    wheel = wheel_with(tmp_path, opener("libplug.so.1"))
    for own, value in (("mine", 7), ("absent", 8)):
        flag = plug(tmp_path / "config", own, top='search = ["shared"]')
        assert installed_value(repair(wheel, tmp_path, flag, env={"LD_LIBRARY_PATH": system}), tmp_path) == value


def test_every_folder_of_the_sysroot_comes_before_any_of_the_machine(tmp_path, system):
    elf.library(tmp_path / "root/opt/second/libplug.so.1", VALUE)
    flags = [plug(tmp_path, system, top='search = ["/opt/second"]'), "--sysroot", tmp_path / "root"]
    assert installed_value(repair(wheel_with(tmp_path, opener("libplug.so.1")), tmp_path, *flags), tmp_path) == 7


def test_a_bare_name_takes_the_versioned_file_and_linkers_follow(tmp_path, system):
    wheel = wheel_with(tmp_path, "", system / "libplug.so.1")
    repaired = repair(wheel, tmp_path, manifest(tmp_path, f'[[library]]\nname = "libplug.so"\nsearch = "{system}"'))
    assert bundled(repaired)[1:] == ["libplug.so"]
    assert installed_value(repaired, tmp_path, system) == 42


def test_a_library_that_the_wheel_has_satisfies_the_declaration(tmp_path):
    members = {"demo/lib/libplug.so.1": elf.library(tmp_path / "build/libplug.so.1", VALUE)}
    members[EXTENSION] = elf.library(tmp_path / "build/_ext.so", opener("libplug.so"))
    repaired = repair(make_wheel(tmp_path, members), tmp_path, plug(tmp_path, "absent", 'aliases = ["libplug.so"]'))
    assert added(repaired) == {*members, "demo/lib/libplug.so"}
    assert installed_value(repaired, tmp_path) == 7


def test_another_library_under_an_aliass_name_does_not_pass_for_it(tmp_path, system):
    other = {"demo.libs/libplug.so": elf.library(tmp_path / "libother.so", VALUE)}
    wheel = repacked(wheel_with(tmp_path, opener("libplug.so")), tmp_path, other)
    refused(wheel, tmp_path, plug(tmp_path, system, 'aliases = ["libplug.so"]'), naming=["demo.libs/libplug.so"])


def test_an_optional_library_that_is_absent_is_reported(tmp_path, plain):
    result = truewheel("repair", plug(tmp_path, "absent", "optional = true"), "-w", tmp_path / "out", plain)
    assert "libplug.so.1" in result.stderr
    assert added(only_wheel(tmp_path / "out")) == {EXTENSION}
    assert codes(only_wheel(tmp_path / "out")) == set()


def test_a_declared_librarys_missing_dependency_is_an_error(tmp_path, plain, system):
    elf.library(tmp_path / "lone/libplug.so.1", VALUE, system / "libhelp.so.2")
    refused(plain, tmp_path, plug(tmp_path, "lone"), naming=["libhelp.so.2", "libplug.so.1"])


def test_all_that_is_missing_is_reported_together(tmp_path, plain):
    flag = plug(tmp_path, "absent", '[[library]]\nname = "libtwo.so"\n[[file]]\nsource = "three"\ndest = "demo/three"')
    refused(plain, tmp_path, flag, naming=["libplug.so.1", tmp_path / "absent", "libtwo.so", "demo/three"])


def test_a_library_of_another_architecture_does_not_count(tmp_path, plain):
    elf.library(tmp_path / "arm/libplug.so.1", VALUE, cc=elf.AARCH64_CC)
    refused(plain, tmp_path, plug(tmp_path, "arm"), naming=["libplug.so.1", "aarch64"])


@pytest.mark.parametrize("name", ["libc.so.6", "libcuda.so.1", "libpython3.11.so.1.0"])
def test_what_must_match_the_users_system_cannot_be_declared(tmp_path, plain, name):
    refused(plain, tmp_path, "--include", name, naming=[name, "cannot be bundled"])


@pytest.mark.parametrize("by", ["name", "path"])
def test_include_declares_a_library(tmp_path, system, by):
    given, env = ("libplug.so.1", {"LD_LIBRARY_PATH": system}) if by == "name" else (system / "libplug.so.1", {})
    repaired = repair(wheel_with(tmp_path, opener("libplug.so.1")), tmp_path, "--include", given, env=env)
    assert bundled_stems(repaired) == ["libhelp", "libplug"]
    assert installed_value(repaired, tmp_path, system) == 42


@pytest.mark.parametrize("given", ["libplug.so.1", "./absent/libplug.so.1"])
def test_include_of_what_is_absent_fails(tmp_path, plain, given):
    refused(plain, tmp_path, "--include", given, naming=["libplug.so.1", "--include"])


def test_an_optional_members_unmet_need_warns(tmp_path, system):
    wheel = wheel_with(tmp_path, VALUE, system / "libhelp.so.2")
    refused(wheel, tmp_path, naming=["libhelp.so.2"])
    assert codes(repair(wheel, tmp_path, manifest(tmp_path, 'optional-members = ["demo/_e*"]'))) == {"optional-unmet"}
    refused(wheel, tmp_path, manifest(tmp_path, 'optional-members = ["demo/_x*"]'), naming=["demo/_x*"])
