"""An install that the user named and we cannot read is an error, and no reason to take another one."""

import pytest
from support.gpu_sdks import UNSET, cuda_stand_ins, rocm_stand_in, stand_in_library, toolkit_stand_in, write
from support.unprivileged import bound_truewheel, with_mode


def assert_named(path, *arguments, **variables):
    with with_mode(path):
        error = bound_truewheel("sdk", *arguments, env={**UNSET, **variables}, status=1).stderr
    assert str(path) in error and "Permission denied" in error


@pytest.mark.parametrize("part", ["", "include", "include/cuda_runtime_api.h", "lib64"])
def test_a_toolkit(part, tmp_path):
    first, second = toolkit_stand_in(tmp_path / "first", 12), toolkit_stand_in(tmp_path / "second", 12)
    assert_named(first / part, "cuda", CUDA_HOME=first, CUDA_PATH=second)


@pytest.mark.parametrize("part", ["", "include/hip", "lib", "lib/rocblas/library"])
def test_rocm(part, tmp_path):
    first, second = rocm_stand_in(tmp_path / "first"), rocm_stand_in(tmp_path / "second")
    write(first / "lib/rocblas/library/TensileLibrary_gfx90a.dat")
    assert_named(first / part, "rocm", ROCM_HOME=first, ROCM_PATH=second)


@pytest.mark.parametrize("part", ["", "nvidia_cuda_runtime-13.2.7.dist-info/RECORD", "nvidia/cu13/lib"])
def test_wheels(part, tmp_path):
    first, second = cuda_stand_ins(tmp_path / "first", 13), cuda_stand_ins(tmp_path / "second", 13)
    assert_named(first / part, "cuda", "--from-wheels", "on", "--site-packages", first, "--site-packages", second)


def test_a_declared_library_or_folder(tmp_path):
    first, second = (stand_in_library(tmp_path / name / "lib/libdemo.so.1").parent for name in ("first", "second"))
    assert_named(first, "library", "--search", first, "--search", second, "libdemo.so.1")
    assert_named(first, "file", first.parent)
