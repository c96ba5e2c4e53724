"""Compiles ELF fixtures from a few lines of C, and reads them back with readelf."""

import re
from pathlib import Path

from support.tool import run

AARCH64_CC = "aarch64-linux-gnu-gcc"


def program(path, source, *flags, cc="gcc"):
    """`flags` may hold the paths of libraries; each becomes a DT_NEEDED entry."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    run(cc, "-o", path, "-x", "c", "-", "-x", "none", "-Wl,--no-as-needed", *flags, input=source)
    return path


def library(path, source, *flags, soname=True, cc="gcc"):
    """A shared library. Its SONAME is its file name, another string, or absent (False)."""
    name = Path(path).name if soname is True else soname
    naming = ["-Xlinker", "-soname", "-Xlinker", name] if name else []
    return program(path, source, "-shared", "-fPIC", *naming, *flags, cc=cc)


def rpath(folder):
    """The flag that puts `folder` on a file's search path."""
    return f"-Wl,-rpath,{folder}"


def dynamic(path):
    """The string entries of the dynamic table: {"NEEDED": [...], "RPATH": [...], "RUNPATH": [...], "SONAME": [...]}."""
    entries = {"NEEDED": [], "RPATH": [], "RUNPATH": [], "SONAME": []}
    for tag, value in re.findall(r"\((NEEDED|RPATH|RUNPATH|SONAME)\).*?\[(.*)\]", run("readelf", "-dW", path).stdout):
        entries[tag].append(value)
    return entries
