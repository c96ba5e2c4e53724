"""Unedited projects are built by the dependency provider with NVIDIA's wheels, repaired, checked and loaded."""

import re
import shutil
import sys
import tarfile

import pytest
import tomllib
from support.cache import download, environment, site_packages
from support.cmake_project import PACKAGE, PROVIDER
from support.conda import conda
from support.elf import dynamic, library
from support.gpu_sdks import REAL_CUDA, bare, cuda_stand_ins, real_cuda
from support.install import TOOLS, install
from support.tool import TRUEWHEEL, run
from support.torch_cuda import torch_stand_in
from support.wheels import make_wheel, members_of, only_wheel

pytestmark = pytest.mark.slow

KERNEL = """
#include <cuda_runtime.h>
__global__ void k() {}
extern "C" int value() { int version = 0; cudaRuntimeGetVersion(&version); return version; }"""
BLAS = """
#include <cublas_v2.h>
int value(void) { int major = 0; cublasGetProperty(MAJOR_VERSION, &major); return major; }"""


def sonames(manifest):
    return {name for sibling in tomllib.loads(manifest.read_text()).get("sibling", []) for name in sibling["libraries"]}


def repaired(wheel, manifest, site, folder):
    """The folder where the repaired and checked wheel is installed beside NVIDIA's."""
    bare(TRUEWHEEL, "repair", wheel, "--manifest", manifest, "-w", folder / "wheelhouse")
    wheel = only_wheel(folder / "wheelhouse")
    assert not [name for name in members_of(wheel) if ".libs" in name]
    bare(TRUEWHEEL, "check", "--strict", wheel, "--site-packages", site)
    target = install(wheel, folder / "installed")
    (target / "nvidia").symlink_to(site / "nvidia")
    return target


def value_after_repair(project, body, files, languages, extras, **variables):
    site, manifest = site_packages(real_cuda(13).parents[1]), project.folder / "truewheel.toml"
    project.write(body + "\ninstall(TARGETS ext DESTINATION demo)", files, languages=languages, package=False)
    project.configure("-Wno-dev", TRUEWHEEL_SITE_PACKAGES=site, TRUEWHEEL_MANIFEST=manifest, **PROVIDER, **variables)
    project.build()
    members = {"demo/libext.so": project.install() / "demo/libext.so"}
    shutil.rmtree(project.binary)
    wheel = make_wheel(project.folder, members, requires=[f"cuda-toolkit[{extras}]"] if extras else [])
    module = repaired(wheel, manifest, site, project.folder) / "demo/libext.so"
    code = "import ctypes, sys; print(ctypes.CDLL(sys.argv[1]).value())"
    return int(bare(sys.executable, "-S", "-c", code, module).stdout), sonames(manifest)


@pytest.mark.parametrize(("runtime", "extras"), [("Shared", "cudart"), ("Static", "")])
def test_the_cuda_language_alone(project, runtime, extras):
    body = f"""
        add_library(kernels OBJECT kernel.cu)
        set_target_properties(kernels PROPERTIES POSITION_INDEPENDENT_CODE ON)
        add_library(ext MODULE $<TARGET_OBJECTS:kernels>)
        set_target_properties(ext PROPERTIES CUDA_RUNTIME_LIBRARY {runtime})
    """
    files = {"kernel.cu": KERNEL}
    result = value_after_repair(project, body, files, "CXX CUDA", extras, CMAKE_CUDA_ARCHITECTURES=80)
    assert result == (13020, {"libcudart.so.13"} if extras else set())


def test_the_variables_of_the_old_find_module(project):
    body = """
        set(CUDA_USE_STATIC_CUDA_RUNTIME OFF CACHE BOOL "")
        find_package(CUDA REQUIRED)
        add_library(ext MODULE ext.c)
        target_include_directories(ext PRIVATE ${CUDA_INCLUDE_DIRS})
        target_link_libraries(ext PRIVATE ${CUDA_LIBRARIES} ${CUDA_cublas_LIBRARY})
    """
    result = value_after_repair(project, body, {"ext.c": BLAS}, "C", "cudart,cublas")
    assert result == (13, {"libcudart.so.13", "libcublas.so.13"})


def test_a_plain_name_is_not_taken_from_a_toolkit_in_sight(project):
    project.see_toolkit = True
    body = """
        find_package(CUDAToolkit REQUIRED)
        add_library(ext MODULE ext.c)
        target_link_libraries(ext PRIVATE CUDA::toolkit -lcublas -Wl,--trace-symbol=cublasGetProperty)
    """
    project.write(body, {"ext.c": BLAS}, package=False)
    project.configure(TRUEWHEEL_CUDA_FROM_WHEELS="ON", Python_EXECUTABLE=real_cuda(13), **PROVIDER)
    assert f"{project.binary}/truewheel/cuda/lib/libcublas.so: definition" in project.build()
    shutil.rmtree(project.binary)
    options = {"TRUEWHEEL_CUDA_FROM_WHEELS": "ON"}
    assert value_after_repair(project, body, {"ext.c": BLAS}, "C", "cublas", **options) == (13, {"libcublas.so.13"})


