"""Loads libraries with the real musl."""

from support import elf
from support.cache import cached
from support.tool import run

CC = "musl-gcc"
TAG = "py3-none-musllinux_1_2_x86_64"
LOAD_AND_CALL = """
#include <dlfcn.h>
#include <stdio.h>
int main(int argc, char** argv) {
  void* library = dlopen(argv[1], RTLD_NOW);
  if (!library) return puts(dlerror()), 1;
  printf("%d", ((int (*)(void))dlsym(library, "value"))());
}
"""


def load(library, cc=CC, **options):
    """Runs a program of that compiler's libc, which prints the library's `value()` or why it does not load."""
    folder = cached(f"loader {cc} {LOAD_AND_CALL}", lambda folder: elf.program(folder / "load", LOAD_AND_CALL, cc=cc))
    return run(folder / "load", library, status=None, **options)
