"""NVRTC opens its builtins by name. In a build tree it must get those of its wheel, whatever toolkit is in sight."""

import re
import shutil
import sys
from pathlib import Path

import pytest
from support.cache import environment, site_packages
from support.cmake_project import CMAKE_VERSIONS, PROVIDER, Project
from support.elf import dynamic, library
from support.gpu_sdks import bare, cuda_stand_ins, install_stand_in, toolkit_stand_in
from support.install import install
from support.tool import TRUEWHEEL, run
from support.wheels import make_wheel, only_wheel

# Every way to reach NVRTC, and a program that does not.
TARGETS = """
    add_library(archive STATIC work.c)
    add_library(private SHARED work.c)
    add_library(public SHARED work.c)
    add_library(ext MODULE work.c)
    add_executable(direct main.c work.c)
    target_link_libraries(public PUBLIC CUDA::nvrtc)
    foreach(target archive private ext direct)
      target_link_libraries(${target} PRIVATE CUDA::nvrtc)
    endforeach()
    foreach(library archive private public)
      add_executable(through_${library} main.c)
      target_link_libraries(through_${library} PRIVATE ${library})
    endforeach()
    add_executable(unrelated unrelated.c)
    target_link_libraries(unrelated PRIVATE CUDA::cudart)
    install(TARGETS ext DESTINATION demo)
"""
PROGRAMS = ["direct", "through_archive", "through_private", "through_public"]
FILES = {"main.c": "int work(void); int main(void) { return work(); }", "unrelated.c": "int main(void) { return 0; }"}
FINDS = {
    "function": "find_package(TrueWheel CONFIG REQUIRED)\ntruewheel_find_cuda(REQUIRED COMPONENTS cudart nvrtc)\n",
    "provider": "find_package(CUDAToolkit REQUIRED)\n",
}
LOAD = "import ctypes, sys; sys.exit(ctypes.CDLL(sys.argv[1]).work())"

STAND_IN = """
#include <dlfcn.h>
int nvrtc_value(void) { return !dlopen("libnvrtc-builtins.so.13.2", RTLD_NOW); }"""
STAND_IN_WORK = "int nvrtc_value(void); int work(void) { return nvrtc_value(); }"
# The search paths that releases of libnvrtc have.
SEARCH_PATHS = {
    "none": [],
    "RUNPATH": ["-Wl,--enable-new-dtags,-rpath,$ORIGIN"],
    "RPATH": ["-Wl,--disable-new-dtags,-rpath,$ORIGIN"],
}
REAL_WORK = """
#include <nvrtc.h>
int work(void) {
  nvrtcProgram program;
  nvrtcCreateProgram(&program, "__global__ void k() {}", "k.cu", 0, 0, 0);
  return nvrtcCompileProgram(program, 0, 0);
}"""


def build(project, find, work, more="", languages="C", env=None, **variables):
    project.write(FINDS[find] + TARGETS + more, {**FILES, "work.c": work}, languages=languages, package=False)
    options = PROVIDER if find == "provider" else {}
    project.configure(env=env, TRUEWHEEL_CUDA_FROM_WHEELS="ON", **options, **variables)
    project.build()


def loaded(runner, *command, env=None):
    """The real paths of NVRTC's files that the loader initialised. The command must succeed."""
    log = runner("env", "LD_DEBUG=libs", *command, env=env).stderr
    return {Path(path).resolve() for path in re.findall(r"calling init: (.*/libnvrtc[^/\n]*)\n", log)}


def assert_all_take_the_wheels(project, site, runner, env=None, programs=PROGRAMS):
    module = [sys.executable, "-S", "-c", LOAD, project.binary / "libext.so"]
    for command in [module, *([project.binary / name] for name in programs)]:
        builtins, nvrtc = sorted(loaded(runner, *command, env=env), key=lambda path: path.name)
        assert builtins.is_relative_to(site.resolve()), command
        assert nvrtc.is_relative_to(site.resolve()) or nvrtc.parent == project.binary / "truewheel/nvrtc", command


def nvrtc_stand_in(folder, search_path):
    library(folder / "libnvrtc.so.13", STAND_IN, *SEARCH_PATHS[search_path])
    return library(folder / "libnvrtc-builtins.so.13.2", "").parent


