"""Bad input: a message that names the file and the cause, a failing status, no output, and the input untouched."""

import random
import re
import struct
import zipfile

import pytest
from support import elf
from support.repairs import EXTENSION, TAG, new_folder, refused, repair, wheel_with
from support.tool import TRUEWHEEL, run, truewheel
from support.wheels import data_range, make_wheel, members_of, with_members

INFO = "demo-1.0.dist-info"


def assert_refused(wheel, folder, *facts):
    return refused(wheel, folder, naming=[wheel.name, *facts]).replace(str(folder), "")


def saved_as(wheel, folder, data):
    (folder / wheel.name).write_bytes(data)
    return folder / wheel.name


@pytest.mark.parametrize(
    "data", [b"", b"<html>404 Not Found</html>", b"PK\x03\x04", b"\x1f\x8b" + bytes(9000)], ids=len
)
def test_not_a_zip(data, chain, tmp_path):
    wheel = saved_as(chain.wheel, tmp_path, data)
    assert "zip" in assert_refused(wheel, tmp_path).lower()
    assert wheel.name in truewheel("show", wheel, status=1).stderr


def test_truncated(chain, tmp_path):
    data = chain.wheel.read_bytes()
    for length in (30, len(data) // 2, data.index(b"PK\x01\x02"), len(data) - 60, len(data) - 22, len(data) - 1):
        assert_refused(saved_as(chain.wheel, tmp_path, data[:length]), tmp_path)


@pytest.mark.parametrize("member", ["demo/notes.txt", EXTENSION, f"{INFO}/METADATA"])
@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_bad_crc(member, method, chain, tmp_path):
    wheel = make_wheel(tmp_path / "good", {EXTENSION: chain.ext, "demo/notes.txt": "text " * 99}, tag=TAG)
    wheel = with_members(wheel, tmp_path, {}, method)
    with zipfile.ZipFile(wheel) as archive:
        crc = archive.getinfo(member).CRC
    wheel.write_bytes(wheel.read_bytes().replace(struct.pack("<I", crc), struct.pack("<I", crc ^ 1)))
    assert re.search("CRC|checksum", assert_refused(wheel, tmp_path, member))


def test_damaged_deflate_stream(chain, tmp_path):
    data = bytearray(chain.wheel.read_bytes())
    data[data_range(chain.wheel, EXTENSION).start] |= 0b110  # A block type that does not exist.
    assert_refused(saved_as(chain.wheel, tmp_path, data), tmp_path, EXTENSION)


@pytest.mark.parametrize("name", ["../outside.txt", "demo/../../outside.txt", "{tmp}/outside.txt"])
def test_a_name_that_leaves_the_tree(name, chain, tmp_path):
    name = name.format(tmp=tmp_path)
    assert_refused(with_members(chain.wheel, tmp_path / "dist", {name: b"text"}), tmp_path, name)
    assert list(tmp_path.rglob("outside.txt")) == []


def test_duplicate_names(chain, tmp_path):
    wheel = saved_as(chain.wheel, tmp_path, chain.wheel.read_bytes())
    with zipfile.ZipFile(wheel, "a") as archive, pytest.warns(UserWarning, match="Duplicate"):
        archive.writestr("demo/__init__.py", "other = 1")
    assert_refused(wheel, tmp_path, "demo/__init__.py")


def test_two_members_that_install_to_one_place(chain, tmp_path):
    wheel = make_wheel(tmp_path, {EXTENSION: chain.ext, f"demo-1.0.data/platlib/{EXTENSION}": chain.mid}, tag=TAG)
    assert_refused(wheel, tmp_path, EXTENSION)


def test_no_dist_info(chain, tmp_path):
    removed = {name: None for name in members_of(chain.wheel) if name.startswith(INFO)}
    assert_refused(with_members(chain.wheel, tmp_path, removed), tmp_path, ".dist-info")


def test_no_wheel_file(chain, tmp_path):
    assert_refused(with_members(chain.wheel, tmp_path, {f"{INFO}/WHEEL": None}), tmp_path, "WHEEL")


def test_two_dist_infos(chain, tmp_path):
    wheel = with_members(chain.wheel, tmp_path, {"other-2.0.dist-info/METADATA": b"Name: other\n"})
    assert_refused(wheel, tmp_path, INFO, "other-2.0.dist-info")


def test_a_name_that_is_no_wheels(chain, tmp_path):
    wheel = tmp_path / "demo.whl"
    wheel.write_bytes(chain.wheel.read_bytes())
    assert_refused(wheel, tmp_path, "not the name of a wheel", "name-version-python-abi-platform.whl")


@pytest.mark.parametrize("flags", [[], ["--dry-run"]])
@pytest.mark.parametrize(
    "command", [["repair"], ["edit", "--local-version", "a" * 20], ["edit", "--plat", "manylinux_2_17_x86_64"]]
)
def test_an_output_name_that_is_too_long_for_a_file(command, flags, tmp_path):
    wheel = make_wheel(tmp_path, {EXTENSION: elf.library(tmp_path / "_ext.so", "")}, name="n" * 220, tag=TAG)
    output = new_folder(tmp_path)
    result = truewheel(*command, *flags, "-w", output, wheel, status=1)
    assert "limit of 255" in result.stderr
    assert (result.stdout, list(output.iterdir())) == ("", [])


def test_binaries_of_another_architecture_than_the_name_says(tmp_path):
    assert_refused(wheel_with(tmp_path, "", cc=elf.AARCH64_CC), tmp_path, "aarch64")


def with_field(data, offset, form, value):
    return data[:offset] + struct.pack(form, value) + data[offset + struct.calcsize(form) :]


def with_dynamic_value(data, path, tag, value):
    table = run("readelf", "-dW", path).stdout
    start = int(re.search(r"at offset (0x\w+)", table)[1], 16)
    return with_field(data, start + 16 * re.findall(r"0x\w+ \((\w+)\)", table).index(tag) + 8, "<Q", value)


ELF_DAMAGE = {
    "cut in the header": lambda data, _: data[:40],
    "cut in the program headers": lambda data, _: data[:100],
    "cut in a segment": lambda data, _: data[:5000],
    "program headers past the end": lambda data, _: with_field(data, 0x20, "<Q", 2**64 - 8),
    "too many program headers": lambda data, _: with_field(data, 0x38, "<H", 60000),
    "strings unmapped": lambda data, path: with_dynamic_value(data, path, "STRTAB", 2**40),
    "name outside the strings": lambda data, path: with_dynamic_value(data, path, "NEEDED", 2**31),
}


@pytest.mark.parametrize("damage", ELF_DAMAGE)
def test_damaged_elf(damage, chain, tmp_path):
    members = {EXTENSION: chain.ext, "demo/bad.so": ELF_DAMAGE[damage](chain.ext.read_bytes(), chain.ext)}
    assert_refused(make_wheel(tmp_path, members, tag=TAG), tmp_path, "demo/bad.so")


def test_damaged_system_library(tmp_path):
    library = elf.library(tmp_path / "system/libcut.so.1", "")
    wheel = wheel_with(tmp_path, "", library, elf.rpath(library.parent))
    library.write_bytes(library.read_bytes()[:5000])
    refused(wheel, tmp_path, naming=[library])


def test_all_missing_libraries_are_listed_with_who_needs_them_and_where_they_were_sought(tmp_path):
    first, second, third = (elf.library(tmp_path / f"gone/libgone{n}.so.1", "") for n in range(3))
    present = elf.library(tmp_path / "system/libpresent.so.1", "", third)
    members = {
        "demo/a.so": elf.library(tmp_path / "a.so", "", first, present, elf.rpath(present.parent)),
        "demo/b.so": elf.library(tmp_path / "b.so", "", second),
    }
    facts = [
        first.name,
        second.name,
        third.name,
        "demo/a.so",
        "demo/b.so",
        present.name,
        tmp_path / "listed",
        "/usr/lib",
    ]
    refused(
        make_wheel(tmp_path, members, tag=TAG), tmp_path, env={"LD_LIBRARY_PATH": tmp_path / "listed"}, naming=facts
    )


def test_full_disk(chain, tmp_path):
    """The output folder and TMPDIR share a small file system, which fills at a different step for each size."""
    noise = random.Random(1).randbytes(300_000)
    wheel = make_wheel(tmp_path, {EXTENSION: chain.ext, "demo/noise.bin": noise}, tag=TAG)
    before, disk = wheel.read_bytes(), new_folder(tmp_path)
    script = '"$0" repair -w "$TMPDIR" "$1"; status=$?; ls -A "$TMPDIR"; exit $status'
    for size in (4096, 40_960, 200_704, 303_104):
        small_disk = ["bwrap", "--dev-bind", "/", "/", "--size", size, "--tmpfs", disk]
        result = run(*small_disk, "sh", "-c", script, TRUEWHEEL, wheel, env={"TMPDIR": disk}, status=1)
        assert "No space left" in result.stderr
        assert result.stdout == ""
    assert wheel.read_bytes() == before


def test_an_output_folder_that_is_a_file(chain, tmp_path):
    (tmp_path / "taken").write_text("mine")
    assert str(tmp_path / "taken") in truewheel("repair", "-w", tmp_path / "taken", chain.wheel, status=1).stderr
    assert (tmp_path / "taken").read_text() == "mine"


def test_one_bad_wheel_keeps_all_from_being_written(chain, tmp_path):
    bad = make_wheel(tmp_path, {"bad/a.so": elf.library(tmp_path / "a.so", "", chain.mid)}, name="bad", tag=TAG)
    refused(bad, tmp_path, chain.wheel, naming=[bad.name, "libmid.so.1"])


def test_outputs_that_would_collide(chain, tmp_path):
    twin = make_wheel(tmp_path, {EXTENSION: chain.ext, "demo/more.py": ""}, tag=TAG)
    refused(twin, tmp_path, chain.wheel, naming=[repair(twin, tmp_path).name])


def test_an_output_never_replaces_its_input(chain, tmp_path):
    wheel = saved_as(chain.wheel, tmp_path, chain.wheel.read_bytes())
    assert wheel.name in truewheel("repair", "--no-update-tags", "-w", tmp_path, wheel, status=1).stderr
    assert list(tmp_path.iterdir()) == [wheel]
    assert wheel.read_bytes() == chain.wheel.read_bytes()
