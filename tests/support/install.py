"""Installs wheels with the real installers, and runs code with the build's libraries out of sight."""

import sys
from pathlib import Path

from support.tool import run

# The test environment's own programs: uv, auditwheel and the like.
TOOLS = Path(sys.executable).parent


def install(wheel, target, installer="uv", platform=None):
    """Installs one wheel, without its requirements, into the folder `target`. uv can do it for another `platform`."""
    uv = [TOOLS / "uv", "pip", "install", "--no-cache", "--python", sys.executable]
    uv += ["--python-platform", platform] if platform else []
    pip = [sys.executable, "-m", "pip", "install", "--no-compile"]
    run(*(uv if installer == "uv" else pip), "--quiet", "--no-index", "--no-deps", "--target", target, wheel)
    return Path(target)


def install_apart(prefix, *wheels):
    """Installs with pip, as for a Python that has platlib in `lib64`. Returns purelib and platlib."""
    code = (
        "import runpy, sys, sysconfig; sysconfig.get_config_vars()['platlibdir'] = sys.platlibdir = 'lib64';"
        "sys.prefix = sys.base_prefix; runpy.run_module('pip', run_name='__main__')"
    )
    options = ["--quiet", "--no-compile", "--no-index", "--no-deps", "--ignore-installed", "--prefix", prefix]
    run(sys.executable, "-c", code, "install", *options, *wheels)
    inside = f"python{sys.version_info.major}.{sys.version_info.minor}/site-packages"
    return Path(prefix, "lib", inside), Path(prefix, "lib64", inside)


def hidden(*paths):
    """The start of a command that cannot see `paths`: folders look empty, and files cannot be read."""
    command = ["bwrap", "--dev-bind", "/", "/"]
    for path in dict.fromkeys(Path(path).resolve() for path in paths):
        if path.is_dir():
            command += ["--tmpfs", path]
        elif path.exists():
            command += ["--ro-bind", "/dev/null", path]
    return command


def call(library, function="value", hide=(), **options):
    """Loads `library` with the real loader in a new process, and returns what `int function(void)` does."""
    code = "import ctypes, sys; print(getattr(ctypes.CDLL(sys.argv[1]), sys.argv[2])())"
    return int(run(*hidden(*hide), sys.executable, "-S", "-c", code, library, function, **options).stdout)
