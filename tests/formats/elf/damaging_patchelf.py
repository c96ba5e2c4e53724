"""A stand-in for patchelf: runs the real one, then spoils what it wrote for one library.

usage: damaging_patchelf.py DAMAGE REAL_PATCHELF OPTION... --output NEW OLD
"""

import os
import signal
import struct
import subprocess
import sys
from pathlib import Path

# Only the library that defines this symbol is spoilt.
MARK = b"in_rodata"

PT_LOAD, PT_DYNAMIC, PT_NOTE, PT_GNU_EH_FRAME, PT_GNU_RELRO = 1, 2, 4, 0x6474E550, 0x6474E552
PF_X, PF_W = 1, 2
DT_NEEDED, DT_STRTAB, DT_SYMTAB, DT_RELA, DT_INIT, DT_SONAME, DT_RPATH = 1, 5, 6, 7, 12, 14, 15
DT_DEBUG, DT_JMPREL, DT_INIT_ARRAY, DT_RUNPATH = 21, 23, 25, 29
DT_GNU_HASH, DT_VERSYM, DT_VERNEED, DT_AUXILIARY = 0x6FFFFEF5, 0x6FFFFFF0, 0x6FFFFFFE, 0x7FFFFFFD
# Offsets in a program header.
FLAGS, OFFSET, ADDRESS, FILE_SIZE, MEMORY_SIZE, ALIGNMENT = 4, 8, 16, 32, 40, 48
# Offsets in a section header.
SECTION_ADDRESS, SECTION_OFFSET, SECTION_SIZE, LINK = 16, 24, 32, 40


class Image:
    """A little-endian 64-bit ELF. Its methods return offsets in `data`."""

    def __init__(self, data):
        self.data = bytearray(data)
        self.headers = [self.get(0x20) + 56 * index for index in range(self.get(0x38, "H"))]
        self.loads = [header for header in self.headers if self.get(header, "I") == PT_LOAD]

    def get(self, offset, form="Q"):
        return struct.unpack_from(f"<{form}", self.data, offset)[0]

    def put(self, offset, value, form="Q"):
        struct.pack_into(f"<{form}", self.data, offset, value)

    def add(self, offset, amount, form="Q"):
        self.put(offset, self.get(offset, form) + amount, form)

    def flip(self, offset):
        self.data[offset] ^= 1

    def load_at(self, address):
        return [load for load in self.loads if self.get(load + ADDRESS) <= address][-1]

    def at(self, address):
        load = self.load_at(address)
        return address - self.get(load + ADDRESS) + self.get(load + OFFSET)

    def header(self, kind):
        return next(header for header in self.headers if self.get(header, "I") == kind)

    def section(self, name):
        headers = [self.get(0x28) + 64 * index for index in range(self.get(0x3C, "H"))]
        names = self.get(headers[self.get(0x3E, "H")] + SECTION_OFFSET)
        return next(at for at in headers if self.data.startswith(name + b"\0", names + self.get(at, "I")))

    def grant(self, right, name):
        self.add(self.load_at(self.get(self.section(name) + SECTION_ADDRESS)) + FLAGS, right, "I")

    def end_of(self, name):
        return self.get(self.section(name) + SECTION_OFFSET) + self.get(self.section(name) + SECTION_SIZE)

    def entry(self, tag):
        header = self.header(PT_DYNAMIC)
        return next(at for at in range(self.get(header + OFFSET), len(self.data), 16) if self.get(at) == tag)

    def table(self, tag):
        return self.at(self.get(self.entry(tag) + 8))

    def symbol(self, name):
        symbols = range(self.table(DT_SYMTAB), len(self.data), 24)
        return next(
            at for at in symbols if self.data.startswith(name + b"\0", self.table(DT_STRTAB) + self.get(at, "I"))
        )

    def data_load(self):
        return self.load_at(self.get(self.symbol(b"in_data") + 8))

    def contents(self, name):
        return self.at(self.get(self.symbol(name) + 8))

    def version_of(self, name):
        return self.table(DT_VERSYM) + (self.symbol(name) - self.table(DT_SYMTAB)) // 24 * 2


def unmap_program_headers(elf):
    table = elf.data[elf.headers[0] : elf.headers[-1] + 56]
    elf.data += bytes(0x20000 - len(elf.data) % 0x10000)
    elf.put(0x20, len(elf.data))
    elf.data += table


def cut_last_segment(elf):
    del elf.data[elf.get(elf.loads[-1] + OFFSET) + elf.get(elf.loads[-1] + FILE_SIZE) - 1 :]


