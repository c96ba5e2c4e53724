import pytest
from support import elf
from support.declared import VALUE
from support.repairs import wheel_with


@pytest.fixture(scope="session")
def plain(tmp_path_factory):
    """A wheel whose extension needs only the C library. It is shared: do not change it."""
    return wheel_with(tmp_path_factory.mktemp("plain"), VALUE)


@pytest.fixture(scope="session")
def system(tmp_path_factory):
    """A folder with libplug.so.1, whose `value()` gives 42 with the help of libhelp.so.2 beside it."""
    folder = tmp_path_factory.mktemp("system")
    helper = elf.library(folder / "libhelp.so.2", "int help(void) { return 40; }")
    elf.library(
        folder / "libplug.so.1", "int help(); int value(void) { return help() + 2; }", helper, elf.rpath(folder)
    )
    return folder
