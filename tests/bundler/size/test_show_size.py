"""`show --size`, judged by readelf, strip and zlib."""

import re
import struct
import zipfile
import zlib

import pytest
from support import elf, fatbins
from support.declared import PORTABLE
from support.repairs import EXTENSION
from support.sizes import debuggable, gpu_wheel, kinds, noise, pure_wheel, size_report
from support.tool import run, truewheel
from support.wheels import make_wheel, with_members


@pytest.fixture(scope="module")
def binary(tmp_path_factory):
    return debuggable(tmp_path_factory.mktemp("debuggable") / "_ext.so")


def wheel_of(folder, content, tag=PORTABLE):
    return make_wheel(folder, {EXTENSION: content}, tag=tag)


def section_sizes(path):
    sizes = {"code": 0, "debug": 0, "symbols": 0}
    row = r"\] (\.\S+) +\w+ +\w+ \w+ (\w+) \w\w +([A-Z]*) "
    for name, size, flags in re.findall(row, run("readelf", "-SW", path).stdout):
        if "X" in flags:
            sizes["code"] += int(size, 16)
        elif name.startswith((".debug_", ".zdebug_")):
            sizes["debug"] += int(size, 16)
        elif name in (".symtab", ".strtab"):
            sizes["symbols"] += int(size, 16)
    assert all(sizes.values())
    return sizes


@pytest.mark.parametrize("compression", ["none", "zlib", "zlib-gnu"])
def test_unpacked_sizes_are_those_of_readelf(binary, tmp_path, compression):
    run("objcopy", f"--compress-debug-sections={compression}", binary, tmp_path / "copy.so")
    found = kinds(wheel_of(tmp_path, tmp_path / "copy.so"), "unpacked")
    assert section_sizes(tmp_path / "copy.so").items() <= found.items()


def test_another_architecture(tmp_path):
    library = elf.library(tmp_path / "_ext.so", "int f(int x) { return x; }", "-g", cc=elf.AARCH64_CC)
    found = kinds(wheel_of(tmp_path, library, "py3-none-linux_aarch64"), "unpacked")
    assert section_sizes(library).items() <= found.items()


def test_the_share_of_the_download_is_what_stripping_saves(binary, tmp_path):
    run("strip", "-o", tmp_path / "stripped.so", binary)
    whole, stripped = (len(zlib.compress(path.read_bytes())) for path in (binary, tmp_path / "stripped.so"))
    found = kinds(wheel_of(tmp_path, binary), "download")
    assert found["debug"] + found["symbols"] == pytest.approx(whole - stripped, abs=whole * 0.05)


def test_parts_that_compress_differently_are_not_shared_out_by_size(tmp_path):
    def filling(size, seed):
        return noise(size) if "sm_80" in seed else b"kernel" * (size // 6)

    wheel = gpu_wheel(tmp_path, {"sm_80": 900_000, "sm_90a": 900_000}, filling=filling)
    unpacked, download = kinds(wheel, "unpacked"), kinds(wheel, "download")
    assert [unpacked["sm_80"], unpacked["sm_90a"]] == pytest.approx([900_000] * 2, abs=1000)
    assert [download["sm_80"], download["sm_90a"]] == pytest.approx([900_000, 0], abs=35_000)
    assert re.search(r"%  GPU code\n.*%    sm_80\n.*%    sm_90a\n", truewheel("show", "--size", wheel).stdout)


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_BZIP2])
def test_members_that_are_not_deflated(binary, tmp_path, method):
    wheel = with_members(wheel_of(tmp_path, binary), tmp_path / "other", {}, method)
    for part in size_report(wheel)["members"][0]["parts"]:
        assert (part["download"] == part["unpacked"]) == (method == zipfile.ZIP_STORED)


def test_every_kind_of_file(binary, tmp_path):
    run("objcopy", "--only-keep-debug", binary, tmp_path / "ext.debug")
    cubin = fatbins.cubin("sm_86")
    files = {"a.py": "a" * 10, "a.pyi": "a", "a.h": "h" * 20, "liba.a": "!" * 30, "k.cubin": cubin, "empty": ""}
    found = kinds(pure_wheel(tmp_path, files | {"ext.debug": tmp_path / "ext.debug"}), "unpacked")
    del found["other"]
    debug = (tmp_path / "ext.debug").stat().st_size
    assert found == {"python": 11, "headers": 20, "static-libraries": 30, "sm_86": len(cubin), "debug": debug} | {
        "archive": 0
    }


@pytest.mark.parametrize("table_at", [0, 1 << 62])
def test_without_section_headers_code_is_the_executable_segment(binary, tmp_path, table_at):
    data = bytearray(binary.read_bytes())
    struct.pack_into("<Q", data, 0x28, table_at)
    (size,) = re.findall(r"LOAD +\w+ \w+ \w+ (\w+) \w+ R E", run("readelf", "-lW", binary).stdout)
    found = kinds(wheel_of(tmp_path, bytes(data)), "unpacked")
    assert (found["code"], found["data"]) == (int(size, 16), len(data) - int(size, 16))


@pytest.mark.parametrize(("offset", "size"), [(0, 2**64 - 1), (2**64 - 8, 64), (5000, 100_000)])
def test_sections_that_overlap_or_pass_the_end_count_once(binary, tmp_path, offset, size):
    data = bytearray(binary.read_bytes())
    (table,) = struct.unpack_from("<Q", data, 0x28)
    for index in re.findall(r"\[ *(\d+)\] \.debug_", run("readelf", "-SW", binary).stdout):
        struct.pack_into("<QQ", data, table + 64 * int(index) + 24, offset, size)
    found = kinds(wheel_of(tmp_path, bytes(data)), "unpacked")
    assert found["code"] == section_sizes(binary)["code"]
    assert found.get("debug", 0) <= min(size, max(len(data) - offset, 0))


def test_many_files_fit_a_screen_and_each_is_counted_once(tmp_path):
    members = {f"demo/include/{i % 50}/{i}.h": noise(600, i) for i in range(500)}
    members |= {f"demo/m{i}.py": noise(900, -i) for i in range(1, 100)} | {"demo/big\u202e.bin": noise(400_000)}
    text = truewheel("show", "--size", "--allow-pure-python-wheel", pure_wheel(tmp_path, members)).stdout
    assert text.count("\n") < 30
    _, by_kind, by_member = text.split("\n\n")
    for table in (by_kind, by_member):
        percents = [[float(p) for p in re.findall(r"([\d.]+)%", row)] for row in table.splitlines()[1:]]
        assert [sum(column) for column in zip(*percents, strict=True)] == pytest.approx([100, 100], abs=0.3)
    labels = [row.split("%  ")[-1] for row in by_member.splitlines()[1:]]
    assert labels == [
        "demo/big\\xe2\\x80\\xae.bin",
        "demo/include/ (500 files)",
        "demo/ (99 other files)",
        "demo-1.0.dist-info/RECORD",
        "2 other files",
        "archive overhead",
    ]
