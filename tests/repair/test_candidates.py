"""A repair does not bundle a library that lacks what its user needs."""

import pytest
from support import elf
from support.declared import codes, manifest, repacked
from support.importing import calling, defining
from support.repairs import extension, installed_value, new_folder, refused, repair, wheel_with
from support.tool import truewheel
from support.wheels import make_wheel, only_wheel

USER = "int added(void); int kept(void); int value(void) { return added() + kept(); }"


def build(folder, *functions, version=None):
    folder.mkdir(exist_ok=True)
    (folder / "x.map").write_text(f"{version} {{ global: *; }};")
    flags = [f"-Wl,--version-script={folder / 'x.map'}"] if version else []
    return elf.library(folder / "libx.so.1", defining(*functions), *flags)


def linked_to(folder, library):
    return wheel_with(folder / "build", USER, library, f"-Wl,--enable-new-dtags,-rpath,{library.parent}")


@pytest.mark.parametrize(("old_version", "new_version"), [(None, None), ("V1", "V1"), ("V1", "V2")])
def test_a_later_candidate_that_has_the_symbols_is_taken(old_version, new_version, tmp_path):
    old = build(tmp_path / "old", "kept", version=old_version)
    other = build(tmp_path / "other", "added", version=new_version)
    new = build(tmp_path / "new", "kept", "added", version=new_version)
    output = new_folder(tmp_path)
    environment = {"LD_LIBRARY_PATH": f"{old.parent}:{other.parent}"}
    said = truewheel("repair", "-w", output, linked_to(tmp_path, new), env=environment).stderr
    assert f"`{old}` is found first, but lacks `" in said
    assert f"`{new}` has it" in said
    assert installed_value(only_wheel(output), tmp_path, old.parent, new.parent) == 84


def test_the_first_candidate_is_kept_when_it_has_them(tmp_path):
    first = elf.library(tmp_path / "first/libx.so.1", "int added(void) { return 1; } int kept(void) { return 2; }")
    wheel = linked_to(tmp_path, build(tmp_path / "new", "kept", "added", "more"))
    output = new_folder(tmp_path)
    assert "found first" not in truewheel("repair", "-w", output, wheel, env={"LD_LIBRARY_PATH": first.parent}).stderr
    assert installed_value(only_wheel(output), tmp_path, first.parent) == 3


def test_another_modules_symbols_do_not_choose_the_candidate(tmp_path):
    first = elf.library(tmp_path / "first/libx.so.1", "int added(void) { return 1; } int kept(void) { return 2; }")
    wheel = linked_to(tmp_path, build(tmp_path / "later", "kept", "added", "vendors"))
    other = extension(tmp_path / "_other.so", calling("vendors"), elf.library(tmp_path / "libvendor.so", ""))
    wheel = repacked(wheel, tmp_path, {"demo/_other.so": other})
    repaired = repair(wheel, tmp_path, "--exclude=libvendor.so", env={"LD_LIBRARY_PATH": first.parent})
    assert installed_value(repaired, tmp_path, first.parent) == 3


@pytest.mark.parametrize("declared", [False, True])
def test_it_fails_when_no_candidate_has_them(declared, tmp_path):
    wheel = linked_to(tmp_path, build(tmp_path / "lib", "kept", "added"))
    old = build(tmp_path / "lib", "kept")
    flags = [manifest(tmp_path, '[[library]]\nname = "libx.so.1"')] if declared else []
    refused(wheel, tmp_path, *flags, naming=["`added`", old], env={"LD_LIBRARY_PATH": old.parent})


def test_it_warns_when_a_host_may_have_them(tmp_path):
    library = build(tmp_path / "lib", "kept")
    plugin = elf.library(tmp_path / "plug.so", USER, library, elf.rpath(library.parent))
    said = truewheel("repair", "-w", new_folder(tmp_path), make_wheel(tmp_path, {"demo/plug.so": plugin})).stderr
    assert "uses `added`" in said
    assert f"No build of `{library}`" in said


def test_a_fault_that_no_library_could_mend_is_printed(tmp_path):
    output = new_folder(tmp_path)
    assert "uses `lost`" in truewheel("repair", "-w", output, wheel_with(tmp_path, calling("lost"))).stderr
    assert codes(only_wheel(output)) == {"symbol-missing"}
