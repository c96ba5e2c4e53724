"""The private patchelf comes from the pinned source and from nothing else."""

import hashlib

import pytest
from support import repairs
from support.tool import PATCHELF, PREFIX, REPO, run
from support.wheels import only_wheel


@pytest.fixture
def archive():
    """The source that the build downloaded. These tests need a build folder: an installed truewheel has none."""
    (path,) = (PREFIX / "patchelf").glob("patchelf-*.tar.gz")
    return path


def configure_offline(folder, archive, **options):
    arguments = ["-G", "Ninja", "-S", REPO, "-B", folder, f"-DTRUEWHEEL_PATCHELF_ARCHIVE={archive}"]
    return run("cmake", *arguments, env={"PIP_NO_INDEX": 1}, **options)


def test_the_private_patchelf_has_the_version_of_that_source(archive):
    name, version = run(PATCHELF, "--version").stdout.split()
    assert archive.name.startswith(f"{name}-{version}.")


def test_an_offline_build_takes_a_local_copy_only_with_the_right_hash(archive, tmp_path):
    (tmp_path / "altered.tar.gz").write_bytes(archive.read_bytes() + b"\0")
    pinned = hashlib.sha256(archive.read_bytes()).hexdigest()
    assert pinned in configure_offline(tmp_path / "build", tmp_path / "altered.tar.gz", status=1).stderr
    configure_offline(tmp_path / "build", archive)


def test_an_installed_tree_carries_patchelf_and_its_licence_and_can_be_moved(tmp_path):
    run("cmake", "--install", PREFIX, "--prefix", tmp_path / "first")
    moved = (tmp_path / "first").rename(tmp_path / "moved here")
    assert "GNU GENERAL PUBLIC LICENSE" in (moved / "share/truewheel/licenses/patchelf/COPYING").read_text()
    chain = repairs.chain(tmp_path)
    run(moved / "bin/truewheel", "repair", "-w", tmp_path / "out", chain.wheel)
    assert repairs.installed_value(only_wheel(tmp_path / "out"), tmp_path, chain.system) == 42
