"""`sdk cuda -- COMMAND` and its cached home, over stand-ins."""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.cache import site_packages
from support.cmake_project import PACKAGE
from support.elf import AARCH64_CC
from support.gpu_sdks import cuda_stand_ins, sdk, sdk_json, snapshot, toolkit_stand_in, write
from support.tool import TRUEWHEEL, run

WITH_NVCC = ("runtime", "crt", "nvcc", "nvvm", "cccl")
PRINT_VARIABLES = [sys.executable, "-c", "import json, os; print(json.dumps(dict(os.environ)))"]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "caches"))
    return tmp_path / "caches/truewheel"


@pytest.fixture
def site(tmp_path):
    site = cuda_stand_ins(tmp_path / "it's a site", 13, *WITH_NVCC)
    write(site / "nvidia/cu13/bin/nvcc", "#!/bin/sh\necho the wheel\n").chmod(0o755)
    return site


def variables_of(*flags, **options):
    return json.loads(sdk("cuda", *flags, "--", *PRINT_VARIABLES, **options).stdout)


def test_the_command_finds_the_wheels_by_every_usual_means(tmp_path, site, cache):
    seen = variables_of("--site-packages", site, env={"CUDA_PATH": "/gone", "CUDA_ROOT": "/gone"})
    (home,) = cache.iterdir()
    assert {seen[name] for name in ("CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDAToolkit_ROOT")} == {str(home)}
    assert sdk("cuda", "--site-packages", site, "--", "nvcc").stdout == "the wheel\n"
    write(tmp_path / "main.c", "#include <cuda.h>\nint main(void) { return cuInit(0); }")
    link = 'gcc main.c -I"$CUDA_HOME/include" -L"$CUDA_HOME/targets/x86_64-linux/lib" -lcudart -lcuda'
    sdk("cuda", "--site-packages", site, "--", "sh", "-c", link, cwd=tmp_path)


def test_the_build_can_run_what_it_made(tmp_path, site):
    write(tmp_path / "main.c", "#include <cuda_runtime.h>\nint main(void) { return cudart_value() + 40; }")
    build = 'gcc main.c -I"$CUDA_HOME/include" -L"$CUDA_HOME/lib64" -lcudart && ./a.out'
    other = toolkit_stand_in(tmp_path / "toolkit", 13) / "lib64"
    sdk(
        "cuda",
        "--site-packages",
        site,
        "--",
        "sh",
        "-c",
        build,
        cwd=tmp_path,
        env={"LD_LIBRARY_PATH": other},
        status=41,
    )


def test_the_command_is_run_as_a_shell_would_run_it(site):
    start = [TRUEWHEEL, "sdk", "cuda", "--from-wheels", "on", "--site-packages", site, "--"]
    words = ["--json", "a b", "$HOME", "--", ""]
    assert run(*start, "printf", "[%s]", *words).stdout == "".join(f"[{word}]" for word in words)
    assert run(*start, "cat", input="typed").stdout == "typed"
    run(*start, "sh", "-c", "exit 77", status=77)
    run(*start, "sh", "-c", "kill -TERM $$; sleep 5", status=-15)
    signals = ["grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"]
    assert run(*start, *signals).stdout == run(*signals).stdout
    for zone in ("Asia/Tokyo", None):
        assert variables_of("--site-packages", site, env={"TZ": zone}).get("TZ") == zone
    assert "cannot run `no-such-build`" in run(*start, "no-such-build", status=1).stderr


def test_nothing_runs_when_a_component_is_missing_or_the_usage_is_bad(tmp_path, site):
    command = ["--", "touch", tmp_path / "ran"]
    assert "pip install" in sdk("cuda", "--site-packages", site, "--components", "nvrtc", *command, status=1).stderr
    assert "cannot be combined" in sdk("cuda", "--site-packages", site, "--json", *command, status=2).stderr
    assert "must follow `--`" in sdk("cuda", "--site-packages", site, *command[1:], status=2).stderr
    assert "colon" in sdk("cuda", "--site-packages", site, "--home", tmp_path / "a:b", *command, status=1).stderr
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("program", ["python", "pip"])
def test_the_wheels_are_those_of_the_environment_that_the_command_is_from(tmp_path, program):
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "env")
    cuda_stand_ins(site_packages(tmp_path / "env"), 12)
    write(tmp_path / "env/bin/pip", "#!/bin/sh\n").chmod(0o755)
    assert "Using CUDA 12.2.7 (wheels)" in sdk("cuda", "--", tmp_path / "env/bin" / program, "--version").stderr


