"""What docker/build tells the engine, and whether the pins are those of their sources."""

import re

import pytest
import tomllib
from packaging.requirements import Requirement
from support.cache import download, environment, site_packages
from support.containers import PINS
from support.gpu_sdks import write
from support.tool import REPO, run
from support.wheels import read_member

DOCKERFILE = (REPO / "docker/Dockerfile").read_text()


def build_arguments(folder, variant, machine="x86_64", **settings):
    """The `--build-arg`s, as a stand-in for the engine receives them."""
    write(folder / "engine", f'#!/bin/sh\nprintf "%s\\n" "$@" >{folder}/words').chmod(0o755)
    write(folder / "uname", f"#!/bin/sh\necho {machine}").chmod(0o755)
    options = ["--engine", folder / "engine", "--truewheel", write(folder / "truewheel.whl")]
    run(REPO / "docker/build", *options, variant, env={"PATH": f"{folder}:/usr/bin:/bin", **settings})
    return dict(re.findall(r"^--build-arg\n(\w+)=(.*)", (folder / "words").read_text(), re.MULTILINE))


def requirements(arguments):
    return {r.name: r for r in map(Requirement, arguments["PYTORCH_EXTRA_INSTALL_REQUIREMENTS"].split("|"))}


def test_the_dockerfile_gets_every_argument_that_it_declares(tmp_path):
    assert set(build_arguments(tmp_path, "cpu")) == set(re.findall(r"^ARG (\w+)", DOCKERFILE, re.MULTILINE))


def test_the_requirements_follow_the_versions(tmp_path):
    versions = {"CUDA_VERSION": "12.8", "CUDNN_VERSION": "9", "NCCL_VERSION": "master", "NVSHMEM_VERSION": "none"}
    wanted = requirements(build_arguments(tmp_path, "cuda", **versions))
    assert {name: str(requirement.specifier) for name, requirement in wanted.items()} == {
        "cuda-toolkit": "==12.8.*",
        "cuda-bindings": "==12.*",
        "nvidia-nccl-cu12": "",
        "nvidia-cudnn-cu12": "==9.*",
        "nvidia-cusparselt-cu12": "==" + PINS["CUSPARSELT_VERSION"],
    }
    versions = {"THEROCK_VERSION": "7.14.0", "PYTORCH_ROCM_ARCH": "gfx90a:xnack+;gfx90a:xnack-, gfx1201"}
    wanted = requirements(build_arguments(tmp_path, "therock", **versions))
    assert wanted == {"rocm": Requirement("rocm[libraries,device-gfx90a,device-gfx1201]==7.14.0")}


def test_what_would_be_derived_can_be_given(tmp_path):
    given = {"TORCH_CUDA_ARCH_LIST": "9.0+PTX", "PYTORCH_EXTRA_INSTALL_REQUIREMENTS": "a==1 | b; os_name == 'x'"}
    assert given.items() <= build_arguments(tmp_path, "cuda", **given).items()


@pytest.mark.slow
@pytest.mark.parametrize("machine", ["x86_64", "aarch64"])
def test_the_pins_are_those_of_torch(tmp_path, machine):
    options = ["--only-binary=:all:", "--python-version=3.11", f"--platform=manylinux_2_28_{machine}"]
    torch = download("torch==2.16.0", *options)
    metadata = read_member(torch, "torch-2.16.0.dist-info/METADATA").decode()
    theirs = {r.name: r for r in map(Requirement, re.findall(r"^Requires-Dist: (.*)", metadata, re.MULTILINE))}
    arguments = build_arguments(tmp_path, "cuda", machine)
    ours = requirements(arguments)
    for name in ["nccl", "cudnn", "cusparselt", "nvshmem"]:
        assert ours[f"nvidia-{name}-cu13"].specifier == theirs[f"nvidia-{name}-cu13"].specifier
    (toolkit,) = theirs["cuda-toolkit"].specifier
    assert toolkit.version in ours["cuda-toolkit"].specifier
    assert theirs["cuda-toolkit"].extras <= ours["cuda-toolkit"].extras

    flags = re.search(rb"-gencode;arch=[\w;=,-]+", read_member(torch, "torch/lib/libtorch_cuda.so"))[0].decode()
    assert re.findall(r"code=sm_(\d+)", flags) == arguments["TORCH_CUDA_ARCH_LIST"].replace(".", "").split(";")
    if machine == "aarch64":
        acl = read_member(torch, "torch/lib/libarm_compute.so")
        assert f"arm_compute_version={arguments['ACL_VERSION']} ".encode() in acl


@pytest.mark.slow
@pytest.mark.parametrize(("variant", "machine"), [("cpu", "x86_64"), ("aarch64", "aarch64")])
def test_the_base_is_cibuildwheels_and_has_the_workflows_interpreters(tmp_path, variant, machine):
    resources = site_packages(environment("cibuildwheel==4.4.0")) / "cibuildwheel/resources"
    image, tag = build_arguments(tmp_path, variant)["BASE_IMAGE"].split(":")
    assert re.search(rf"= {image}@\S+ +# {tag}$", (resources / "pinned_docker_images.cfg").read_text(), re.MULTILINE)

    known = tomllib.loads((resources / "build-platforms.toml").read_text())["linux"]["python_configurations"]
    workflow = (REPO / "examples/github-workflows/manywheel.yml").read_text()
    for python in re.search(r"default: (3\..*)", workflow)[1].split():
        assert f"cp{python.replace('.', '')}-manylinux_{machine}" in {entry["identifier"] for entry in known}
