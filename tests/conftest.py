"""The choice of ELF editor, the marks that tests get by rule, and the fixtures that several layers use."""

import random
import re
from collections import Counter

import pytest
from support import repairs
from support.builds import Build
from support.elf import library
from support.tool import EDITOR, TO_NATIVE

# The first slow test to need the release wheels builds them, for two architectures. pytest.ini has the usual timeout.
SLOW_TIMEOUT = 2 * 60 * 60


def pytest_addoption(parser):
    parser.addoption("--patcher", choices=["native", "patchelf"], default="native", help="the editor that repairs use")


def pytest_configure(config):
    EDITOR.name = config.getoption("patcher")
    config.addinivalue_line("markers", "known_failure: its docstring names a report, such as `NixOS/patchelf#492`")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Reports are what reaches the main process from pytest-xdist's workers."""
    report = yield
    report.handed_to_native, EDITOR.handed_to_native = EDITOR.handed_to_native, []
    return report


def pytest_terminal_summary(terminalreporter):
    """A pass says less about patchelf where the native editor did its work."""
    if EDITOR.name == "patchelf":
        reports = [report for reports in terminalreporter.stats.values() for report in reports]
        warnings = [line for report in reports for line in getattr(report, "handed_to_native", [])]
        causes = Counter(re.sub(r"0x\w+", "...", line.partition(TO_NATIVE + ": ")[2]) for line in warnings)
        terminalreporter.write_sep("=", f"patchelf left {len(warnings)} files to the native editor")
        for cause, count in causes.most_common():
            terminalreporter.write_line(f"{count:5} {cause[:200]}")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if re.search(r"\w#\d+", item.function.__doc__ or ""):
            item.add_marker(pytest.mark.known_failure)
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