def test_a_build_that_would_get_no_nvcc_or_a_foreign_one_is_warned(tmp_path, site):
    assert "warning" not in sdk("cuda", "--site-packages", site, "--", "true").stderr
    request = ["cuda", "--site-packages", cuda_stand_ins(tmp_path / "headers", 13)]
    said = sdk(*request, "--", "true").stderr
    assert "may leave out its CUDA code" in said and 'pip install "cuda-toolkit[crt,nvcc,nvvm]==13.2.*"' in said
    request += ["--components", "cudart", "--", "true"]
    assert "warning" not in sdk(*request).stderr
    write(tmp_path / "other/nvcc", "#!/bin/sh\n").chmod(0o755)
    assert f"takes `{tmp_path}/other/nvcc`" in sdk(*request, env={"PATH": f"{tmp_path}/other:/usr/bin"}).stderr


def test_a_toolkit_is_its_own_home_and_its_python_does_not_displace_the_users(tmp_path, cache):
    toolkit = toolkit_stand_in(tmp_path / "toolkit", 12)
    write(toolkit / "bin/nvcc")
    seen = variables_of("--root", toolkit)
    assert seen["CUDA_HOME"] == str(toolkit) and seen["PATH"] == f"{toolkit}/bin:{os.environ['PATH']}"
    write(toolkit / "bin/python3")
    assert variables_of("--root", toolkit)["PATH"] == f"{os.environ['PATH']}:{toolkit}/bin"
    assert not cache.exists()


def test_a_toolkit_that_lacks_a_component_gives_way_to_the_wheels_also_for_a_search_inside(tmp_path, site):
    variables = {"CUDA_HOME": toolkit_stand_in(tmp_path / "toolkit", 13)}
    inner = ["env", f"CUDA_PATH={tmp_path}/toolkit", TRUEWHEEL, "sdk", "cuda", "--site-packages", site]
    result = sdk("cuda", "--site-packages", site, "--components", "nvcc", "--", *inner, env=variables)
    assert "is passed over, as it lacks `nvcc`" in result.stderr and "(wheels)" in result.stdout


def test_the_cmake_package_inside_the_command_finds_the_same_wheels(tmp_path):
    lines = ["cmake_minimum_required(VERSION 3.25)", "project(p C)", "find_package(TrueWheel CONFIG REQUIRED)"]
    write(tmp_path / "CMakeLists.txt", "\n".join([*lines, "truewheel_find_cuda(REQUIRED)"]))
    site = cuda_stand_ins(tmp_path / "other site", 12)
    configure = ["cmake", "-S", tmp_path, "-B", tmp_path / "build", f"-DTrueWheel_DIR={PACKAGE}"]
    assert f"Found CUDA 12.2.7 (wheels) in {site}" in sdk("cuda", "--site-packages", site, "--", *configure).stdout


def test_the_targets_folder_has_nvidias_name_for_arm_servers(tmp_path):
    site = cuda_stand_ins(tmp_path / "site", 13, cc=AARCH64_CC)
    sdk("cuda", "--site-packages", site, "--arch", "aarch64", "--home", tmp_path / "home")
    assert (tmp_path / "home/targets/sbsa-linux/lib/libcudart.so").samefile(site / "nvidia/cu13/lib/libcudart.so.13")


def test_many_processes_get_one_whole_home(site, cache):
    whole = 'cd "$CUDA_HOME" && test -e include/cuda.h && test -e version.txt && test -e lib64/stubs/libcuda.so && pwd'
    with ThreadPoolExecutor(12) as pool:
        results = pool.map(lambda _: sdk("cuda", "--site-packages", site, "--", "sh", "-c", whole).stdout, range(12))
    assert set(results) == {f"{home}\n" for home in cache.iterdir()}
    assert len(list(cache.iterdir())) == 1


def test_a_cached_home_is_left_alone_until_it_is_damaged_and_outlives_new_wheels(site):
    request = ["cuda", "--site-packages", site, "--prepare"]
    home = Path(sdk_json(*request)["home"])
    before = snapshot(home)
    assert sdk_json(*request, "--components", "nvcc")["home"] == str(home)
    cuda_stand_ins(site, 13, "nvrtc")
    newer = Path(sdk_json(*request)["home"])
    assert newer != home and snapshot(home) == before
    for removed in ("include/nvrtc.h", ".truewheel-tree"):
        (newer / removed).unlink()
        assert Path(sdk_json(*request)["home"], removed).exists()


def test_a_user_without_a_home_gets_a_private_cache(tmp_path, site):
    request = ["cuda", "--site-packages", site, "--prepare"]
    homeless = {"XDG_CACHE_HOME": None, "HOME": write(tmp_path / "file"), "TMPDIR": tmp_path}
    private = tmp_path / f"truewheel-{os.geteuid()}"
    assert Path(sdk_json(*request, env=homeless)["home"]).parent == private
    private.chmod(0o777)
    error = sdk(*request, env=homeless, status=1).stderr
    assert "not a folder of this user's alone" in error and "TRUEWHEEL_CACHE_DIR" in error
    chosen = sdk_json(*request, env={**homeless, "TRUEWHEEL_CACHE_DIR": tmp_path / "mine"})
    assert Path(chosen["home"]).parent == tmp_path / "mine"
