"""The members and search paths of every variant, with stand-in libraries where PyTorch's builder images have them.

The expected lists are those of PyTorch's repair_wheel.py; docs/reference/pytorch.md gives the differences.
"""

import pytest
from support import elf
from support.declared import added, codes, extracted, search_path
from support.gpu_sdks import write
from support.install import call, install
from support.pytorch import (
    CORE,
    MODULE,
    ROCM,
    UNSET,
    repair_wheel,
    repair_wheel_fails,
    stand_in_torch,
    stand_ins,
)
from support.tool import run

ACL = ["libarm_compute.so", "libarm_compute_graph.so"]
NVPL = [f"libnvpl_{part}_{kind}.so.0" for part in ("blas", "lapack") for kind in ("lp64_gomp", "core")]
CUDNN = ["", "_adv", "_cnn", "_graph", "_ops", "_heuristic", "_engines_precompiled", "_engines_runtime_compiled"]
FIRST_FOUR = [f"nvidia/{name}/lib" for name in ("cudnn", "nvshmem", "nccl", "cusparselt")]
CUDA_FOLDERS = {
    13: [*FIRST_FOUR, "nvidia/cu13/lib"],
    12: [
        *FIRST_FOUR,
        *(f"nvidia/{name}/lib" for name in ("cublas", "cuda_cupti", "cuda_nvrtc", "cuda_runtime", "cufft")),
        *("nvidia/cusolver/lib", "nvidia/cusparse/lib", "cusparselt/lib", "nvidia/nvtx/lib", "nvidia/cufile/lib"),
    ],
}
ROCM_SYSTEM = ["libnuma.so.1", "libelf.so.1", "libdw.so.1", "libtinfo.so.6"]
ROCM_DRM = ["libdrm.so.2", "libdrm_amdgpu.so.1"]
KERNEL_FOLDERS = ["lib/rocblas/library", "lib/hipblaslt/library", "lib/hipsparselt/library", "share/miopen/db"]
CLASSIC = {"GPU_ARCH_TYPE": "rocm", "GPU_ARCH_VERSION": "7.4", "PYTORCH_ROCM_ARCH": "gfx90a;gfx1100"}


def assert_variant(wheel, root, libraries=(), folders=(), *, files=(), tag="RPATH", **variables):
    """`folders` start at site-packages. Also asserts that `check` is content and that a second repair is idle."""
    scratch, flag = root.parent, f"--sysroot={root}"
    repaired = repair_wheel(wheel, scratch, flag, **variables)
    assert repaired.name == wheel.name.replace("linux", "manylinux_2_28")
    in_lib = [CORE, *(f"torch/lib/{name}" for name in ("libgomp.so.1", *libraries))]
    assert added(repaired) == {MODULE, *in_lib, *files}
    top = [*(f"$ORIGIN/../{folder}" for folder in folders), "$ORIGIN", "$ORIGIN/lib"]
    assert search_path(repaired, MODULE, scratch, tag) == top
    for member in in_lib:
        assert search_path(repaired, member, scratch, tag) == [*(f"$ORIGIN/../../{f}" for f in folders), "$ORIGIN"]
    assert codes(repaired) == set()
    assert repair_wheel(repaired, scratch, flag, **variables).read_bytes() == repaired.read_bytes()
    return repaired


def cuda_torch(folder, major, *needs, **options):
    requires = ["cuda-toolkit[cudart]", f"nvidia-nccl-cu{major}"]
    needs = [f"libcudart.so.{major}", "libnccl.so.2", "libcuda.so.1", *needs]
    return stand_in_torch(folder, *needs, requires=requires, **options)


@pytest.fixture
def arm_root(tmp_path):
    places = {
        "usr/lib64": ["libgomp.so.1", "libgfortran.so.5"],
        "acl/build": ACL,
        "opt/OpenBLAS/lib": ["libopenblas.so.0"],
        "usr/local/lib": NVPL,
    }
    for place, names in places.items():
        stand_ins(tmp_path / "root" / place, *names, arch="aarch64")
    return tmp_path / "root"


