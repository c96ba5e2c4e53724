"""Discovery follows the installed torch. Its wheels, NVIDIA's and the toolkits are stand-ins."""

import shutil
import sys

import pytest
from support.elf import AARCH64_CC
from support.gpu_sdks import cuda_stand_ins, install_stand_in, sdk, sdk_json, stand_in_library, toolkit_stand_in, write
from support.tool import TRUEWHEEL, run
from support.torch_cuda import torch_stand_in


@pytest.fixture
def site(tmp_path):
    return torch_stand_in(cuda_stand_ins(cuda_stand_ins(tmp_path / "site", 12, minor=8), 13), "12.8")


def test_torch_chooses_between_the_wheels_of_two_majors(site):
    result = sdk("cuda", "--site-packages", site)
    assert result.stdout.startswith("CUDA 12.8.7 (wheels)") and "torch 2.9.0 was built for CUDA 12.8" in result.stdout
    assert result.stderr == ""
    assert sdk_json("cuda", "--site-packages", site)["torch"] == {"version": "2.9.0", "cuda": "12.8"}


@pytest.mark.parametrize("minor", [4, 8, 9])
def test_a_toolkit_of_torchs_major_is_kept_without_a_word(tmp_path, site, minor):
    toolkit = toolkit_stand_in(tmp_path / "toolkit", 12, minor=minor)
    result = sdk("cuda", "--site-packages", site, env={"CUDA_HOME": toolkit})
    assert f"(toolkit) in {toolkit}" in result.stdout and result.stderr == ""


def test_a_toolkit_of_another_major_is_passed_over_for_the_wheels_or_a_later_toolkit(tmp_path, site):
    variables = {"CUDA_HOME": toolkit_stand_in(tmp_path / "new", 13, minor=0)}
    said = f"warning: the CUDA 13.0 toolkit in {tmp_path}/new is passed over, as torch 2.9.0 was built for CUDA 12.8\n"
    result = sdk("cuda", "--site-packages", site, env=variables)
    assert result.stdout.startswith("CUDA 12.8.7 (wheels)") and result.stderr == said
    result = sdk(
        "cuda", "--site-packages", site, env={**variables, "CUDA_PATH": toolkit_stand_in(tmp_path / "old", 12)}
    )
    assert f"(toolkit) in {tmp_path}/old" in result.stdout and result.stderr == said


@pytest.mark.parametrize("how", ["--root", "--cuda-version", "--from-wheels", "CUDAToolkit_ROOT"])
def test_a_toolkit_that_was_asked_for_is_kept_with_a_warning(tmp_path, site, how):
    toolkit = toolkit_stand_in(tmp_path / "toolkit", 13, minor=0)
    flags = {"--root": [how, toolkit], "--cuda-version": [how, "13"], "--from-wheels": [how, "off"]}.get(how, [])
    result = sdk("cuda", "--site-packages", site, *flags, env={"CUDA_HOME" if flags else how: toolkit})
    assert f"(toolkit) in {toolkit}" in result.stdout
    assert result.stderr.startswith(f"warning: the toolkit in {toolkit} is CUDA 13.0, but torch 2.9.0 was built for")


def test_without_torchs_cuda_the_hint_is_for_torchs_release(tmp_path):
    site = ["--site-packages", torch_stand_in(cuda_stand_ins(tmp_path, 13), "12.6")]
    error = sdk("cuda", *site, status=1).stderr
    assert 'pip install "cuda-toolkit[cudart,nvcc]==12.6.*"' in error and "TRUEWHEEL_CUDA_VERSION" in error
    assert "==12.6.*" in sdk("cuda", *site, "--cuda-version", "12", status=1).stderr
    error = sdk("cuda", *site, "--components", "nvcc", status=1).stderr
    assert "install a toolkit" in error and "pip install" not in error
    assert "the wheels are CUDA 13.2, but torch" in sdk("cuda", *site, "--cuda-version", "13").stderr


@pytest.mark.parametrize("kind", ["cpu", "rocm", "aarch64"])
def test_a_torch_for_something_else_has_no_say(tmp_path, kind):
    site = cuda_stand_ins(tmp_path, 13)
    torch_stand_in(site, "12.8" if kind == "aarch64" else None, hip="7.1" if kind == "rocm" else None)
    stand_in_library(site / "torch/lib/libc10.so", AARCH64_CC if kind == "aarch64" else "gcc")
    found = sdk_json("cuda", "--site-packages", site)
    assert (found["version"], found["torch"]) == ("13.2.7", None)


