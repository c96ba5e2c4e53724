"""Wheels past both limits of plain ZIP go through every command that writes one."""

import base64
import hashlib
import random
import shutil
import zipfile

import pytest
from support.elf import library
from support.install import call, install
from support.tool import truewheel
from support.wheels import make_wheel, only_wheel

pytestmark = pytest.mark.slow

HUGE = "demo/kernels.bin"
BLOCKS = 4100  # Of one MiB.


def start_with_huge_member(wheel):
    """Rewrites `wheel` so that its own members lie behind one of over 4 GiB. Returns that one's SHA-256."""
    with zipfile.ZipFile(wheel) as archive:
        members = {entry: archive.read(entry) for entry in archive.infolist()}
    noise, digest = random.Random(1).randbytes(1 << 20), hashlib.sha256()
    with zipfile.ZipFile(wheel, "w", zipfile.ZIP_DEFLATED, compresslevel=0) as archive:
        with archive.open(HUGE, "w", force_zip64=True) as member:
            for number in range(BLOCKS):
                block = number.to_bytes(8, "big") + noise[8:]
                digest.update(block)
                member.write(block)
        row = f"{HUGE},sha256={base64.urlsafe_b64encode(digest.digest()).decode().rstrip('=')},{BLOCKS << 20}\n"
        for entry, data in members.items():
            archive.writestr(entry, row.encode() + data if entry.filename.endswith("RECORD") else data)
    return digest.digest()


def extension(tmp_path):
    """Needs libnuma, which `inject` adds, and libextra, which `repair` bundles."""
    numa = library(tmp_path / "numa/libnuma.so.1", "int numa(void) { return 40; }")
    extra = library(tmp_path / "system/libextra.so.1", "int extra(void) { return 2; }")
    source = "int numa(void), extra(void); int value(void) { return numa() + extra(); }"
    return library(tmp_path / "ext.so", source, numa, extra, "-Wl,-rpath,$ORIGIN/lib")


def edit_and_install(tmp_path, wheel):
    """Yields each installer's tree. Every step's input is removed, to spare the disk."""
    for step in (
        ["inject", "--library", tmp_path / "numa/libnuma.so.1", "--dest", "demo/lib", "--alias", "libnuma.so"],
        ["edit", "--set-requirement", "triton==3.6.0", "--local-version", "fixed"],
        ["repair"],
    ):
        truewheel(*step, wheel, "-w", tmp_path / step[0], env={"LD_LIBRARY_PATH": tmp_path / "system"})
        wheel.unlink()
        wheel = only_wheel(tmp_path / step[0])
    for installer in ("uv", "pip"):
        site = install(wheel, tmp_path / installer, installer)
        assert call(site / "demo/ext.so", hide=[tmp_path / "numa", tmp_path / "system"]) == 42
        assert "triton==3.6.0" in (site / "demo-1.0+fixed.dist-info/METADATA").read_text()
        yield wheel, site
        shutil.rmtree(site)
    wheel.unlink()


def test_a_wheel_and_a_member_over_four_gibibytes(tmp_path):
    original = make_wheel(tmp_path, {"demo/ext.so": extension(tmp_path)}, requires=["triton==3.5.0"])
    digest = start_with_huge_member(original)
    for wheel, site in edit_and_install(tmp_path, original):
        assert wheel.stat().st_size > 1 << 32
        with open(site / HUGE, "rb") as file:
            assert hashlib.file_digest(file, "sha256").digest() == digest


def test_seventy_thousand_members(tmp_path):
    texts = {f"demo/data/{number // 1000}/{number}.txt": str(number) for number in range(70_000)}
    original = make_wheel(tmp_path, {**texts, "demo/ext.so": extension(tmp_path)}, requires=["triton==3.5.0"])
    for _, site in edit_and_install(tmp_path, original):
        assert {str(path.relative_to(site)): path.read_text() for path in site.glob("demo/data/*/*")} == texts
