"""Judges an edited ELF file's numbers with pyelftools. Loading it proves less: this machine's loader forgives much.

Two reported failures cannot be produced here, since containers share the host's kernel. One needs pages of 16 or 64
KiB, so the headers are held to the page size. The other is a program that dies on Linux before 5.18, so `PT_PHDR` must
be where those kernels look.
"""

from elftools.elf.elffile import ELFFile

PF_X, PF_W = 1, 2
LINKERS = {
    "bfd": ["-fuse-ld=bfd"],
    "gold": ["-fuse-ld=gold"],
    "lld": ["-fuse-ld=lld", "-B/usr/lib/llvm-22/bin"],
    "mold": ["-fuse-ld=mold"],
}
STRIPS = {"gnu": ["strip"], "llvm": ["llvm-strip-22"], "elfutils": ["eu-strip"]}


def is_elf(path):
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def segments(path, kind):
    with open(path, "rb") as file:
        return [segment.header for segment in ELFFile(file).iter_segments(kind)]


def section(path, name):
    """The section's header and its bytes."""
    with open(path, "rb") as file:
        found = ELFFile(file).get_section_by_name(name)
        return found.header, found.data()


def without_section_headers(path):
    """Clears the fields of the ELF header that lead to them. The sections stay in the file."""
    data = bytearray(path.read_bytes())
    offset, count = (slice(0x28, 0x30), slice(0x3C, 0x40)) if data[4] == 2 else (slice(0x20, 0x24), slice(0x30, 0x34))
    data[offset], data[count] = bytes(offset.stop - offset.start), bytes(4)
    path.write_bytes(data)
    return path


def assert_sound(path, page=0x1000):
    with open(path, "rb") as file:
        image = ELFFile(file)
        headers = [segment.header for segment in image.iter_segments()]
        tables = [(part.name, part.header) for part in image.iter_sections() if part["sh_flags"] & 2]
        table_offset = image["e_phoff"]
    loads = [header for header in headers if header.p_type == "PT_LOAD"]

    def load_around(address, size):
        return next((x for x in loads if x.p_vaddr <= address and address + size <= x.p_vaddr + x.p_filesz), None)

    end = 0
    for load in loads:
        assert (load.p_vaddr - load.p_offset) % max(load.p_align, page) == 0, f"{path}: a segment is misaligned"
        assert load.p_filesz == 0 or load.p_offset + load.p_filesz <= path.stat().st_size, f"{path}: cut short"
        assert load.p_vaddr >= end, f"{path}: segments overlap"
        end = load.p_vaddr + load.p_memsz
    for name, table in tables:
        if table.sh_type != "SHT_NOBITS" and table.sh_size:
            assert load_around(table.sh_addr, table.sh_size), f"{path}: {name} is not inside one segment"
    is_program = any(header.p_type == "PT_INTERP" for header in headers)
    for header in headers:
        if header.p_type == "PT_DYNAMIC":
            assert load_around(header.p_vaddr, header.p_filesz).p_flags & PF_W, f"{path}: read-only dynamic table"
        if header.p_type == "PT_PHDR" and is_program:
            as_old_kernels_see_it = loads[0].p_vaddr - loads[0].p_offset + table_offset
            assert header.p_vaddr == as_old_kernels_see_it, f"{path}: Linux before 5.18 cannot start it"
