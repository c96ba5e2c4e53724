"""The private patchelf comes from the pinned source and from nothing else."""

import re

from support import repairs
from support.tool import PREFIX, REPO, run
from support.wheels import only_wheel

PIN = (REPO / "cmake/Patchelf.cmake").read_text()
VERSION, SHA256 = (re.search(rf"set\(patchelf_{name} (\S+)\)", PIN)[1] for name in ("version", "sha256"))


def configure_offline(folder, archive, **options):
    arguments = ["-G", "Ninja", "-S", REPO, "-B", folder, f"-DTRUEWHEEL_PATCHELF_ARCHIVE={archive}"]
    return run("cmake", *arguments, env={"PIP_NO_INDEX": 1}, **options)


def test_the_pin_stands_in_one_file_and_is_what_was_built():
    assert run("git", "grep", "-l", SHA256, cwd=REPO).stdout == "cmake/Patchelf.cmake\n"
    assert run(PREFIX / "libexec/truewheel/patchelf", "--version").stdout == f"patchelf {VERSION}\n"


def test_an_offline_build_takes_a_local_copy_only_with_the_right_hash(tmp_path):
    (archive,) = (REPO / "build/dev/patchelf").glob(f"patchelf-{VERSION}*.tar.gz")
    (tmp_path / "altered.tar.gz").write_bytes(archive.read_bytes() + b"\0")
    assert SHA256 in configure_offline(tmp_path / "build", tmp_path / "altered.tar.gz", status=1).stderr
    configure_offline(tmp_path / "build", archive)


def test_an_installed_tree_carries_patchelf_and_its_licence_and_can_be_moved(tmp_path):
    run("cmake", "--install", REPO / "build/dev", "--prefix", tmp_path / "first")
    moved = (tmp_path / "first").rename(tmp_path / "moved here")
    assert "GNU GENERAL PUBLIC LICENSE" in (moved / "share/truewheel/licenses/patchelf/COPYING").read_text()
    chain = repairs.chain(tmp_path)
    run(moved / "bin/truewheel", "repair", "-w", tmp_path / "out", chain.wheel)
    assert repairs.installed_value(only_wheel(tmp_path / "out"), tmp_path, chain.system) == 42
