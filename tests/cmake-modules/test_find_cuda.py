"""truewheel_find_cuda over stand-in wheels and toolkits. NVIDIA's own wheels are in test_real_cuda.py."""

import pytest
import tomllib
from support.cmake_project import PROVIDER
from support.elf import AARCH64_CC, dynamic
from support.gpu_sdks import cuda_stand_ins, snapshot, toolkit_stand_in
from support.tool import run

MAIN = {"main.c": "#include <cuda_runtime.h>\nint main(void) { return cudart_value(); }"}
PROGRAM = "add_executable(main main.c)\ntarget_link_libraries(main PRIVATE CUDA::cudart)\n"
FIND = "truewheel_find_cuda(REQUIRED)\n"


@pytest.mark.parametrize("major", [12, 13])
def test_wheels_give_targets_variables_search_paths_and_a_manifest(project, site, major):
    cuda_stand_ins(site, major, "runtime", "crt", "cccl", "nvrtc", "nccl", "cudnn")
    before = snapshot(site)
    source = """
        #include <cuda_runtime.h>
        #include <cudnn.h>
        #include <nccl.h>
        #include <nvrtc.h>
        #include <thrust/version.h>
        int main(void) { return cudart_value() + nvrtc_value() + nccl_value() + cudnn_value(); }"""
    project.write(
        """
        truewheel_write_manifest()
        add_executable(main main.c)
        install(TARGETS main DESTINATION pkg)
        truewheel_install_rpath(main DESTINATION pkg)
        truewheel_find_cuda(REQUIRED COMPONENTS cudart nvrtc NCCL cudnn)
        target_link_libraries(main PRIVATE CUDA::cudart CUDA::nvrtc CUDA::nccl CUDA::cudnn)
        message(STATUS "<${CUDAToolkit_FOUND} ${CUDAToolkit_VERSION} ${TrueWheel_CUDA_LAYOUT}>")
        """,
        {"main.c": source},
    )
    assert f"<TRUE {major}.2.7 wheels>" in project.configure(TRUEWHEEL_SITE_PACKAGES=site)
    project.build()
    run(project.binary / "main", status=4)
    assert snapshot(site) == before

    moved = site.rename(site.with_name("elsewhere"))
    (project.install() / "pkg").rename(moved / "pkg")
    run(moved / "pkg/main", status=4)
    assert "libcuda.so.1" not in dynamic(moved / "pkg/main")["NEEDED"]
    siblings = tomllib.loads((project.binary / "truewheel.toml").read_text())["sibling"]
    assert siblings[0] == {
        "distribution": "nvidia-cuda-runtime" + ("-cu12" if major == 12 else ""),
        "via": "cuda-toolkit[cudart]",
        "dir": "nvidia/cuda_runtime/lib" if major == 12 else "nvidia/cu13/lib",
        "libraries": [f"libcudart.so.{major}"],
    }
    assert [sibling["dir"] for sibling in siblings[2:]] == ["nvidia/nccl/lib", "nvidia/cudnn/lib"]


def test_the_driver_stub_reaches_no_search_path(project, site):
    project.write(
        """
        truewheel_find_cuda(REQUIRED VIA torch COMPONENTS cudart cuda_driver)
        add_library(ext MODULE ext.c)
        target_link_libraries(ext PRIVATE CUDA::cuda_driver CUDA::cudart -Wl,--no-undefined)
        truewheel_write_manifest()
        """,
        {"ext.c": "#include <cuda.h>\nint value(void) { return cuInit(0); }"},
    )
    project.configure(TRUEWHEEL_SITE_PACKAGES=cuda_stand_ins(site, 13))
    project.build()
    entries = dynamic(project.binary / "libext.so")
    assert "libcuda.so.1" in entries["NEEDED"]
    assert entries["RPATH"] + entries["RUNPATH"] == [str(project.binary / "truewheel/cuda/lib")]
    manifest = tomllib.loads((project.binary / "truewheel.toml").read_text())
    assert manifest["exclude"] == ["libcuda.so.1"]
    assert [sibling["via"] for sibling in manifest["sibling"]] == ["torch"]


def test_auto_takes_the_toolkit_and_on_takes_nothing_from_it(project, site, tmp_path):
    toolkit = toolkit_stand_in(tmp_path / "tool kit", 12, "cufft")
    report = 'find_package(CUDAToolkit REQUIRED)\nif(TARGET CUDA::cufft)\nmessage(STATUS "<cufft>")\nendif()\n'
    project.write(FIND + PROGRAM + report, MAIN)
    options = {
        "env": {"CUDA_HOME": toolkit, "CUDA_PATH": toolkit},
        "CMAKE_LIBRARY_PATH": toolkit / "lib64",
        "TRUEWHEEL_SITE_PACKAGES": cuda_stand_ins(site, 13),
    }
    for setting, answer in (("AUTO", 100), ("ON", 1), ("OFF", 100)):
        assert ("<cufft>" in project.configure(TRUEWHEEL_CUDA_FROM_WHEELS=setting, **options)) == (answer == 100)
        project.build()
        run(project.binary / "main", status=answer)


