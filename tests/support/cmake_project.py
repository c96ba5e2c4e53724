"""Tiny CMake projects that use the TrueWheel package. Every path has a space in it."""

import re
from pathlib import Path

from support.cache import environment, site_packages
from support.gpu_sdks import UNSET, bare, write
from support.tool import PREFIX, run

PACKAGE = PREFIX / "share" / "cmake" / "TrueWheel"
PROVIDER = {"CMAKE_PROJECT_TOP_LEVEL_INCLUDES": PACKAGE / "TrueWheelCuda.cmake"}
# The oldest release that the package supports, and the newest there is.
CMAKE_VERSIONS = ["3.25.2", "4.5.1"]

AARCH64_TOOLCHAIN = """
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
set(CMAKE_FIND_ROOT_PATH /usr/aarch64-linux-gnu)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
"""


def cmake_program(version):
    return site_packages(environment(f"cmake=={version}")) / "cmake" / "data" / "bin" / "cmake"


class Project:
    def __init__(self, folder, version):
        self.cmake = cmake_program(version)
        self.folder = Path(folder)
        self.source, self.binary, self.prefix = (self.folder / f"{name} dir" for name in ("source", "build", "install"))
        self.see_toolkit = False

    def write(self, body, files=None, languages="C", package=True):
        find = "find_package(TrueWheel CONFIG REQUIRED)\n" if package else ""
        heading = f"cmake_minimum_required(VERSION 3.25)\nproject(tiny LANGUAGES {languages})\n{find}"
        for name, text in {"CMakeLists.txt": heading + body, **(files or {})}.items():
            write(self.source / name, text)
        return self

    def run(self, *command, env=None, **options):
        return (run if self.see_toolkit else bare)(*command, env={**UNSET, **(env or {})}, **options)

    def configure(self, *flags, generator="Ninja", status=0, env=None, **variables):
        """Returns all that CMake printed. A warning fails the test unless `status` is given as None."""
        definitions = [f"-D{name}={value}" for name, value in {"TrueWheel_DIR": PACKAGE, **variables}.items()]
        folders = ["-S", self.source, "-B", self.binary, f"--install-prefix={self.prefix}"]
        result = self.run(self.cmake, "-G", generator, *folders, *definitions, *flags, status=status, env=env)
        warnings = result.stderr.count("Warning") - result.stderr.count("Manually-specified variables were not used")
        assert status != 0 or warnings == 0, result.stderr
        return result.stdout + result.stderr

    def fails(self, *flags, **options):
        """The error that stops the configure, with runs of white space as one space."""
        output = self.configure(*flags, status=1, **options)
        return re.sub(r"\s+", " ", output[output.index("CMake Error") :])

    def build(self, *flags, status=0):
        result = self.run(self.cmake, "--build", self.binary, *flags, status=status)
        return result.stdout + result.stderr

    def install(self):
        self.run(self.cmake, "--install", self.binary)
        return self.prefix

    def for_aarch64(self, more=""):
        """The flag that makes it a cross build."""
        return f"--toolchain={write(self.folder / 'aarch64.cmake', AARCH64_TOOLCHAIN + more)}"
