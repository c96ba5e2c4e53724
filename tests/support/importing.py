"""Real extension modules, and the real interpreter's verdict on a wheel that holds them."""

import sys
import sysconfig
import zipfile
from pathlib import Path

from support import elf
from support.repairs import new_folder
from support.tool import run
from support.wheels import make_wheel

TAG = "py3-none-manylinux_2_36_x86_64"


def module(path, source, *flags):
    """A module that Python can import, from C."""
    name = Path(path).name.split(".")[0]
    init = f"""
    static PyModuleDef definition = {{PyModuleDef_HEAD_INIT, "{name}"}};
    PyMODINIT_FUNC PyInit_{name}(void) {{ return PyModule_Create(&definition); }}"""
    include = f"-I{sysconfig.get_path('include')}"
    return elf.library(path, f"#include <Python.h>\n{source}{init}", include, *flags, soname=False)


def calling(*functions):
    """C source that calls the functions."""
    return "".join(f"int {name}(void); int use_{name}(void) {{ return {name}(); }}" for name in functions)


def defining(*functions):
    return "".join(f"int {name}(void) {{ return 42; }}" for name in functions)


def cxx_object(path, source, *flags):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    run("g++", "-c", "-fPIC", "-o", path, *flags, "-x", "c++", "-", input=f"#include <string>\n{source}")
    return path


def portable_wheel(folder, members, **options):
    return make_wheel(new_folder(folder), members, **{"tag": TAG, **options})


def unpacked(folder, *wheels):
    """A stand-in for an installer: a site-packages folder with the wheels' members."""
    site = new_folder(folder)
    for wheel in wheels:
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(site)
    return site


def import_failure(folder, *wheels, code="import demo._ext"):
    """The last line of the interpreter's complaint, or None when the code runs."""
    environment = {"PYTHONPATH": unpacked(folder, *wheels), "LD_LIBRARY_PATH": None}
    result = run(sys.executable, "-S", "-B", "-c", code, status=None, env=environment)
    return result.stderr.splitlines()[-1] if result.returncode else None
