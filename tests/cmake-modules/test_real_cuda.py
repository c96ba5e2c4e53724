"""NVIDIA's real wheels, with the machine's toolkit and driver hidden."""

import os
import re
import shlex
import shutil
import sys

import pytest
from support.cache import site_packages
from support.cmake_project import PACKAGE
from support.elf import dynamic, library
from support.gpu_sdks import bare, real_cuda, snapshot
from support.install import TOOLS
from support.tool import PREFIX, REPO, TRUEWHEEL, run
from support.wheels import members_of, only_wheel

pytestmark = pytest.mark.slow

KERNEL = """
#include <thrust/version.h>
#include <cuda_fp16.h>
#include <cstdio>
__global__ void twice(__half* x) { *x = *x + *x; }
int main(int argc, char**) {
  if (argc > 1) twice<<<1, 1>>>(nullptr);
  std::printf("%d", __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__);
}"""
NVRTC_PROGRAM = r"""
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <nvrtc.h>
#include <cstdio>
int main() {
  nvrtcProgram program;
  nvrtcCreateProgram(&program, "__global__ void k() {}", "k.cu", 0, nullptr, nullptr);
  std::printf("%d %s", CUDART_VERSION / 1000, nvrtcGetErrorString(nvrtcCompileProgram(program, 0, nullptr)));
}"""


def new_environment(folder, *requirements):
    run(TOOLS / "uv", "venv", "--quiet", "--python", sys.executable, folder)
    run(TOOLS / "uv", "pip", "install", "--quiet", "--python", folder / "bin/python", *requirements)
    return folder / "bin/python"


@pytest.mark.parametrize(("major", "series"), [(12, "12.8.*"), (13, "13.2.*")])
def test_the_example_is_built_repaired_and_run_elsewhere(tmp_path, major, series):
    source = shutil.copytree(REPO / "examples/cuda", tmp_path / "example")
    (source / "pyproject.toml").write_text((source / "pyproject.toml").read_text().replace("13.2.*", series))
    commands = "export TRUEWHEEL_MANIFEST=truewheel.toml; python -m build --wheel; truewheel repair dist/*.whl"
    bare("sh", "-ec", commands, cwd=source, env={"PATH": f"{PREFIX}/bin:{TOOLS}:{os.environ['PATH']}"})
    wheel = only_wheel(source / "wheelhouse")
    assert "manylinux" in wheel.name and wheel.stat().st_size < 1_000_000
    assert not [member for member in members_of(wheel) if "libcu" in member or "libnv" in member]

    python = new_environment(tmp_path / "elsewhere", wheel)
    bare(TRUEWHEEL, "check", wheel, "--site-packages", site_packages(python.parents[1]))
    code = "import kernels; print(kernels.versions(), kernels.compile_to_ptx('__global__ void mine() {}'))"
    output = bare(python, "-c", code).stdout
    assert str({"headers": major, "nvrtc": major, "cublas": major, "cudart": "cudaSuccess"}) in output
    assert ".entry _Z4minev" in output

    code = "from kernels import _driver; print(_driver.device_count())"
    assert "libcuda.so.1: cannot open shared object file" in bare(python, "-c", code, status=1).stderr
    stand_in = "int cuInit(unsigned flags) { return 0; } int cuDeviceGetCount(int* count) { *count = 3; return 0; }"
    driver = library(tmp_path / "driver/libcuda.so.1", stand_in)
    assert bare(python, "-c", code, env={"LD_LIBRARY_PATH": driver.parent}).stdout == "3\n"
    for module in site_packages(python.parents[1]).glob("kernels/*.so"):
        assert all(entry.startswith("$ORIGIN") for path in dynamic(module)["RPATH"] for entry in path.split(":"))
    if major == 13:
        error = bare(python, "-c", "from kernels import _square; _square.square(2)", status=1).stderr
        assert "cudaErrorInsufficientDriver" in error


