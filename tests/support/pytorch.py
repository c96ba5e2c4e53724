"""Stand-ins for a PyTorch wheel and for the libraries of its builder images, and the way to run `repair_wheel`."""

import functools
import tempfile
from pathlib import Path

from support import elf
from support.declared import VALUE
from support.repairs import new_folder
from support.tool import PREFIX, run
from support.wheels import assert_record_is_right, make_wheel, only_wheel

REPAIR_WHEEL = PREFIX / "bin" / "repair_wheel"
MODULE, CORE = "torch/_C.so", "torch/lib/libtorch_cpu.so"
UNSET = dict.fromkeys(
    [
        *("USE_CUDA", "GPU_ARCH_TYPE", "GPU_ARCH_VERSION", "DESIRED_CUDA", "ROCM_HOME", "PYTORCH_ROCM_ARCH"),
        *("CUDA_HOME", "BUILD_BUNDLE_PTXAS", "USE_NVIDIA_PYPI_LIBS", "ACL_ROOT_DIR", "OpenBLAS_HOME", "AMDGPU_IDS"),
    ]
)
# What PyTorch's script takes from a classic ROCm.
ROCM = [
    f"lib{name}.so"
    for names in (
        "MIOpen amdhip64 hipblas hipfft hiprand hipsolver hipsparse hsa-runtime64 amd_comgr magma rccl rocblas rocfft",
        "amd_smi rocrand rocsolver rocsparse roctracer64 roctx64 hipblaslt hipsparselt hiprtc rocprofiler-sdk",
        "rocprofiler-register hsa-amd-aqlprofile64 rocm-core rocroller",
    )
    for name in names.split()
]
_COMPILERS = {"x86_64": "gcc", "aarch64": elf.AARCH64_CC}
_BLANK = "@" * 64


@functools.cache
def _template(arch):
    with tempfile.TemporaryDirectory() as folder:
        flags = ["-nostdlib", "-Wl,--build-id=none,-s"]
        return elf.library(Path(folder, "x"), VALUE, *flags, soname=_BLANK, cc=_COMPILERS[arch]).read_bytes()


def stand_ins(folder, *names, arch="x86_64"):
    """Libraries that have nothing but the real ones' names. Dozens are needed, so one compiled file is renamed."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        (folder / name).write_bytes(_template(arch).replace(_BLANK.encode(), name.encode().ljust(len(_BLANK), b"\0")))
    return [folder / name for name in names]


def stand_in_torch(folder, *needs, arch="x86_64", version="2.9.0", requires=(), more=()):
    """A wheel alone in its folder. Its core library links libgomp and `needs`; both members search the build tree."""
    build, options = new_folder(folder), {"cc": _COMPILERS[arch]}
    linked = stand_ins(build, "libgomp.so.1", *needs, arch=arch)
    core = elf.library(build / "libtorch_cpu.so", "", "-nostdlib", *linked, elf.rpath("/pytorch/build/lib"), **options)
    source = "void* PyInit__C(void) { return 0; }"
    module = elf.library(build / "_C.so", source, "-nostdlib", core, elf.rpath("$ORIGIN/old"), soname=False, **options)
    members = {MODULE: module, CORE: core, **dict(more)}
    tag = f"cp311-cp311-linux_{arch}"
    return make_wheel(new_folder(folder), members, name="torch", version=version, tag=tag, requires=requires)


def repair_wheel(wheel, folder, *flags, **variables):
    """Runs the command on the wheel's folder, and returns the one wheel that comes out."""
    output = new_folder(folder)
    run(REPAIR_WHEEL, wheel.parent, output, *flags, env={**UNSET, **variables})
    assert_record_is_right(only_wheel(output))
    return only_wheel(output)


def repair_wheel_fails(wheel, folder, *flags, status=1, **variables):
    """Asserts that nothing is written, and returns stderr."""
    output = new_folder(folder)
    result = run(REPAIR_WHEEL, wheel.parent, output, *flags, status=status, env={**UNSET, **variables})
    assert list(output.iterdir()) == []
    return result.stderr
