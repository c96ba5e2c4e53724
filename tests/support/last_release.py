"""The last release, built from the repository's history, for the tests of what a new one must keep."""

import functools
import os
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from support.cache import cached
from support.tool import PREFIX, REPO, run

# After a release, name its commit here.
VERSION, COMMIT = "0.1.0", "c320aab47b9037fff72d61ea70bb28fc0f805525"

# Parsing the same headers for each source would take most of the time.
PRECOMPILE = """
cmake_language(
  DEFER CALL target_precompile_headers truewheel_bundler PUBLIC
  <algorithm> <filesystem> <functional> <map> <set> <fmt/format.h> <nlohmann/json.hpp>
)
"""


@dataclass(frozen=True)
class Release:
    """Calling it runs its `truewheel`."""

    source: Path
    prefix: Path  # A build folder, which has the shape of an install.

    def __call__(self, *arguments, **options):
        return run(self.prefix / "bin/truewheel", *arguments, **options)

    @property
    def package(self):
        return self.prefix / "share/cmake/TrueWheel"


TODAY = Release(REPO, PREFIX)


@functools.cache
def last_release():
    """Skips the test where the commit is absent. Any other trouble in building it is a failure."""
    if not (REPO / ".git").exists():
        pytest.skip(f"release {VERSION} is built from git's history, and this tree has none")
    run("git", "rev-parse", "HEAD", cwd=REPO)
    if run("git", "cat-file", "-e", COMMIT, cwd=REPO, status=None).returncode:
        shallow = run("git", "rev-parse", "--is-shallow-repository", cwd=REPO).stdout.strip() == "true"
        assert shallow, f"the history is whole, but lacks {COMMIT}, which is release {VERSION}"
        pytest.skip(f"release {VERSION} is built from commit {COMMIT[:7]}; get it with `git fetch --unshallow`")
    folder = cached(f"truewheel {COMMIT}", _build)
    return Release(folder / "source", folder / "build")


def lost(old, new, free=(), path=""):
    """What `new` lacks of the JSON value `old`. An object may gain fields, and those in `free` keep only their type."""
    if isinstance(old, dict) and isinstance(new, dict):
        gone = [f"{path}.{key} is gone" for key in old if key not in new]
        kept = [key for key in old if key in new and not (key in free and type(old[key]) is type(new[key]))]
        return gone + [line for key in kept for line in lost(old[key], new[key], free, f"{path}.{key}")]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [line for at in range(len(old)) for line in lost(old[at], new[at], free, f"{path}[{at}]")]
    return [] if type(old) is type(new) and old == new else [f"{path} was {old!r}, and is {new!r}"]


def _build(folder):
    source, build = folder / "source", folder / "build"
    source.mkdir()
    run("git", "archive", "--output", folder / "source.tar", COMMIT, cwd=REPO)
    run("tar", "--extract", "--file", folder / "source.tar", cwd=source)
    (folder / "precompile.cmake").write_text(PRECOMPILE)
    settings = ["CMAKE_CXX_FLAGS_RELEASE=-O0", f"CMAKE_PROJECT_INCLUDE={folder}/precompile.cmake"]
    settings += [f"Python3_EXECUTABLE={sys.executable}"]
    run("cmake", "-G", "Ninja", "-S", source, "-B", build, *(f"-D{setting}" for setting in settings))
    run("cmake", "--build", build, "--parallel", len(os.sched_getaffinity(0)), env={"CCACHE_DISABLE": 1})
