"""A layer is compiled as one file, which lets a source use its neighbour's private names and includes unnoticed."""

import os
import sys

import pytest
from support.tool import REPO, run


@pytest.mark.slow
def test_each_source_compiles_by_itself(tmp_path):
    options = ["-DCMAKE_UNITY_BUILD=OFF", "-DCMAKE_CXX_FLAGS_RELEASE=-O0", f"-DPython3_EXECUTABLE={sys.executable}"]
    run("cmake", "--preset", "dev", "-B", tmp_path, *options, cwd=REPO)
    run("cmake", "--build", tmp_path, "--parallel", str(len(os.sched_getaffinity(0))))
    assert not list(tmp_path.rglob("unity_*"))
    run(tmp_path / "tests/unit_tests", "--gtest_brief=1")
