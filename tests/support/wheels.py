"""Builds wheels with Python's zipfile, and judges them with it."""

import base64
import csv
import hashlib
import io
import stat
import struct
import zipfile
from pathlib import Path


def record_hash(data):
    return "sha256=" + base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()


def make_wheel(
    folder, members, *, name="demo", version="1.0", tag="py3-none-linux_x86_64", requires=(), modes=None, purelib=False
):
    """`members` maps names to text, bytes or a Path (whose mode is kept). They may replace METADATA or WHEEL."""
    info = f"{name}-{version}.dist-info"
    pythons, abis, platforms = (part.split(".") for part in tag.split("-"))
    tags = "".join(f"Tag: {p}-{a}-{platform}\n" for p in pythons for a in abis for platform in platforms)
    members = dict(members)
    members.setdefault(
        f"{info}/METADATA",
        f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        + "".join(f"Requires-Dist: {requirement}\n" for requirement in requires),
    )
    root = f"Root-Is-Purelib: {str(purelib).lower()}\n"
    members.setdefault(f"{info}/WHEEL", f"Wheel-Version: 1.0\nGenerator: tests\n{root}{tags}")

    path = Path(folder) / f"{name}-{version}-{tag}.whl"
    path.parent.mkdir(parents=True, exist_ok=True)
    record = io.StringIO()
    with zipfile.ZipFile(path, "w") as archive:

        def add(member, data, mode=0o644):
            entry = zipfile.ZipInfo(member, (2024, 5, 6, 7, 8, 10))
            entry.external_attr = (mode if stat.S_IFMT(mode) else stat.S_IFREG | mode) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)

        for member, content in members.items():
            mode = stat.S_IMODE(content.stat().st_mode) if isinstance(content, Path) else 0o644
            data = content.read_bytes() if isinstance(content, Path) else content
            data = data.encode() if isinstance(data, str) else data
            add(member, data, (modes or {}).get(member, mode))
            csv.writer(record).writerow([member, record_hash(data), len(data)])
        csv.writer(record).writerow([f"{info}/RECORD", "", ""])
        add(f"{info}/RECORD", record.getvalue())
    return path


def only_wheel(folder):
    """The one file in `folder`, which must be a wheel."""
    (path,) = Path(folder).iterdir()
    assert path.suffix == ".whl"
    return path


def members_of(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return archive.namelist()


def read_member(wheel, member):
    with zipfile.ZipFile(wheel) as archive:
        return archive.read(member)


def assert_record_is_right(wheel):
    with zipfile.ZipFile(wheel) as archive:
        (record,) = (name for name in archive.namelist() if name.count("/") == 1 and name.endswith("-info/RECORD"))
        rows = sorted(csv.reader(io.StringIO(archive.read(record).decode())))
        files = (entry for entry in archive.infolist() if not entry.is_dir() and entry.filename != record)
        expected = [[entry.filename, record_hash(archive.read(entry)), str(entry.file_size)] for entry in files]
    assert rows == sorted([*expected, [record, "", ""]])


def with_members(wheel, folder, changes, method=zipfile.ZIP_DEFLATED):
    """A copy in `folder` with members added, replaced or (None) removed. RECORD is left as it was."""
    path = Path(folder) / wheel.name
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(wheel) as old, zipfile.ZipFile(path, "w", method) as new:
        for name, data in {**{name: old.read(name) for name in old.namelist()}, **changes}.items():
            if data is not None:
                new.writestr(name, data)
    return path


def data_range(wheel, member):
    """Where a member's compressed bytes are in the file, as a slice."""
    with zipfile.ZipFile(wheel) as archive, open(wheel, "rb") as file:
        entry = archive.getinfo(member)
        file.seek(entry.header_offset + 26)
        start = entry.header_offset + 30 + sum(struct.unpack("<HH", file.read(4)))
    return slice(start, start + entry.compress_size)
