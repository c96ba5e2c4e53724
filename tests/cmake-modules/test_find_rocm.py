import tomllib
from support.elf import dynamic
from support.gpu_sdks import rocm_wheel_stand_ins
from support.tool import run

HIP_PROGRAM = r"""
#include <hip/hip_runtime_api.h>
#include <cstdio>
int main() { std::printf("%d %s", HIP_VERSION_MAJOR, hipGetErrorName(hipErrorInvalidValue)); }
"""


def test_a_hip_host_program_builds_against_debians_packages(project):
    project.write(
        """
        truewheel_find_rocm(REQUIRED COMPONENTS hip)
        add_executable(main main.cpp)
        target_link_libraries(main PRIVATE ROCm::hip)
        message(STATUS "<${TrueWheel_ROCM_LAYOUT} ${TrueWheel_ROCM_VERSION}>")
        """,
        {"main.cpp": HIP_PROGRAM},
        languages="CXX",
    )
    output = project.configure(ROCM_PATH="/usr")
    project.build()
    major, name = run(project.binary / "main").stdout.split()
    assert name == "hipErrorInvalidValue"
    assert f"<system {major}." in output
    assert f"libamdhip64.so.{major}" in dynamic(project.binary / "main")["NEEDED"]


def test_stand_in_wheels_become_siblings(project, site):
    project.write(
        """
        truewheel_find_rocm(REQUIRED)
        add_executable(main main.c)
        target_link_libraries(main PRIVATE ROCm::hip)
        truewheel_write_manifest()
        message(STATUS "<${TrueWheel_ROCM_GPU_TARGETS}>")
        """,
        {"main.c": "#include <hip/hip_runtime_api.h>\nint main(void) { return amdhip64_value(); }"},
    )
    (rocm_wheel_stand_ins(site) / "rocm_sdk_devel/_devel.tar").unlink()
    assert "<gfx942>" in project.configure(TRUEWHEEL_SITE_PACKAGES=site, TRUEWHEEL_ROCM_FROM_WHEELS="ON")
    project.build()
    run(project.binary / "main", status=1)
    assert tomllib.loads((project.binary / "truewheel.toml").read_text())["sibling"] == [
        {"distribution": "rocm-sdk-core", "via": "rocm", "dir": "_rocm_sdk_core/lib", "libraries": ["libamdhip64.so.7"]}
    ]


def test_an_unexpanded_devel_wheel_stops_the_configure(project, site):
    project.write("truewheel_find_rocm(REQUIRED COMPONENTS rocblas)", languages="NONE")
    error = project.fails(TRUEWHEEL_SITE_PACKAGES=rocm_wheel_stand_ins(site), TRUEWHEEL_ROCM_FROM_WHEELS="ON")
    assert "installed but not expanded" in error and "Run `rocm-sdk init`" in error
