"""Makes the jobs' input wheels, once, from a pinned release of torch and from the distribution's libraries."""

import hashlib
import sys
import sysconfig
import zipfile
from pathlib import Path

from support import cache, elf, wheels
from support.tool import run

from bench import archives

PLATFORM = sysconfig.get_platform().replace("-", "_")
TORCH = "torch==2.16.0"
TORCH_PLATFORM = "manylinux_2_28_x86_64"
TORCH_SHA256 = "0e50a896653ab77ee572147f240692a7917c12ee4834c94c83592ef5767cce55"
TORCH_RUNTIMES = ("torch/lib/libgomp.so.1", "torch/lib/libgfortran.so.5")

EXTENSION = """
#include <Python.h>
const char* FUNCTION(const char*);
static PyObject* version(PyObject* module, PyObject* unused) { return PyUnicode_FromString(FUNCTION("--version")); }
static PyMethodDef methods[] = {{"version", version, METH_NOARGS, NULL}, {NULL}};
static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_native", NULL, -1, methods};
PyMODINIT_FUNC PyInit__native(void) { return PyModule_Create(&definition); }
"""


def system_library(name: str) -> Path:
    """The file that `-l<name>` links."""
    path = Path(run("gcc", f"-print-file-name=lib{name}.so").stdout.strip())
    if not path.is_absolute():
        sys.exit(f"The linker finds no lib{name}.so. `ci/bootstrap --bench` installs it.")
    return path.resolve()


def extension_wheel(library: str, function: str, minor: int = sys.version_info.minor) -> Path:
    """A wheel with one extension that calls `function` in the system's `library`.

    For a Python 3.`minor` other than this one it is a stand-in: it has that Python's names, and this one's headers.
    """
    tag = f"cp3{minor}-cp3{minor}-{PLATFORM}"
    name = f"uses_{library}"

    def make(folder: Path) -> None:
        file = "_native" + sysconfig.get_config_var("EXT_SUFFIX").replace(f"-3{sys.version_info.minor}", f"-3{minor}")
        flags = ["-O2", f"-DFUNCTION={function}", f"-I{sysconfig.get_path('include')}", f"-l{library}"]
        extension = elf.library(folder / file, EXTENSION, *flags, soname=False)
        wheels.make_wheel(folder, {f"{name}/__init__.py": "", f"{name}/{file}": extension}, name=name, tag=tag)

    (wheel,) = Path(cache.cached(f"bench {name} {tag} {system_library(library)} {EXTENSION}", make)).glob("*.whl")
    return wheel


def published_torch() -> Path:
    wheel = Path(cache.download(TORCH, "--only-binary=:all:", "--python-version=3.11", f"--platform={TORCH_PLATFORM}"))

    def check(_: Path) -> None:
        if (found := hashlib.sha256(wheel.read_bytes()).hexdigest()) != TORCH_SHA256:
            sys.exit(f"{wheel} has SHA-256 {found}, not {TORCH_SHA256}. Delete the cache and try again.")

    cache.cached(f"bench checked {TORCH_SHA256}", check)
    return wheel


def unrepaired_torch() -> Path:
    """The published wheel as it was before its repair: without GCC's runtimes, and tagged for plain Linux."""
    published = published_torch()
    name = published.name.replace(TORCH_PLATFORM, "linux_x86_64")
    info = "-".join(name.split("-")[:2]) + ".dist-info"

    def make(folder: Path) -> None:
        with zipfile.ZipFile(published) as archive:
            tags = archive.read(f"{info}/WHEEL").replace(TORCH_PLATFORM.encode(), b"linux_x86_64")
            rows = archive.read(f"{info}/RECORD").decode().splitlines()
        rows = [row for row in rows if row.split(",")[0] not in (*TORCH_RUNTIMES, f"{info}/WHEEL")]
        rows.append(f"{info}/WHEEL,{wheels.record_hash(tags)},{len(tags)}\n")
        replaced = {f"{info}/WHEEL": tags, f"{info}/RECORD": "\n".join(rows).encode()}
        archives.rewrite(published, folder / name, TORCH_RUNTIMES, replaced)

    return Path(cache.cached(f"bench unrepaired {TORCH} {TORCH_SHA256}", make), name)
