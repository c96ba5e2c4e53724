"""The timeout of slow tests, and the fixtures that several layers use."""

import random

import pytest
from support import repairs
from support.builds import Build
from support.elf import library

# The first slow test to need the release wheels builds them, for two architectures. pytest.ini has the usual timeout.
SLOW_TIMEOUT = 2 * 60 * 60


def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("slow") and not item.get_closest_marker("timeout"):
            item.add_marker(pytest.mark.timeout(SLOW_TIMEOUT))


@pytest.fixture(scope="session")
def chain(tmp_path_factory):
    """See `repairs.chain`. It is shared: a test that changes a file makes its own."""
    return repairs.chain(tmp_path_factory.mktemp("chain"))


@pytest.fixture
def build(tmp_path):
    return Build(tmp_path)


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
