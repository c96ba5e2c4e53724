"""The rocm and therock images. They need root.

hipcc, lld, and the HIP, HSA and comgr libraries are Debian's real ones, laid out as AMD's would be. The libraries for
mathematics, their kernels, TheRock's wheels and MAGMA's source are stand-ins.
"""

import json
import shutil

import pytest
from support import pytorch
from support.containers import PINS, Buildah
from support.elf import dynamic
from support.gpu_sdks import write
from support.images import (
    build_image,
    finished_openblas,
    follow_the_guide,
    last_step_after,
    manywheel_in,
    tar_of,
    torch_project,
)
from support.releases import debian_files
from support.tool import run, truewheel
from support.wheels import make_wheel, members_of

pytestmark = pytest.mark.slow

TARGETS = ["gfx90a", "gfx1030"]
SETTINGS = {"PYTORCH_ROCM_ARCH": ";".join(TARGETS), "APT_PACKAGES": PINS["APT_PACKAGES"] + " hipcc"}
REAL = ["libamdhip64.so", "libhsa-runtime64.so", "libamd_comgr.so"]
COMPONENTS = ["rccl", "miopen", "hipblas", "hipblaslt", "hipfft", "hiprand", "hipsolver", "hipsparse"]
# AMD's hipcc links with lld. Debian's must be told to, and looks for its compiler in /usr.
HIPCC = '#!/bin/sh\nunset ROCM_PATH\nexec /usr/bin/hipcc -fuse-ld=lld -Wno-unused-command-line-argument "$@"\n'

# As in MAGMA, GPU_TARGET is filtered by a list, a script needs `python`, and the link records no search path.
MAGMA = {
    "make.inc-examples/make.inc.hip-gcc-openblas": "GPU_TARGET ?= gfx906\nFOPENMP = -fopenmp\n",
    "make.gen.hipMAGMA": "all:\n\tpython -c ''\n",
    "Makefile": """include make.inc
AMD_GFX := $(addprefix --offload-arch=,$(filter gfx906 gfx90a,$(GPU_TARGET)))
lib/libmagma.so:
\tmkdir lib
\thipcc -fPIC -shared $(FOPENMP) $(AMD_GFX) magma.cpp -L$(OPENBLASDIR)/lib -lopenblas -o $@
""",
    "include/magma.h": "int magma_sum(void);\n",
    "magma.cpp": """#include <hip/hip_runtime.h>
        extern "C" float cblas_sasum(int, const float*, int);
        __global__ void twice(float* x) { *x *= 2; }
        extern "C" int magma_sum() { float numbers[] = {3, -4}; return cblas_sasum(2, numbers, 1); }""",
}
HIP_MAJOR = """#define __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>
static int hip_major(void) { int version = 0; hipRuntimeGetVersion(&version); return version / 10000000; }
"""


def lay_out_sdk(root):
    debian = debian_files("libamdhip64-5", "libamdhip64-dev", "libhsa-runtime64-1", "libhsa-runtime-dev")
    comgr = debian_files("libamd-comgr2", "libamd-comgr-dev")
    names = [name for name in [*pytorch.ROCM, "librocm_smi64.so"] if name not in [*REAL, "libmagma.so"]]
    pytorch.stand_ins(root / "lib", *names)
    for name in REAL:
        for path in [*debian.glob(f"usr/lib/*/{name}*"), *comgr.glob(f"usr/lib/*/{name}*")]:
            shutil.copy(path, root / "lib", follow_symlinks=False)
    shutil.copytree(debian / "usr/include/hip", root / "include/hip")
    for name in COMPONENTS:
        write(root / "include" / name / f"{name}.h")
    write(root / "bin/hipcc", HIPCC).chmod(0o755)
    return root