def test_the_cuda_language_follows_torch_where_it_can(project, site):
    toolkit = conda("cuda-nvcc-impl=12.8.93", "cuda-cudart-dev=12.8.90")
    wheels = site_packages(real_cuda(13).parents[1])
    project.write('message(STATUS "<${CMAKE_CUDA_COMPILER_VERSION}>")', languages="CXX CUDA", package=False)
    options = {"env": {"PATH": f"{toolkit}/bin:/usr/bin"}, "CMAKE_CUDA_ARCHITECTURES": 80, "status": None, **PROVIDER}
    output = project.configure(TRUEWHEEL_SITE_PACKAGES=f"{torch_stand_in(site, '13.2')};{wheels}", **options)
    assert "<13.2." in output and output.count("is passed over") == 1 and "Generating done" in output, output

    # The wheels of CUDA 11 have no nvcc, so the toolkit is all that can serve.
    old = torch_stand_in(cuda_stand_ins(project.folder / "old", 11), "11.8")
    output = project.configure("--fresh", TRUEWHEEL_SITE_PACKAGES=old, **options)
    assert "<12.8." in output and output.count("second CUDA runtime") == 1 and "Generating done" in output, output

    # These are the searches of `find_package(Torch)`.
    body = "find_package(CUDA)\nenable_language(CUDA)\nfind_package(CUDAToolkit REQUIRED)"
    output = project.write(body, languages="CXX", package=False).configure(
        "--fresh", TRUEWHEEL_SITE_PACKAGES=old, **options
    )
    assert "is passed over" not in output and output.count("second CUDA runtime") == 1, output
    assert "Found CUDA 12.8.0 (toolkit)" in output and "Generating done" in output, output


def test_a_version_declines_the_compiler_of_torchs_wheels_in_every_configure(project, site):
    toolkit = conda("cuda-nvcc-impl=12.8.93", "cuda-cudart-dev=12.8.90")
    sites = f"{torch_stand_in(site, '13.2')};{site_packages(real_cuda(13).parents[1])}"
    body = """
        find_package(CUDAToolkit 12.8 EXACT)
        enable_language(CUDA)
        message(STATUS "<${CMAKE_CUDA_COMPILER_VERSION}>")
    """
    project.write(body, languages="CXX", package=False)
    options = {"env": {"CUDA_HOME": toolkit}, "CMAKE_CUDA_ARCHITECTURES": 80, "status": None, **PROVIDER}
    for _ in range(2):
        output = project.configure(TRUEWHEEL_SITE_PACKAGES=sites, **options)
        assert "<12.8." in output and "is passed over" not in output and "Generating done" in output, output


def test_openequivariance_extjax(tmp_path):
    """It links NVRTC and the driver, and requires nothing. The driver that it is loaded with is a stand-in."""
    tools = ("jax==0.10.2", "nanobind==3.1.0", "scikit-build-core==1.2.1", "setuptools-scm==9.2.2")
    python = environment(REAL_CUDA[13].replace(",cublas", ""), *tools) / "bin/python"
    with tarfile.open(download("openequivariance-extjax==0.7.0", "--no-binary=openequivariance-extjax")) as sdist:
        sdist.extractall(tmp_path)
    manifest = tmp_path / "truewheel.toml"
    variables = {
        "SKBUILD_CMAKE_DEFINE": f"CMAKE_PROJECT_TOP_LEVEL_INCLUDES={PACKAGE}/TrueWheelCuda.cmake",
        "TRUEWHEEL_MANIFEST": manifest,
        "CMAKE_BUILD_PARALLEL_LEVEL": 1,
    }
    build = [TOOLS / "uv", "build", "--wheel", "--no-build-isolation", "--no-create-gitignore", "--python", python]
    bare("nice", *build, "-o", tmp_path / "dist", tmp_path / "openequivariance_extjax-0.7.0", env=variables)
    assert sonames(manifest) == {"libcudart.so.13", "libnvrtc.so.13"}
    assert tomllib.loads(manifest.read_text())["exclude"] == ["libcuda.so.1"]

    requirement = ["--add-requirement", "cuda-toolkit[cudart,nvrtc]==13.*"]
    bare(TRUEWHEEL, "edit", only_wheel(tmp_path / "dist"), *requirement, "-w", tmp_path / "edited")
    target = repaired(only_wheel(tmp_path / "edited"), manifest, site_packages(python.parents[1]), tmp_path)
    (module,) = target.glob("*.so")
    assert {"libcuda.so.1", "libnvrtc.so.13", "libcudart.so.13"} <= set(dynamic(module)["NEEDED"])
    functions = re.findall(r" (cu[A-Z]\w+)", run("nm", "--dynamic", "--undefined-only", module).stdout)
    driver = library(
        tmp_path / "driver/libcuda.so.1", "".join(f"int {name}(void) {{ return 0; }}" for name in functions)
    )
    code = "import openequivariance_extjax as ext; print(ext.is_hip(), len(ext.registrations()) > 0)"
    assert bare(sys.executable, "-c", code, cwd=target, env={"LD_LIBRARY_PATH": driver.parent}).stdout == "False True\n"
