"""A project that uses all of the last release's CMake package builds alike with today's."""

import os
import re

import pytest
import tomllib
from support.cmake_project import CMAKE_VERSIONS, Project
from support.elf import dynamic, library
from support.gpu_sdks import cuda_stand_ins, install_stand_in, rocm_stand_in, write
from support.last_release import TODAY, last_release, lost
from support.repairs import repair
from support.tool import run
from support.wheels import make_wheel, members_of

pytestmark = pytest.mark.slow

PROJECT = """
find_package(TrueWheel 0.1 CONFIG REQUIRED)
truewheel_find_cuda(REQUIRED QUIET GLOBAL VERSION 13 VIA torch COMPONENTS cudart nvrtc cuda_driver)
truewheel_find_rocm(REQUIRED QUIET GLOBAL VERSION 6 VIA rocm COMPONENTS hip)
truewheel_declare_library(
  plug SONAME libplug.so.1 ALIASES libplug.so NEEDED_BY pkg/libext.so SEARCH ${GIVEN}/lib HEADER plug.h
)
truewheel_declare_library(hashed SONAME libhashed.so.1 SEARCH ${GIVEN}/lib RENAME)
truewheel_declare_library(absent SONAME libabsent.so.1 OPTIONAL)
truewheel_declare_file(SOURCE ${GIVEN}/tool DESTINATION pkg/bin/tool EXECUTABLE COMPONENT tools)
truewheel_declare_file(SOURCE ${GIVEN}/kernels DESTINATION pkg/kernels GPU_ARCHS gfx90a)
truewheel_declare_sibling(other DIRECTORY other/lib VIA torch LIBRARIES libother.so)

add_library(ext MODULE ext.c)
target_link_libraries(ext PRIVATE CUDA::cudart CUDA::nvrtc TrueWheel::plug)
install(TARGETS ext DESTINATION pkg)
truewheel_install_rpath(ext DESTINATION pkg DIRECTORIES pkg/lib)
truewheel_prioritize_text(TARGETS ext SYMBOLS hot.txt LINKER bfd)
truewheel_write_manifest(
  ${CMAKE_BINARY_DIR}/declared.toml PROFILE pytorch-base LIB_DIR pkg/lib KEEP_NAMES EXCLUDE libmpi.so.40
  OPTIONAL_MEMBERS pkg/libext*
)

get_cmake_property(names VARIABLES)
list(FILTER names INCLUDE REGEX "^(TrueWheel_(CUDA|ROCM|plug|hashed|absent)|CUDAToolkit)_")
foreach(name IN LISTS names)
  file(APPEND ${CMAKE_BINARY_DIR}/defined.txt "${name}=${${name}}\\n")
endforeach()
get_directory_property(targets IMPORTED_TARGETS)
foreach(target IN LISTS targets)
  file(APPEND ${CMAKE_BINARY_DIR}/defined.txt "${target}=\\n")
endforeach()
"""
SOURCE = """
#include <plug.h>
int cudart_value(void), nvrtc_value(void);
int cold(void) { return nvrtc_value(); }
int warm(void) { return cudart_value(); }
int hot(void) { return plug(); }
"""


@pytest.fixture(scope="module")
def given(tmp_path_factory):
    folder = tmp_path_factory.mktemp("given")
    cuda_stand_ins(folder / "site", 13, "runtime", "crt", "nvrtc")
    install_stand_in(folder / "site", "other", "1.0", {"other/lib/libother.so": None})
    rocm_stand_in(folder / "rocm")
    write(folder / "rocm/.info/version", "6.4.1")
    for name in ["libplug.so.1", "libhashed.so.1", "libgomp.so.1"]:
        library(folder / "lib" / name, "int plug(void) { return 1; }")
    write(folder / "include/plug.h", "int plug(void);")
    for name in ["tool", "kernels/gfx90a.dat", "kernels/gfx942.dat"]:
        write(folder / name, name)
    return folder


def built(release, folder, given, cmake=CMAKE_VERSIONS[0]):
    project = Project(folder, cmake).write(PROJECT, {"ext.c": SOURCE, "hot.txt": "hot\nwarm\n"}, package=False)
    variables = {"TRUEWHEEL_SITE_PACKAGES": given / "site", "TRUEWHEEL_CUDA_FROM_WHEELS": "ON"}
    variables |= {"TRUEWHEEL_CUDA_DRIVER": "stub", "TRUEWHEEL_ROCM_FROM_WHEELS": "OFF", "ROCM_PATH": given / "rocm"}
    variables |= {"TRUEWHEEL_PRIORITIZED_TEXT": "ON", "TRUEWHEEL_MANIFEST": folder / "copy.toml"}
    project.configure(env=variables, TrueWheel_DIR=release.package, GIVEN=given, CMAKE_PREFIX_PATH=given)
    project.build()
    project.install()
    return project


def results(project):
    def read(file):
        """A path may have become another way to the same place."""
        text = re.sub(r"(?m)(?<==)/[^;\n]*$", lambda path: os.path.realpath(path[0]), file.read_text())
        return text.replace(str(project.folder), "")

    extension = project.prefix / "pkg/libext.so"
    return {
        "manifest": tomllib.loads(read(project.binary / "declared.toml")),
        "copy": tomllib.loads(read(project.folder / "copy.toml")),
        "defined": dict(line.split("=", 1) for line in read(project.binary / "defined.txt").splitlines()),
        "installed": {str(path.relative_to(project.prefix)): path.stat().st_mode for path in project.prefix.rglob("*")},
        "dynamic": dynamic(extension),
        "order": re.findall(r" T (hot|warm|cold)$", run("nm", "--numeric-sort", extension).stdout, re.MULTILINE),
    }


def test_the_project_uses_every_function_and_keyword():
    modules = sorted(last_release().package.glob("[a-z]*.cmake"))
    assert modules
    for module in modules:
        calls = " ".join(re.findall(rf"^truewheel_{module.stem}\((.*?)\)$", PROJECT, re.MULTILINE | re.DOTALL))
        keywords = re.findall(r"[A-Z_]+", re.search(r'cmake_parse_arguments\(.*? arg (".*")', module.read_text())[1])
        assert set() < set(keywords) <= set(calls.split()), module.stem


@pytest.mark.parametrize("cmake", CMAKE_VERSIONS)
def test_it_gets_the_same_manifest_variables_targets_and_files(tmp_path, given, cmake):
    before = results(built(last_release(), tmp_path / "old", given, cmake))
    # CMake's own module derives these from the shape of the tree of links, which has gained a toolkit's `targets`.
    derived = {"CUDAToolkit_TARGET_DIR", "CUDAToolkit_MATH_INCLUDE_DIR"}
    assert lost(before, results(built(TODAY, tmp_path / "new", given, cmake)), free=derived) == []


def test_the_manifest_that_the_old_package_wrote_gives_the_same_repair(tmp_path, given):
    project = built(last_release(), tmp_path, given)
    members = {str(path.relative_to(project.prefix)): path for path in project.prefix.rglob("*") if path.is_file()}
    members["torch/lib/libtorch.so"] = library(tmp_path / "libtorch.so", "")  # For the profile.
    wheel = make_wheel(tmp_path, members, requires=["torch"])
    flags, search = ["--manifest", project.binary / "declared.toml"], {"LD_LIBRARY_PATH": given / "lib"}
    before, now = (repair(wheel, tmp_path, *flags, tool=release, env=search) for release in (last_release(), TODAY))
    assert (now.name, sorted(members_of(now))) == (before.name, sorted(members_of(before)))
    TODAY("check", *flags, before, now)