@pytest.mark.parametrize("major", [11, 12, 13])
def test_an_unedited_project_compiles_to_ptx_with_a_toolkit_in_sight(project, major):
    project.see_toolkit = True
    body = """
        find_package(CUDAToolkit REQUIRED)
        add_executable(main main.cpp)
        target_link_libraries(main PRIVATE CUDA::cudart CUDA::nvrtc)
        if(TARGET CUDA::cufft)
          message(FATAL_ERROR "cuFFT came from a toolkit")
        endif()
    """
    project.write(body, {"main.cpp": NVRTC_PROGRAM}, languages="CXX", package=False)
    project.configure(
        env={"TRUEWHEEL_CUDA_FROM_WHEELS": "ON"},
        CMAKE_PROJECT_TOP_LEVEL_INCLUDES=PACKAGE / "TrueWheelCuda.cmake",
        Python_EXECUTABLE=real_cuda(major),
    )
    project.build()
    assert bare(project.binary / "main").stdout == f"{major} NVRTC_SUCCESS"


@pytest.mark.parametrize("unedited", [False, True])
def test_the_nvcc_wheel_serves_the_cuda_language(project, unedited):
    site = site_packages(real_cuda(13).parents[1]) / "nvidia"
    before = snapshot(site)
    program = "add_executable(main main.cu)\nset_target_properties(main PROPERTIES CUDA_SEPARABLE_COMPILATION ON)\n"
    options = {"Python_EXECUTABLE": real_cuda(13), "CMAKE_CUDA_ARCHITECTURES": 80}
    if unedited:
        project.write(program, {"main.cu": KERNEL}, languages="CXX CUDA", package=False)
        options["CMAKE_CUDA_RUNTIME_LIBRARY"] = "Shared"
        options["CMAKE_PROJECT_TOP_LEVEL_INCLUDES"] = PACKAGE / "TrueWheelCuda.cmake"
    else:
        find = "truewheel_find_cuda(REQUIRED COMPONENTS nvcc cuda_driver)\nenable_language(CUDA)\n"
        more = """
            target_link_libraries(main PRIVATE CUDA::cuda_driver)
            truewheel_prioritize_text(TARGETS main SYMBOLS hot.txt)
            truewheel_install_rpath(main DESTINATION pkg)
        """
        project.write(find + program + more, {"main.cu": KERNEL, "hot.txt": "main"}, languages="CXX")
        options.update(TRUEWHEEL_PRIORITIZED_TEXT="ON", CMAKE_EXE_LINKER_FLAGS="-Wl,--as-needed")
    project.configure(**options)
    project.configure()
    project.build()
    assert bare(project.binary / "main").stdout == "1302"
    assert "stubs" not in str(dynamic(project.binary / "main"))
    assert snapshot(site) == before


@pytest.mark.parametrize(
    ("installed", "components", "complaint"),
    [
        (["nvidia-cuda-runtime-cu11==11.8.89"], "cudart nvtx3 profiler nvml", "lack"),
        (["nvidia-cuda-runtime-cu12==12.8.90"], "cudart nvrtc cccl ptxas cuFile nvfatbin cupti nvjpeg", "lack"),
        (["nvidia-cuda-runtime==13.2.86"], "cudart nvcc nvml nvtx3", "lack"),
        (["nvidia-cuda-runtime==13.2.86", "nvidia-cuda-nvcc==13.2.86", "nvidia-nvvm==13.5.79"], "nvcc", "not match"),
    ],
)
def test_the_printed_commands_make_the_configure_pass(project, tmp_path, installed, components, complaint):
    python = new_environment(tmp_path / "venv", *installed)
    project.write(f"truewheel_find_cuda(REQUIRED COMPONENTS {components})")
    output = project.configure(Python_EXECUTABLE=python, status=1)
    assert complaint in output
    for requirements in re.findall(r"pip install (.*)", output):
        run(TOOLS / "uv", "pip", "install", "--quiet", "--python", python, *shlex.split(requirements))
    project.configure()
