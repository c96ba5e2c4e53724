"""LLVM 14 as a real library for prioritized text.

Debian's static archives are compiled with `-ffunction-sections`, so libLLVM can be linked again in any order, and
Debian's own `llc` then runs with it.
"""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from support.cmake_project import CMAKE_VERSIONS, Project
from support.debian import unpacked_packages
from support.elf import dynamic
from support.tool import run

SONAME = "libLLVM-14.so.1"
PORTS = {"x86_64": "amd64", "aarch64": "arm64"}

PROJECT = """
file(GLOB archives "${ROOT}/usr/lib/llvm-14/lib/libLLVM*.a" "${ROOT}/usr/lib/llvm-14/lib/libPolly*.a")
list(FILTER archives EXCLUDE REGEX "TableGen|Exegesis|CFIVerify")
add_library(LLVM-14 SHARED empty.c)
set_target_properties(LLVM-14 PROPERTIES SOVERSION 1)
target_link_libraries(LLVM-14 PRIVATE -Wl,--whole-archive ${archives} -Wl,--no-whole-archive ${NEEDED})
target_link_options(LLVM-14 PRIVATE "LINKER:--version-script=${CMAKE_SOURCE_DIR}/exports.map")
target_link_options(LLVM-14 PRIVATE LINKER:-Bsymbolic-functions LINKER:-z,nodelete -fuse-ld=${LINKER})
if(LIST)
  truewheel_prioritize_text(TARGETS LLVM-14 SYMBOLS "${LIST}" MIN_PLACED 50%)
endif()
"""


@dataclass
class Llvm:
    arch: str
    linker: str

    def __post_init__(self) -> None:
        self.root: Path = unpacked_packages("bookworm", PORTS[self.arch], "llvm-14-dev", "libpolly-14-dev")
        self.folders = [self.root / top / f"{self.arch}-linux-gnu" for top in ("usr/lib", "lib")]
        self.llc = self.root / "usr/lib/llvm-14/bin/llc"

    def needed(self) -> list[Path]:
        """What Debian's build of the library links, but for the C library, which the compiler adds."""
        names = [name for name in dynamic(self.folders[0] / SONAME)["NEEDED"] if not re.match(r"ld-|libc\.", name)]
        return [next(folder / name for folder in self.folders if (folder / name).exists()) for name in names]

    def link(self, folder: Path, hot: Optional[Path] = None) -> tuple[Path, str]:
        """Returns the library, and the count that the build printed."""
        project = Project(folder, CMAKE_VERSIONS[0])
        project.see_toolkit = True  # No sandbox.
        project.write(PROJECT, {"empty.c": "", "exports.map": "LLVM_14 { global: *; };"})
        project.configure(
            *([project.for_aarch64()] if self.arch == "aarch64" else []),
            ROOT=self.root,
            NEEDED=";".join(map(str, self.needed())),
            LINKER=self.linker,
            LIST=hot or "",
            CMAKE_SKIP_RPATH="ON",
            TRUEWHEEL_PRIORITIZED_TEXT="ON",
        )
        count = re.search(r"placed \d+ of .*", project.build())
        return project.binary / SONAME, count[0] if count else ""

    def environment(self, library: Path) -> dict[str, str]:
        """Makes `llc` load that build."""
        folders = [library.parent, *(self.folders if self.arch == "aarch64" else self.folders[:1])]
        return {"LD_LIBRARY_PATH": ":".join(map(str, folders))}


def bitcode(example: str, folder: Path) -> Path:
    """One of zlib's example programs, for `llc` to compile. It makes x86-64 code on either host, so both work alike."""
    root = unpacked_packages("bookworm", "amd64", "zlib1g-dev")
    source, output = root / f"usr/share/doc/zlib1g-dev/examples/{example}.c", folder / f"{example}.bc"
    run("clang-14", "--target=x86_64-linux-gnu", f"--sysroot={root}", "-O2", "-emit-llvm", "-c", source, "-o", output)
    return output
