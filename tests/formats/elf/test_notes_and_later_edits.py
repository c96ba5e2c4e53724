"""What reads an edited file besides the loader: its own code, a core dump, and an older patchelf."""

import struct

import pytest
from support import elf
from support.cache import environment
from support.install import call
from support.repairs import EXTENSION
from support.soundness import LINKERS, STRIPS, section
from support.tool import run, truewheel

CALLS_LEAF = "int leaf(void); int subject(void) { return leaf() + 2; }"
OWN_NOTE = """
    __attribute__((section(".note.own"), aligned(4), used))
    static const struct { int sizes[2], type; char name[4]; int two; } note = {{4, 4}, 1, "own", 2};
    int leaf(void); int subject(void) { const int* volatile two = &note.two; return leaf() + *two; }"""


@pytest.fixture(scope="module")
def old_patchelf():
    return environment("patchelf==0.17.2.4") / "bin/patchelf"


def shipped(build, library, *flags):
    site = build.ship(build.wheel_calling("subject", library), "--ldpaths", build.system, *flags)
    assert call(site / EXTENSION) == 42
    (copy,) = site.glob("demo.libs/libsubject*")
    return site / EXTENSION, copy


@pytest.mark.parametrize("linker", LINKERS)
def test_the_build_id_stays_in_the_first_page_which_a_core_dump_holds(linker, build):
    library = build.library("libsubject.so", CALLS_LEAF, build.leaf(), "-Wl,--build-id", *LINKERS[linker])
    _, original = section(library, ".note.gnu.build-id")
    header, note = section(shipped(build, library, "--patcher=native")[1], ".note.gnu.build-id")
    assert note == original
    assert header.sh_offset + header.sh_size <= 4096


@pytest.mark.parametrize("editor", ["native", "patchelf"])
@pytest.mark.parametrize("notes_before", [[], ["-Wl,-z,shstk"]], ids=["one", "two"])
def test_a_note_that_code_reads_stays_even_through_a_strip(editor, notes_before, build):
    library = build.library("libsubject.so", OWN_NOTE, build.leaf(), "-Wl,--build-id", *notes_before)
    module, copy = shipped(build, library, f"--patcher={editor}")
    run(*STRIPS["gnu"], copy)
    assert call(module) == 42


def test_a_library_whose_headers_move_does_not_grow_by_its_bss(build):
    library = build.library("libsubject.so", OWN_NOTE + "char bss[100 << 20];", build.leaf())
    _, copy = shipped(build, library, "--patcher=native")
    assert "starting at offset 64\n" not in run("readelf", "--segments", copy).stdout
    assert copy.stat().st_size < 100_000


def test_a_program_whose_headers_move_grows_by_its_bss_with_a_warning(build):
    main = "int leaf(void); char bss[20 << 20]; int main(void) { return leaf() + 2 + bss[77]; }"
    flags = ["-no-pie", *LINKERS["gold"], "-Wl,--rosegment", build.search]
    wheel = build.wheel({"demo/tool": elf.program(build.folder / "tool", main, build.leaf(), *flags)})
    assert "`demo/tool` grows to 21" in truewheel("repair", "-w", build.folder / "out", wheel).stderr
    run(build.ship(wheel, "--patcher=native") / "demo/tool", status=42)


def test_two_search_paths_of_which_one_is_the_tail_of_the_other(build):
    rpath, runpath, folders = 15, 29, f"/opt/a/long/way:{build.system}"
    library = build.library("libsubject.so", CALLS_LEAF, build.leaf(), f"-Wl,--disable-new-dtags,-rpath,{folders}")
    header, table = section(library, ".dynamic")
    entries = list(struct.iter_unpack("<QQ", table))
    data = bytearray(library.read_bytes())
    tail = dict(entries)[rpath] + folders.index(":") + 1
    struct.pack_into("<QQ", data, header.sh_offset + 16 * entries.index((0, 0)), runpath, tail)
    library.write_bytes(data)
    _, copy = shipped(build, library, "--patcher=native")
    assert (elf.dynamic(copy)["RPATH"], elf.dynamic(copy)["RUNPATH"]) == (["$ORIGIN"], [])
    assert b"/opt/a/long" not in copy.read_bytes()


@pytest.mark.parametrize("flags", [[], ["--strip"]], ids=["plain", "strip"])
def test_a_file_whose_bss_an_old_patchelf_described_among_its_tables(flags, old_patchelf, build):
    source = "static int zero; int leaf(void); int subject(void) { return leaf() + 2 + zero++; }"
    library = build.library("libsubject.so", source, build.leaf(), *LINKERS["mold"])
    address = section(library, ".bss")[0].sh_addr
    run(old_patchelf, "--set-rpath", build.system, library)
    run(old_patchelf, "--add-needed", "libm.so.6", library)
    assert section(library, ".bss")[0].sh_addr != address
    shipped(build, library, "--patcher=native", *flags)


@pytest.mark.parametrize("linker", LINKERS)
def test_an_old_patchelf_can_edit_a_library_afterwards(linker, old_patchelf, build):
    library = build.library("libsubject.so", CALLS_LEAF, build.leaf(), *LINKERS[linker])
    module, copy = shipped(build, library, "--patcher=native")
    run(old_patchelf, "--add-needed", "libm.so.6", copy)
    assert call(module) == 42
