"""`show` fits a screen, promises only what a repair then does, and knows other wheels' libraries as theirs."""

import json
import os
import re

import pytest
from support import elf
from support.cache import download
from support.declared import VALUE, examples, opener
from support.install import install
from support.pytorch import stand_ins
from support.repairs import EXTENSION, chain, extension, repair, wheel_with
from support.tool import PREFIX, run, truewheel
from support.wheels import make_wheel


def test_a_large_wheel_fits_a_screen_and_the_tree_has_all_of_it(tmp_path):
    gone = stand_ins(tmp_path / "gone", *(f"libgone{i}.so.1" for i in range(100)))
    here = stand_ins(tmp_path / "here", *(f"libhere{i}.so.1" for i in range(100)))
    members = {f"demo/p{i}.so": elf.library(tmp_path / f"p{i}.so", opener(f"libplug{i}.so")) for i in range(30)}
    members[EXTENSION] = extension(tmp_path / "_ext.so", VALUE, *gone, *here, elf.rpath(tmp_path / "here"))
    wheel = make_wheel(tmp_path, members)
    shown, tree = truewheel("show", wheel), truewheel("show", "--tree", wheel).stdout
    assert len((shown.stdout + shown.stderr).splitlines()) < 60
    assert shown.stdout.startswith(f'{wheel.name} is consistent with the following platform tag: "linux_x86_64".\n')
    assert all(fact in shown.stdout for fact in ("Not found: libgone0.so.1", "this machine: 100 binaries", "--tree"))
    assert all(str(fact) in tree for fact in (*members, *here, *(f"{path.name} => not found" for path in gone)))


def test_a_promised_tag_is_the_one_that_repair_gives(tmp_path):
    wheel = chain(tmp_path).wheel
    (tag,) = re.findall(r'A repair can give it the tag "(.*)"', truewheel("show", wheel).stdout)
    assert tag in repair(wheel, tmp_path).name


@pytest.mark.parametrize("lack", ["a bundled library's need", "the driver", "a filter's library"])
def test_no_tag_is_promised_where_repair_fails(tmp_path, lack):
    if lack == "the driver":
        wheel = wheel_with(tmp_path, VALUE, *stand_ins(tmp_path, "libcuda.so.1"), elf.rpath(tmp_path))
    elif lack == "a filter's library":
        middle = elf.library(tmp_path / "libmid.so", VALUE, "-Wl,--filter=libgone.so")
        wheel = wheel_with(tmp_path, "", middle, elf.rpath(tmp_path))
    else:
        built = chain(tmp_path)
        built.leaf.unlink()
        wheel = built.wheel
    assert truewheel("repair", "-w", tmp_path / "out", wheel, status=None).returncode != 0
    shown = truewheel("show", wheel).stdout
    assert "can give" not in shown and "would fail" in shown


@pytest.mark.parametrize("flag", ["--with", "--site-packages"])
def test_a_required_distributions_library_is_shown_as_its_own(tmp_path, flag):
    library = elf.library(tmp_path / "librun.so.1", VALUE)
    vendor = make_wheel(tmp_path, {"vendor/lib/librun.so.1": library}, name="vendor")
    module = extension(tmp_path / "_ext.so", "", library, elf.rpath("$ORIGIN/../vendor/lib"))
    wheel = make_wheel(tmp_path, {EXTENSION: module}, requires=["vendor"])
    given = [flag, vendor if flag == "--with" else install(vendor, tmp_path / "site")]

    alone = truewheel("show", wheel).stdout
    assert "librun.so.1 => not found" in alone and flag in alone
    shown = truewheel("show", *given, wheel).stdout
    assert "librun.so.1 => vendor/lib of vendor\n" in shown and "would fail" not in shown
    report = json.loads(truewheel("show", "--json", *given, wheel).stdout)
    assert report["sibling_libs"] == {"librun.so.1": {"distribution": "vendor", "dir": "vendor/lib"}}
    assert report["external_libs"] == {"librun.so.1": None}
    truewheel("check", wheel, status=1)
    truewheel("check", *given, wheel)


@pytest.mark.parametrize(
    ("function", "stable"), [("aoti_torch_get_dim", True), ("_ZN3c106detail14torchCheckFailEv", False)]
)
def test_it_says_whether_torchs_stable_abi_is_enough(tmp_path, function, stable):
    torch = elf.library(tmp_path / "libtorch_cpu.so", f"void {function}(void) {{}}")
    wheel = wheel_with(tmp_path, f"void {function}(void); void use(void) {{ {function}(); }}", torch)
    use = json.loads(truewheel("show", "--json", wheel).stdout)["torch_abi"]
    assert (use["stable"], use["unstable_symbols"]) == (stable, [] if stable else [function])
    (line,) = (line for line in truewheel("show", wheel).stdout.splitlines() if "ABI" in line)
    assert use["least_release"] in line if stable else use["least_release"] is None


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "requirement", "most"), [("show", "vtk==9.7.3", 60), ("check", "opencv-python==5.1.0.95", 10)]
)
def test_the_report_on_a_large_real_wheel_is_short(command, requirement, most):
    platforms = [f"--platform={name}_x86_64" for name in ("manylinux_2_28", "manylinux2014")]
    wheel = download(requirement, "--only-binary=:all:", "--python-version=3.12", *platforms)
    assert 2 < len(truewheel(command, wheel, status=None).stdout.splitlines()) < most


def test_a_library_that_the_wheel_has_is_not_from_outside(tmp_path):
    library = elf.library(tmp_path / "libown.so.1", VALUE)
    members = {EXTENSION: extension(tmp_path / "_ext.so", "", library), "demo/far/libown.so.1": library}
    shown = truewheel("show", make_wheel(tmp_path, members)).stdout
    assert "no search path leads" in shown and "can give" in shown and "outside" not in shown


def test_the_manuals_commands_run(tmp_path):
    wheel = chain(tmp_path).wheel
    assert json.loads(truewheel("show", "--json", wheel).stdout)["torch_abi"] is None
    run(
        "sh",
        "-ec",
        *examples("reference/show.md", "sh"),
        cwd=tmp_path,
        env={"PATH": f"{PREFIX}/bin:{os.environ['PATH']}"},
    )
