"""Real projects built from NVIDIA's real wheels with the toolkit hidden, then repaired, checked and imported."""

import os
import shutil
import sys
import tarfile

import pytest
from support.cache import cached, environment, site_packages
from support.elf import dynamic, library
from support.gpu_sdks import REAL_CUDA, bare, sdk, write
from support.install import install
from support.tool import REPO, TRUEWHEEL, run
from support.torch_cuda import REAL_TORCH, python_package
from support.wheels import make_wheel, only_wheel

pytestmark = pytest.mark.slow

TAG = "cp{0}{1}-cp{0}{1}-linux_x86_64".format(*sys.version_info)
MESON_PROJECT = """
[build-system]
requires = ["meson-python==0.22.1", "meson==1.13.1"]
build-backend = "mesonpy"

[project]
name = "kernels"
version = "1.0"
dependencies = ["cuda-toolkit[cudart,nvrtc,cublas]"]
"""
MESON_BUILD = """
project('kernels', 'cpp', default_options: ['cpp_std=c++17'])
python = import('python').find_installation(pure: false)
cuda = dependency('cuda', modules: ['cudart', 'nvrtc', 'cublas'], static: false)
python.extension_module('_compiler', 'compiler.cpp', dependencies: cuda, install: true, subdir: 'kernels')
python.install_sources('src/kernels/__init__.py', subdir: 'kernels')
if cuda.version().version_compare('>=13')
  add_languages('cuda', native: false)
  python.extension_module('_square', 'square.cu', dependencies: dependency('cuda'), install: true, subdir: 'kernels')
endif
"""


def source_of(requirement, folder):
    """pip runs a project's `setup.py` to download it, so this uses an environment that has torch."""

    def download(destination):
        isolation = ["--no-build-isolation"] if requirement.startswith("torchsort") else []
        pip = [environment(*REAL_TORCH[13]) / "bin/python", "-m", "pip", "download", "--quiet", "--no-deps", *isolation]
        run(*pip, "--no-binary", requirement.partition("==")[0], "--dest", destination, requirement)

    (archive,) = cached(f"source {requirement}", download).iterdir()
    with tarfile.open(archive) as tar:
        tar.extractall(folder, filter="data")
    return folder / requirement.replace("==", "-")


def active(prefix, tmp_path):
    return {"PATH": f"{prefix}/bin:{os.environ['PATH']}", "XDG_CACHE_HOME": tmp_path / "caches", "MAX_JOBS": 1}


def released(wheel, prefix, tmp_path, *flags):
    """Repairs and checks it, and installs it beside the environment's packages, with the build's links gone."""
    siblings = ["--site-packages", site_packages(prefix), *flags]
    bare(TRUEWHEEL, "repair", wheel, *siblings, "-w", tmp_path / "repaired")
    repaired = only_wheel(tmp_path / "repaired")
    shutil.rmtree(tmp_path / "caches/truewheel")
    bare(TRUEWHEEL, "check", repaired, *siblings)
    site = install(repaired, tmp_path / "site")
    assert not list(site.glob("*.libs/libcu*")) and not list(site.glob("*.libs/libtorch*"))
    for entry in site_packages(prefix).iterdir():
        if not (site / entry.name).exists():
            (site / entry.name).symlink_to(entry)
    return site


def driver_stand_in(prefix, folder):
    """It has every function of the real driver's header, and each answers that there is no device."""
    sdk("cuda", "--python", prefix / "bin/python", "--home", folder / "home")
    names = run("nm", "-Dj", "--defined-only", folder / "home/lib/stubs/libcuda.stub").stdout.split()
    return library(folder / "libcuda.so.1", "".join(f"int {name}(void) {{ return 100; }}\n" for name in names))


