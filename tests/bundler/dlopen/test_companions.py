"""Known companions come along in a plain repair. These are stand-ins; test_real_companions.py has the real ones."""

import pytest
from support import elf
from support.declared import RECORD, codes, findings, manifest, repacked, search_path
from support.opening import COUNTER, opening, pasted_tables, wheel_calling
from support.repairs import bundled, bundled_stems, installed_value, repair
from support.tool import truewheel
from support.wheels import make_wheel, members_of, read_member

BUILTINS = "libnvrtc-builtins.so.13.2"


def versioned(folder, soname, rest, source, *flags):
    library = elf.library(folder / (soname + rest), source, *flags, soname=soname)
    (folder / soname).symlink_to(library.name)
    return library


def nvrtc_wheel(folder, built=True, alt="", **options):
    system = folder / "system"
    builtins = f"libnvrtc-builtins{alt}.so.13.2"
    versioned(system, builtins, ".86", COUNTER)
    versioned(system, f"libnvrtc-builtins{alt}.so.13.0", ".88", "int bump(void) { return 0; }")
    nvrtc = versioned(system, f"libnvrtc{alt}.so.13", ".2.86", opening(builtins, built=built))
    return wheel_calling(nvrtc, folder, **options), system


@pytest.mark.parametrize(
    ("built", "alt", "runpath"), [(True, "", "true"), (False, "", "false"), (True, ".alt", "false")]
)
def test_nvrtc_brings_the_builtins_of_its_release(tmp_path, built, alt, runpath):
    wheel, system = nvrtc_wheel(tmp_path, built, alt)
    flag = manifest(tmp_path, f"runpath = {runpath}")
    repaired = repair(wheel, tmp_path, flag)
    assert [name for name in bundled(repaired) if "builtins" in name] == [f"libnvrtc-builtins{alt}.so.13.2"]
    assert not any(name.startswith("libnvrtc.") for name in bundled(repaired))
    assert installed_value(repaired, tmp_path, system) == 1
    assert findings(repaired) == []
    assert repair(repaired, tmp_path, flag).read_bytes() == repaired.read_bytes()


def test_show_and_the_plan_tell_of_a_companion(tmp_path):
    wheel, system = nvrtc_wheel(tmp_path)
    assert f"opens {BUILTINS} => {system}" in truewheel("show", "--tree", wheel).stdout
    assert f"{BUILTINS}.86: opened by libnvrtc-" in truewheel("repair", "--dry-run", wheel).stdout


@pytest.mark.parametrize("built", [True, False])
def test_check_notices_nvrtc_without_its_builtins(tmp_path, built):
    wheel, _ = nvrtc_wheel(tmp_path, built)
    (finding,) = findings(repacked(repair(wheel, tmp_path), tmp_path, {f"demo.libs/{BUILTINS}": None}))
    assert (finding["code"], finding["severity"]) == ("undeclared-dlopen", "warning")
    assert "libnvrtc-builtins.so.13." in finding["message"]


def test_a_missing_companion_is_reported_and_the_lines_mend_it(tmp_path):
    wheel, system = nvrtc_wheel(tmp_path)
    (tmp_path / "away").mkdir()
    for path in list(system.glob("libnvrtc-builtins.so.13.2*")):
        path.rename(tmp_path / "away" / path.name)
    for path in list(system.glob("libnvrtc-builtins*")):
        path.unlink()
    said = truewheel("repair", "-w", tmp_path / "out", wheel).stderr
    assert "opens `libnvrtc-builtins.so.13.*` at run time" in said
    repaired = repair(wheel, tmp_path, manifest(tmp_path, pasted_tables(said) + '\nsearch = ["away"]'))
    assert installed_value(repaired, tmp_path, system, tmp_path / "away") == 1
    assert findings(repaired) == []


