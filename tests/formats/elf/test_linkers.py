"""Each linker's layouts survive the edit, and a `strip` by the user afterwards."""

import shutil
import struct

import pytest
from support import elf, repairs
from support.builds import Build, binaries_in
from support.conda import conda
from support.install import call, install
from support.repairs import EXTENSION, repair
from support.soundness import LINKERS, STRIPS, assert_sound, segments
from support.tool import run

LAYOUTS = {
    "default": [],
    # NixOS/patchelf#492: the added segment took a 2 MiB alignment that its offset did not have.
    "2-mib-pages": ["-Wl,-z,max-page-size=0x200000"],
    "2-mib-pages-one-text-segment": ["-Wl,-z,max-page-size=0x200000,-z,noseparate-code"],
    "relr": ["-Wl,-z,pack-relative-relocs"],
    "sysv-hash-no-relro": ["-Wl,--hash-style=sysv,-z,norelro,--build-id=none"],
}
# gold lacks these options, and glibc refuses what mold 1.10 makes with RELR: it omits GLIBC_ABI_DT_RELR.
IMPOSSIBLE = [("gold", "relr"), ("gold", "2-mib-pages-one-text-segment"), ("mold", "relr")]
CASES = [(linker, layout) for linker in LINKERS for layout in LAYOUTS if (linker, layout) not in IMPOSSIBLE]


@pytest.mark.parametrize(("linker", "layout"), CASES)
def test_a_chain_of_libraries_loads(linker, layout, tmp_path):
    chain = repairs.chain(tmp_path / "chain", *LINKERS[linker], *LAYOUTS[layout])
    assert ("(RELR)" in run("readelf", "-d", chain.mid).stdout) == (layout == "relr")
    site = Build(tmp_path).ship(chain.wheel)
    assert call(site / EXTENSION, hide=[chain.system]) == 42


@pytest.mark.slow
@pytest.mark.parametrize("linker", LINKERS)
def test_the_loader_of_glibc_2_17_accepts_large_alignments(linker, build):
    """NixOS/patchelf#492. Loaders before 2.35 refuse a segment whose offset does not have its alignment."""
    old = conda("sysroot_linux-64=2.17") / "x86_64-conda-linux-gnu/sysroot/lib64"
    flags = [*LINKERS[linker], *LAYOUTS["2-mib-pages"], build.search]
    leaf = build.library("libleaf.so.1", "int leaf(void) { return 40; }", *flags)
    source = "int leaf(void); void _exit(int); void _start(void) { _exit(leaf()); }"
    site = build.ship(
        build.wheel({"demo/tool": elf.program(build.folder / "tool", source, leaf, "-nostartfiles", *flags)})
    )
    start = [old / "ld-linux-x86-64.so.2", "--library-path", old, site / "demo/tool"]
    run(*start, status=40)

    # The same loader does refuse the fault.
    (copy,) = site.glob("demo.libs/*")
    last = segments(copy, "PT_LOAD")[-1]
    place = (last.p_vaddr, last.p_paddr, last.p_filesz, last.p_memsz)
    right = struct.pack("<6Q", last.p_offset, *place, last.p_align)
    wrong = struct.pack("<6Q", last.p_offset - 0x1000, *place, 0x200000)
    copy.write_bytes(copy.read_bytes().replace(right, wrong, 1))
    assert "not properly aligned" in run(*start, status=127).stderr


@pytest.fixture(scope="module", params=LINKERS)
def shipped(request, tmp_path_factory):
    """An installed wheel with an extension, a library and both kinds of program, all with debugging information."""
    build, flags = Build(tmp_path_factory.mktemp("shipped")), [*LINKERS[request.param], "-g"]
    leaf = build.library("libleaf.so.1", "static char bss[1 << 16]; int leaf(void) { return bss[9] + 40; }", *flags)
    main = "int leaf(void); int main(void) { return leaf(); }"
    members = {
        f"demo/{kind}": elf.program(build.folder / kind, main, leaf, f"-{kind}", build.search, *flags)
        for kind in ("pie", "no-pie")
    }
    return build.ship(build.wheel({EXTENSION: build.extension("leaf", leaf, build.search, *flags), **members}))


@pytest.mark.parametrize("strip", STRIPS)
@pytest.mark.parametrize("kind", ["libraries", "pie", "no-pie"])
def test_the_result_survives_a_later_strip(kind, strip, shipped, tmp_path):
    """pypa/auditwheel#716, NixOS/patchelf#10"""
    site = shutil.copytree(shipped, tmp_path / "site")
    for path in [site / EXTENSION, *site.glob("demo.libs/*")] if kind == "libraries" else [site / "demo" / kind]:
        run(*STRIPS[strip], path)
        assert ".debug_info" not in run("readelf", "-SW", path).stdout
        assert_sound(path)
    if kind == "libraries":
        assert call(site / EXTENSION) == 40
    else:
        run(site / "demo" / kind, status=40)


@pytest.mark.parametrize("linker", LINKERS)
def test_a_repaired_wheel_can_be_repaired_again_with_strip(linker, tmp_path):
    chain = repairs.chain(tmp_path / "chain", *LINKERS[linker], "-g")
    site = Build(tmp_path).ship(repair(chain.wheel, tmp_path), "--strip")
    assert call(site / EXTENSION, hide=[chain.system]) == 42
    assert not any(".symtab" in run("readelf", "-SW", path).stdout for path in binaries_in(site))


def repair_for_aarch64(tmp_path, page):
    flags = f"-Wl,-z,max-page-size={page:#x}"
    return repairs.chain(tmp_path / "chain", flags, tag="py3-none-linux_aarch64", cc=elf.AARCH64_CC).wheel


def test_an_aarch64_file_keeps_its_64_kib_pages(tmp_path):
    """pypa/auditwheel#251

    The failure is not reproduced, since it needs a kernel with such pages. The headers are measured instead.
    """
    repaired = repair(repair_for_aarch64(tmp_path, 0x10000), tmp_path)
    paths = binaries_in(install(repaired, tmp_path / "site", platform="aarch64-manylinux_2_28"))
    assert len(paths) == 3
    for path in paths:
        assert_sound(path, page=0x10000)
        assert {load.p_align for load in segments(path, "PT_LOAD")} == {0x10000}


def test_an_aarch64_file_linked_for_small_pages_is_warned_of(build, tmp_path):
    assert "64 KiB pages" in build.warnings(repair_for_aarch64(tmp_path, 0x1000))