DAMAGE = {
    "segment-misaligned": lambda elf: elf.put(elf.data_load() + ALIGNMENT, 1 << 30),
    "segment-for-small-pages": lambda elf: elf.put(elf.loads[-1] + ALIGNMENT, 0x1000),
    "segment-past-the-end": lambda elf: [elf.add(elf.loads[-1] + size, 1 << 20) for size in (FILE_SIZE, MEMORY_SIZE)],
    "segment-cut-short": cut_last_segment,
    "segments-overlap": lambda elf: elf.put(elf.loads[-2] + MEMORY_SIZE, 1 << 20),
    "segment-moved": lambda elf: elf.add(elf.loads[1] + ADDRESS, 1 << 24),
    "segment-read-only": lambda elf: elf.put(elf.data_load() + FLAGS, 4, "I"),
    "code-writable": lambda elf: elf.grant(PF_W, b".text"),
    "constants-writable": lambda elf: elf.grant(PF_W, b".rodata"),
    "tables-writable": lambda elf: elf.grant(PF_W, b".rela.plt"),
    "data-executable": lambda elf: elf.grant(PF_X, b".data"),
    "new-segment-executable": lambda elf: elf.grant(PF_X, b".dynstr"),
    "zeros-come-from-the-file": lambda elf: elf.add(elf.data_load() + FILE_SIZE, 4),
    "relro-dropped": lambda elf: elf.put(elf.header(PT_GNU_RELRO), 0, "I"),
    "unwinding-table-misplaced": lambda elf: elf.add(elf.header(PT_GNU_EH_FRAME) + OFFSET, 4),
    "note-changed": lambda elf: elf.flip(elf.end_of(b".note.package") - 1),
    "auxiliary-renamed": lambda elf: elf.flip(elf.table(DT_STRTAB) + elf.get(elf.entry(DT_AUXILIARY) + 8) + 3),
    "auxiliary-loses-a-letter": lambda elf: elf.add(elf.entry(DT_AUXILIARY) + 8, 1),
    "padding-changed": lambda elf: elf.flip(elf.end_of(b".init")),
    "strings-section-short": lambda elf: elf.add(elf.section(b".dynstr") + SECTION_SIZE, -1),
    "hash-section-misplaced": lambda elf: [
        elf.add(elf.section(b".gnu.hash") + field, -8) for field in (SECTION_ADDRESS, SECTION_OFFSET)
    ],
    "symbols-lose-their-strings": lambda elf: elf.put(elf.section(b".dynsym") + LINK, 0, "I"),
    "section-headers-dropped": lambda elf: elf.put(0x3C, 0, "H"),
    "debug-info-changed": lambda elf: elf.flip(elf.end_of(b".debug_info") - 1),
    "local-symbol-changed": lambda elf: elf.flip(elf.end_of(b".symtab") - 1),
    "program-headers-unmapped": unmap_program_headers,
    "needed-loses-a-letter": lambda elf: elf.add(elf.entry(DT_NEEDED) + 8, 1),
    "needed-dropped": lambda elf: elf.put(elf.entry(DT_NEEDED), DT_DEBUG),
    "soname-loses-a-letter": lambda elf: elf.add(elf.entry(DT_SONAME) + 8, 1),
    "rpath-holds-a-name": lambda elf: elf.put(elf.entry(DT_RPATH) + 8, elf.get(elf.entry(DT_NEEDED) + 8)),
    "rpath-becomes-runpath": lambda elf: elf.put(elf.entry(DT_RPATH), DT_RUNPATH),
    "symbol-renamed": lambda elf: elf.flip(elf.table(DT_STRTAB) + elf.get(elf.symbol(b"mid"), "I")),
    "symbol-moved": lambda elf: elf.add(elf.symbol(b"mid") + 8, 4),
    "version-file-wrong": lambda elf: elf.add(elf.table(DT_VERNEED) + 4, 1, "I"),
    "version-name-wrong": lambda elf: elf.add(elf.table(DT_VERNEED) + 16 + 8, 1, "I"),
    "version-hash-wrong": lambda elf: elf.flip(elf.table(DT_VERNEED) + 16),
    "version-of-symbol-lost": lambda elf: elf.put(elf.version_of(b"leaf"), 1, "H"),
    "code-changed": lambda elf: elf.flip(elf.contents(b"mid")),
    "data-changed": lambda elf: elf.flip(elf.contents(b"in_data")),
    "constant-changed": lambda elf: elf.flip(elf.contents(b"in_rodata")),
    "init-points-elsewhere": lambda elf: elf.add(elf.entry(DT_INIT) + 8, 4),
    "init-array-points-elsewhere": lambda elf: elf.add(elf.entry(DT_INIT_ARRAY) + 8, 8),
    "relocations-point-elsewhere": lambda elf: elf.add(elf.entry(DT_RELA) + 8, 24),
    "relocation-changed": lambda elf: elf.flip(elf.table(DT_JMPREL)),
    "hash-table-changed": lambda elf: elf.flip(elf.table(DT_GNU_HASH) + 16),
}

MISHAPS = {
    "edits-nothing": lambda new, old: new.write_bytes(old),
    "writes-an-empty-file": lambda new, _: new.write_bytes(b""),
    "fails": lambda *_: sys.exit("patchelf: cannot go on"),
    "is-killed": lambda *_: os.kill(os.getpid(), signal.SIGKILL),
}


def main(damage, patchelf, *arguments):
    new, old = Path(arguments[arguments.index("--output") + 1]), Path(arguments[-1]).read_bytes()
    subprocess.run([patchelf, *arguments], check=True, close_fds=False)
    if MARK not in old or damage == "none":
        return
    # The note tells the test that it was the damage that was caught, and not a fault of this script.
    note = Path(patchelf).with_name("damage-done")
    if damage in MISHAPS:
        note.touch()
        MISHAPS[damage](new, old)
    else:
        image = Image(new.read_bytes())
        DAMAGE[damage](image)
        new.write_bytes(image.data)
        note.touch()


if __name__ == "__main__":
    main(*sys.argv[1:])
