"""The native editor on what real linkers make, judged by real loaders, by readelf and by patchelf."""

import re
import shutil
import struct
from pathlib import Path
from types import SimpleNamespace

import pytest
from support import elf
from support.install import call, install
from support.repairs import EXTENSION, new_folder, refused, repair
from support.soundness import (
    LINKERS,
    PF_W,
    PF_X,
    STRIPS,
    assert_sound,
    section,
    segments,
    without_section_headers,
)
from support.tool import PATCHELF, TO_NATIVE, TRUEWHEEL, run, truewheel
from support.wheels import make_wheel, only_wheel

NATIVE = "--patcher=native"
MAIN = "int leaf(void); char bss[1 << 20]; int main(void) { return leaf() + 2 + bss[77]; }"

# By the tag's name: clang's target, qemu's name and Debian's folder with a C library, which it lacks for LoongArch.
TARGETS = {
    "x86_64": ("x86_64-linux-gnu", "x86_64", "/"),
    "i686": ("i686-linux-gnu", "i386", "/usr/i686-linux-gnu"),
    "aarch64": ("aarch64-linux-gnu", "aarch64", "/usr/aarch64-linux-gnu"),
    "armv7l": ("armv7-linux-gnueabihf", "arm", "/usr/arm-linux-gnueabihf"),
    "ppc64le": ("powerpc64le-linux-gnu", "ppc64le", "/usr/powerpc64le-linux-gnu"),
    "ppc64": ("powerpc64-linux-gnu", "ppc64", "/usr/powerpc64-linux-gnu"),
    "s390x": ("s390x-linux-gnu", "s390x", "/usr/s390x-linux-gnu"),
    "riscv64": ("riscv64-linux-gnu", "riscv64", "/usr/riscv64-linux-gnu"),
    "loongarch64": ("loongarch64-linux-gnu", None, None),
}


def unpacked(wheel, folder):
    site = new_folder(folder)
    run("unzip", wheel, "-d", site)
    return site


def facts(path):
    """What readelf finds through the dynamic table, without the addresses of tables and the numbers of sections."""
    text = run("readelf", "-W", "--use-dynamic", "--dynamic", "--syms", "--relocs", "--version-info", path).stdout
    text = re.sub(r"(?m)^(Dynamic section at| Addr:|'\w+' relocation section at).*", "", text)
    text = re.sub(r"\((STRTAB|STRSZ|SYMTAB|GNU_HASH|HASH|VERSYM|VERNEED|VERDEF|RELA?|JMPREL)\).*", r"\1", text)
    text = re.sub(r"(DEFAULT|PROTECTED)( \[.*?\])? +\d+ ", r"\1 ", text)
    lines = text.splitlines()
    return sorted(lines), [line for line in lines if "(NEEDED)" in line]


@pytest.fixture(scope="module", params=TARGETS)
def cross(request, tmp_path_factory):
    """A wheel whose two programs need libmid, which needs a version of libleaf. They exit with 42."""
    (target, qemu, libc_root), folder = TARGETS[request.param], tmp_path_factory.mktemp(request.param)
    linker = "--ld-path=/usr/bin/powerpc64-linux-gnu-ld" if request.param == "ppc64" else "-fuse-ld=lld-22"
    flags, system = [f"--target={target}", linker, "-nostdlib", "-g", "-funwind-tables"], folder / "root/usr/lib"
    (folder / "leaf.map").write_text("LEAF_1 { global: leaf; local: *; };")
    source = "static int forty = 40; int* at = &forty; int leaf(void) { return *at; }"
    versions = f"-Wl,--version-script={folder / 'leaf.map'}"
    leaf = elf.library(system / "libleaf.so.1", source, versions, *flags, cc="clang-22")
    source = "int leaf(void); int mid(void) { return leaf() + 2; }"
    mid = elf.library(system / "libmid.so.1", source, leaf, "-Wl,--hash-style=both", *flags, cc="clang-22")
    if libc_root:
        flags += [*Path(libc_root).glob("lib/libc.so.6"), *Path(libc_root).glob(f"lib/{target}/libc.so.6")][:1]
    flags += ["-fPIC", "-Wl,--unresolved-symbols=ignore-all", mid]
    source = "int mid(void); void _exit(int); char bss[99999]; void _start(void) { _exit(mid() + bss[9]); }"
    programs = {f"demo/{kind}": elf.program(folder / kind, source, f"-{kind}", *flags, cc="clang-22")
                for kind in ("pie", "no-pie")}  # fmt: skip

    def assert_works(site):
        for path in [*site.glob("demo.libs/*"), *site.glob("demo/*")]:
            assert_sound(path, page=0x10000 if re.match("aarch64|ppc|loong", request.param) else 0x1000)
        for name in programs if qemu else []:
            run(f"qemu-{qemu}", "-L", libc_root, site / name, status=42)

    tag = f"py3-none-linux_{request.param}"
    wheel = make_wheel(folder, programs, tag=tag)
    site = unpacked(repair(wheel, folder, NATIVE, "--sysroot", folder / "root"), folder)
    return SimpleNamespace(
        root=folder / "root", programs=programs, tag=tag, wheel=wheel, site=site, assert_works=assert_works
    )


