"""Wheels for machines other than this one: aarch64, musl, and the other word sizes and byte orders."""

import os
import re
import shutil
from pathlib import Path

import pytest
from support import elf
from support.install import hidden, install
from support.musl import LOAD_AND_CALL
from support.repairs import EXTENSION, bundled_stems, platforms, refused, repair, wheel_with
from support.tool import TRUEWHEEL, run
from support.wheels import members_of

CALLS_BLAS = """
double cblas_ddot(int, const double*, int, const double*, int);
int value(void) { return cblas_ddot(3, (double[]){1, 2, 3}, 1, (double[]){4, 5, 6}, 1); }
"""
ARM_LIBRARIES = Path("/usr/lib/aarch64-linux-gnu")
ARM_PACKAGES = ["libopenblas0-pthread:arm64", "libgfortran5:arm64", "libgcc-s1:arm64", "libc6:arm64"]


def debian_arm64_sysroot(root):
    """Debian's installed arm64 packages, with the absolute links through /etc/alternatives that lead to OpenBLAS."""
    links = [ARM_LIBRARIES / "libopenblas.so.0", os.readlink(ARM_LIBRARIES / "libopenblas.so.0")]
    listed = [line for line in run("dpkg", "--listfiles", *ARM_PACKAGES).stdout.splitlines() if line.startswith("/")]
    database = ["/var/lib/dpkg/status", *(f"/var/lib/dpkg/info/{package}.list" for package in ARM_PACKAGES)]
    for path in map(Path, [*links, *listed, *database, "/etc/ld.so.conf"]):
        if path.is_file() and "gconv" not in path.parts:
            (root / path.parent.relative_to("/")).mkdir(parents=True, exist_ok=True)
            shutil.copy(path, root / path.relative_to("/"), follow_symlinks=False)
    return root


def load_segments(path):
    """The file offset, address and alignment of each."""
    rows = re.findall(r"LOAD +(0x\w+) (0x\w+) .* (0x\w+)\n", run("readelf", "-lW", path).stdout)
    assert rows
    return [[int(number, 16) for number in row] for row in rows]


def test_an_aarch64_wheel_bundles_openblas_from_a_sysroot_and_loads_under_qemu(tmp_path):
    root = debian_arm64_sysroot(tmp_path / "root")
    blas = ARM_LIBRARIES / "libopenblas.so.0"
    wheel = wheel_with(tmp_path, CALLS_BLAS, blas, tag="py3-none-linux_aarch64", cc=elf.AARCH64_CC)

    def without_the_hosts_copies(*arguments):
        run(*hidden(ARM_LIBRARIES, "/etc/alternatives"), TRUEWHEEL, *arguments)

    repaired = repair(wheel, tmp_path, "--sysroot", root, tool=without_the_hosts_copies)
    assert bundled_stems(repaired) == ["libgfortran", "libopenblasp-r0"]
    assert all(re.fullmatch(r"manylinux_2_\d+_aarch64", platform) for platform in platforms(repaired))
    assert any("/licenses/" in name and "openblas" in name for name in members_of(repaired))

    site = install(repaired, tmp_path / "site", platform="aarch64-manylinux_2_40")
    for path in site.rglob("*.so*"):
        if ".dist-info" not in str(path):
            assert all(align >= 0x10000 and (at - offset) % align == 0 for offset, at, align in load_segments(path))

    loader = elf.program(tmp_path / "load", LOAD_AND_CALL, cc=elf.AARCH64_CC)
    qemu = [*hidden(root, blas.resolve().parent, ARM_LIBRARIES / "libgfortran.so.5"), "qemu-aarch64", loader]
    assert "libopenblas" in run(*qemu, tmp_path / "_ext.so", status=1).stdout
    assert run(*qemu, site / EXTENSION).stdout == "32"


# Alpine, and so musllinux, has the first name for the C library. musl's own build, and so Debian, has the second.
@pytest.mark.parametrize("libc", ["libc.musl-x86_64.so.1", "libc.so"])
@pytest.mark.parametrize("platform", ["linux_x86_64", "musllinux_1_2_x86_64"])
def test_a_musl_wheel_is_repaired_through_the_path_file_and_loads(libc, platform, tmp_path):
    root, musl = tmp_path / "root", {"cc": "musl-gcc"}
    with_libc = ["-nodefaultlibs", elf.library(tmp_path / "stub" / libc, "", "-nodefaultlibs", **musl)]
    source = "int atoi(const char*); int pick(void) { return atoi(NUMBER); }"
    library = elf.library(root / "opt/lib/libpick.so.1", source, '-DNUMBER="42"', *with_libc, **musl)
    elf.library(root / "usr/lib/libpick.so.1", source, '-DNUMBER="1"', *with_libc, **musl)
    (root / "etc").mkdir()
    (root / "etc/ld-musl-x86_64.path").write_text("/lib:/absent\n/opt/lib\n")
    (root / "lib").mkdir()
    shutil.copy("/lib/ld-musl-x86_64.so.1", root / "lib")
    (root / "lib" / libc).symlink_to("ld-musl-x86_64.so.1")
    source = "int pick(void); int value(void) { return pick(); }"
    wheel = wheel_with(tmp_path, source, library, *with_libc, tag=f"py3-none-{platform}", **musl)

    repaired = repair(wheel, tmp_path, "--sysroot", root)
    assert platforms(repaired) == ["musllinux_1_2_x86_64"]
    assert bundled_stems(repaired) == ["libpick"]
    site = install(repaired, tmp_path / "site", platform="x86_64-unknown-linux-musl")
    loader = elf.program(tmp_path / "load", LOAD_AND_CALL, **musl)
    assert run(*hidden(root), loader, site / EXTENSION).stdout == "42"
    refused(wheel, tmp_path, "--sysroot", root, "--plat", "manylinux_2_28_x86_64", status=2, naming=["musl"])


@pytest.mark.parametrize(
    ("architecture", "target"),
    [("i686", "i686-linux-gnu"), ("armv7l", "armv7-linux-gnueabihf"), ("s390x", "s390x-linux-gnu"),
     ("ppc64le", "powerpc64le-linux-gnu"), ("riscv64", "riscv64-linux-gnu")],
)  # fmt: skip
def test_other_word_sizes_and_byte_orders(architecture, target, tmp_path):
    cross = [f"--target={target}", "-fuse-ld=lld-22", "-nostdlib"]
    library = elf.library(tmp_path / "root/usr/lib/libpick.so.1", "int pick(void) { return 1; }", *cross, cc="clang-22")
    source = "int pick(void); int value(void) { return pick(); }"
    wheel = wheel_with(tmp_path, source, library, *cross, tag=f"py3-none-linux_{architecture}", cc="clang-22")
    repaired = repair(wheel, tmp_path, "--sysroot", tmp_path / "root")
    assert all(name.startswith("manylinux") and name.endswith(architecture) for name in platforms(repaired))
    run("unzip", repaired, "-d", tmp_path / "site")
    (copy,) = (tmp_path / "site/demo.libs").iterdir()
    entries = elf.dynamic(tmp_path / "site" / EXTENSION)
    assert entries["NEEDED"] == elf.dynamic(copy)["SONAME"] == [copy.name]
    assert entries["RPATH"] == ["$ORIGIN/../demo.libs"]