@pytest.fixture(scope="module")
def rocm_sources(tmp_path_factory):
    top = tmp_path_factory.mktemp("rocm")
    sdk = lay_out_sdk(top / "sdk")
    write(sdk / ".info/version", PINS["ROCM_VERSION"])
    for folder in ["lib/rocblas/library", "lib/hipblaslt/library", "lib/hipsparselt/library", "share/miopen/db"]:
        for target in [*TARGETS, "gfx942"]:
            write(sdk / folder / f"kernels_{target}.dat", target)
    for name, text in MAGMA.items():
        write(top / "magma" / name, text)
    archives = {"rocm": tar_of(top / "sdk.tar", sdk), "magma": tar_of(top / "magma.tar", top / "magma")}
    return {"openblas": finished_openblas("amd64"), **archives}


@pytest.fixture(scope="module")
def rocm(rocm_sources):
    return build_image(Buildah(), "rocm", rocm_sources, **SETTINGS).stdout.strip()


def test_a_wheel_calls_hip_and_a_library_that_lld_linked_to_openblas(rocm, tmp_path):
    with Buildah().container(rocm, f"--volume={tmp_path}:/mnt") as shell:
        shell("cp $MAGMA_HOME/lib/libmagma.so /mnt")
    assert "LLD" in run("readelf", "-p", ".comment", tmp_path / "libmagma.so").stdout
    entries = dynamic(tmp_path / "libmagma.so")
    assert "libopenblas.so.0" in entries["NEEDED"] and "OpenBLAS" not in str(entries["RPATH"] + entries["RUNPATH"])

    source = HIP_MAJOR + "#include <magma.h>\nint value(void) { return 10 * hip_major() + magma_sum(); }"
    build = "cc -shared -fPIC -I$PYTHON_INCLUDE -I$MAGMA_HOME/include *.c -L$ROCM_HOME/lib -L$MAGMA_HOME/lib"
    project = torch_project(tmp_path, f"{build} -lamdhip64 -lmagma -o $MODULE", {"value.c": source})
    wheel = manywheel_in(Buildah(), rocm, project, 57)
    assert wheel.name.startswith("torch-2.16.0+rocm7.2-")
    members = set(members_of(wheel))
    assert {f"torch/lib/{name}" for name in ["libopenblas.so.0", "libnuma.so", *REAL]} <= members
    assert {name for name in members if "rocblas/library/" in name} == {
        f"torch/lib/rocblas/library/kernels_{target}.dat" for target in TARGETS
    }
    code = {
        entry["member"]: entry["amd"] for entry in json.loads(truewheel("show", "--json", wheel).stdout)["gpu_code"]
    }
    assert set(code["torch/lib/libmagma.so"]) == set(TARGETS)


def test_the_guides_command(rocm, tmp_path):
    build = "cc -shared -fPIC -I$PYTHON_INCLUDE *.c -L$ROCM_HOME/lib -lamdhip64 -o $MODULE"
    project = torch_project(tmp_path, build, {"value.c": HIP_MAJOR + "int value(void) { return hip_major(); }"})
    assert "torch/lib/libamdhip64.so" in members_of(follow_the_guide(Buildah(), "Build for ROCm", project))


def test_no_image_is_made_when_magma_lacks_a_target(rocm_sources):
    settings = {**SETTINGS, "MAGMA_OPTIONS": "AMD_GFX=--offload-arch=gfx90a"}
    errors = build_image(Buildah(), "rocm", rocm_sources, status=1, **settings).stderr
    assert "MAGMA has no code for gfx1030. It has: gfx90a" in errors


def test_hipcc_is_given_the_bases_toolset(rocm):
    with Buildah().container(rocm) as shell:
        assert "--gcc-toolchain=//usr" in shell("HIPCC_VERBOSE=1 hipcc --offload-arch=gfx90a --version").stdout


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ("rm /usr/lib/*/libnuma.so*", "libnuma.so.1"),
        ("rm $ROCM_HOME/include/rccl/rccl.h", "rccl"),
        ("rm /usr/lib/*/amdgcn/bitcode/*1030.bc", "does not compile"),
    ],
)
def test_the_last_step_of_rocm_can_fail(rocm, damage, cause):
    assert cause in last_step_after(Buildah(), rocm, damage)