def test_every_architecture_runs(cross):
    cross.assert_works(cross.site)
    leaf, mid = sorted(cross.site.glob("demo.libs/*"))
    assert elf.dynamic(mid) == {"NEEDED": [leaf.name], "SONAME": [mid.name], "RPATH": ["$ORIGIN"], "RUNPATH": []}
    assert f"File: {leaf.name}" in run("readelf", "-V", mid).stdout
    assert run("readelf", "-aW", leaf, mid).stderr == run("readelf", "-aW", *cross.root.glob("usr/lib/*")).stderr


@pytest.mark.parametrize("strip", ["llvm", "elfutils"])
def test_every_architecture_runs_after_a_strip(strip, cross, tmp_path):
    """Debian's GNU strip reads only this machine's files; test_linkers.py tries it on those."""
    site = shutil.copytree(cross.site, tmp_path / "site")
    run(*STRIPS[strip], *site.glob("demo.libs/*"), *site.glob("demo/*"))
    cross.assert_works(site)


def test_every_architecture_runs_without_section_headers(cross, tmp_path):
    root = shutil.copytree(cross.root, tmp_path / "root")
    for library in root.glob("usr/lib/*"):
        without_section_headers(library)
    programs = {
        name: without_section_headers(Path(shutil.copy(path, tmp_path))) for name, path in cross.programs.items()
    }
    wheel = make_wheel(tmp_path, programs, tag=cross.tag)
    cross.assert_works(unpacked(repair(wheel, tmp_path, NATIVE, "--sysroot", root), tmp_path))


def test_patchelf_gives_every_architectures_libraries_the_same_facts(cross, tmp_path):
    flags = ["--patcher=patchelf", "--sysroot", cross.root, "-w", tmp_path / "out"]
    assert not re.search(rf"lib(mid|leaf).*{TO_NATIVE}", truewheel("repair", *flags, cross.wheel).stderr)
    theirs = unpacked(only_wheel(tmp_path / "out"), tmp_path)
    for ours in cross.site.glob("demo.libs/*"):
        assert ours.read_bytes() != (theirs / "demo.libs" / ours.name).read_bytes()
        assert facts(ours) == facts(theirs / "demo.libs" / ours.name)


@pytest.mark.parametrize("linker", LINKERS)
def test_patchelf_gives_each_linkers_files_the_same_facts(linker, build):
    (build.folder / "mid.map").write_text("MID_1 { global: mid; }; MID_2 { global: *; } MID_1;")
    source = (
        "#include <stdio.h>\n__thread int calls; int leaf(void); int mid(void) { return leaf() + puts(0) + calls; }"
    )
    flags = [f"-Wl,--version-script={build.folder / 'mid.map'}", build.search, *LINKERS[linker]]
    mid = build.library("libmid.so.1", source, build.leaf(), *flags)
    program = elf.program(build.folder / "tool", "int mid(void); int main(void) { return mid(); }", mid, *flags[1:])
    wheel = build.wheel({"demo/tool": program, EXTENSION: build.extension("mid", mid, *flags[1:])})
    ours = unpacked(repair(wheel, build.folder, NATIVE), build.folder)
    said = truewheel("repair", "--patcher=patchelf", "-w", build.folder / "out", wheel).stderr
    assert not re.search(rf"\.so.*{TO_NATIVE}", said)
    theirs = unpacked(only_wheel(build.folder / "out"), build.folder)
    for path in [*ours.glob("demo.libs/*"), *ours.glob("demo/*")]:
        assert facts(path) == facts(theirs / path.relative_to(ours))


def with_nonsense_section_headers(path):
    data = bytearray(path.read_bytes())
    (start,) = struct.unpack_from("<Q", data, 0x28)
    struct.pack_into("<Q", data, 0x28, start + (1 << 40))
    path.write_bytes(data)
    return path


def with_sections_removed(path):
    run("llvm-objcopy-22", "--strip-sections", path)
    return path


@pytest.mark.parametrize("linker", LINKERS)
@pytest.mark.parametrize("spoil", [without_section_headers, with_nonsense_section_headers, with_sections_removed])
def test_a_program_and_a_library_whose_sections_cannot_be_read(spoil, linker, build):
    """What is left of the sections is not a payload, for which a program would be refused."""
    leaf = build.library("libleaf.so.1", "int leaf(void) { return 40; }", *LINKERS[linker])
    program = elf.program(build.folder / "tool", MAIN, leaf, "-no-pie", build.search, *LINKERS[linker])
    spoil(leaf)
    said = truewheel("repair", NATIVE, "-w", build.folder / "out", build.wheel({"demo/tool": spoil(program)})).stderr
    assert "trailing data" not in said
    shutil.rmtree(build.system)
    run(unpacked(only_wheel(build.folder / "out"), build.folder) / "demo/tool", status=42)


