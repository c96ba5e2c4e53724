"""The aarch64 image, made and used under qemu. It needs root.

Arm Compute Library is cross-compiled by the image's script, with one operator. OpenBLAS is Debian's finished build.
"""

import zipfile

import pytest
from support.builders import narrow_acl
from support.containers import Buildah, aarch64_namespace
from support.images import (
    BASE_PACKAGES,
    CMAKE_BUILD,
    build_image,
    finished_openblas,
    follow_the_guide,
    last_step_after,
    manywheel_in,
    tar_of,
    torch_project,
)
from support.tool import run
from support.wheels import members_of

pytestmark = pytest.mark.slow

HOT = ["value", "rectify", "total"]
# The operator turns 3, -4, 5, -6 into 3, 0, 5, 0. Without it, the sum of magnitudes would be 18.
VALUE = """
#include <cblas.h>
#include <cstring>
#include "arm_compute/runtime/NEON/functions/NEActivationLayer.h"
#include "arm_compute/runtime/Tensor.h"
using namespace arm_compute;

extern "C" int total(const float* numbers) { return cblas_sasum(4, numbers, 1); }
extern "C" int cold() { return 0; }
extern "C" void rectify(float* numbers) {
  Tensor tensor;
  tensor.allocator()->init(TensorInfo(TensorShape(4U), 1, DataType::F32));
  NEActivationLayer layer;
  layer.configure(&tensor, nullptr, ActivationLayerInfo(ActivationLayerInfo::ActivationFunction::RELU));
  tensor.allocator()->allocate();
  std::memcpy(tensor.buffer(), numbers, 16);
  layer.run();
  std::memcpy(numbers, tensor.buffer(), 16);
}
extern "C" int value() {
  float numbers[] = {3, -4, 5, -6};
  rectify(numbers);
  return total(numbers);
}"""
CMAKE = """
cmake_minimum_required(VERSION 3.25)
project(torch C CXX)
find_package(TrueWheel REQUIRED)
find_library(BLAS openblas HINTS $ENV{OpenBLAS_HOME}/lib REQUIRED)
find_library(ACL arm_compute HINTS $ENV{ACL_ROOT_DIR}/build REQUIRED)
add_library(_C MODULE module.c value.cpp)
target_include_directories(_C PRIVATE ${PYTHON_INCLUDE} $ENV{ACL_ROOT_DIR} $ENV{ACL_ROOT_DIR}/include)
target_link_libraries(_C ${ACL} ${BLAS})
truewheel_prioritize_text(TARGETS _C SYMBOLS hot.txt)
"""


@pytest.fixture(scope="module")
def buildah():
    with aarch64_namespace() as enter:
        yield Buildah("arm64", enter)


@pytest.fixture(scope="module")
def image(buildah, tmp_path_factory):
    acl = tar_of(tmp_path_factory.mktemp("acl") / "acl.tar", narrow_acl())
    sources = {"openblas": finished_openblas("arm64"), "acl": acl}
    return build_image(buildah, "aarch64", sources, OPTIONAL_PACKAGES="bubblewrap").stdout.strip()


def test_a_wheel_with_prioritized_text_calls_acl_and_openblas(buildah, image, tmp_path):
    files = {"CMakeLists.txt": CMAKE, "value.cpp": VALUE, "hot.txt": "\n".join(HOT)}
    wheel = manywheel_in(buildah, image, torch_project(tmp_path, CMAKE_BUILD, files), 8)
    assert wheel.name.startswith("torch-2.16.0+cpu-cp311-cp311-manylinux") and wheel.name.endswith("aarch64.whl")
    bundled = ["arm_compute.so", "arm_compute_graph.so", "openblas.so.0", "gfortran.so.5", "gomp.so.1"]
    assert {f"torch/lib/lib{name}" for name in bundled} <= set(members_of(wheel))

    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
    (module,) = (tmp_path / "site/torch").glob("_C.*")
    functions = [line.split()[2] for line in run("nm", "-Dn", "--defined-only", module).stdout.splitlines()]
    assert functions[: len(HOT)] == HOT

    with buildah.container(buildah.base(*BASE_PACKAGES), f"--volume={tmp_path}/site:/mnt") as shell:
        script = "rm /usr/lib/*/lib{gomp,gfortran}.so*; python3 -c 'import torch; print(torch.value)'"
        assert shell(script, PYTHONPATH="/mnt").stdout == "8\n"


def test_the_guides_command(buildah, image, tmp_path):
    files = {"value.c": "int value(void) { return 7; }"}
    project = torch_project(tmp_path, "cc -shared -fPIC -I$PYTHON_INCLUDE *.c -o $MODULE", files)
    assert "torch/lib/libarm_compute.so" in members_of(follow_the_guide(buildah, "Build for aarch64", project))


def test_pytorch_is_told_to_use_acl_and_openblas(buildah, image):
    with buildah.container(image) as shell:
        assert shell("echo $BLAS $USE_MKLDNN $USE_MKLDNN_ACL $ACL_ROOT_DIR").stdout == "OpenBLAS 1 1 /acl\n"


@pytest.mark.parametrize(
    ("damage", "cause"),
    [("rm /acl/build/libarm_compute_graph.so", "libarm_compute_graph.so"), ("rm -r /acl/arm_compute", "not compile")],
)
def test_the_last_step_can_fail(buildah, image, damage, cause):
    assert cause in last_step_after(buildah, image, damage)
