"""What a root of glibc 2.28, for x86-64 or aarch64, is made of, and the programs that some commands need there."""

import asyncio
import re
import shutil
from pathlib import Path

import rattler

from support.cache import cached
from support.conda import conda, create_environment
from support.tool import PATCHELF, run

PLATFORMS = {"x86_64": "linux-64", "aarch64": "linux-aarch64"}
PYTHON = "python ==3.11.15 *_cpython"


def glibc_sysroot(architecture):
    return conda(f"sysroot_{PLATFORMS[architecture]}=2.28") / f"{architecture}-conda-linux-gnu/sysroot"


def _install_python(prefix, architecture):
    """Unlike `conda`, it solves for the root, and not for this machine."""
    system = [
        rattler.GenericVirtualPackage(rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0"))
        for name, version in {"__glibc": "2.28", "__linux": "4.18", "__unix": "0"}.items()
    ]
    asyncio.run(create_environment(prefix, [PYTHON], rattler.Subdir(PLATFORMS[architecture]), virtual_packages=system))


def add_python(root, architecture):
    """Adds conda-forge's and the parts of glibc that it links. Returns its path in the root, and its headers here."""
    key = f"conda-forge {PYTHON} {architecture} glibc 2.28"
    prefix = cached(key, lambda folder: _install_python(folder / "env", architecture)) / "env"
    shutil.copytree(prefix, root / "opt/conda", symlinks=True, ignore=shutil.ignore_patterns("share", "conda-meta"))
    for soname in ["libdl.so.2", "libm.so.6", "libpthread.so.0", "librt.so.1", "libutil.so.1"]:
        shutil.copy(glibc_sysroot(architecture) / "lib64" / soname, root / "lib64")
    return "/opt/conda/bin/python3.11", prefix / "include/python3.11"


def add_program(root, program, name):
    """Copies a program of this machine to /bin/`name`. Its loader and libraries go where no other program looks."""
    private, copy = f"/opt/{name}", shutil.copy(shutil.which(program), root / "bin" / name)
    (root / private[1:]).mkdir(parents=True)
    for library in re.findall(r"(/\S+) \(0x", run("ldd", copy).stdout):
        shutil.copy(library, root / private[1:])
    loader = Path(run(PATCHELF, "--print-interpreter", copy).stdout.strip()).name
    run(PATCHELF, "--set-interpreter", f"{private}/{loader}", copy)
    run(PATCHELF, "--force-rpath", "--set-rpath", private, copy)
