"""Compares two wheels with Python's zipfile."""

import stat
import struct
import zipfile


def stored_members(wheel):
    """Each member's mode, time and compressed bytes, by name and in order."""
    members = {}
    with zipfile.ZipFile(wheel) as archive, open(wheel, "rb") as file:
        for entry in archive.infolist():
            file.seek(entry.header_offset + 26)
            file.seek(sum(struct.unpack("<HH", file.read(4))), 1)
            members[entry.filename] = (
                stat.S_IMODE(entry.external_attr >> 16),
                entry.date_time,
                file.read(entry.compress_size),
            )
    return members


def changed_members(old, new):
    """The names of the members that are not in both wheels, stored alike. The others must keep their order."""
    before, after = stored_members(old), stored_members(new)
    changed = {name for name in before | after if before.get(name) != after.get(name)}
    assert [name for name in before if name not in changed] == [name for name in after if name not in changed]
    return changed
