"""Libraries with data after their ELF part, and data that only looks like ELF."""

import pytest
from support import elf
from support.declared import PORTABLE, VALUE, codes, manifest
from support.install import call
from support.repairs import EXTENSION, extension, refused, repair
from support.tool import truewheel
from support.wheels import read_member

# The last eight bytes give the payload's offset. `subject()` adds its first byte and the one that precedes them.
READS_ITS_PAYLOAD = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
int subject(void) {
  static char mark;
  Dl_info info;
  dladdr(&mark, &info);
  FILE* file = fopen(info.dli_fname, "rb");
  long offset;
  fseek(file, -9, SEEK_END);
  int last = fgetc(file);
  fread(&offset, 8, 1, file);
  fseek(file, offset, SEEK_SET);
  return fgetc(file) + last;
}"""


@pytest.mark.parametrize("flags", [[], ["--strip"]], ids=["edited", "stripped"])
@pytest.mark.parametrize("padding", [0, 3 << 20], ids=["small", "large"])
def test_a_librarys_trailing_data_is_found_from_either_end(padding, flags, build):
    library = build.library("libpayload.so.1", READS_ITS_PAYLOAD + f"const char padding[{padding}] = {{}};")
    code = library.read_bytes()
    library.write_bytes(code + bytes([40]) + b"payload" * 1000 + bytes([2]) + len(code).to_bytes(8, "little"))
    module = build.extension("subject", library, build.search)
    assert call(build.ship(build.wheel({EXTENSION: module}), *flags) / EXTENSION) == 42


def wheel_holding(build, member, data):
    return build.wheel({EXTENSION: extension(build.folder / "_ext.so", VALUE), member: data}, tag=PORTABLE)


def test_a_file_with_only_the_magic_bytes_is_data_unless_it_is_named_as_a_library(build):
    data = b"\x7fELF0123456789"
    repaired = repair(wheel_holding(build, "demo/sample.bin", data), build.folder)
    assert (read_member(repaired, "demo/sample.bin"), codes(repaired)) == (data, set())
    refused(wheel_holding(build, "demo/libcut.so", data), build.folder, naming=["demo/libcut.so", "optional-members"])


def test_a_damaged_file_is_data_once_it_is_declared(build):
    wheel = wheel_holding(build, "demo/tests/cut", elf.library(build.folder / "libx.so", "").read_bytes()[:2000])
    assert codes(wheel) == {"elf-damaged"}
    truewheel("edit", "--plat=manylinux_2_17", "-w", build.folder / "out", wheel, status=1)
    repaired = repair(wheel, build.folder, manifest(build.folder, 'optional-members = ["demo/tests/*"]'))
    assert codes(repaired) == set()
    truewheel("show", repaired)
