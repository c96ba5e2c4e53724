"""The builder images, made by buildah on Debian in place of manylinux. These need root."""

import json
import re

import pytest
from support import pytorch
from support.builders import archive_of, debian_root, make_project
from support.elf import library
from support.releases import debian_source, release_wheel
from support.tool import CACHE, REPO, run
from support.wheels import members_of, only_wheel

pytestmark = pytest.mark.slow

STORE = CACHE / "containers"
BUILDAH = {"CONTAINERS_STORAGE_CONF": STORE / "storage.conf", "BUILDAH_ISOLATION": "chroot", "BUILDAH_LAYERS": "true"}
# One precision and no kernels. Debian's source has no LAPACK.
NARROW_OPENBLAS = "DYNAMIC_ARCH=0 TARGET=GENERIC NO_LAPACK=1 BUILD_SINGLE=1 COMMON_OPT=-O0"


def buildah(*arguments):
    return run("buildah", *arguments, env=BUILDAH).stdout.strip()


@pytest.fixture(scope="module")
def base():
    """The store is kept, so that later runs reuse its layers."""
    STORE.mkdir(parents=True, exist_ok=True)
    settings = {"driver": "overlay", "graphroot": str(STORE / "graph"), "runroot": str(STORE / "run")}
    (STORE / "storage.conf").write_text(
        "[storage]\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in settings.items())
    )
    container = buildah("from", "scratch")
    buildah("add", container, debian_root("--variant=apt", "--include=python3-build,python3-setuptools,python3-wheel"))
    buildah("commit", "--quiet", "--rm", "--timestamp=0", container, "localhost/base")
    return "localhost/base"


def build_image(base, variant, *sources, status=0, **settings):
    sources = [f"openblas={debian_source('openblas')}", *sources]
    command = [REPO / "docker/build", "--engine", "buildah", "--base", base, "--truewheel", release_wheel("manylinux")]
    command += [word for source in sources for word in ["--source", source]]
    return run(*command, variant, env={**BUILDAH, "OPENBLAS_OPTIONS": NARROW_OPENBLAS, **settings}, status=status)


def manywheel_in(image, project, value):
    container = buildah("from", "--pull-never", image)
    test = f"TEST_COMMAND=python -c 'import torch; assert torch.value == {value}'"
    settings = ["DESIRED_PYTHON=3.11", "BUILD_VERSION=2.9.0", "BUILD_ARGUMENTS=--no-isolation", test]
    mounts = ["--volume", f"{project.parent}:/mnt", "--volume", f"{REPO}/ci:/ci:ro", "--workingdir", "/mnt"]
    try:
        buildah("run", *mounts, container, "env", *settings, "/ci/manywheel", project.name)
    finally:
        buildah("rm", container)
    return only_wheel(project.parent / "wheelhouse")


def test_the_cpu_image_builds_a_wheel(base, tmp_path):
    image = build_image(base, "cpu").stdout.strip()
    source = "#include <cblas.h>\nint value(void) { return cblas_sasum(2, (float[]){3, -4}, 1); }"
    project = make_project(tmp_path / "project", source, "-lopenblas")
    wheel = manywheel_in(image, project, 7)
    assert wheel.name.startswith("torch-2.9.0+cpu-cp311-cp311-manylinux")
    assert {"torch/lib/libopenblas.so.0", "torch/lib/libgomp.so.1"} <= set(members_of(wheel))


@pytest.fixture(scope="module")
def rocm(tmp_path_factory):
    """Stand-ins for the ROCm SDK and MAGMA, as sources for docker/build."""
    top = tmp_path_factory.mktemp("rocm")
    names = [*pytorch.ROCM, "libhipfile.so", "librocm_smi64.so"]
    files = {f"lib/{name}": library(top / name, "int hip(void) { return 64; }") for name in names}
    magma = archive_of(top / "magma.tar", {"lib/libmagma.so": files.pop("lib/libmagma.so"), "include/magma.h": ""})
    for folder in ["lib/rocblas/library", "lib/hipblaslt/library", "lib/hipsparselt/library", "share/miopen/db"]:
        files |= {f"{folder}/kernels_{target}.dat": target for target in ["gfx942", "gfx1100"]}
    return [f"rocm={archive_of(top / 'sdk.tar', {**files, '.info/version': '7.1.0'})}", f"magma={magma}"]


ROCM = {"ROCM_VERSION": "7.1", "PYTORCH_ROCM_ARCH": "gfx942"}


def test_the_rocm_image_builds_a_wheel(base, rocm, tmp_path):
    image = build_image(base, "rocm", *rocm, **ROCM).stdout.strip()
    source = "int hip(void); int value(void) { return hip(); }"
    wheel = manywheel_in(image, make_project(tmp_path / "project", source, "-L/opt/rocm/lib", "-lamdhip64"), 64)
    assert wheel.name.startswith("torch-2.9.0+rocm7.1-")
    assert {"torch/lib/libnuma.so", "torch/lib/rocblas/library/kernels_gfx942.dat"} <= set(members_of(wheel))


def test_a_rocm_image_without_libnuma_fails_its_last_step(base, rocm, tmp_path):
    image = build_image(base, "rocm", *rocm, **ROCM).stdout.strip()
    last_step = (REPO / "docker/Dockerfile").read_text().splitlines()[-1]
    (tmp_path / "Dockerfile").write_text(f"FROM {image}\nRUN dpkg --purge numactl libnuma-dev libnuma1\n{last_step}\n")
    errors = run("buildah", "build", "--pull-never", tmp_path, env=BUILDAH, status=1).stderr
    assert 'STEP "RUN truewheel profile check pytorch-rocm"' in errors
    assert set(re.findall(r"\blib[\w-]+\.so\.\d+", errors)) == {"libnuma.so.1"}


def test_the_cuda_image_builds(base, tmp_path):
    """With stand-ins for the toolkit and NCCL."""
    cuda = archive_of(tmp_path / "cuda.tar", {"bin/nvcc": "#!/bin/sh\necho release 13.1, V13.1\n", "version.json": ""})
    nccl = {"include/nccl.h": "", "lib/libnccl.so.2": library(tmp_path / "libnccl.so.2", "int nccl;")}
    sources = [f"cuda={cuda}", f"nccl={archive_of(tmp_path / 'nccl.tar', nccl)}"]
    container = buildah("from", "--pull-never", build_image(base, "cuda", *sources, CUDA_VERSION="13.1").stdout.strip())
    script = "echo $GPU_ARCH_VERSION; USE_NVIDIA_PYPI_LIBS=0 truewheel profile check pytorch-cuda >&2"
    assert buildah("run", container, "sh", "-c", script) == "13.1"
    buildah("rm", container)
