"""`repair_wheel` as a replacement for PyTorch's script, and the `profile` command. The libraries are stand-ins."""

import json
import os
import shutil

import pytest
from support import elf
from support.declared import VALUE, added, examples, manifest, search_path
from support.pytorch import MODULE, REPAIR_WHEEL, UNSET, repair_wheel, repair_wheel_fails, stand_in_torch, stand_ins
from support.repairs import wheel_with
from support.tool import PREFIX, run, truewheel
from support.wheels import read_member


def test_one_wheel_comes_out_for_each_that_goes_in(tmp_path, root):
    source, output = tmp_path / "dist", tmp_path / "new/artifacts"
    (source / "nested").mkdir(parents=True)
    (source / "notes.txt").touch()
    for version, folder in (("2.9.0+cpu", source), ("2.9.0+cu126", source), ("1.0", source / "nested")):
        shutil.copy(stand_in_torch(tmp_path, version=version), folder)
    before = {path: path.read_bytes() for path in source.glob("*.whl")}
    result = run(REPAIR_WHEEL, source, output, "--sysroot", root, env=UNSET)
    assert result.stderr.splitlines()[-1].endswith(f"2 wheels in {output}")
    assert {path: path.read_bytes() for path in source.glob("*.whl")} == before
    names = [f"torch-2.9.0+{label}-cp311-cp311-manylinux_2_28_x86_64.whl" for label in ("cpu", "cu126")]
    assert sorted(os.listdir(output)) == names
    info = read_member(output / names[0], "torch-2.9.0+cpu.dist-info/WHEEL").decode()
    assert [line for line in info.splitlines() if "Tag" in line] == ["Tag: cp311-cp311-manylinux_2_28_x86_64"]


def test_one_bad_wheel_withholds_all(tmp_path, root):
    good = stand_in_torch(tmp_path)
    shutil.copy(stand_in_torch(tmp_path, "libabsent.so.1", version="3.0"), good.parent)
    assert "libabsent.so.1" in repair_wheel_fails(good, tmp_path, "--sysroot", root)


def test_a_wheel_that_is_not_torch_gets_no_torch_folder(tmp_path, root):
    """Installed, its torch/lib/libgomp.so.1 would replace PyTorch's own."""
    wheel = wheel_with(tmp_path / "dist", VALUE)
    assert "torch" in repair_wheel_fails(wheel, tmp_path, "--sysroot", root).replace(str(tmp_path), "")


def test_a_folder_without_wheels_is_an_error(tmp_path):
    assert "no wheel" in repair_wheel_fails(tmp_path / "none.whl", tmp_path)
    run(REPAIR_WHEEL, tmp_path, status=2)


def test_plat_changes_the_one_tag(tmp_path, root):
    repaired = repair_wheel(stand_in_torch(tmp_path), tmp_path, "--sysroot", root, "--plat", "manylinux_2_34_x86_64")
    assert repaired.name == "torch-2.9.0-cp311-cp311-manylinux_2_34_x86_64.whl"
    assert repair_wheel(repaired, tmp_path, "--sysroot", root).name.endswith("-manylinux_2_28_x86_64.whl")


def test_a_libgomp_that_is_too_new_for_the_tag_is_refused_by_name(tmp_path):
    """This is the system's real libgomp."""
    said = repair_wheel_fails(stand_in_torch(tmp_path), tmp_path, status=2)
    assert all(fact in said for fact in ("libgomp.so.1", "GLIBC_2.3", "manylinux_2_28_x86_64"))


@pytest.mark.parametrize(
    ("variables", "first"),
    [
        ({"USE_CUDA": 1, "GPU_ARCH_TYPE": "xpu", "DESIRED_CUDA": "rocm7.1"}, "$ORIGIN/../nvidia/cudnn/lib"),
        ({"USE_CUDA": 0, "GPU_ARCH_TYPE": "xpu", "DESIRED_CUDA": "rocm7.1"}, "$ORIGIN/../../.."),
        ({"DESIRED_CUDA": "rocm10.0", "GPU_ARCH_VERSION": "10.0"}, "$ORIGIN/../_rocm_sdk_core/lib"),
    ],
)
def test_the_first_variant_that_matches_wins(tmp_path, root, variables, first):
    repaired = repair_wheel(stand_in_torch(tmp_path, requires=["rocm"]), tmp_path, "--sysroot", root, **variables)
    assert search_path(repaired, MODULE, tmp_path)[0] == first


def test_programs_and_data_keep_their_bytes(tmp_path, root):
    tool = elf.library(tmp_path / "tool", VALUE, elf.rpath("$ORIGIN/../lib"))
    more = {"torch/bin/tool": tool, "torch/lib/libtorch.so.sha256": "text"}
    repaired = repair_wheel(stand_in_torch(tmp_path, more=more), tmp_path, "--sysroot", root)
    assert read_member(repaired, "torch/bin/tool") == tool.read_bytes()
    assert read_member(repaired, "torch/lib/libtorch.so.sha256") == b"text"


def test_a_manifest_changes_what_a_profile_declares(tmp_path):
    stand_ins(tmp_path / "root/usr/lib64", "libgomp.so.1", "libgfortran.so.5", "libopenblas.so.0", arch="aarch64")
    (text,) = examples("reference/pytorch.md", "toml")
    wheel, flags = stand_in_torch(tmp_path, arch="aarch64"), ["--sysroot", tmp_path / "root", manifest(tmp_path, text)]
    assert len(added(repair_wheel(wheel, tmp_path, *flags))) == 5


def test_profiles_are_listed_and_printed_as_manifests(tmp_path, root):
    names = [line.split()[0] for line in truewheel("profile", "list").stdout.splitlines()]
    assert {"pytorch-cpu", "pytorch-cuda", "pytorch-rocm", "pytorch-xpu"} <= set(names)
    assert "`pytorch-cuda`" in truewheel("profile", "show", "pytorch-cdua", status=2).stderr

    wheel, plans = stand_in_torch(tmp_path), []
    printed = manifest(tmp_path, truewheel("profile", "show", "pytorch-cpu").stdout)
    for number, flag in enumerate(["--profile=pytorch-cpu", printed]):
        truewheel("repair", flag, "--sysroot", root, "-w", tmp_path / str(number), wheel)
        plans += [path.read_bytes() for path in (tmp_path / str(number)).iterdir()]
    assert plans[0] == plans[1]


def test_profile_check_judges_a_builder_image(root):
    assert "libgomp.so.1" in truewheel("profile", "check", "pytorch-cpu", "--sysroot", root).stdout
    said = truewheel("profile", "check", "pytorch-cpu", "--sysroot", root, "--arch", "aarch64", status=1).stderr
    assert "libarm_compute.so" in said


def test_the_manuals_commands_run(tmp_path):
    (script,) = examples("reference/pytorch.md", "sh")
    wheel = stand_in_torch(tmp_path, "libcudart.so.13", requires=["cuda-toolkit[cudart]"])
    shutil.copytree(wheel.parent, tmp_path / "dist")
    (libgomp,) = stand_ins(tmp_path / "system", "libgomp.so.1")
    env = {**UNSET, "PATH": f"{PREFIX}/bin:{os.environ['PATH']}", "LD_LIBRARY_PATH": libgomp.parent}
    run("sh", "-ec", script, cwd=tmp_path, env=env)
    assert json.loads(truewheel("check", "--json", *(tmp_path / "artifacts").iterdir()).stdout)["passed"]
