"""Prioritized text at the scale of a real profile, on aarch64, before and after a repair."""

import random
import shutil
import zipfile

import pytest
from support.cmake_project import CMAKE_VERSIONS, Project
from support.elf import AARCH64_CC, dynamic, program
from support.gpu_sdks import stand_in_library
from support.tool import run, truewheel
from support.wheels import make_wheel, only_wheel

pytestmark = pytest.mark.slow

LISTED, EVERY = 5000, 4
ARM_ROOT = "/usr/aarch64-linux-gnu"
LOADER = """
#include <dlfcn.h>
#include <stdio.h>
int main(int argc, char** argv) {
  void* library = dlopen(argv[1], RTLD_NOW);
  if (!library) return puts(dlerror());
  printf("%ld", ((long (*)(void))dlsym(library, "total"))());
}"""


def sources():
    """20,000 functions of about 270 bytes, half in a static library. Every fourth is listed, in shuffled order."""
    body = 'long f{0}(void) {{ __asm__ volatile(".fill 64, 4, 0xd503201f"); return {0}; }}\n'
    functions = [body.format(n) for n in range(LISTED * EVERY)]
    listed = [f"f{n}" for n in range(0, LISTED * EVERY, EVERY)]
    random.Random(0).shuffle(listed)
    total = f"""
        long {", ".join(f"{name}(void)" for name in listed)};
        int outside_value(void);
        static long (*const table[])(void) = {{{", ".join(listed)}}};
        long total(void) {{
          long sum = outside_value();
          for (int i = 0; i < {LISTED}; ++i) sum += table[i]();
          return sum;
        }}"""
    half = len(functions) // 2
    files = {"ext.c": "".join(functions[:half]) + total, "parts.c": "".join(functions[half:])}
    return {**files, "hot.txt": "\n".join(listed)}, listed


def layout(path, listed):
    """The listed functions by address, and how many pages of 4 KiB and of 64 KiB hold some of them."""
    names = set(listed)
    rows = [line.split() for line in run("nm", "-DSn", "--defined-only", path).stdout.splitlines()]
    spans = {row[3]: (int(row[0], 16), int(row[1], 16)) for row in rows if len(row) == 4 and row[3] in names}
    ends = [address for start, size in spans.values() for address in (start, start + size - 1)]
    return list(spans), [len({address // page for address in ends}) for page in (4096, 65536)]


@pytest.mark.parametrize(("linker", "version"), [("bfd", CMAKE_VERSIONS[0]), ("lld", CMAKE_VERSIONS[1])])
def test_5000_functions_are_in_order_and_run_before_and_after_a_repair(tmp_path, linker, version):
    files, listed = sources()
    outside = stand_in_library(tmp_path / "outside/liboutside.so.1", cc=AARCH64_CC)
    # A cross GCC looks for `ld.lld` only among its own programs.
    (tmp_path / "linkers").mkdir()
    (tmp_path / "linkers/ld.lld").symlink_to(shutil.which("ld.lld"))
    project = Project(tmp_path, version).write(
        f"""
        set(CMAKE_POSITION_INDEPENDENT_CODE ON)
        truewheel_declare_library(outside SONAME liboutside.so.1 SEARCH {outside.parent})
        add_library(parts STATIC parts.c)
        add_library(ext SHARED ext.c)
        target_link_libraries(ext PRIVATE parts TrueWheel::outside)
        target_link_options(ext PRIVATE -B{tmp_path}/linkers -fuse-ld={linker})
        truewheel_prioritize_text(TARGETS ext SYMBOLS hot.txt)
        truewheel_write_manifest()
        """,
        files,
    )
    built = project.binary / "libext.so"
    project.configure(project.for_aarch64(), TRUEWHEEL_PRIORITIZED_TEXT="OFF")
    project.build()
    order, pages_without = layout(built, listed)
    assert order != listed

    project.configure(TRUEWHEEL_PRIORITIZED_TEXT="AUTO")
    assert "ext: placed 5000 of 5000 listed functions" in project.build()
    assert ("LLD" in run("readelf", "-p", ".comment", built).stdout) == (linker == "lld")
    order, pages = layout(built, listed)
    assert order == listed
    row = f"| {linker} | {pages_without[0]} | {pages[0]} | {pages_without[1]} | {pages[1]} |"
    print(row)

    loader = program(tmp_path / "loader", LOADER, cc=AARCH64_CC)
    answer = str(1 + sum(range(0, LISTED * EVERY, EVERY)))
    assert run("qemu-aarch64", "-L", ARM_ROOT, loader, built).stdout == answer

    wheel = make_wheel(tmp_path / "dist", {"demo/libext.so": built}, tag="py3-none-linux_aarch64")
    manifest = project.binary / "truewheel.toml"
    truewheel("repair", wheel, "--manifest", manifest, "--sysroot", ARM_ROOT, "-w", tmp_path / "wheelhouse")
    outside.unlink()
    with zipfile.ZipFile(only_wheel(tmp_path / "wheelhouse")) as archive:
        archive.extractall(tmp_path / "site")
    repaired = tmp_path / "site/demo/libext.so"
    assert dynamic(repaired) != dynamic(built)
    assert layout(repaired, listed)[0] == listed
    assert run("qemu-aarch64", "-L", ARM_ROOT, loader, repaired).stdout == answer
