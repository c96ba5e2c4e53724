"""RECORD, the agreement of name, WHEEL and METADATA, and PyPI's own rules."""

import base64
import hashlib
import zipfile

import pytest
from support.declared import codes, findings
from support.wheels import make_wheel, read_member, record_hash, with_members

INFO = "demo-1.0.dist-info"
METADATA = "Metadata-Version: 2.4\nName: demo\nVersion: 1.0\n"
WHEEL = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def pure(folder, more=(), **options):
    return make_wheel(folder, {"demo.py": "pass", **dict(more)}, **{"tag": "py3-none-any", **options})


def with_row(folder, row):
    """A wheel in whose RECORD `row` stands for demo.py's."""
    wheel = pure(folder)
    rows = [row, *read_member(wheel, f"{INFO}/RECORD").decode().splitlines()[1:]]
    return with_members(wheel, folder / "new", {f"{INFO}/RECORD": "\n".join(filter(None, rows))})


def digest(algorithm):
    return base64.urlsafe_b64encode(hashlib.new(algorithm, b"pass").digest()).rstrip(b"=").decode()


RIGHT = f"demo.py,{record_hash(b'pass')},4"
WRONG = f"demo.py,{record_hash(b'fail')},4"


@pytest.mark.parametrize(
    "row",
    [
        "",
        "demo.py,,",
        RIGHT[:-1] + "5",
        WRONG,
        f"demo.py,md5={digest('md5')},4",
        f"{RIGHT}\ngone.py,,",
        f"{WRONG}\n{RIGHT}",
    ],
    ids=["no row", "no hash", "size", "hash", "weak hash", "no member", "two rows that differ"],
)
def test_a_wrong_record(tmp_path, row):
    assert codes(with_row(tmp_path, row)) == {"record-mismatch"}


@pytest.mark.parametrize("row", [f"demo.py,sha512={digest('sha512')},4", '"demo.py"' + RIGHT[7:]])
def test_a_right_record_in_another_form(tmp_path, row):
    assert findings(with_row(tmp_path, row)) == []


def test_a_wheel_without_a_record(tmp_path):
    assert codes(with_members(pure(tmp_path), tmp_path / "new", {f"{INFO}/RECORD": None})) == {"record-mismatch"}


@pytest.mark.parametrize(
    ("member", "text"),
    [
        (f"{INFO}/METADATA", METADATA.replace("demo", "other")),
        (f"{INFO}/METADATA", METADATA.replace("1.0", "1.0+cpu")),
        (f"{INFO}/METADATA", ""),
        (f"{INFO}/METADATA", METADATA + "Requires-Dist: torch[cuda\n"),
        (f"{INFO}/WHEEL", WHEEL + "Tag: py2-none-any\n"),
        (f"{INFO}/WHEEL", WHEEL.replace("Tag: py3-none-any\n", "")),
        (f"{INFO}/WHEEL", WHEEL.replace("Version: 1.0", "Version: 2.0")),
        (f"{INFO}/WHEEL", WHEEL + "Build: 3\n"),
        ("demo-1.0.data/unknown/a", ""),
    ],
    ids=["name", "version", "empty", "requirement", "more tags", "no tag", "format", "build", "scheme"],
)
def test_metadata_that_disagrees(tmp_path, member, text):
    assert codes(pure(tmp_path, {member: text})) == {"metadata-mismatch"}


def test_names_and_versions_agree_after_normalising(tmp_path):
    text = METADATA.replace("demo", "Demo").replace("1.0", "1.0.0").replace("\n", "\r\n")
    assert findings(pure(tmp_path, {f"{INFO}/METADATA": text})) == []


@pytest.mark.parametrize(
    "options",
    [
        {"name": "Demo"},
        {"version": "1.0+cu126"},
        {"tag": "py3-none-linux_x86_64"},
        {"requires": ["other @ https://example.org/other.whl"]},
        {"more": {f"{INFO}/METADATA": METADATA + "License-File: LICENSE\n"}},
        {"more": {f"{INFO}/entry_points.txt": "[console_scripts]\nclang++ = demo:main\n"}},
        {"more": {"zeros": bytes(65 << 20)}},
    ],
    ids=["name", "local version", "platform", "URL", "licence", "script", "ratio"],
)
def test_what_only_pypi_refuses(tmp_path, options):
    wheel = pure(tmp_path, **options)
    assert findings(wheel) == []
    assert codes(wheel, "--pypi") == {"pypi-refusal"}


@pytest.mark.filterwarnings("ignore:Duplicate name")
@pytest.mark.parametrize("member", ["demo.py", "../outside.py", "other-1.0.dist-info/METADATA"])
def test_members_that_no_installer_should_take(tmp_path, member):
    wheel = pure(tmp_path)
    with zipfile.ZipFile(wheel, "a") as archive:
        archive.writestr(member, "")
    (finding,) = findings(wheel)
    assert finding["code"] == "wheel-unreadable" and member.split("/")[0] in finding["message"]


@pytest.mark.parametrize("where", ["before", "after"])
def test_bytes_outside_the_archive(tmp_path, where):
    wheel = pure(tmp_path)
    wheel.write_bytes(b"junk" + wheel.read_bytes() if where == "before" else wheel.read_bytes() + b"junk")
    assert codes(wheel) in ({"zip-structure"}, {"wheel-unreadable"})
