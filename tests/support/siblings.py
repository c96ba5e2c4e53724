"""Stand-ins for required distributions, as wheels and installed, and a wheel that links their libraries."""

import sys
from pathlib import Path

from support import elf
from support.install import TOOLS
from support.repairs import EXTENSION, extension
from support.tool import run
from support.wheels import make_wheel

LIBRARY = "vendor/lib/librun.so.1"


def runtime_library(folder, value=13):
    return elf.library(Path(folder, f"built-{value}/librun.so.1"), f"int run_value(void) {{ return {value}; }}")


def vendor_wheel(folder, name="vendor", version="13.2", member=LIBRARY, value=13, **options):
    return make_wheel(folder, {member: runtime_library(folder, value)}, name=name, version=version, **options)


def user_wheel(folder, *requires, flags=(), **options):
    """Its extension needs librun.so.1, and has no way to it but what `flags` give."""
    source = "int run_value(void); int value(void) { return run_value(); }"
    built = extension(Path(folder, "_ext.so"), source, runtime_library(folder), *flags)
    return make_wheel(folder, {EXTENSION: built}, requires=requires, **options)


def site_with(prefix, *wheels):
    """Installs into the environment at `prefix`, and returns its site-packages."""
    options = ["--quiet", "--no-cache", "--no-index", "--no-deps", "--python", sys.executable, "--prefix", prefix]
    run(TOOLS / "uv", "pip", "install", *options, *wheels)
    return next(Path(prefix).glob("lib/python*/site-packages"))
