import random

import pytest
from support.elf import library


@pytest.fixture(scope="session")
def large(tmp_path_factory):
    """A 6 MB extension, part compressible and part not, that needs a library beside it."""
    folder = tmp_path_factory.mktemp("large")
    generator = random.Random(1)
    words = [generator.randbytes(generator.randint(2, 12)) for _ in range(3000)]
    pieces = [b"".join(generator.choices(words, k=100_000)) + generator.randbytes(300_000) for _ in range(6)]
    (folder / "blob").write_bytes(b"".join(pieces))
    dependency = library(folder / "libdep.so.1", "int dep(void) { return 7; }")
    source = f"""
        __asm__(".section .rodata\\n.incbin \\"{folder}/blob\\"\\n.text");
        int dep(void);
        int value(void) {{ return dep(); }}"""
    return library(folder / "ext.so", source, dependency, f"-Wl,-rpath,{folder}", soname=False)
