"""What the benchmark needs to know and do with wheels, using Python's zipfile alone."""

import copy
import hashlib
import struct
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

LOCAL_HEADER_SIZE = 30
CENTRAL_HEADER_SIZE = 46


def data_offset(file: BinaryIO, member: zipfile.ZipInfo) -> int:
    """The local header ends with the lengths of the name and the extra field, which stand before the data."""
    file.seek(member.header_offset + LOCAL_HEADER_SIZE - 4)
    lengths: tuple[int, int] = struct.unpack("<HH", file.read(4))
    return member.header_offset + LOCAL_HEADER_SIZE + sum(lengths)


def rewrite(source: Path, target: Path, removed: Iterable[str], replaced: dict[str, bytes]) -> None:
    """Copies a wheel. Other members keep the deflate streams that their publisher made."""
    with zipfile.ZipFile(source) as old, source.open("rb") as file, zipfile.ZipFile(target, "w") as new:
        assert new.fp
        for member in old.infolist():
            entry = copy.copy(member)
            entry.extra = b""
            if member.filename in replaced:
                new.writestr(entry, replaced[member.filename])
            elif member.filename not in removed:
                file.seek(data_offset(file, member))
                entry.header_offset = new.fp.tell()
                entry.flag_bits &= ~0x08  # The sizes are in the header, not in a descriptor after the data.
                new.fp.write(entry.FileHeader() + file.read(member.compress_size))
                new.filelist.append(entry)
                new.start_dir = new.fp.tell()


def member_table(wheel: Path) -> str:
    """The table that floor.c reads."""
    with zipfile.ZipFile(wheel) as archive, wheel.open("rb") as file:
        return "".join(
            f"{data_offset(file, member)} {member.compress_size} {member.file_size} {member.compress_type}\n"
            for member in sorted(archive.infolist(), key=lambda member: -member.file_size)
        )


def combined_digest(wheel: Path) -> str:
    """What floor.c must print. Reading each member also checks its CRC."""
    combined = 0
    with zipfile.ZipFile(wheel) as archive:
        for member in archive.infolist():
            combined ^= int(hashlib.sha256(archive.read(member)).hexdigest(), 16)
    return f"{combined:064x}"


def size_without_licences(wheel: Path) -> int:
    """The file's size less the members under .dist-info/licenses/ and their two headers."""
    with zipfile.ZipFile(wheel) as archive:
        return wheel.stat().st_size - sum(
            member.compress_size + LOCAL_HEADER_SIZE + CENTRAL_HEADER_SIZE + 2 * len(member.filename.encode())
            for member in archive.infolist()
            if ".dist-info/licenses/" in member.filename
        )


def payload_names(wheel: Path) -> frozenset[str]:
    """The files outside .dist-info. Two tools that did the same job agree on these."""
    with zipfile.ZipFile(wheel) as archive:
        return frozenset(name for name in archive.namelist() if ".dist-info/" not in name and not name.endswith("/"))
