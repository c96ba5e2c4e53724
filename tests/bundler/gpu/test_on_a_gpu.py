"""The rules for GPU code beside NVIDIA's driver: a kernel launches if and only if `check` says that it does."""

import shutil
import sys

import pytest
from support.gpu_promises import EXTENSION, verdict
from support.install import install
from support.tool import run, truewheel
from support.wheels import make_wheel, only_wheel

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("nvidia-smi"), reason="needs an NVIDIA GPU, and nvcc 13"),
]

KERNEL = """
__global__ void {name}_kernel(int* number) {{ *number += 1; }}
extern "C" int {name}() {{
  int *on_gpu, number = 41;
  cudaMalloc(&on_gpu, sizeof number);
  cudaMemcpy(on_gpu, &number, sizeof number, cudaMemcpyHostToDevice);
  {name}_kernel<<<1, 1>>>(on_gpu);
  cudaMemcpy(&number, on_gpu, sizeof number, cudaMemcpyDeviceToHost);
  return number;
}}"""
TARGETS = [
    *("sm_75", "sm_80", "sm_86", "sm_87", "sm_89", "sm_90", "sm_90a", "sm_100", "sm_100f", "sm_120"),
    *("compute_75", "compute_89", "compute_90", "compute_90a", "compute_100", "compute_100f", "compute_120"),
    *("sm_80 sm_100", "sm_80 compute_80", "sm_80 compute_100", "sm_90a compute_120", "sm_75 sm_90 sm_120"),
]


@pytest.fixture(scope="module")
def gpu():
    return run("nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader").stdout.split()[0]


def built(folder, *flags, **sources):
    """A repaired wheel whose extension has one source file, and one function, for each list of targets."""
    for name, targets in sources.items():
        (folder / f"{name}.cu").write_text(KERNEL.format(name=name))
        codes = [f"-gencode=arch=compute_{target.split('_')[1]},code={target}" for target in targets.split()]
        run("nvcc", "-c", "-Xcompiler=-fPIC", *codes, *flags, f"{name}.cu", cwd=folder)
    run("nvcc", "-shared", "--no-device-link", *(f"{name}.o" for name in sources), "-o", "_ext.so", cwd=folder)
    truewheel("repair", make_wheel(folder, {EXTENSION: folder / "_ext.so"}), "-w", folder / "out")
    return only_wheel(folder / "out")


def launches(wheel, folder, function):
    code = f"import ctypes; print(ctypes.CDLL('./{EXTENSION}').{function}())"
    return run(sys.executable, "-c", code, cwd=install(wheel, folder / function, "pip")).stdout == "42\n"


@pytest.mark.parametrize("targets", TARGETS)
def test_an_error_means_that_the_kernel_does_not_launch(tmp_path, gpu, targets):
    wheel = built(tmp_path, add=targets)
    assert verdict(wheel, gpu) == ("" if launches(wheel, tmp_path, "add") else "error")


@pytest.mark.parametrize("mode", ["none", "speed", "size"])
@pytest.mark.parametrize("targets", ["sm_90", "sm_80", "compute_80"])
def test_compression_changes_nothing(tmp_path, gpu, targets, mode):
    wheel = built(tmp_path, f"--compress-mode={mode}", "-Xfatbin=-compress-all", add=targets)
    assert verdict(wheel, gpu) == ("" if launches(wheel, tmp_path, "add") else "error")


@pytest.mark.parametrize("other", ["sm_80", "sm_90a", "sm_100", "compute_80", "compute_120"])
def test_a_warning_means_that_one_source_files_kernels_do_not_launch(tmp_path, gpu, other):
    wheel = built(tmp_path, first="compute_75", second=other)
    assert launches(wheel, tmp_path, "first")
    assert verdict(wheel, gpu) == ("" if launches(wheel, tmp_path, "second") else "warning")