@pytest.mark.parametrize(("major", "driver"), [(12, "stub"), (13, None)])
def test_openequivariance_builds_its_jit_extension_with_one_call_added(tmp_path, major, driver):
    prefix, source = environment(*REAL_TORCH[major]), source_of("openequivariance==0.7.0", tmp_path)
    loader = source / "openequivariance/_torch/extlib/__init__.py"
    loader.write_text('import truewheel; truewheel.use_cuda("cudart", "nvrtc")\n' + loader.read_text())
    has_driver = {"LD_LIBRARY_PATH": driver_stand_in(prefix, tmp_path / "driver").parent}
    variables = {**active(prefix, tmp_path), **has_driver, "TRUEWHEEL_CUDA_DRIVER": driver}
    variables["PYTHONPATH"] = python_package(tmp_path / "package")
    code = (
        "import openequivariance as o; assert o.BUILT_EXTENSION, o.BUILT_EXTENSION_ERROR; print(o.torch_ext_so_path())"
    )
    module = bare("python", "-B", "-c", code, cwd=source, env=variables).stdout.splitlines()[-1]
    assert {f"libnvrtc.so.{major}", "libcuda.so.1"} <= set(dynamic(module)["NEEDED"])

    members = {"jit/__init__.py": "import torch\n", "jit/libtorch_tp_jit.so": tmp_path / module}
    wheel = make_wheel(tmp_path, members, name="jit", tag=TAG, requires=["torch"])
    site = released(wheel, prefix, tmp_path, "--exclude", "libcuda.so.1")
    code = "import torch; from jit import libtorch_tp_jit as m; print(m.DeviceProp.__name__, m.__file__)"
    imported = bare(prefix / "bin/python", "-BS", "-c", code, cwd=site, env=has_driver).stdout
    assert imported == f"DeviceProp {site}/jit/libtorch_tp_jit.so\n"


def test_torchsort_builds_its_cuda_module_unedited(tmp_path):
    prefix, source = environment(*REAL_TORCH[13]), source_of("torchsort==0.1.10", tmp_path)
    build = ["pip", "wheel", "--no-build-isolation", "--no-deps", "-w", tmp_path / "dist", source]
    sdk("cuda", "--", *build, env={**active(prefix, tmp_path), "TORCH_CUDA_ARCH_LIST": "9.0"})
    site = released(only_wheel(tmp_path / "dist"), prefix, tmp_path, "--gpu-archs", "9.0")
    code = "import torch, torchsort, torchsort.isotonic_cuda; print(torchsort.soft_rank(torch.tensor([[8., 0., 5.]])))"
    assert bare(prefix / "bin/python", "-BS", "-c", code, cwd=site).stdout == "tensor([[3., 1., 2.]])\n"


@pytest.mark.parametrize(("major", "sees_toolkit"), [(12, False), (13, False), (13, True)])
def test_a_meson_python_project_builds_unedited(tmp_path, major, sees_toolkit):
    prefix = environment(REAL_CUDA[major], "pip==26.3.1")
    source = shutil.copytree(REPO / "examples/cuda", tmp_path / "source")
    write(source / "pyproject.toml", MESON_PROJECT)
    write(source / "meson.build", MESON_BUILD)
    build = [TRUEWHEEL, "sdk", "cuda", "--from-wheels", "on", "--", "pip", "wheel", "--no-deps", "-w", "../dist", "."]
    (run if sees_toolkit else bare)(*build, cwd=source, env=active(prefix, tmp_path))
    site = released(only_wheel(tmp_path / "dist"), prefix, tmp_path)
    code = "import kernels; print(kernels.versions(), kernels.compile_to_ptx('__global__ void mine() {}'))"
    output = bare(prefix / "bin/python", "-BS", "-c", code, cwd=site).stdout
    assert str({"headers": major, "nvrtc": major, "cublas": major, "cudart": "cudaSuccess"}) in output
    assert ".entry _Z4minev" in output
    if major == 13:
        code = "from kernels import _square; _square.square(2)"
        assert (
            "cudaErrorInsufficientDriver" in bare(prefix / "bin/python", "-BS", "-c", code, cwd=site, status=1).stderr
        )
