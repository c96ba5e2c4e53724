"""Whatever an editor moves to make room, what pointed at it must still lead to the same bytes."""

import re
import struct

import pytest
from elftools.elf.elffile import ELFFile
from support import elf
from support.install import call
from support.repairs import EXTENSION
from support.soundness import LINKERS, section, without_section_headers
from support.tool import PATCHELF, run
from support.wheels import read_member

CALLS_LEAF = "int leaf(void); int subject(void) { return leaf() + 2; }"
RELR = "-Wl,-z,pack-relative-relocs"


def script_starting_with(statements, folder):
    """The flag for GNU ld's own script, with `statements` placing sections right behind the program headers."""
    script = run("ld", "-shared", "--verbose").stdout.split("=" * 50)[1]
    script, count = re.subn(r"\+ SIZEOF_HEADERS;", lambda match: f"{match[0]}\n{statements}", script, count=1)
    assert count == 1
    (folder / "first.ld").write_text(script)
    return f"-Wl,-T,{folder / 'first.ld'}"


def notes(path):
    """As the running program sees them: through the program headers."""
    with open(path, "rb") as file:
        parts = [part for part in ELFFile(file).iter_segments() if part["p_type"] in ("PT_NOTE", "PT_GNU_PROPERTY")]
        return {(part["p_type"], part.data()) for part in parts}


def test_notes_stay_readable_through_the_program_headers(build):
    """NixOS/patchelf#217"""
    library = build.library("libsubject.so", CALLS_LEAF, build.leaf(), "-Wl,--build-id,-z,ibt")
    before = notes(library)
    assert {kind for kind, _ in before} == {"PT_NOTE", "PT_GNU_PROPERTY"}
    assert notes(build.assert_survives(library, 42)) == before


def test_notes_with_padding_between_them(build):
    """NixOS/patchelf#275: a 4-aligned and an 8-aligned note share one segment, with a gap.

    The failure with Swift's notes is not reproduced: its report does not show the cause, and the tests have no Swift
    compiler. A linker script makes the gap instead.
    """
    note = 'asm(".pushsection .note.{0},\\"a\\",@note; .balign {1}; .long 4, {2}, 1; .asciz \\"own\\"; .fill {2}, 1, 7;'
    source = "".join(note.format(*fields) + ' .popsection");' for fields in (("four", 4, 4), ("eight", 8, 8)))
    (build.folder / "notes.ld").write_text("""
        PHDRS { text PT_LOAD FILEHDR PHDRS; data PT_LOAD; dynamic PT_DYNAMIC; note PT_NOTE;
                stack PT_GNU_STACK FLAGS(6); }
        SECTIONS {
          . = SIZEOF_HEADERS;
          .note.four : { *(.note.four) } :text :note
          .note.eight : { *(.note.eight) } :text :note
          .dynsym : { *(.dynsym) } :text
          .rela.plt : { *(.rela.plt) }
          .text : { *(.text*) }
          . = ALIGN(0x1000);
          .dynamic : { *(.dynamic) } :data :dynamic
          .data : { *(.data*) } :data
          /DISCARD/ : { *(.note.gnu.*) }
        }""")
    flags = ["-nostdlib", f"-Wl,--build-id=none,-T,{build.folder / 'notes.ld'}"]
    library = build.library("libsubject.so", source + CALLS_LEAF, build.leaf(), *flags)
    (four, contents), (eight, _) = section(library, ".note.four"), section(library, ".note.eight")
    assert four.sh_offset + four.sh_size < eight.sh_offset
    assert any(contents in data for _, data in notes(build.assert_survives(library, 42)))


@pytest.mark.parametrize("linker", LINKERS)
def test_code_that_reads_its_own_dynamic_table(linker, build):
    """NixOS/patchelf#520"""
    source = """
        #include <link.h>
        extern ElfW(Dyn) _DYNAMIC[] __attribute__((visibility("hidden")));
        int leaf(void);
        int subject(void) {
          for (int i = 0; i < 32 && _DYNAMIC[i].d_tag != DT_NULL; ++i)
            if (_DYNAMIC[i].d_tag == DT_STRSZ) return leaf() + 2;
          return -1;
        }"""
    build.assert_survives(build.library("libsubject.so", source, build.leaf(), *LINKERS[linker]), 42)


def test_a_constant_right_behind_the_program_headers(build):
    """NixOS/patchelf#639"""
    source = """
        __attribute__((section(".first"))) const volatile int two[16] = {2};
        int leaf(void); int subject(void) { return leaf() + two[0]; }"""
    script = script_starting_with(".first : { *(.first) }", build.folder)
    library = build.library("libsubject.so", source, build.leaf(), script, "-Wl,-Bsymbolic")
    before = section(library, ".first")
    assert before[0].sh_offset < 0x300
    assert section(build.assert_survives(library, 42), ".first") == before


def test_packed_relocations_right_behind_the_program_headers(build):
    """patchelf 0.19.0 moves `.relr.dyn` and leaves DT_RELR behind."""
    source = "static int two = 2; int* at = &two; int leaf(void); int subject(void) { return leaf() + *at; }"
    script = script_starting_with(".relr.dyn : { *(.relr.dyn) }", build.folder)
    library = build.library("libsubject.so", source, build.leaf(), script, RELR)
    assert re.search(r"\[ 1\] .relr.dyn", run("readelf", "-SW", library).stdout)
    build.assert_survives(library, 42)


