"""The examples in docs/reference/cmake.md and docs/reference/sdk.md, over stand-in CUDA wheels."""

import os

import pytest
from support.cmake_project import CMAKE_VERSIONS, Project
from support.declared import examples
from support.elf import dynamic
from support.gpu_sdks import bare, cuda_stand_ins, write
from support.tool import PREFIX

SOURCE = "int value(void) { return 1; }"


@pytest.fixture(scope="module")
def wheels(tmp_path_factory):
    return cuda_stand_ins(tmp_path_factory.mktemp("site"), 13, "runtime", "crt", "cccl", "nvrtc", "nccl", "nvcc")


def test_the_cmake_examples_build_and_install(tmp_path, wheels):
    project = Project(tmp_path, CMAKE_VERSIONS[-1])
    for example in examples("reference/cmake.md", "cmake") + examples("reference/prioritized-text.md", "cmake"):
        project.write(example, {"ext.c": SOURCE, "hot.txt": "value"})
        project.configure(TRUEWHEEL_SITE_PACKAGES=wheels, TRUEWHEEL_PRIORITIZED_TEXT="ON")
        project.build()
        project.install()
    assert {path.name for path in project.prefix.rglob("*") if path.is_file()} == {"libext.so"}


def test_the_commands_run(tmp_path, wheels):
    write(tmp_path / "ext.c", SOURCE + "int nvrtc_value(void); int more(void) { return nvrtc_value(); }")
    (script,) = examples("reference/sdk.md", "sh")
    bare("sh", "-ec", script, cwd=tmp_path, env={"PATH": f"{PREFIX}/bin:{os.environ['PATH']}", "PYTHONPATH": wheels})
    assert "libnvrtc.so.13" in dynamic(tmp_path / "ext.so")["NEEDED"]
