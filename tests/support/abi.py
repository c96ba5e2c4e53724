"""Wheels with extension modules for some Python, and stand-ins for torch and CUDA with wheels that use them."""

import zipfile

from support import elf
from support.repairs import new_folder
from support.wheels import make_wheel

PLATFORM = "manylinux_2_36_x86_64"
STARTED = 42
# `c10::cuda::device_count()`, and a function that joined the stable ABI in torch 2.10.
UNSTABLE, STABLE = "_ZN3c104cuda12device_countEv", "torch_call_dispatcher"


def own_suffix(version, triplet="x86_64-linux-gnu"):
    return f".cpython-{version}-{triplet}.so"


def binary(folder, *flags, name="file.so", defines=("PyInit__ext",), imports=(), weak=()):
    """Each function that it defines ends the process with the status STARTED, so no Python's headers are needed."""
    source = "void _exit(int);\n" + "".join(f"void {one}(void) {{ _exit({STARTED}); }}\n" for one in defines)
    source += "".join(f"extern char {one};\n" for one in imports)
    source += "".join(f"extern char {one} __attribute__((weak));\n" for one in weak)
    source += f"void* used[] = {{ {''.join(f'&{one}, ' for one in [*imports, *weak])} 0 }};"
    return elf.library(new_folder(folder) / name, source, *flags, soname=name.startswith("lib"))


def wheel_of(folder, tag, members, python=None, platform=PLATFORM, **options):
    """`tag` is without its platform, and `python` is the wheel's Requires-Python."""
    if python:
        metadata = f"Metadata-Version: 2.1\nName: demo\nVersion: 1.0\nRequires-Python: {python}\n"
        members = {**members, "demo-1.0.dist-info/METADATA": metadata}
    return make_wheel(new_folder(folder), members, tag=f"{tag}-{platform}", **options)


def unpacked(wheel, site):
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
    return site


def cuda_library(folder, name):
    return binary(folder, name=name, defines=())


def torch_site(folder, version="2.8.0+cu130", cuda=13, defines=(UNSTABLE, STABLE)):
    """A site-packages with a torch whose import loads its CUDA runtime. Returns it, and the libc10 to link."""
    runtime = cuda_library(folder, f"libcudart.so.{cuda}")
    core = binary(folder, runtime, elf.rpath("$ORIGIN"), name="libc10.so", defines=defines)
    members = {
        "torch/__init__.py": "from . import _C\n",
        "torch/_C.so": binary(folder, core, elf.rpath("$ORIGIN/lib"), defines=["PyInit__C"]),
        **{f"torch/lib/{library.name}": library for library in (core, runtime)},
    }
    wheel = wheel_of(folder, "py3-none", members, name="torch", version=version)
    return unpacked(wheel, new_folder(folder)), core


def module_for_another_python(folder):
    """`python-abi`"""
    return wheel_of(folder, "cp312-cp312", {f"demo/_ext{own_suffix(311)}": binary(folder)})


def spare_module(folder):
    """`module-unused`"""
    return wheel_of(folder, "cp312-cp312", {f"demo/_ext{own_suffix(one)}": binary(folder) for one in (311, 312)})


def unpinned_torch_extension(folder):
    """`torch-unpinned`. The package loads torch's libraries for it."""
    members = {"demo/__init__.py": "import torch\n", "demo/_ext.so": binary(folder, imports=[UNSTABLE])}
    return wheel_of(folder, "py3-none", members, requires=["torch>=2.8"])


def two_cuda_majors(folder):
    """`cuda-majors`"""
    libraries = [cuda_library(folder, name) for name in ("libcudart.so.12", "libcublas.so.13")]
    members = {f"demo/{library.name}": library for library in libraries}
    return wheel_of(folder, "py3-none", {**members, "demo/_ext.so": binary(folder, *libraries, elf.rpath("$ORIGIN"))})