def test_the_first_torch_on_the_path_counts(tmp_path, site):
    first = torch_stand_in(tmp_path / "first", "13.0")
    assert sdk_json("cuda", "--site-packages", first, "--site-packages", site)["version"] == "13.2.7"


def test_a_toolkit_needs_no_python(tmp_path):
    toolkit = toolkit_stand_in(tmp_path / "toolkit", 12)
    result = run(TRUEWHEEL, "sdk", "cuda", env={"CUDA_HOME": toolkit, "PATH": tmp_path})
    assert "(toolkit)" in result.stdout and result.stderr == ""
    mistyped = ["cuda", "--python", tmp_path / "gone"]
    assert "warning: the toolkit is not compared with torch" in sdk(*mistyped, env={"CUDA_HOME": toolkit}).stderr
    assert "cannot run" in sdk(*mistyped, "--", "true", env={"CUDA_HOME": toolkit}, status=1).stderr


@pytest.mark.parametrize("way", ["path", "hook"])
def test_an_editable_torch_counts_but_not_one_in_the_current_folder(tmp_path, way):
    site, source = (
        cuda_stand_ins(cuda_stand_ins(tmp_path / "site", 12), 13),
        torch_stand_in(tmp_path / "source", "12.8"),
    )
    shutil.rmtree(source / "torch-2.9.0.dist-info")
    request, variables = ["cuda", "--python", sys.executable], {"PYTHONPATH": site}
    assert "cannot be mixed" in sdk(*request, env=variables, cwd=source, status=1).stderr
    hook = f"""class Finder:
    def find_spec(name, *_):
        return importlib.machinery.PathFinder.find_spec(name, ['{source}'])
sys.meta_path.append(Finder)"""
    write(
        site / "sitecustomize.py",
        "import importlib.machinery, sys\n" + (hook if way == "hook" else f"sys.path.append('{source}')"),
    )
    assert sdk_json(*request, env=variables)["version"] == "12.2.7"


def test_a_minimal_toolkit_gives_way_to_wheels_that_have_torchs_headers_and_all_else(tmp_path):
    site = torch_stand_in(cuda_stand_ins(tmp_path / "site", 13, "runtime", "crt"), "13.2")
    headers = {
        "cublas": ["cublas_v2", "cublasLt"],
        "cusparse": ["cusparse"],
        "cusolver": ["cusolverDn"],
        "nvjitlink": ["nvJitLink"],
    }
    for wheel, names in headers.items():
        files = {f"nvidia/cu13/include/{name}.h": "" for name in names}
        files |= {f"nvidia/cu13/lib/lib{name.removesuffix('_v2').removesuffix('Dn')}.so.13": None for name in names}
        install_stand_in(site, f"nvidia-{wheel}", "13.2.7", files)
    toolkit = toolkit_stand_in(tmp_path / "toolkit", 13)
    write(toolkit / "bin/nvcc")

    def prepared(*flags):
        return sdk(
            "cuda", "--site-packages", site, "--prepare", *flags, env={"CUDA_HOME": toolkit, "XDG_CACHE_HOME": tmp_path}
        )

    result = prepared("--components", "cudart")
    assert "(toolkit)" in result.stdout and 'pip install "cuda-toolkit[cccl]==13.2.*"' in result.stderr
    cuda_stand_ins(site, 13, "cccl")
    result = prepared("--components", "cudart")
    assert "(wheels)" in result.stdout and "lacks `cublas`, `cusparse`, `cusolver`" in result.stderr
    assert "(toolkit)" in prepared().stdout and "(toolkit)" in prepared("--components", "nvcc").stdout


@pytest.mark.parametrize(
    "environment", ["pip-build-env-a1b2c3d4/overlay", "build-env-a1b2c3d4", "uv/builds-v0/.tmpA1b2C3", "build-env-mine"]
)
def test_an_isolated_build_is_told_to_name_the_wheels_in_pyproject(tmp_path, environment):
    site = tmp_path / environment / "lib/python3.12/site-packages"
    site.mkdir(parents=True)
    request = ["cuda", "--site-packages", site, "--components", "nvrtc,nccl"]
    errors = [sdk(*request, status=1).stderr]
    cuda_stand_ins(site, 13, "runtime", "crt", "cccl")
    errors.append(sdk(*request, status=1).stderr)
    if environment == "build-env-mine":
        assert all("pip install" in error for error in errors)
    else:
        assert all("build-system.requires" in error and "pip install" not in error for error in errors)
        assert '"cuda-toolkit[nvrtc]==13.2.*", "nvidia-nccl-cu13"' in errors[1]
