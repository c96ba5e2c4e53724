"""Flags, the driver and the `--home` tree."""

import pytest
from support.cache import environment, site_packages
from support.elf import AARCH64_CC, dynamic, library
from support.gpu_sdks import bare, cuda_stand_ins, sdk, sdk_json, snapshot, write
from support.tool import run

DRIVER_USER = """
#include <cuda.h>
#include <cuda_runtime.h>
int value(void) { return cuInit(0) + cuMemAlloc(0, 0) + cuMemcpyHtoD(0, 0, 0) + cuStreamQuery(0) + cudaFree(0); }
"""


@pytest.fixture
def real_runtime():
    return site_packages(environment("nvidia-cuda-runtime==13.2.86", "nvidia-cuda-crt==13.2.86"))


def compile_with(flags, command, folder):
    bare("sh", "-c", f"{command} {flags}", cwd=folder)


def test_flags_link_by_soname_from_paths_that_a_shell_would_split(tmp_path):
    site = cuda_stand_ins(tmp_path / "it's a, (site)", 12)
    write(tmp_path / "main.c", "#include <cuda_runtime.h>\nint main(void) { return cudart_value(); }")
    compile_with(sdk("cuda", "--site-packages", site, "--cflags", "--ldflags").stdout, "gcc main.c", tmp_path)
    run(tmp_path / "a.out", status=1)


@pytest.mark.parametrize("linker", ["bfd", "lld", "gold", "mold"])
def test_the_stub_links_nvidias_real_header_and_never_loads(tmp_path, real_runtime, linker):
    request = ["--site-packages", real_runtime, "--components", "cudart,cuda_driver", "--cflags", "--ldflags"]
    flags = sdk("cuda", *request, "--home", tmp_path / "home").stdout
    write(tmp_path / "ext.c", DRIVER_USER)
    for streams in ("", "-DCUDA_API_PER_THREAD_DEFAULT_STREAM"):
        compile_with(flags, f"gcc -shared -fPIC -fuse-ld={linker} -Wl,--no-undefined {streams} ext.c", tmp_path)
    entries = dynamic(tmp_path / "a.out")
    assert {"libcuda.so.1", "libcudart.so.13"} <= set(entries["NEEDED"])
    assert entries["RPATH"] == [f"{real_runtime}/nvidia/cu13/lib"]
    preloaded = run("true", env={"LD_PRELOAD": tmp_path / "home/lib/stubs/libcuda.so.1"})
    assert "cannot be preloaded" in preloaded.stderr


def test_the_stub_is_made_for_the_target(tmp_path):
    request = ["--site-packages", cuda_stand_ins(tmp_path / "site", 13, cc=AARCH64_CC), "--arch", "aarch64"]
    request += ["--components", "cuda_driver", "--ldflags"]
    assert "add `--home DIR`" in sdk("cuda", *request, status=2).stderr
    write(tmp_path / "main.c", "int cuInit(unsigned); int main(void) { return cuInit(0); }")
    compile_with(sdk("cuda", *request, "--home", tmp_path / "home").stdout, f"{AARCH64_CC} main.c", tmp_path)
    assert "libcuda.so.1" in dynamic(tmp_path / "a.out")["NEEDED"]


def test_the_driver_comes_from_wsl_or_an_override_but_not_from_a_toolkits_stubs(tmp_path):
    root = tmp_path / "root"
    request = ["cuda", "--site-packages", cuda_stand_ins(tmp_path / "site", 13), "--components", "cuda_driver"]

    def driver(*flags, **options):
        return sdk_json(*request, "--sysroot", root, *flags, **options)["components"]["cuda_driver"]["library"]

    stub = library(root / "opt/stubs/libcuda.so.1", "")
    assert driver(env={"LD_LIBRARY_PATH": stub.parent}) is None
    wsl = library(root / "usr/lib/wsl/lib/libcuda.so.1", "")
    assert driver() == str(wsl)
    assert driver("--driver", "stub") is None
    other = library(tmp_path / "other/libcuda.so.1", "")
    assert driver(env={"TRUEWHEEL_CUDA_DRIVER": other.parent}) == str(other)
    assert "no such file" in sdk(*request, "--driver", tmp_path / "gone", status=1).stderr
    assert "is not `libcuda.so.1`" in sdk(*request, "--driver", library(tmp_path / "libx.so", ""), status=1).stderr


def test_the_home_tree_follows_the_wheels_and_is_otherwise_left_alone(tmp_path):
    home = tmp_path / "home"
    request = ["cuda", "--site-packages", cuda_stand_ins(tmp_path / "old", 12, "runtime", "crt", "nvrtc")]
    sdk(*request, "--home", home)
    assert (home / "lib64/libnvrtc.so").samefile(tmp_path / "old/nvidia/cuda_nvrtc/lib/libnvrtc.so.12")
    before = snapshot(home)
    assert sdk_json(*request, "--home", home, env={"CUDA_HOME": home})["layout"] == "wheels"
    assert snapshot(home) == before

    write(home / "lib/mine.txt", "kept")
    sdk("cuda", "--site-packages", cuda_stand_ins(tmp_path / "new", 13), "--home", home)
    assert {path.name for path in (home / "lib").iterdir()} == {"libcudart.so", "libcudart.so.13", "mine.txt", "stubs"}
    assert (home / "version.txt").read_text() == "CUDA Version 13.2.7\n"


def test_the_home_tree_takes_neither_site_packages_nor_a_folder_in_use(tmp_path):
    site = cuda_stand_ins(tmp_path / "site", 13)
    (tmp_path / "alias").symlink_to(site)
    before = snapshot(tmp_path)
    for home, message in ((tmp_path / "alias/a/b", "never writes to"), (tmp_path, "is not empty")):
        assert message in sdk("cuda", "--site-packages", site, "--home", home, status=2).stderr
    assert snapshot(tmp_path) == before