@pytest.mark.parametrize("key", ["exclude", "optional-plugins"])
@pytest.mark.parametrize("glob", [BUILTINS, "libnvrtc-builtins*"])
def test_a_companion_can_be_left_out(tmp_path, key, glob):
    wheel, _ = nvrtc_wheel(tmp_path)
    flag = manifest(tmp_path, f'{key} = ["{glob}"]')
    assert "builtins" not in truewheel("repair", "--dry-run", flag, wheel).stderr
    repaired = repair(wheel, tmp_path, flag)
    assert bundled_stems(repaired) == ["libnvrtc"]
    assert findings(repaired) == []


def test_a_companion_can_come_from_a_sibling(tmp_path):
    wheel, _ = nvrtc_wheel(tmp_path)
    wheel = make_wheel(tmp_path / "dist", {"demo/_ext.so": tmp_path / "_ext.so"}, requires=["vendor"])
    table = '[[sibling]]\ndistribution = "vendor"\ndir = "vendor/lib"\nlibraries = ["libnvrtc-builtins.so.13.*"]'
    repaired = repair(wheel, tmp_path, manifest(tmp_path, table))
    (nvrtc,) = bundled(repaired)
    assert search_path(repaired, f"demo.libs/{nvrtc}", tmp_path) == ["$ORIGIN/../vendor/lib"]
    assert "undeclared-dlopen" not in codes(repaired)


def test_the_wheels_own_copy_of_a_companion_is_used(tmp_path):
    wheel, system = nvrtc_wheel(tmp_path)
    repaired = repair(repacked(wheel, tmp_path, {f"demo/far/{BUILTINS}": system / BUILTINS}), tmp_path)
    assert sum("builtins" in member for member in members_of(repaired)) == 1
    assert installed_value(repaired, tmp_path, system) == 1


def test_cudnns_parts_come_along_and_their_need_of_the_driver_is_left_to_the_user(tmp_path):
    system = tmp_path / "system"
    driver = elf.library(tmp_path / "stubs/libcuda.so.1", "")
    graph = elf.library(system / "libcudnn_graph.so.9", opening("libcudnn_heuristic.so.9", "bump", built=True))
    parts = ["ops", "cnn", "adv", "heuristic", "engines_precompiled", "future"]
    for part in parts:
        elf.library(system / f"libcudnn_{part}.so.9", COUNTER, graph, elf.rpath("$ORIGIN"))
    elf.library(system / "libcudnn_engines_runtime_compiled.so.9", "", driver)
    (system / "libcudnn_graph.so").symlink_to(graph.name)
    source = opening(graph.name, built=True) + 'const char* start = "libcudnn_graph.so";'
    repaired = repair(wheel_calling(elf.library(system / "libcudnn.so.9", source), tmp_path), tmp_path)
    assert bundled(repaired)[1:] == sorted(f"libcudnn_{x}.so.9" for x in [*parts, "graph", "engines_runtime_compiled"])
    assert b"libcuda.so.1" in read_member(repaired, RECORD)
    assert installed_value(repaired, tmp_path, system) == 1
    assert findings(repaired) == []
    assert repair(repaired, tmp_path).read_bytes() == repaired.read_bytes()


def test_a_member_takes_no_companion_from_the_machine(tmp_path):
    _, system = nvrtc_wheel(tmp_path)
    wheel = make_wheel(tmp_path / "dist", {"demo/libnvrtc.so.13": system / "libnvrtc.so.13"})
    repaired = repair(wheel, tmp_path, env={"LD_LIBRARY_PATH": system})
    assert bundled(repaired) == []
    assert codes(repaired) == {"undeclared-dlopen"}


@pytest.mark.parametrize("hashes", ["-1a2b3c4d", "-1a2b3c4d-5e6f7a8b"])
def test_nvrtc_is_known_however_often_it_was_repaired(tmp_path, hashes):
    name = f"libnvrtc{hashes}.so.13"
    nvrtc = elf.library(tmp_path / name, opening(BUILTINS, built=True))
    messages = [finding["message"] for finding in findings(make_wheel(tmp_path, {f"demo.libs/{name}": nvrtc}))]
    assert any("libnvrtc-builtins.so.13." in message for message in messages)