def stand_in_wheels(site, search_path):
    cuda_stand_ins(site, 13)
    files = {"include/nvrtc.h": "", "lib/libnvrtc.so.13": None, "lib/libnvrtc-builtins.so.13.2": None}
    install_stand_in(site, "nvidia-cuda-nvrtc", "13.2.7", {f"nvidia/cu13/{path}": text for path, text in files.items()})
    nvrtc_stand_in(site / "nvidia/cu13/lib", search_path)
    return site


@pytest.mark.parametrize(
    ("search_path", "find"), [("none", "function"), ("RUNPATH", "provider"), ("RPATH", "provider")]
)
def test_stand_ins_ignore_a_toolkit_of_the_same_release(project, site, tmp_path, search_path, find):
    toolkit = {"LD_LIBRARY_PATH": nvrtc_stand_in(tmp_path / "toolkit", "RUNPATH")}
    build(project, find, STAND_IN_WORK, env=toolkit, TRUEWHEEL_SITE_PACKAGES=stand_in_wheels(site, search_path))
    assert_all_take_the_wheels(project, site, run, toolkit)
    assert (project.binary / "truewheel/nvrtc").exists() == (search_path == "RUNPATH")
    for name in ("unrelated", "through_private"):
        assert not dynamic(project.binary / name)["RPATH"]
    installed = dynamic(project.install() / "demo/libext.so")
    assert installed["RPATH"] + installed["RUNPATH"] == [] and "builtins" not in str(installed)

    project.configure()
    assert not (project.binary / "truewheel/nvrtc").exists()
    project.build()
    assert_all_take_the_wheels(project, site, run, programs=["direct"])


def test_a_program_that_opens_nvrtc_by_name_finds_the_builtins(tmp_path, site):
    source = """
        #include <dlfcn.h>
        int cudart_value(void);
        int main(void) {
          int (*value)(void) = dlsym(dlopen("libnvrtc.so.13", RTLD_NOW), "nvrtc_value");
          return value() * cudart_value();
        }"""
    body = FINDS["function"] + "add_executable(main main.c)\ntarget_link_libraries(main PRIVATE CUDA::cudart)"
    project = Project(tmp_path, CMAKE_VERSIONS[0]).write(body, {"main.c": source}, package=False)
    project.configure(TRUEWHEEL_SITE_PACKAGES=stand_in_wheels(site, "none"))
    project.build()
    assert {path.parent for path in loaded(run, project.binary / "main")} == {site / "nvidia/cu13/lib"}


def test_a_toolkit_build_is_linked_as_ever(tmp_path):
    toolkit = toolkit_stand_in(tmp_path / "toolkit", 13, "nvrtc")
    project = Project(tmp_path, CMAKE_VERSIONS[0])
    project.write(FINDS["function"] + TARGETS, {**FILES, "work.c": STAND_IN_WORK}, package=False)
    project.configure(CUDAToolkit_ROOT=toolkit)
    project.build("--target", "direct")
    entries = dynamic(project.binary / "direct")
    assert (entries["RPATH"], entries["RUNPATH"]) == ([], [str(toolkit / "lib64")])


@pytest.mark.slow
@pytest.mark.parametrize("cmake", ["3.27.9", "3.30.5"])
def test_the_releases_of_cmake_that_link_the_builtins_do_not(tmp_path, site, cmake):
    project = Project(tmp_path, cmake)
    options = {
        "TRUEWHEEL_SITE_PACKAGES": stand_in_wheels(site, "none"),
        "CMAKE_MODULE_LINKER_FLAGS": "-Wl,--no-as-needed",
    }
    build(project, "provider", STAND_IN_WORK, **options)
    needed = dynamic(project.install() / "demo/libext.so")["NEEDED"]
    assert [name for name in needed if "nvrtc" in name] == ["libnvrtc.so.13"]


def real_wheels(release, extras="cudart,nvcc,nvrtc"):
    return site_packages(environment(f"cuda-toolkit[{extras}]=={release}"))


