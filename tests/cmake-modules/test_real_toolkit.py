"""A real toolkit: conda-forge's, which keeps headers and libraries under targets/."""

import pytest
from support.conda import conda
from support.gpu_sdks import bare, real_cuda

pytestmark = pytest.mark.slow

BODY = """
    truewheel_find_cuda(REQUIRED COMPONENTS cudart nvcc cuda_driver)
    enable_language(CUDA)
    add_executable(main main.cu)
    target_link_libraries(main PRIVATE CUDA::cudart)
    add_library(ext MODULE ext.cpp)
    target_link_libraries(ext PRIVATE CUDA::cuda_driver -Wl,--no-undefined)
"""
FILES = {
    "main.cu": '#include <cstdio>\n__global__ void k() {}\nint main() { std::printf("%d", CUDART_VERSION); }',
    "ext.cpp": "#include <cuda.h>\nint value() { return cuInit(0); }",
}


@pytest.fixture
def toolkit():
    return conda("cuda-nvcc-impl=12.8.93", "cuda-cudart-dev=12.8.90")


@pytest.mark.parametrize(("languages", "later"), [("CXX CUDA", ""), ("CXX", "enable_language(CUDA)")])
def test_a_toolkits_nvcc_is_not_mixed_with_wheels(project, toolkit, languages, later):
    project.write(f"truewheel_find_cuda(REQUIRED)\n{later}", languages=languages)
    variables = {"PATH": f"{toolkit}/bin:/usr/bin", "TRUEWHEEL_CUDA_FROM_WHEELS": "ON"}
    error = project.fails(env=variables, Python_EXECUTABLE=real_cuda(12), CMAKE_CUDA_ARCHITECTURES=80)
    assert f"The CUDA compiler is {toolkit}/bin/nvcc, but headers and libraries come from the CUDA 12.8 wheels" in error


def test_auto_takes_the_toolkit_and_its_nvcc_and_a_switch_to_wheels_needs_a_fresh_folder(project, toolkit):
    options = {"env": {"CUDA_HOME": toolkit}, "Python_EXECUTABLE": real_cuda(13), "CMAKE_CUDA_ARCHITECTURES": 80}
    assert "Found CUDA 12.8.0 (toolkit)" in project.write(BODY, FILES, languages="CXX").configure(**options)
    project.build()
    assert bare(project.binary / "main", env={"LD_LIBRARY_PATH": toolkit / "lib"}).stdout == "12080"

    assert "Run cmake with --fresh" in project.fails(TRUEWHEEL_CUDA_FROM_WHEELS="ON", **options)
    project.configure("--fresh", TRUEWHEEL_CUDA_FROM_WHEELS="ON", **options)
    project.build()
    assert bare(project.binary / "main").stdout == "13020"