@pytest.mark.parametrize("payload", ["text", "library"])
def test_a_payload_behind_removed_sections_is_still_one(payload, build):
    program = without_section_headers(elf.program(build.folder / "tool", MAIN, build.leaf(), build.search))
    data = b"the payload" if payload == "text" else (build.system / "libleaf.so.1").read_bytes()
    program.write_bytes(program.read_bytes() + data)
    refused(build.wheel({"demo/tool": program}), build.folder, NATIVE, naming=["demo/tool", "trailing data"])


def bundled_again(library, folder):
    """The copy that a repair makes of `library`, which gets a longer SONAME and a search path."""
    source = "int leaf(void); int value(void) { return leaf(); }"
    module = elf.library(new_folder(folder) / "_ext.so", source, library, elf.rpath(library.parent), soname=False)
    site = unpacked(repair(make_wheel(new_folder(folder), {EXTENSION: module}), folder, NATIVE), folder)
    assert call(site / EXTENSION, hide=[library.parent]) == 40
    (copy,) = site.glob("demo.libs/libleaf*")
    assert copy.name != library.name
    assert_sound(copy)
    return copy


@pytest.mark.parametrize("linker", LINKERS)
@pytest.mark.parametrize("first", ["native", "patchelf"])
def test_later_edits_add_no_segment(first, linker, build):
    library = build.library("libleaf.so.1", "int leaf(void) { return 40; }", "-g", *LINKERS[linker])
    rights = [load.p_flags for load in segments(library, "PT_LOAD")]
    if first == "patchelf":
        run(PATCHELF, "--set-rpath", "/a/build/folder", library)
    for _ in range(3):
        library = bundled_again(library, build.folder)
        *old, added = (load.p_flags for load in segments(library, "PT_LOAD"))
        assert (old, added & PF_X) == (rights, 0)
    for strip in STRIPS.values():
        run(*strip, "-o", build.folder / "stripped.so", library)
        assert_sound(build.folder / "stripped.so")
        assert call(build.folder / "stripped.so", "leaf") == 40


def test_a_library_with_spare_dynamic_entries_gains_no_writable_memory(build):
    library = build.leaf()
    copy = bundled_again(library, build.folder)
    assert section(copy, ".dynamic")[0].sh_addr == section(library, ".dynamic")[0].sh_addr
    assert not segments(copy, "PT_LOAD")[-1].p_flags & PF_W


def test_an_edit_that_needs_no_room_is_made_in_place(build):
    module = elf.library(build.folder / "_ext.so", "int value(void) { return 7; }", elf.rpath("/the/build/folder"))
    edited = build.ship(build.wheel({EXTENSION: module}), NATIVE) / EXTENSION
    assert (edited.stat().st_size, segments(edited, None)) == (module.stat().st_size, segments(module, None))
    assert b"/the/build" not in edited.read_bytes()
    assert call(edited) == 7


def test_a_missing_stack_header_is_added(build):
    library = build.leaf()
    wheel = build.wheel_calling("leaf", library)
    stack = struct.pack("<II", 0x6474E551, 6)
    library.write_bytes(library.read_bytes().replace(stack, bytes(8), 1))
    assert segments(library, "PT_GNU_STACK") == []
    site = build.ship(wheel, NATIVE, "--clear-execstack")
    assert [header.p_flags for header in segments(*site.glob("demo.libs/*"), "PT_GNU_STACK")] == [6]
    assert call(site / EXTENSION) == 40


@pytest.mark.parametrize(("name", "flags"), [(".rodata", "a"), (".lrodata", "al")], ids=["first", "last"])
def test_memory_does_not_grow_with_a_librarys_data_wherever_that_lies(name, flags, build):
    """libcufft has its kernels in the last segment."""
    data = f'asm(".pushsection {name},\\"{flags}\\",@progbits; .zero 120000000; .popsection");'
    wheel = build.wheel_calling("leaf", build.library("libleaf.so.1", data + "int leaf(void) { return 40; }"))
    run("prlimit", f"--data={96 << 20}", TRUEWHEEL, "repair", NATIVE, "-j", "1", "-w", build.folder / "out", wheel)
    site = install(only_wheel(build.folder / "out"), build.folder / "site")
    assert call(site / EXTENSION, hide=[build.system]) == 40


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld"])
def test_a_program_that_patchelf_shifted(linker, build):
    """With lld's layout, patchelf leaves the header of `.relro_padding` where the program headers must grow."""
    program = elf.program(build.folder / "tool", MAIN, build.leaf(), "-no-pie", *LINKERS[linker])
    run(PATCHELF, "--set-rpath", build.system, program)
    run(program, status=42)
    run(build.ship(build.wheel({"demo/tool": program}), NATIVE) / "demo/tool", status=42)
