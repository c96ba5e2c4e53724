"""PyPI's CUDA torch wheel, taken back to before its repair, through `repair_wheel`."""

import json
import sys
import zipfile
from pathlib import Path

import pytest
from support import elf
from support.cache import cached, environment, site_packages
from support.declared import extracted, findings
from support.gpu_sdks import without_toolkit
from support.install import hidden, install
from support.pytorch import repair_wheel, repair_wheel_fails
from support.tool import PATCHELF, run
from support.wheels import record_hash

from bench import archives, inputs

pytestmark = pytest.mark.slow

GOMP = "torch/lib/libgomp.so.1"
CUDA = {"USE_CUDA": 1, "GPU_ARCH_TYPE": "cuda", "GPU_ARCH_VERSION": "13.2"}
SYSTEM_GOMP = list(Path("/usr/lib").glob("*/libgomp.so*"))
USES_TORCH = """
import ctypes, json, sys
# torch's own fallback would preload NVIDIA's libraries, so the loader is asked first.
ctypes.CDLL(sys.argv[1] + "/torch/lib/libtorch_cuda_linalg.so")
import torch
ctypes.CDLL("libgomp.so.1")  # As any other package that uses OpenMP would.
torch.set_num_threads(2)
product = torch.full((300, 300), 2.0) @ torch.full((300, 300), 3.0)
mapped = {line.split()[-1] for line in open("/proc/self/maps") if "omp" in line.rpartition("/")[2]}
print(json.dumps([product.unique().tolist(), ctypes.CDLL("libgomp.so.1").omp_get_max_threads(), sorted(mapped)]))
"""


def without_search_paths(archive, folder):
    """The new bytes of each binary that had one."""
    edited, path = {}, folder / "binary"
    for name in archive.namelist():
        with archive.open(name) as member:
            if member.read(4) != b"\x7fELF" or name == GOMP:
                continue
        path.write_bytes(archive.read(name))
        if any(elf.dynamic(path)[tag] for tag in ("RPATH", "RUNPATH")):
            run(PATCHELF, "--remove-rpath", path)
            edited[name] = path.read_bytes()
    path.unlink()
    return edited


@pytest.fixture(scope="module")
def unrepaired():
    published = inputs.published_torch()
    name = published.name.replace(inputs.TORCH_PLATFORM, "linux_x86_64")
    info = "-".join(name.split("-")[:2]) + ".dist-info"

    def make(folder):
        with zipfile.ZipFile(published) as archive:
            new = without_search_paths(archive, folder)
            new[f"{info}/WHEEL"] = archive.read(f"{info}/WHEEL").replace(
                inputs.TORCH_PLATFORM.encode(), b"linux_x86_64"
            )
            rows = archive.read(f"{info}/RECORD").decode().splitlines()
        rows = [row for row in rows if row.split(",")[0] not in (GOMP, *new)]
        rows += [f"{member},{record_hash(data)},{len(data)}" for member, data in new.items()]
        archives.rewrite(published, folder / name, [GOMP], {**new, f"{info}/RECORD": "\n".join(rows).encode()})

    return cached(f"torch without search paths {inputs.TORCH_SHA256}", make) / name


def test_it_imports_beside_nvidias_wheels_multiplies_and_loads_one_openmp_runtime(unrepaired, tmp_path):
    nvidia = site_packages(environment(inputs.TORCH))
    flags = ["--include", extracted(inputs.published_torch(), GOMP, tmp_path), "--site-packages", nvidia]
    repaired = repair_wheel(unrepaired, tmp_path, *flags, **CUDA)
    assert repaired.name == inputs.published_torch().name

    site = install(repaired, tmp_path / "site")
    for path in nvidia.iterdir():
        if not (site / path.name).exists():
            (site / path.name).symlink_to(path)
    python = [*without_toolkit(), *hidden(*SYSTEM_GOMP, nvidia / "torch")[4:], sys.executable, "-S", "-B"]
    printed = run(*python, "-c", USES_TORCH, site, env={"PYTHONPATH": site}).stdout
    assert json.loads(printed) == [[1800.0], 2, [str(site / GOMP)]]
    assert "not found" not in run("ldd", site / "torch/bin/torch_shm_manager").stdout

    # Upstream's entries are right for torch/lib, and one level too high for torch/.
    for library in (nvidia / "torch/lib").glob("*.so*"):
        assert elf.dynamic(site / "torch/lib" / library.name)["RPATH"] == elf.dynamic(library)["RPATH"]
    for module in (nvidia / "torch").glob("*.so"):
        (theirs,) = elf.dynamic(module)["RPATH"]
        assert elf.dynamic(site / "torch" / module.name)["RPATH"] == [theirs.replace("/../../", "/../")]

    assert [finding for finding in findings(repaired, *flags[2:]) if finding["severity"] == "error"] == []
    assert repair_wheel(repaired, tmp_path, *flags, **CUDA).read_bytes() == repaired.read_bytes()


def test_debians_libgomp_is_refused_by_name_unless_the_tag_is_newer(unrepaired, tmp_path):
    said = repair_wheel_fails(unrepaired, tmp_path, status=2, **CUDA)
    assert all(fact in said[said.index("error:") :] for fact in ("libgomp.so.1", "GLIBC_2.34", "manylinux_2_28_x86_64"))
    repaired = repair_wheel(unrepaired, tmp_path, "--plat=manylinux_2_36_x86_64", **CUDA)
    assert repaired.name.endswith("-manylinux_2_36_x86_64.whl")
