"""A PyTorch extension that uses CUDA, built with wheels alone."""

import re

import pytest
import tomllib
from support.cache import environment, site_packages
from support.cmake_project import PROVIDER
from support.gpu_sdks import bare, sdk, write
from support.install import install
from support.tool import TRUEWHEEL
from support.torch_cuda import REAL_TORCH
from support.wheels import make_wheel, members_of, only_wheel

pytestmark = pytest.mark.slow

SOURCE = """
#include <Python.h>
#include <ATen/cuda/CUDAContext.h>
static PyObject* facts(PyObject*, PyObject*) {
  return Py_BuildValue("iis", CUDART_VERSION / 1000, int(at::cuda::is_available()), cudaGetErrorName(cudaSuccess));
}
static PyMethodDef functions[] = {{"facts", facts, METH_NOARGS, nullptr}, {}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "ext", nullptr, 0, functions};
PyMODINIT_FUNC PyInit_ext() { return PyModule_Create(&definition); }
"""
SETUP = """
from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension
extension = CUDAExtension("ext", {sources}, extra_compile_args={{"cxx": ["-O0", "-g0"], "nvcc": []}})
setup(name="ext", ext_modules=[extension], cmdclass={{"build_ext": BuildExtension}})
"""


def assert_imports(python, folder, major):
    output = bare(python, "-B", "-c", "import torch, ext; print(*ext.facts())", cwd=folder).stdout
    assert output == f"{major} 0 cudaSuccess\n"


@pytest.mark.parametrize("major", [12, 13])
def test_the_home_tree_serves_cpp_extension(tmp_path, major):
    python = environment(*REAL_TORCH[major]) / "bin/python"
    sources = [write(tmp_path / "ext.cpp", SOURCE).name]
    if major == 13:
        sources.append(write(tmp_path / "kernel.cu", "__global__ void kernel() {}").name)
    write(tmp_path / "setup.py", SETUP.format(sources=sources))
    components = "cudart,cublas,cusparse,cusolver,nccl,cudnn,cusparseLt,nvshmem,cupti,cufft,cuFile,nvtx3"
    sdk("cuda", "--python", python, "--components", components, "--home", tmp_path / "cuda")
    variables = {"CUDA_HOME": tmp_path / "cuda", "TORCH_CUDA_ARCH_LIST": "8.0", "MAX_JOBS": 1}
    bare(python, "-B", "setup.py", "build_ext", "--inplace", cwd=tmp_path, env=variables)
    assert_imports(python, tmp_path, major)


def build_with_torch(project, find_cuda, **variables):
    prefix = environment(*REAL_TORCH[13])
    body = f"""
        find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
        {find_cuda}
        find_package(Torch REQUIRED)
        python_add_library(ext MODULE ext.cpp)
        target_link_libraries(ext PRIVATE ${{TORCH_LIBRARIES}})
        install(TARGETS ext DESTINATION .)
    """
    project.write(body, {"ext.cpp": SOURCE}, languages="CXX", package=bool(find_cuda))
    variables.update(Python_EXECUTABLE=prefix / "bin/python", CMAKE_PREFIX_PATH=site_packages(prefix) / "torch")
    for _ in range(2):
        output = project.configure(status=None, TORCH_CUDA_ARCH_LIST="8.0", **variables)
        assert "Generating done" in output and "PyTorch: CUDA detected: 13.2" in output, output
        assert not re.findall(r"(?m)^CUDA.*=/usr/local/.*", (project.binary / "CMakeCache.txt").read_text())
    project.build()
    assert_imports(prefix / "bin/python", project.install(), 13)


def test_find_package_torch_works_after_truewheel_find_cuda(project):
    build_with_torch(project, "truewheel_find_cuda(REQUIRED VIA torch COMPONENTS nvcc cudart cublas cusparse cusolver)")


def test_an_unedited_torch_project_takes_nothing_from_a_toolkit_in_sight(project):
    project.see_toolkit = True
    manifest = project.folder / "truewheel.toml"
    build_with_torch(project, "", TRUEWHEEL_CUDA_FROM_WHEELS="ON", TRUEWHEEL_MANIFEST=manifest, **PROVIDER)
    siblings = tomllib.loads(manifest.read_text())["sibling"]
    assert [sibling["libraries"] for sibling in siblings] == [["libcudart.so.13"], ["libnvrtc.so.13"]]

    # The wheel requires torch alone, which brings both.
    prefix = environment(*REAL_TORCH[13])
    members = {"demo/__init__.py": "", "demo/ext.so": project.prefix / "ext.so"}
    wheel = make_wheel(project.folder, members, tag="cp311-cp311-linux_x86_64", requires=["torch==2.16.0"])
    sites = ["--site-packages", site_packages(prefix)]
    bare(TRUEWHEEL, "repair", wheel, "--manifest", manifest, *sites, "-w", project.folder / "wheelhouse")
    wheel = only_wheel(project.folder / "wheelhouse")
    assert not [name for name in members_of(wheel) if ".libs" in name]
    bare(TRUEWHEEL, "check", "--strict", wheel, *sites)
    target = install(wheel, project.folder / "installed")
    for name in ("nvidia", "torch"):
        (target / name).symlink_to(site_packages(prefix) / name)
    assert_imports(prefix / "bin/python", target / "demo", 13)