@pytest.fixture
def rocm_root(root):
    home = root / "opt/rocm"
    stand_ins(home / "lib", *(f"{name}.7" for name in (*ROCM, "librocm_smi64.so", "libhipfile.so")))
    stand_ins(root / "usr/lib64", *ROCM_SYSTEM)
    stand_ins(root / "opt/amdgpu/lib64", *ROCM_DRM)
    for folder in KERNEL_FOLDERS:
        for name in ("shared.txt", "gfx90a.dat", "gfx908.dat", "gfx1100.dat"):
            write(home / folder / name, name)
    write(home / "share/rccl/msccl-algorithms/allreduce.xml", "<algo/>")
    write(root / "opt/amdgpu/share/libdrm/amdgpu.ids", "1.0.0")
    return root


def test_cpu(tmp_path, root):
    repaired = assert_variant(stand_in_torch(tmp_path, version="2.9.0+cpu"), root, tag="RUNPATH")
    assert elf.dynamic(extracted(repaired, "torch/lib/libgomp.so.1", tmp_path))["SONAME"] == ["libgomp.so.1"]
    assert call(install(repaired, tmp_path / "site") / MODULE, hide=[root]) == 7


def test_cpu_aarch64(tmp_path, arm_root):
    wheel = stand_in_torch(tmp_path, arch="aarch64")
    libraries = ["libgfortran.so.5", *ACL, "libopenblas.so.0"]
    assert_variant(wheel, arm_root, libraries, tag="RUNPATH", GPU_ARCH_TYPE="cpu-aarch64")


@pytest.mark.parametrize(("major", "version"), [(12, "12.6"), (13, "13.0"), (12, ""), (13, "")])
def test_cuda_as_siblings(tmp_path, root, major, version):
    wheel = cuda_torch(tmp_path, major, version=f"2.9.0+cu{major}6")
    assert_variant(wheel, root, [], CUDA_FOLDERS[major], USE_CUDA=1, GPU_ARCH_VERSION=version)


@pytest.mark.parametrize("major", [12, 13])
def test_cuda_aarch64(tmp_path, arm_root, major):
    wheel, libraries = cuda_torch(tmp_path, major, arch="aarch64"), ["libgfortran.so.5", *ACL, *NVPL]
    assert_variant(wheel, arm_root, libraries, CUDA_FOLDERS[major], USE_CUDA=1, GPU_ARCH_VERSION=f"{major}.6-aarch64")


@pytest.mark.parametrize("major", [12, 13])
def test_cuda_bundled(tmp_path, root, major):
    linked = [f"libnvrtc.so.{major}", f"libcupti.so.{major}", "libcudnn.so.9"]
    toolkit = [f"libcudart.so.{major}", linked[0], f"libnvrtc-builtins.so.{major}.6", "libnccl.so.2"]
    toolkit += [f"libcudnn{part}.so.9" for part in CUDNN]
    cupti = [linked[1], "libnvperf_host.so"]
    stand_ins(root / "usr/local/cuda/lib64", *toolkit)
    stand_ins(root / "usr/local/cuda/extras/CUPTI/lib64", *cupti)
    wheel = cuda_torch(tmp_path, major, *linked)
    assert_variant(wheel, root, [*toolkit, *cupti], USE_CUDA=1, USE_NVIDIA_PYPI_LIBS=0)


def test_cuda_bundled_takes_the_parts_that_newer_releases_open(tmp_path, root):
    linked = ["libcudnn.so.9", "libnvshmem_host.so.3"]
    opened = ["libcudnn_engines_tensor_ir.so.9", "libcudnn_ext.so.9", "nvshmem_bootstrap_uid.so.3"]
    stand_ins(tmp_path / "cuda/lib64", *linked, *opened, "libnccl.so.2", *(f"libcudnn{part}.so.9" for part in CUDNN))
    variables = {"USE_CUDA": 1, "USE_NVIDIA_PYPI_LIBS": 0, "CUDA_HOME": tmp_path / "cuda"}
    repaired = repair_wheel(stand_in_torch(tmp_path, *linked), tmp_path, f"--sysroot={root}", **variables)
    assert {f"torch/lib/{name}" for name in opened} <= added(repaired)