def test_a_missing_component_stops_the_configure_with_the_command_that_fixes_it(project, site):
    project.write("truewheel_find_cuda(REQUIRED COMPONENTS cudart nvrtc nccl)")
    error = project.fails(TRUEWHEEL_SITE_PACKAGES=cuda_stand_ins(site, 12))
    assert 'pip install "cuda-toolkit[cccl,nvrtc]==12.2.*" nvidia-nccl-cu12' in error
    cuda_stand_ins(site, 12, "cccl", "nvrtc", "nccl")
    project.configure()


def test_without_required_a_miss_is_reported_and_leaves_no_target(project, site):
    body = (
        'truewheel_find_cuda()\nif(NOT CUDAToolkit_FOUND AND NOT TARGET CUDA::cudart)\nmessage(STATUS "<no>")\nendif()'
    )
    output = project.write(body, languages="NONE").configure(TRUEWHEEL_SITE_PACKAGES=site)
    assert "CUDA was not found" in output and "<no>" in output


def test_off_insists_from_the_environment_too(project, site):
    project.write(FIND, languages="NONE")
    error = project.fails(env={"TRUEWHEEL_CUDA_FROM_WHEELS": "false"}, TRUEWHEEL_SITE_PACKAGES=cuda_stand_ins(site, 13))
    assert "CUDA was not found" in error and "/usr/local/cuda (" in error
    assert "must be AUTO, ON or OFF, not `maybe`" in project.fails(TRUEWHEEL_CUDA_FROM_WHEELS="maybe")


def test_one_project_cannot_use_two_majors(project, site):
    cuda_stand_ins(cuda_stand_ins(site, 12), 13)
    project.write("truewheel_find_cuda(REQUIRED VERSION 12)\n" + FIND + "truewheel_find_cuda(REQUIRED VERSION 13)")
    error = project.fails(TRUEWHEEL_SITE_PACKAGES=site)
    assert "already uses the CUDA 12.2 wheels, and cannot also use the CUDA 13.2 wheels" in error


def test_a_cross_build_takes_wheels_of_its_own_architecture(project, site, tmp_path):
    project.write("truewheel_find_cuda(REQUIRED COMPONENTS cudart cuda_driver)\n" + PROGRAM, MAIN)
    error = project.fails(project.for_aarch64(), TRUEWHEEL_SITE_PACKAGES=cuda_stand_ins(site, 13))
    assert "built for x86_64, not aarch64" in error
    project.configure(TRUEWHEEL_SITE_PACKAGES=cuda_stand_ins(tmp_path / "arm", 13, cc=AARCH64_CC))
    project.build()
    run("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", project.binary / "main", status=1)


def test_an_unedited_project_needs_one_option(project, site):
    body = "set(CMAKE_MODULE_PATH nowhere)\nfind_package(CUDAToolkit 11.0 REQUIRED COMPONENTS cudart toolkit)\n"
    project.write(body + PROGRAM, MAIN, package=False)
    project.configure(env={"TRUEWHEEL_SITE_PACKAGES": cuda_stand_ins(site, 12)}, **PROVIDER)
    project.build()
    run(project.binary / "main", status=1)


def test_an_unedited_project_is_told_what_is_missing(project, site, tmp_path):
    options = {"TRUEWHEEL_SITE_PACKAGES": cuda_stand_ins(site, 13), **PROVIDER}
    project.write("find_package(CUDAToolkit REQUIRED COMPONENTS cufft)", package=False)
    assert 'pip install "cuda-toolkit[cufft]==13.2.*"' in project.fails(**options)
    project.write("find_package(CUDAToolkit 14 REQUIRED)", package=False)
    assert 'unsuitable version "13.2.7"' in project.fails(**options)


def test_an_unedited_project_does_not_fall_back_to_a_toolkit_when_wheels_were_insisted_on(project, site, tmp_path):
    body = 'find_package(CUDAToolkit)\nif(NOT CUDAToolkit_FOUND)\nmessage(STATUS "<no>")\nendif()'
    options = {"TRUEWHEEL_SITE_PACKAGES": site, "CUDAToolkit_ROOT": toolkit_stand_in(tmp_path / "toolkit", 12)}
    assert "<no>" in project.write(body, package=False).configure(
        TRUEWHEEL_CUDA_FROM_WHEELS="ON", **options, **PROVIDER
    )


def test_an_unedited_projects_version_chooses_between_two_majors(project, site):
    options = {"TRUEWHEEL_SITE_PACKAGES": cuda_stand_ins(cuda_stand_ins(site, 12), 13), **PROVIDER}
    for asked, found in {"13": 13, "11.0": 12, "12.8": 13}.items():
        body = f'find_package(CUDAToolkit {asked} REQUIRED)\nmessage(STATUS "<${{CUDAToolkit_VERSION}}>")'
        assert f"<{found}.2.7>" in project.write(body, package=False).configure(**options)
    assert "CUDA 14" in project.write("find_package(CUDAToolkit 14 REQUIRED)", package=False).fails(**options)
