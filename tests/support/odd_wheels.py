"""Wheels that no backend should write, for comparing verdicts with installers and with PyPI."""

import json
import stat
import struct
import warnings
import zipfile

from support.tool import truewheel
from support.wheels import record_hash

INFO = "demo-1.0.dist-info"
DATA = "demo-1.0.data"
METADATA = "Metadata-Version: 2.4\nName: demo\nVersion: 1.0\n"
WHEEL = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
CODE = "value = 1\n"
MARK = "\ufeff"
NOT_UTF8 = "\udce9"  # Becomes the byte 0xE9.
# For a judge that starts many times: compiling its modules takes longer than judging.
WITH_BYTECODE = {"PYTHONDONTWRITEBYTECODE": None}


def odd_wheel(folder, *, name="demo-1.0", tag="py3-none-any", more=(), method=zipfile.ZIP_DEFLATED, **changes):
    """A sound wheel, but for what the arguments say.

    `name` may end in a build tag. `more` has `(name, content)` or `(name, content, mode)` for each further entry, and
    may repeat a name. `metadata`, `wheel` and `entry_points` give those files. `record` is a function that changes
    RECORD's text, or returns None to leave it out; `archive` is one that changes the bytes of the whole file. `extra`
    is the extra field of the first entry.
    """
    distribution, version, *_ = name.split("-")
    info = f"{distribution}-{version}.dist-info"
    metadata = changes.get("metadata", METADATA.replace("demo", distribution).replace("1.0", version))
    entries = [("demo/__init__.py", CODE), *more, (f"{info}/METADATA", metadata)]
    entries.append((f"{info}/WHEEL", changes.get("wheel", WHEEL.replace("py3-none-any", tag))))
    if "entry_points" in changes:
        entries.append((f"{info}/entry_points.txt", changes["entry_points"]))

    def encoded(content):
        return content.encode(errors="surrogateescape") if isinstance(content, str) else content

    files = {entry[0]: encoded(entry[1]) for entry in entries if not entry[0].endswith("/")}
    rows = "".join(f"{member},{record_hash(data)},{len(data)}\n" for member, data in files.items())
    if (record := changes.get("record", str)(f"{rows}{info}/RECORD,,\n")) is not None:
        entries.append((f"{info}/RECORD", record))

    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{name}-{tag}.whl"
    with zipfile.ZipFile(path, "w") as archive, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Duplicate name")
        for member, content, *mode in entries:
            entry = zipfile.ZipInfo(member, (2024, 5, 6, 7, 8, 10))
            entry.external_attr = (stat.S_IFREG | (mode[0] if mode else 0o644)) << 16
            entry.extra = b"" if archive.filelist else changes.get("extra", b"")
            archive.writestr(entry, encoded(content), method)
    path.write_bytes(changes.get("archive", bytes)(path.read_bytes()))
    return path


def errors_of_each(wheels, *flags):
    """The findings of `check` that are errors, as one list for each wheel."""
    reports = json.loads(truewheel("check", "--json", *flags, *wheels, status=None).stdout)["wheels"]
    assert len(reports) == len(wheels)
    return [[finding for finding in report["findings"] if finding["severity"] == "error"] for report in reports]


def spelled_as(raw):
    """Arguments for a member `demo/café.txt` whose name is written as these bytes, and is not marked as UTF-8."""
    stand_in = "#" * len(raw)
    return {
        "more": [(f"demo/{stand_in}.txt", CODE)],
        "record": lambda text: text.replace(stand_in, "café"),
        "archive": lambda data: data.replace(f"demo/{stand_in}".encode(), b"demo/" + raw),
    }


def with_zip64_field(*values, header="local"):
    """Arguments for a stored first entry with a ZIP64 field in one of its headers, though its sizes need none."""
    field = struct.pack(f"<H{len(values)}Q", 8 * len(values), *values)

    def mark(data):
        before, _, after = (data.partition if header == "local" else data.rpartition)(b"??" + field)
        return before + b"\1\0" + field + after

    return {"method": zipfile.ZIP_STORED, "extra": b"??" + field, "archive": mark}
