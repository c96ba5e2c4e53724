"""Locates the programs and the CMake package that this distribution installed."""

from pathlib import Path


def _prefix() -> Path:
    # Environments, `--user` and `--prefix` keep site-packages three folders down; `--target` keeps it at the top.
    for folder in list(Path(__file__).parents)[1:5]:
        if (folder / "bin" / "truewheel").is_file() and (folder / "share" / "cmake" / "TrueWheel").is_dir():
            return folder
    raise FileNotFoundError(f"no folder above {Path(__file__).parent} holds bin/truewheel; reinstall truewheel")


def executable() -> Path:
    """The `truewheel` program of this installation, whatever is on `PATH`."""
    return _prefix() / "bin" / "truewheel"


def cmake_dir() -> Path:
    """The value for `TrueWheel_DIR`."""
    return _prefix() / "share" / "cmake" / "TrueWheel"
