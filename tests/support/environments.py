"""Real virtual environments with compiled fixtures installed, for `doctor`."""

import json
import sys
import sysconfig
import tempfile
from pathlib import Path

from support import elf
from support.cache import site_packages
from support.install import TOOLS
from support.tool import run, truewheel
from support.wheels import make_wheel

SUFFIX = sysconfig.get_config_var("EXT_SUFFIX")
TAG = "cp{0}{1}-cp{0}{1}-linux_x86_64".format(*sys.version_info)
_MODULE = """
#include <Python.h>
{source}
static PyModuleDef definition = {{PyModuleDef_HEAD_INIT, "{name}"}};
PyMODINIT_FUNC PyInit_{name}(void) {{ return PyModule_Create(&definition); }}
"""
DEP = "int dep(void) { return 7; }"
USES_DEP = "int dep(void); int value(void) { return dep(); }"


def codes(report, severity=None):
    return {finding["code"] for finding in report["findings"] if severity in (None, finding["severity"])}


def only(report, code):
    (finding,) = (finding for finding in report["findings"] if finding["code"] == code)
    return finding


class Venv:
    def __init__(self, folder, *options):
        self.folder, self.prefix = folder, folder / "venv"
        self.python = self.prefix / "bin" / "python"
        run(sys.executable, "-m", "venv", "--without-pip", *options, self.prefix)
        self.site = site_packages(self.prefix)

    def _new_folder(self):
        return Path(tempfile.mkdtemp(dir=self.folder))

    def library(self, name, source=DEP, *flags, **options):
        """In a folder of its own."""
        return elf.library(self._new_folder() / name, source, *flags, **options)

    def module(self, name, source="", *flags):
        text = _MODULE.format(name=name, source=source)
        return self.library(name + SUFFIX, text, f"-I{sysconfig.get_path('include')}", *flags, soname=False)

    def wheel(self, name, members, tag=TAG, **options):
        return make_wheel(self._new_folder(), members, name=name, tag=tag, **options)

    def install(self, name, members, *flags, installer="uv", **options):
        uv = [TOOLS / "uv", "pip", "install", "--no-cache", "--python", self.python]
        pip = [sys.executable, "-m", "pip", "--python", self.python, "install"]
        wheel = self.wheel(name, members, **options)
        run(*(uv if installer == "uv" else pip), "--quiet", "--no-index", "--no-deps", *flags, wheel)

    def install_pair(self, *flags, source=USES_DEP, library=None, **options):
        """`demo`, whose module takes `libdep.so.1` from `lender` through a RUNPATH."""
        library = library or self.library("libdep.so.1")
        self.install("lender", {"lender/lib/libdep.so.1": library}, **options)
        path = ["-Wl,--enable-new-dtags", elf.rpath("$ORIGIN/../lender/lib")]
        module = self.module("_ext", source, library, *path, *flags)
        members = {"demo/__init__.py": "from . import _ext\n", f"demo/{module.name}": module}
        self.install("demo", members, requires=["lender"], **options)

    def import_error(self, module="demo", **options):
        """What the real import says, or "" if it works."""
        result = run(self.python, "-c", f"import {module}", status=None, **options)
        return result.stderr.splitlines()[-1] if result.returncode else ""

    def doctor(self, *arguments, status=0, **options):
        result = truewheel("doctor", "--json", "--python", self.python, *arguments, status=status, **options)
        return json.loads(result.stdout)

    def agreed(self, module="demo", **options):
        """The report, once its exit status is seen to agree with the real import."""
        return self.doctor(status=1 if self.import_error(module, **options) else 0, **options)
