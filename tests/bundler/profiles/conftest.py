import pytest
from support.pytorch import stand_ins


@pytest.fixture
def root(tmp_path):
    """A stand-in for an x86-64 builder image, to be given as `--sysroot`."""
    stand_ins(tmp_path / "root/usr/lib64", "libgomp.so.1")
    return tmp_path / "root"
