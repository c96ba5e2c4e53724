"""Keeps downloads and slow fixtures between runs, safely among parallel test processes."""

import fcntl
import hashlib
import re
import shutil
import sys

from support.install import TOOLS
from support.tool import CACHE, run


def cached(key, make):
    """The folder that `make(folder)` filled. Put in `key` whatever should make it anew."""
    name = re.sub(r"[^\w.+-]+", "_", key)[:48] + "-" + hashlib.sha256(key.encode()).hexdigest()[:8]
    folder, finished = CACHE / name, CACHE / f"{name}.done"
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not finished.exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            make(folder)
            finished.touch()
    return folder


def download(requirement, *pip_options):
    """The one file that pip downloads for a pinned requirement."""
    pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", *pip_options, requirement]
    (path,) = cached(" ".join([requirement, *pip_options]), lambda folder: run(*pip, "--dest", folder)).iterdir()
    return path


def environment(*requirements, deps=True):
    """A virtual environment with pinned requirements installed. It is shared: do not change it."""

    def make(folder):
        run(TOOLS / "uv", "venv", "--quiet", "--python", sys.executable, folder)
        options = ["--quiet", "--python", folder / "bin" / "python", *([] if deps else ["--no-deps"])]
        run(TOOLS / "uv", "pip", "install", *options, *requirements)

    return cached(f"env {' '.join(requirements)} {deps} {sys.executable}", make)


def site_packages(prefix):
    (path,) = prefix.glob("lib/python*/site-packages")
    return path