@pytest.mark.slow
@pytest.mark.parametrize("find", FINDS)
@pytest.mark.parametrize(
    ("release", "nvrtc"),
    [
        ("11.8.0", "11.8.89"),
        ("12.1.1", "12.1.105"),
        ("12.8.1", "12.8.93"),
        ("12.9.1", "12.9.86"),
        ("13.0.2", "13.0.88"),
        ("13.2.2", "13.2.86"),
        ("13.5.1", "13.5.79"),
    ],
)
def test_real_nvrtc_compiles_from_a_build_tree(project, tmp_path, find, release, nvrtc):
    """The toolkit is a stand-in made of copies of the wheel's files, beside any that the machine has."""
    site = real_wheels(release, "cudart,nvrtc," + ("crt" if release >= "13" else "nvcc"))
    assert list(site.glob(f"nvidia_cuda_nvrtc*-{nvrtc}.dist-info"))
    build(project, find, REAL_WORK, TRUEWHEEL_SITE_PACKAGES=site)
    assert_all_take_the_wheels(project, site, bare)

    toolkit = tmp_path / "toolkit"
    toolkit.mkdir()
    for path in site.glob("nvidia/*/lib/libnvrtc*"):
        if ".alt." not in path.name:
            shutil.copy(path, toolkit)
    image = {"LD_LIBRARY_PATH": f"/usr/local/cuda/lib64:{toolkit}"}
    project.see_toolkit = True
    project.configure(env=image)
    project.build()
    assert_all_take_the_wheels(project, site, run)
    assert_all_take_the_wheels(project, site, run, image)
    shutil.rmtree(toolkit)
    shutil.rmtree(project.binary)


@pytest.mark.slow
@pytest.mark.parametrize("find", FINDS)
def test_the_13_0_88_wheel_compiles_with_the_cuda_language(project, find):
    site = real_wheels("13.0.2", "cudart,nvrtc,crt,nvcc,nvvm,cccl")
    more = "add_executable(kernels kernels.cu work.c)\ntarget_link_libraries(kernels PRIVATE CUDA::nvrtc)\n"
    project.write("", {"kernels.cu": '__global__ void k() {}\nextern "C" int work();\nint main() { return work(); }'})
    project.see_toolkit = True
    options = {"TRUEWHEEL_SITE_PACKAGES": site, "CMAKE_CUDA_ARCHITECTURES": 80}
    if find == "provider":
        build(project, find, REAL_WORK, more, languages="C CXX CUDA", **options)
    else:
        build(project, find, REAL_WORK, "enable_language(CUDA)\n" + more, languages="C CXX", **options)
    for runner, env in ((bare, None), (run, None), (run, {"LD_LIBRARY_PATH": "/usr/local/cuda/lib64"})):
        assert_all_take_the_wheels(project, site, runner, env, [*PROGRAMS, "kernels"])


@pytest.mark.slow
@pytest.mark.parametrize("installs", [True, False])
@pytest.mark.parametrize(("built_with", "runs_with"), [("13.0.2", "13.5.1"), ("13.2.2", "13.5.1")])
def test_the_wheel_works_with_a_later_nvrtc(tmp_path, built_with, runs_with, installs):
    """Some `setup.py` files put the build tree's module into the wheel, without `cmake --install`."""
    earlier, later = (real_wheels(release, "cudart,nvrtc,crt") for release in (built_with, runs_with))
    (tmp_path / "toolkit").mkdir()
    for path in earlier.glob("nvidia/cu13/lib/libnvrtc-builtins.so.*"):
        shutil.copy(path, tmp_path / "toolkit")
    project = Project(tmp_path, CMAKE_VERSIONS[-1])
    manifest = tmp_path / "truewheel.toml"
    env = {"LD_LIBRARY_PATH": tmp_path / "toolkit"}
    build(project, "provider", REAL_WORK, env=env, TRUEWHEEL_SITE_PACKAGES=earlier, TRUEWHEEL_MANIFEST=manifest)
    module = project.install() / "demo/libext.so" if installs else project.binary / "libext.so"
    wheel = make_wheel(tmp_path, {"demo/libext.so": module}, requires=["cuda-toolkit[nvrtc]>=13,<14"])
    bare(TRUEWHEEL, "repair", wheel, "--manifest", manifest, "--site-packages", later, "-w", tmp_path / "wheelhouse")
    shutil.rmtree(project.binary)
    wheel = only_wheel(tmp_path / "wheelhouse")
    bare(TRUEWHEEL, "check", "--strict", wheel, "--site-packages", later)
    target = install(wheel, tmp_path / "installed")
    (target / "nvidia").symlink_to(later / "nvidia")
    files = loaded(bare, sys.executable, "-S", "-c", LOAD, target / "demo/libext.so")
    assert {path.relative_to(later).name for path in files} == {"libnvrtc.so.13", "libnvrtc-builtins.so.13.5"}
