"""Symbol binding and import order on wheels from PyPI. Where there is an error, a real import confirms it."""

import sys
from pathlib import Path

import pytest
from support.cache import download, environment, site_packages
from support.declared import findings
from support.importing import calling, cxx_object, module, portable_wheel, unpacked
from support.repairs import EXTENSION
from support.tool import run

from bench import inputs

pytestmark = pytest.mark.slow

POPULAR = (Path(__file__).parent / "popular_wheels.txt").read_text().splitlines()[1:]
NEW_ENOUGH = {
    "manylinux": ["2_39", "2_35", "2_34", "2_31", "2_28", "2_27", "2_26", "2_24", "2_17"],
    "musllinux": ["1_2", "1_1"],
}
ABOUT_IMPORTS = {"symbol-missing", "static-tls", "python-abi", "torch-unpinned", "cuda-majors", "unloadable"}
OWN_PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"


def published(requirement, family="manylinux", architecture="x86_64", python=OWN_PYTHON):
    platforms = [f"{family}_{version}" for version in NEW_ENOUGH[family]] + ["manylinux2014"] * (family == "manylinux")
    options = (f"--platform={platform}_{architecture}" for platform in platforms)
    return download(requirement, "--only-binary=:all:", f"--python-version={python}", *options)


def with_code(found, *codes):
    return [finding for finding in found if finding["code"] in codes]


@pytest.fixture(scope="module")
def torch():
    return environment(inputs.TORCH)


def loaded_after_torch(torch, library):
    code = "import sys, torch; torch.ops.load_library(sys.argv[1])"
    return run(torch / "bin/python", "-c", code, library, status=None)


@pytest.mark.parametrize("line", POPULAR)
def test_a_popular_wheel_has_no_fault(line):
    family, architecture, requirement = line.split()
    assert with_code(findings(published(requirement, family, architecture, "3.12")), *ABOUT_IMPORTS) == []


def test_the_torchvision_of_this_torch_has_no_error_about_its_binaries(torch, tmp_path):
    wheel = published("torchvision==0.29.2")
    assert loaded_after_torch(torch, unpacked(tmp_path, wheel) / "torchvision/_C_stable.so").returncode == 0
    for flags in (["--site-packages", site_packages(torch)], ["--with", inputs.published_torch()]):
        found = findings(wheel, *flags)
        assert {finding["code"] for finding in found if finding["severity"] == "error"} == {"metadata-mismatch"}
        assert "importing `torch` loads it first" in with_code(found, "import-order")[0]["message"]


def test_an_older_torchvision_fails_on_the_loaders_symbol(torch, tmp_path):
    wheel = published("torchvision==0.23.0")
    failure = loaded_after_torch(torch, unpacked(tmp_path, wheel) / "torchvision/image.so").stderr
    name = run("c++filt", failure.split("undefined symbol: ")[1].split()[0]).stdout.split("(")[0]
    missing = with_code(findings(wheel, "--site-packages", site_packages(torch)), "symbol-missing")
    assert any(f"`torchvision/image.so` uses `{name}(" in finding["message"] for finding in missing)


@pytest.mark.parametrize("abi", [0, 1])
def test_the_old_string_abi_is_diagnosed(abi, torch, tmp_path):
    package = site_packages(torch) / "torch"
    source = '#include <c10/util/Exception.h>\nvoid check(int n) { TORCH_CHECK(n > 0, "it is ", n); }'
    flags = ["-std=c++20", f"-I{package / 'include'}", f"-D_GLIBCXX_USE_CXX11_ABI={abi}"]
    ext = module(
        tmp_path / "_ext.so", "", cxx_object(tmp_path / "a.o", source, *flags), package / "lib/libc10.so", "-lstdc++"
    )
    wheel = portable_wheel(tmp_path, {"demo/__init__.py": "import torch", EXTENSION: ext}, requires=[inputs.TORCH])
    assert (loaded_after_torch(torch, ext).returncode == 0) == bool(abi)
    errors = [
        finding for finding in findings(wheel, "--site-packages", package.parent) if finding["severity"] == "error"
    ]
    assert bool(errors) != bool(abi)
    assert all("has only for the other `std::string` ABI" in error["message"] for error in errors)


@pytest.mark.parametrize(
    ("linked", "symbol", "expected"),
    [
        ("torch/lib/libc10.so", "_ZN2at15get_num_threadsEv", "symbol-missing"),
        ("nvidia/cu13/lib/libcusolver.so.12", "cusolverDnCreate", "import-order"),
    ],
)
def test_what_importing_torch_loads_and_what_it_keeps_local(linked, symbol, expected, torch, tmp_path):
    ext = module(tmp_path / "_ext.so", calling(symbol), site_packages(torch) / linked)
    wheel = portable_wheel(tmp_path, {"demo/__init__.py": "import torch", EXTENSION: ext}, requires=[inputs.TORCH])
    assert (loaded_after_torch(torch, ext).returncode == 0) == (expected == "import-order")
    found = findings(wheel, "--site-packages", site_packages(torch))
    assert with_code(found, expected)
    assert any(finding["severity"] != "note" for finding in found) == (expected == "symbol-missing")


def test_mkls_kernels_find_their_opener_loaded():
    found = findings(published("mkl==2026.2.2"))
    assert with_code(found, "library-unreachable", *ABOUT_IMPORTS) == []
    assert len(with_code(found, "import-order")) == 11