def test_a_folder_that_upstreams_list_lacks_is_added_where_it_is_needed(tmp_path, root):
    wheel = stand_in_torch(tmp_path, "libcurand.so.10", requires=["nvidia-curand-cu12"])
    repaired = repair_wheel(wheel, tmp_path, f"--sysroot={root}", USE_CUDA=1, GPU_ARCH_VERSION="12.6")
    assert search_path(repaired, CORE, tmp_path)[-2:] == ["$ORIGIN", "$ORIGIN/../../nvidia/curand/lib"]


def test_cuda_bundled_needs_nccl_even_if_nothing_links_it(tmp_path, root):
    variables = {"USE_CUDA": 1, "USE_NVIDIA_PYPI_LIBS": 0, "CUDA_HOME": tmp_path}
    assert "libnccl.so.2" in repair_wheel_fails(stand_in_torch(tmp_path), tmp_path, f"--sysroot={root}", **variables)


def test_cuda_needs_the_wheels_that_it_links_in_its_requirements(tmp_path, root):
    wheel = stand_in_torch(tmp_path, "libcudart.so.13", "libnccl.so.2", requires=["cuda-toolkit[cudart]"])
    assert "nvidia-nccl-cu13" in repair_wheel_fails(wheel, tmp_path, f"--sysroot={root}", USE_CUDA=1)


@pytest.mark.parametrize(("linked", "version"), [(13, "12.6"), (14, "14.0")])
def test_a_cuda_version_that_contradicts_the_wheel_bundles_no_runtime(tmp_path, root, linked, version):
    stand_ins(root / "usr/lib64", f"libcudart.so.{linked}")
    wheel = stand_in_torch(tmp_path, f"libcudart.so.{linked}", requires=["cuda-toolkit[cudart]"])
    said = repair_wheel_fails(wheel, tmp_path, f"--sysroot={root}", USE_CUDA=1, GPU_ARCH_VERSION=version)
    assert "CUDA runtime" in said and "GPU_ARCH_VERSION" in said


def test_cuda_with_ptxas(tmp_path, root):
    wheel, variables = cuda_torch(tmp_path, 13), {"USE_CUDA": 1, "BUILD_BUNDLE_PTXAS": "ON"}
    variables["CUDA_HOME"] = tmp_path / "cuda"
    assert "torch/bin/ptxas" in repair_wheel_fails(wheel, tmp_path, f"--sysroot={root}", **variables)
    write(tmp_path / "cuda/bin/ptxas", "#!/bin/sh\nexit 5\n")
    repaired = assert_variant(wheel, root, [], CUDA_FOLDERS[13], files=["torch/bin/ptxas"], **variables)
    run(install(repaired, tmp_path / "site") / "torch/bin/ptxas", status=5)


def test_xpu(tmp_path, root):
    needs = ["libsycl.so.8", "libpti_view.so.0.10", "libze_loader.so.1"]
    wheel = stand_in_torch(tmp_path, *needs, version="2.9.0+xpu", requires=["intel-sycl-rt", "intel-pti"])
    repaired = assert_variant(wheel, root, [], ["../.."], GPU_ARCH_TYPE="xpu")
    stand_ins(tmp_path / "venv/lib", *needs)
    assert call(install(repaired, tmp_path / "venv/lib/python3.11/site-packages") / MODULE, hide=[root]) == 7


@pytest.mark.parametrize(
    ("version", "installed", "extra"),
    [("7.4", "7.4.0", []), ("7.2.1", "7.2.1", ["librocm_smi64.so"]), ("7.14", "7.14.0-12", ["libhipfile.so"])],
)
def test_rocm_classic(tmp_path, rocm_root, version, installed, extra):
    write(rocm_root / "opt/rocm/.info/version", installed + "\n")
    system = [*ROCM_SYSTEM, *ROCM_DRM]
    libraries = [*ROCM, *extra, *system, *(name.rsplit(".", 1)[0] for name in system)]
    files = [
        f"torch/{folder}/{name}" for folder in KERNEL_FOLDERS for name in ("shared.txt", "gfx90a.dat", "gfx1100.dat")
    ]
    files += ["torch/share/rccl/msccl-algorithms/allreduce.xml", "torch/share/libdrm/amdgpu.ids"]
    wheel = stand_in_torch(tmp_path, "libamdhip64.so.7", "libnuma.so.1", version=f"2.9.0+rocm{version}")
    repaired = assert_variant(wheel, rocm_root, libraries, files=files, **{**CLASSIC, "GPU_ARCH_VERSION": version})
    needed = elf.dynamic(extracted(repaired, CORE, tmp_path))["NEEDED"]
    assert needed == ["libgomp.so.1", "libamdhip64.so", "libnuma.so.1"]
    assert call(install(repaired, tmp_path / "site") / MODULE, hide=[rocm_root]) == 7


