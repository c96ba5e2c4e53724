"""The hint for missing CUDA, as the real build frontends show it through scikit-build-core."""

import os
import re
import sys

import pytest
from support.cmake_project import PACKAGE
from support.gpu_sdks import bare, write
from support.install import TOOLS
from support.wheels import only_wheel

pytestmark = pytest.mark.slow

FRONTENDS = {
    "pip": [sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", "dist", "."],
    "build": [sys.executable, "-m", "build", "--wheel"],
    "build-uv": [sys.executable, "-m", "build", "--wheel", "--installer", "uv"],
    "uv": [TOOLS / "uv", "build", "--wheel", "--no-create-gitignore", "--python", sys.executable],
}
PYPROJECT = """
[build-system]
requires = ["scikit-build-core==1.2.1", {}]
build-backend = "scikit_build_core.build"

[project]
name = "demo"
version = "1.0"
"""
PROJECTS = {
    "function": "project(demo C)\nfind_package(TrueWheel CONFIG REQUIRED)\ntruewheel_find_cuda(REQUIRED)",
    "provider": "project(demo C)\nfind_package(CUDAToolkit REQUIRED)",
    "language": "project(demo CXX CUDA)",
}


@pytest.mark.parametrize(
    ("frontend", "kind"), [*((frontend, "provider") for frontend in FRONTENDS), ("pip", "function"), ("uv", "language")]
)
def test_the_hint_names_build_system_requires_and_following_it_builds(tmp_path, frontend, kind):
    write(tmp_path / "CMakeLists.txt", f"cmake_minimum_required(VERSION 3.25)\n{PROJECTS[kind]}\n")
    write(tmp_path / "pyproject.toml", PYPROJECT.format(""))
    provider = f"CMAKE_PROJECT_TOP_LEVEL_INCLUDES={PACKAGE}/TrueWheelCuda.cmake"
    variables = {
        "SKBUILD_CMAKE_DEFINE": f"TrueWheel_DIR={PACKAGE}" if kind == "function" else provider,
        "TRUEWHEEL_CUDA_VERSION": "13.2",
        "PATH": f"{os.environ['PATH']}:{TOOLS}",
    }
    result = bare(*FRONTENDS[frontend], cwd=tmp_path, env=variables, status=None)
    output = result.stdout + result.stderr
    assert result.returncode != 0 and "pip install" not in output, output
    (requirements,) = set(re.findall(r"add (.*) to `build-system.requires`", output))

    write(tmp_path / "pyproject.toml", PYPROJECT.format(requirements))
    bare(*FRONTENDS[frontend], cwd=tmp_path, env=variables)
    only_wheel(tmp_path / "dist")
