"""Makes the builder images on Debian, in place of manylinux, and builds a stand-in for PyTorch in them."""

import os
import shutil
import tarfile

from support.builders import MODULE
from support.cache import cached
from support.containers import PINS
from support.gpu_sdks import write
from support.releases import debian_files, release_wheel
from support.tool import REPO, run
from support.transcripts import follow, steps_of
from support.wheels import only_wheel

# The images' own packages are in the base already, since apt is slow under qemu.
BASE_PACKAGES = [*PINS["APT_PACKAGES"].split(), "python3-build", "python3-setuptools", "python3-wheel", "cmake"]
ARCHITECTURES = {"amd64": "x86_64", "arm64": "aarch64"}

SETUP = """import os, subprocess, sysconfig, setuptools
from setuptools.command.build_ext import build_ext

class Build(build_ext):
    def build_extension(self, extension):
        module = os.path.abspath(self.get_ext_fullpath(extension.name))
        os.makedirs(os.path.dirname(module), exist_ok=True)
        variables = {**os.environ, "MODULE": module, "PYTHON_INCLUDE": sysconfig.get_path("include")}
        subprocess.run(["sh", "-e", "build.sh"], env=variables, check=True)

setuptools.setup(
    name="torch",
    version=os.environ["BUILD_VERSION"],
    packages=["torch"],
    install_requires=list(filter(None, os.environ.get("PYTORCH_EXTRA_INSTALL_REQUIREMENTS", "").split("|"))),
    ext_modules=[setuptools.Extension("torch._C", [])],
    cmdclass={"build_ext": Build},
)
"""
CMAKE_BUILD = "cmake -B out -DPYTHON_INCLUDE=$PYTHON_INCLUDE; cmake --build out; cp out/lib_C.so $MODULE"


def torch_project(folder, build, files):
    """The shell command `build` makes $MODULE of module.c and `files`, which define `int value(void)`."""
    files = {
        "setup.py": SETUP,
        "build.sh": build,
        "module.c": MODULE % "int value(void);",
        "torch/__init__.py": "from ._C import value\n",
        **files,
    }
    for name, text in files.items():
        (folder / "project" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "project" / name).write_text(text)
    return folder / "project"


def build_image(buildah, variant, sources, status=0, **settings):
    """Runs docker/build. `sources` maps the names of steps to their archives."""
    command = [REPO / "docker/build", "--engine", "buildah", "--base", buildah.base(*BASE_PACKAGES)]
    command += ["--truewheel", release_wheel("manylinux", ARCHITECTURES[buildah.port])]
    command += [word for name, archive in sources.items() for word in ["--source", f"{name}={archive}"]]
    return buildah.command(*command, variant, "--", "--layers", "--force-rm", env=settings, status=status)


def manywheel_in(buildah, image, project, value, **settings):
    """Runs ci/manywheel as the workflows do: as the owner of the checkout, whom the image does not know."""
    run("chown", "-R", "1001:1001", project.parent)
    options = ["--user=1001:1001", f"--volume={project.parent}:/mnt", f"--volume={REPO}/ci:/ci:ro", "--workingdir=/mnt"]
    with buildah.container(image, *options) as shell:
        shell(
            f"/ci/manywheel {project.name}",
            HOME="/tmp",
            DESIRED_PYTHON="3.11",
            BUILD_VERSION="2.16.0",
            BUILD_ARGUMENTS="--no-isolation",
            TEST_COMMAND=f"python -c 'import torch; assert torch.value == {value}, torch.value'",
            **settings,
        )
    return only_wheel(project.parent / "wheelhouse")


# A stand-in for `docker run`, with only the options that the guide uses. The image has no network to fetch setuptools.
DOCKER = """#!/bin/bash -eu
options=() variables=(BUILD_ARGUMENTS=--no-isolation)
[[ $1 == run && $2 == --rm ]] && shift 2
while [[ $1 == --* ]]; do
  if [[ $1 == --env ]]; then variables+=("$2"); else options+=("${1/workdir/workingdir}" "$2"); fi
  shift 2
done
container=$(buildah from --pull-never "$1")
trap 'buildah rm "$container" >/dev/null' EXIT
buildah run "${options[@]}" "$container" env "${variables[@]}" "${@:2}"
"""


def follow_the_guide(buildah, section, project):
    """Runs one section of the guide to pipelines, in an image that `build_image` has made."""
    shutil.copytree(REPO / "ci", project / "ci")
    write(project.parent / "tools/docker", DOCKER).chmod(0o755)
    variables = buildah.variables | {"PATH": f"{project.parent}/tools:{os.environ['PATH']}"}
    start = [*buildah.enter, "env", f"--chdir={project}"]  # Entering a mount namespace leads to its root.
    follow(steps_of("docs/guides/manywheel.md", section), project, env=variables, start=start)
    return only_wheel(project / "wheelhouse")


def last_step_after(buildah, image, damage):
    """Damages a container of the image with a shell command, and returns what its last step says as it fails."""
    history = buildah(
        "inspect", "--type=image", "--format={{range .OCIv1.History}}{{println .CreatedBy}}{{end}}", image
    )
    step = history.stdout.strip().splitlines()[-1].partition("/bin/sh -c ")[2]
    assert "check.sh" in step
    with buildah.container(image) as shell:
        shell(damage)
        return shell(step, status=1).stderr


def finished_openblas(port):
    """Debian's build of OpenBLAS, as an archive for the `openblas` step."""

    def make(folder):
        root = debian_files(f"libopenblas0-openmp:{port}", f"libopenblas-openmp-dev:{port}")
        multiarch = f"{ARCHITECTURES[port]}-linux-gnu/openblas-openmp"
        with tarfile.open(folder / "openblas.tar", "w", dereference=True) as archive:
            archive.add(root / "usr/include" / multiarch, "include")
            archive.add(root / "usr/lib" / multiarch / "libopenblas.so.0", "lib/libopenblas.so.0")

    return cached(f"finished openblas {port}", make) / "openblas.tar"


def tar_of(path, folder):
    """An archive whose bytes depend only on the folder's files, so that a step which reads it is not repeated."""
    run("tar", "--create", "--sort=name", "--mtime=@0", "--file", path, "--directory", folder.parent, folder.name)
    return path