def test_a_symbol_name_that_is_the_tail_of_the_search_path(build):
    """NixOS/patchelf#162"""
    source = "int lib = 2; int leaf(void); int subject(void) { return leaf() + lib; }"
    search = f"-Wl,--disable-new-dtags,-rpath,{build.system}:/a/long/way/to/lib"
    library = build.library("libsubject.so", source, build.leaf(), search)
    assert b"\0lib\0" not in section(library, ".dynstr")[1]
    build.assert_survives(library, 42)


def test_several_names_and_the_search_path_change_at_once(build):
    """pypa/auditwheel#401"""
    needs = [build.library(f"lib{name}.so.1", f"int {name}(void) {{ return 14; }}") for name in "abc"]
    source = "int a(void), b(void), c(void); int subject(void) { return a() + b() + c(); }"
    copy = build.assert_survives(build.library("libsubject.so", source, *needs, build.search), 42)
    entries = elf.dynamic(copy)
    assert entries["NEEDED"][:3] == sorted(path.name for path in copy.parent.glob("lib[abc]-*"))
    assert (entries["SONAME"], entries["RPATH"], entries["RUNPATH"]) == ([copy.name], ["$ORIGIN"], [])


def test_gpu_kernels_keep_their_bytes_and_address(build):
    """kvcache-ai/Mooncake#1571, with a stand-in for the kernels: nothing here runs on a GPU."""
    source = """
        __attribute__((section(".nv_fatbin"))) static const char kernels[100000] = {0x50, [99999] = 2};
        __attribute__((section(".nvFatBinSegment"))) const char* wrapper = kernels;
        int leaf(void); int subject(void) { return leaf() + wrapper[99999]; }"""
    library = build.library("libsubject.so", source, build.leaf())
    before = [section(library, name) for name in (".nv_fatbin", ".nvFatBinSegment")]
    copy = build.assert_survives(library, 42)
    assert [section(copy, name) for name in (".nv_fatbin", ".nvFatBinSegment")] == before


def move_program_headers_to_the_end(path):
    """Into a new last segment, as BOLT and other patchers do."""
    data = bytearray(path.read_bytes())
    (start,), (count,) = struct.unpack_from("<Q", data, 0x20), struct.unpack_from("<H", data, 0x38)
    headers = [struct.unpack_from("<IIQQQQQQ", data, start + 56 * index) for index in range(count)]
    at = (max(len(data), *(header[3] + header[6] for header in headers)) + 0xFFF) & ~0xFFF
    place = (at, at, at, 56 * (count + 1), 56 * (count + 1))
    headers = [(6, 4, *place, 8) if header[0] == 6 else header for header in headers] + [(1, 4, *place, 0x1000)]
    struct.pack_into("<Q", data, 0x20, at)
    struct.pack_into("<H", data, 0x38, count + 1)
    path.write_bytes(data.ljust(at, b"\0") + b"".join(struct.pack("<IIQQQQQQ", *header) for header in headers))


@pytest.mark.parametrize("linker", LINKERS)
def test_program_headers_that_another_tool_moved(linker, build):
    """NixOS/patchelf#643"""
    library = build.library("libsubject.so", CALLS_LEAF, build.leaf(), *LINKERS[linker])
    move_program_headers_to_the_end(library)
    build.assert_survives(library, 42)


@pytest.mark.parametrize("linker", LINKERS)
def test_a_file_that_was_patched_with_a_long_name_and_then_a_short_one(linker, build):
    """repairwheel#33"""
    library = build.library("libsubject.so", CALLS_LEAF, build.leaf(), *LINKERS[linker])
    for search in ("/long" * 900, build.system):
        run(PATCHELF, "--set-rpath", search, library)
    build.assert_survives(library, 42)


@pytest.mark.parametrize("linker", LINKERS)
def test_a_patched_file_can_be_stripped(linker, build):
    """strip drops the place where the dynamic table used to be."""
    library = build.library("libsubject.so", CALLS_LEAF, build.leaf(), "-nostdlib", *LINKERS[linker])
    run(PATCHELF, "--set-rpath", build.system, library)
    assert call(build.ship(build.wheel_calling("subject", library), "--strip") / EXTENSION) == 42


def test_a_file_without_section_headers_is_carried_whole(build):
    """denoland/sui#72: packed relocations that no section describes."""
    source = "static int two = 2; int* at = &two; int value(void) { return *at; }"
    module = without_section_headers(elf.library(build.folder / "_ext.so", source, RELR))
    assert call(build.ship(build.wheel({EXTENSION: module})) / EXTENSION) == 2
    assert read_member(build.repaired, EXTENSION) == module.read_bytes()


def test_a_file_without_section_headers_keeps_its_packed_relocations_when_edited(build):
    """denoland/sui#72"""
    source = "static int two = 2; int* at = &two; int leaf(void); int subject(void) { return leaf() + *at; }"
    build.assert_survives(without_section_headers(build.library("libsubject.so", source, build.leaf(), RELR)), 42)
