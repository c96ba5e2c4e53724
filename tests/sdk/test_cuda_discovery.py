"""`truewheel sdk cuda` over stand-ins that have the layouts of NVIDIA's wheels and toolkits."""

import sys

import pytest
from support.gpu_sdks import cuda_stand_ins, install_stand_in, sdk, sdk_json, toolkit_stand_in, write


def test_components_come_from_several_sites_and_the_first_copy_wins(tmp_path):
    first = cuda_stand_ins(tmp_path / "first", 13, "runtime")
    second = cuda_stand_ins(tmp_path / "second", 13, "runtime", "crt", "nvrtc")
    variables = {"PYTHONPATH": f"{first}:{second}"}
    found = sdk_json("cuda", "--python", sys.executable, "--components", "cudart, NVRTC", env=variables)
    assert found["components"]["cudart"]["library"] == f"{first}/nvidia/cu13/lib/libcudart.so.13"
    assert found["components"]["nvrtc"]["library"] == f"{second}/nvidia/cu13/lib/libnvrtc.so.13"
    assert found["include_dirs"] == [f"{first}/nvidia/cu13/include", f"{second}/nvidia/cu13/include"]


def test_two_majors_are_chosen_between_and_never_mixed(tmp_path):
    site = ["--site-packages", cuda_stand_ins(cuda_stand_ins(tmp_path, 12, "runtime", "crt", "nvrtc"), 13)]
    assert "the wheels of CUDA 12.2 and 13.2 are installed" in sdk("cuda", *site, status=1).stderr
    assert sdk_json("cuda", *site, "--cuda-version", "12", "--components", "nvrtc")["version"] == "12.2.7"
    error = sdk("cuda", *site, "--components", "nvrtc", env={"TRUEWHEEL_CUDA_VERSION": "13"}, status=1).stderr
    assert 'pip install "cuda-toolkit[nvrtc]==13.2.*"' in error
    error = sdk("cuda", *site, "--cuda-version", "12.6", status=1).stderr
    assert "only CUDA 12.2 and 13.2" in error and 'pip install "cuda-toolkit[cudart,nvcc]==12.6.*"' in error


def test_a_shared_folder_belongs_to_the_major_that_installed_it(tmp_path):
    cuda_stand_ins(cuda_stand_ins(tmp_path, 13, "runtime", "crt", "cccl"), 12, "nccl")
    request = ["cuda", "--site-packages", tmp_path, "--components", "nccl"]
    assert "pip install nvidia-nccl-cu13\n" in sdk(*request, status=1).stderr
    cuda_stand_ins(tmp_path, 13, "nccl")
    sdk(*request)
    install_stand_in(tmp_path, "nvidia-nccl-cu12", "12.2.7", {"nvidia/nccl/lib/libnccl.so.2": "another size"})
    assert "was overwritten by nvidia-nccl-cu12" in sdk(*request, status=1).stderr


@pytest.mark.parametrize("part", ["nvcc", "crt", "nvvm"])
def test_skew_stops_nvcc_and_only_warns_a_host_compiler(tmp_path, part):
    others = {"runtime", "cccl", "nvcc", "crt", "nvvm"} - {part}
    site = ["--site-packages", cuda_stand_ins(cuda_stand_ins(tmp_path, 13, *others), 13, part, minor=5)]
    error = sdk("cuda", *site, "--components", "nvcc", status=1).stderr
    assert f"{part} 13.5.7" in error and f'pip install "cuda-toolkit[{part}]==13.2.*"' in error
    assert "warning: nvcc is left out" in sdk("cuda", *site).stderr
    assert "nvcc" not in sdk_json("cuda", *site)["components"]


def test_what_cannot_be_installed_is_not_offered(tmp_path):
    site = ["--site-packages", cuda_stand_ins(tmp_path, 12, "runtime", "crt", "cccl")]
    assert "no wheel of CUDA 12 holds `nvcc`" in sdk("cuda", *site, "--components", "nvcc", status=1).stderr
    (tmp_path / "nvidia/cuda_runtime/lib/libcudart.so.12").unlink()
    assert "--force-reinstall --no-deps nvidia-cuda-runtime-cu12==12.2.7" in sdk("cuda", *site, status=1).stderr


def test_auto_prefers_a_toolkit_of_the_right_major_and_never_fills_its_gaps(tmp_path):
    site = ["--site-packages", cuda_stand_ins(tmp_path / "site", 13, "runtime", "crt", "nvrtc")]
    options = {"env": {"CUDA_HOME": toolkit_stand_in(tmp_path / "toolkit", 12)}}
    assert sdk_json("cuda", *site, **options)["root"] == f"{tmp_path}/toolkit"
    assert sdk_json("cuda", *site, "--cuda-version", "13", **options)["layout"] == "wheels"
    assert sdk_json("cuda", *site, "--from-wheels", "ON", **options)["layout"] == "wheels"
    assert "lacks `nvrtc`" in sdk("cuda", *site, "--components", "nvrtc", status=1, **options).stderr
    assert "(no such folder)" in sdk("cuda", *site, "--root", tmp_path / "gone", status=1).stderr


def test_a_toolkit_is_found_through_a_wrapper_of_its_nvcc_and_takes_nccl_from_its_variable(tmp_path):
    toolkit = toolkit_stand_in(tmp_path / "toolkit", 12)
    write(toolkit / "bin/nvcc")
    write(tmp_path / "shims/nvcc", f"#!/bin/sh\necho '#$ _HERE_={toolkit}/bin' >&2\n").chmod(0o755)
    nccl = cuda_stand_ins(tmp_path / "archive", 12, "nccl") / "nvidia/nccl"
    found = sdk_json("cuda", "--components", "nccl", env={"PATH": f"{tmp_path}/shims:/usr/bin", "NCCL_ROOT": nccl})
    assert found["root"] == str(toolkit)
    assert found["components"]["nccl"]["library"] == f"{nccl}/lib/libnccl.so.2"


def test_bad_usage_is_refused(tmp_path):
    for flags, message in (
        (["--json", "--cflags"], "cannot be combined"),
        (["--python", "x", "--site-packages", tmp_path], "not both"),
        (["--site-packages", tmp_path / "gone"], "is not a folder"),
        (["--arch", "vax"], "unknown architecture"),
        (["--root", tmp_path, "--from-wheels", "on"], "cannot be combined"),
    ):
        assert message in sdk("cuda", *flags, status=2).stderr
    assert "is not a Python interpreter" in sdk("cuda", "--python", "true", status=1).stderr
