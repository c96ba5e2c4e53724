"""`edit --add-requirement`."""

import zipfile
from email import message_from_bytes

import pytest
from support.tool import truewheel
from support.wheels import assert_record_is_right, make_wheel, only_wheel

METADATA = "demo-1.0.dist-info/METADATA"
HEAD = "Metadata-Version: 2.1\nName: demo\nVersion: 1.0\n"
OLD = HEAD + "Requires-Dist: Old_One (>=1, <3)\nProvides-Extra: gpu\n\nRequires-Dist: in the body\n"


def add(folder, text, *requirements, status=0):
    wheel = make_wheel(folder, {"demo.py": "", METADATA: text.encode()}, tag="py3-none-any")
    flags = [f"--add-requirement={requirement}" for requirement in requirements]
    result = truewheel("edit", wheel, "-w", folder / "out", *flags, status=status)
    if status:
        return result.stderr
    assert_record_is_right(only_wheel(folder / "out"))
    with zipfile.ZipFile(only_wheel(folder / "out")) as archive:
        return archive.read(METADATA)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_the_new_lines_differ(tmp_path, newline):
    new = ["torch==2.16.*", "old-one[x]; extra == 'gpu'"]
    expected = OLD.replace("Provides", "".join(f"Requires-Dist: {text}\n" for text in new) + "Provides")
    found = add(tmp_path, OLD.replace("\n", newline), *new, "Torch == 2.16.*")
    assert found == expected.replace("\n", newline).encode()


@pytest.mark.parametrize("text", [HEAD, HEAD.rstrip(), HEAD + "\nA description.\n"])
def test_the_first_requirement_is_a_field(tmp_path, text):
    message = message_from_bytes(add(tmp_path, text, "torch"))
    assert (message.get_all("Requires-Dist"), message["Version"]) == (["torch"], "1.0")


@pytest.mark.parametrize("requirement", ["old.one<3,>=1", "old-one"])
def test_one_that_is_there_changes_nothing(tmp_path, requirement):
    assert add(tmp_path, OLD, requirement) == OLD.encode()


@pytest.mark.parametrize(
    ("requirement", "status", "fact"),
    [
        ("torch=2", 2, "not a version specifier"),
        ("", 2, "name of a distribution"),
        ("torch; machine == 'x'", 2, "marker's variable"),
        ("torch\nName: other", 2, "one line"),
        ("old-one==2", 1, "--set-requirement"),
        ("torch; extra == 'gpus'", 1, "no extra `gpus`"),
        ("Demo", 1, "itself"),
    ],
)
def test_a_bad_one_is_refused(tmp_path, requirement, status, fact):
    assert fact in add(tmp_path, OLD, requirement, status=status)


def test_a_damaged_member_is_named_once(tmp_path):
    wheel = tmp_path / "demo-1.0-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("demo/a.txt", "sound text")
        archive.writestr(METADATA, HEAD)
        archive.writestr("demo-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        archive.writestr("demo-1.0.dist-info/RECORD", "")
    wheel.write_bytes(wheel.read_bytes().replace(b"sound text", b"wrong text"))
    said = truewheel("edit", wheel, "-w", tmp_path / "out", "--add-requirement=x", status=1).stderr
    (error,) = (line for line in said.splitlines() if "CRC" in line)
    assert error.count("demo/a.txt") == 1