# Like TheRock's `rocm-sdk`, it expands the devel package's archive beside the other packages.
ROCM_SDK = """import pathlib, sys, tarfile
def main():
    site = pathlib.Path(__file__).parent
    if sys.argv[1:] == ["init"]:
        tarfile.open(site / "rocm_sdk_devel/_devel.tar").extractall(site)
        (site / "rocm_sdk_devel/_devel.tar").unlink()
    else:
        print(site / "_rocm_sdk_devel")
"""


@pytest.fixture(scope="module")
def therock_wheels(tmp_path_factory):
    top = tmp_path_factory.mktemp("therock")
    version = PINS["THEROCK_VERSION"]
    devel = lay_out_sdk(top / "_rocm_sdk_devel")
    (devel / "lib/llvm/amdgcn").mkdir(parents=True)
    (devel / "lib/llvm/amdgcn/bitcode").symlink_to("/usr/lib/x86_64-linux-gnu/amdgcn/bitcode")
    packages = {
        "core": {"_rocm_sdk_core/lib/libamdhip64.so.5": devel / "lib/libamdhip64.so.5"},
        "libraries": {"_rocm_sdk_libraries/lib/librocblas.so": devel / "lib/librocblas.so"},
        "devel": {"rocm_sdk_devel/_devel.tar": tar_of(top / "_devel.tar", devel)},
        **{f"device-{target}": {} for target in [*TARGETS, "gfx942"]},
    }
    metadata = f"Metadata-Version: 2.1\nName: rocm\nVersion: {version}\n"
    for name, members in packages.items():
        make_wheel(top / "wheels", members, name=f"rocm_sdk_{name.replace('-', '_')}", version=version)
        condition = "" if name == "core" else f"; extra == '{name}'\nProvides-Extra: {name}"
        metadata += f"Requires-Dist: rocm-sdk-{name}=={version}{condition}\n"
    members = {
        "rocm_sdk.py": ROCM_SDK,
        f"rocm-{version}.dist-info/METADATA": metadata,
        f"rocm-{version}.dist-info/entry_points.txt": "[console_scripts]\nrocm-sdk = rocm_sdk:main\n",
    }
    make_wheel(top / "wheels", members, name="rocm", version=version)
    return top / "wheels"


@pytest.fixture(scope="module")
def therock(therock_wheels):
    wheels = tar_of(therock_wheels.with_suffix(".tar"), therock_wheels)
    sources = {"openblas": finished_openblas("amd64"), "therock": wheels}
    return build_image(Buildah(), "therock", sources, **SETTINGS).stdout.strip()


def test_a_wheel_takes_hip_from_therocks_wheels(therock, therock_wheels, tmp_path):
    with Buildah().container(therock) as shell:
        devices = shell("cd /opt/therock/site-packages; ls -d rocm_sdk_device_*").stdout
    assert "gfx1030" in devices and "gfx942" not in devices

    shutil.copytree(therock_wheels, tmp_path / "wheels")
    build = "cc -shared -fPIC -I$PYTHON_INCLUDE *.c -L$ROCM_HOME/lib -lamdhip64 -o $MODULE"
    project = torch_project(tmp_path, build, {"value.c": HIP_MAJOR + "int value(void) { return hip_major(); }"})
    wheel = manywheel_in(Buildah(), therock, project, 5, INSTALL_ARGUMENTS="--no-index --find-links /mnt/wheels")
    assert wheel.name.startswith("torch-2.16.0+rocm10.1-")
    assert not [name for name in members_of(wheel) if "amdhip64" in name]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [("rm $ROCM_HOME/include/miopen/miopen.h", "miopen"), ("rm /usr/lib/*/amdgcn/bitcode/*90a.bc", "does not compile")],
)
def test_the_last_step_of_therock_can_fail(therock, damage, cause):
    assert cause in last_step_after(Buildah(), therock, damage)