@pytest.mark.parametrize(("version", "has_numa"), [("7.14", True), ("", True), ("10.0", False), ("preview", False)])
def test_rocm_from_therock(tmp_path, root, version, has_numa):
    home = tmp_path / "site-packages/_rocm_sdk_devel"
    stand_ins(home / "lib/llvm/lib/x86_64-unknown-linux-gnu", "libomp.so")
    stand_ins(root / "usr/lib64", "libnuma.so.1")
    folders = ["_rocm_sdk_core/lib", "_rocm_sdk_core/lib/rocm_sysdeps/lib", "_rocm_sdk_libraries/lib"]
    folders += ["_rocm_sdk_core/lib/llvm/lib", "_rocm_sdk_core/lib/llvm/lib/x86_64-unknown-linux-gnu"]
    wheel = stand_in_torch(tmp_path, "libamdhip64.so.7", "librocblas.so.5", requires=["rocm[libraries]==7.14"])
    numa = ["libnuma.so.1", "libnuma.so"] if has_numa else []
    assert_variant(wheel, root, numa, folders, DESIRED_CUDA="rocm7.14", GPU_ARCH_VERSION=version, ROCM_HOME=home)


def test_rocm_from_therock_fails_without_libnuma(tmp_path, root):
    wheel = stand_in_torch(tmp_path, requires=["rocm[libraries]"])
    assert "libnuma.so.1" in repair_wheel_fails(wheel, tmp_path, f"--sysroot={root}", GPU_ARCH_TYPE="rocm")


@pytest.mark.parametrize(("cuda", "names"), [(0, ["libopenblas.so.0"]), (1, NVPL)])
def test_what_upstream_skips_silently_on_aarch64_is_required(tmp_path, cuda, names):
    stand_ins(tmp_path / "root/usr/lib64", "libgomp.so.1", arch="aarch64")
    wheel = stand_in_torch(tmp_path, arch="aarch64")
    said = repair_wheel_fails(wheel, tmp_path, "--sysroot", tmp_path / "root", USE_CUDA=cuda)
    assert [name for name in ("libgfortran.so.5", *ACL, *names) if f"`{name}`" not in said] == []


def test_what_upstream_skips_silently_for_rocm_is_required(tmp_path, root):
    variables = {**CLASSIC, "ROCM_HOME": tmp_path, "PYTORCH_ROCM_ARCH": "gfx942"}
    said = repair_wheel_fails(stand_in_torch(tmp_path), tmp_path, f"--sysroot={root}", **variables)
    wanted = [*ROCM, *ROCM_SYSTEM, *ROCM_DRM, *KERNEL_FOLDERS, "amdgpu.ids"]
    assert [name for name in wanted if f"{name}`" not in said] == []


@pytest.mark.parametrize(("targets", "fact"), [(None, "PYTORCH_ROCM_ARCH"), ("gfx90a;gfx942", "`gfx942`")])
def test_rocm_needs_kernels_for_every_target(tmp_path, rocm_root, targets, fact):
    variables = {**CLASSIC, "PYTORCH_ROCM_ARCH": targets}
    assert fact in repair_wheel_fails(stand_in_torch(tmp_path), tmp_path, f"--sysroot={rocm_root}", **variables)


def test_check_with_a_profile_fails_the_arm_wheel_that_lacks_acl(tmp_path):
    present = stand_ins(tmp_path, "libgomp.so.1", "libgfortran.so.5", "libopenblas.so.0", arch="aarch64")
    wheel = stand_in_torch(tmp_path, arch="aarch64", more={f"torch/lib/{path.name}": path for path in present})
    assert "declared-missing" in codes(wheel, "--profile=pytorch-cpu", env=UNSET) - codes(wheel)
