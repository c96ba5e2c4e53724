"""Two CUDA major versions in one process. The real loader's list of mapped files is the judge."""

import re
import sys

import pytest
from support import elf
from support.abi import binary, cuda_library, torch_site, two_cuda_majors, unpacked, wheel_of
from support.declared import findings
from support.tool import run


def warnings(wheel, *flags):
    return [finding["message"] for finding in findings(wheel, *flags) if finding["code"] == "cuda-majors"]


def with_libraries(folder, member, names, *flags):
    libraries = [cuda_library(folder, name) for name in names]
    file = binary(folder, *libraries, *flags, elf.rpath("$ORIGIN:$ORIGIN/../torch/lib"))
    return {member: file, **{f"demo/{library.name}": library for library in libraries}}


def test_one_file_that_links_both(tmp_path):
    (message,) = warnings(two_cuda_majors(tmp_path))
    assert "`libcudart.so.12`" in message and "`libcublas.so.13`" in message


@pytest.mark.parametrize(
    "other, is_mixed",
    [
        *((name, False) for name in ("libcufft.so.12", "libcusparse.so.12", "libcudnn.so.9", "libcupti.so.2025.1.1")),
        *((name, True) for name in ("libcudart-1a2b3c4d.so.11.0", "libnvjpeg.8dd2b5e6.so.12", "libnvrtc.so.11.2")),
    ],
)
def test_only_some_names_prove_a_major(tmp_path, other, is_mixed):
    wheel = wheel_of(tmp_path, "py3-none", with_libraries(tmp_path, "demo/_ext.so", ["libcudart.so.13", other]))
    assert bool(warnings(wheel)) == is_mixed


@pytest.mark.parametrize("major", [12, 13])
def test_an_extension_that_links_torch(tmp_path, major):
    site, core = torch_site(tmp_path, cuda=13)
    members = with_libraries(tmp_path, "demo/_ext.so", [f"libcudart.so.{major}"], core)
    wheel = wheel_of(tmp_path, "py3-none", members, requires=["torch"])
    found = warnings(wheel, f"--site-packages={site}")
    script = "import ctypes; ctypes.CDLL('demo/_ext.so'); print(open('/proc/self/maps').read())"
    mapped = run(sys.executable, "-c", script, cwd=unpacked(wheel, site)).stdout
    assert len(found) == len(set(re.findall(r"libcudart\.so\.\d+", mapped))) - 1 == 13 - major


@pytest.mark.parametrize("source, is_mixed", [("import torch\nfrom . import _ext\n", True), ("", False)])
def test_an_extension_whose_package_imports_torch(tmp_path, source, is_mixed):
    members = {**with_libraries(tmp_path, "demo/_ext.so", ["libcudart.so.12"]), "demo/__init__.py": source}
    wheel = wheel_of(tmp_path, "py3-none", members, requires=["torch"])
    assert bool(warnings(wheel, f"--site-packages={torch_site(tmp_path, cuda=13)[0]}")) == is_mixed


def test_one_build_for_each_major_is_not_blamed(tmp_path):
    site, core = torch_site(tmp_path, cuda=13)
    members = {"demo/__init__.py": "import torch\n"}
    for major in (12, 13):
        members |= with_libraries(tmp_path, f"demo/libops_cuda{major}.so", [f"libcudart.so.{major}"], core)
    assert not warnings(wheel_of(tmp_path, "py3-none", members, requires=["torch"]), f"--site-packages={site}")
