"""`truewheel sdk rocm`. Debian's packages are real; the other layouts are stand-ins."""

from support.gpu_sdks import install_stand_in, rocm_stand_in, rocm_wheel_stand_ins, sdk, sdk_json, snapshot, write
from support.tool import run


def test_flags_build_a_hip_host_program_against_debians_packages(tmp_path):
    source = "#include <hip/hip_runtime_api.h>\n#include <cstdlib>\n#include <cstdio>\n"
    write(tmp_path / "main.cpp", source + "int main() { std::puts(hipGetErrorName(hipSuccess)); }")
    run("sh", "-c", "g++ main.cpp " + sdk("rocm", "--root", "/usr", "--cflags", "--ldflags").stdout, cwd=tmp_path)
    assert run(tmp_path / "a.out").stdout == "hipSuccess\n"
    assert "(system) in /usr\n" in sdk("rocm", "--root", "/usr").stdout


def test_the_newest_classic_install_is_reported_with_its_gpu_targets(tmp_path):
    for version in ("6.4.1", "6.10.0"):
        prefix = rocm_stand_in(tmp_path / f"opt/rocm-{version}")
        write(prefix / ".info/version", f"{version}-83\n")
    for name in ("TensileLibrary_lazy_gfx90a.dat", "Kernels.so-000-gfx1100-xnack-.hsaco", "TensileManifest.txt"):
        write(prefix / "lib/rocblas/library" / name)
    found = sdk_json("rocm", "--sysroot", tmp_path)
    assert (found["layout"], found["version"], found["gpu_targets"]) == ("classic", "6.10.0", ["gfx1100", "gfx90a"])
    assert "rccl (no librccl.so)" in sdk("rocm", "--sysroot", tmp_path, "--components", "rccl", status=1).stderr


def test_therocks_packages_are_read_behind_their_links(tmp_path):
    prefix = rocm_stand_in(tmp_path / "opt/rocm/core-7.14")
    write(prefix / ".info/version", "7.14.2")
    write(prefix / ".kpack/blas_lib_gfx942.kpack")
    for name in ("lib", "include"):
        (prefix.parent / name).symlink_to(f"core-7.14/{name}")
    found = sdk_json("rocm", env={"ROCM_PATH": prefix.parent})
    assert (found["layout"], found["version"], found["root"]) == ("therock", "7.14.2", str(prefix))
    assert found["gpu_targets"] == ["gfx942"]


def test_wheels_serve_hip_at_once_and_libraries_when_devel_is_expanded(tmp_path):
    site = rocm_wheel_stand_ins(tmp_path / "site")
    request = ["rocm", "--site-packages", site, "--from-wheels", "on", "--home", tmp_path / "home"]
    before = snapshot(site)
    assert "warning: The rocm-sdk-devel wheel is installed but not expanded" in sdk(*request).stderr
    assert (tmp_path / "home/lib/libamdhip64.so").samefile(site / "_rocm_sdk_core/lib/libamdhip64.so.7")
    assert "Run `rocm-sdk init`" in sdk(*request, "--components", "rocblas", status=1).stderr
    assert snapshot(site) == before

    rocm_stand_in(site / "_rocm_sdk_devel", ["rocblas"], ["rocblas/rocblas.h"])
    (site / "rocm_sdk_devel/_devel.tar").unlink()
    found = sdk_json(*request, "--components", "rocblas")
    assert (found["layout"], found["version"], found["gpu_targets"]) == ("wheels", "7.14.0", ["gfx942"])
    assert [(wheel["via"], wheel["dir"]) for wheel in found["siblings"]] == [
        ("rocm[libraries]", "_rocm_sdk_libraries/lib")
    ]
    assert (tmp_path / "home/include/rocblas/rocblas.h").exists()


def test_pypis_placeholder_is_named(tmp_path):
    install_stand_in(tmp_path, "rocm-sdk-core", "0.1.0", {})
    error = sdk("rocm", "--site-packages", tmp_path, "--from-wheels", "on", status=1).stderr
    assert "rocm-sdk-core 0.1.0 is a placeholder" in error and "--index-url" in error
