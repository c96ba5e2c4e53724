"""Names, schemes, links and sizes that tools have stumbled over."""

import shutil
import stat
import struct
import zipfile

import pytest
from support import elf
from support.install import call, install
from support.repairs import EXTENSION, platforms, refused, repair
from support.tool import run, truewheel
from support.wheels import members_of, read_member


def test_binaries_and_object_files_under_purelib(build):
    """pypa/auditwheel#333"""
    run("gcc", "-c", "-x", "c", "-", "-o", build.folder / "part.o", input="int part;")
    module = build.extension("leaf", build.leaf(), build.search)
    members = {EXTENSION: module, "demo/part.o": build.folder / "part.o"}
    site = build.ship(build.wheel({f"demo-1.0.data/purelib/{name}": path for name, path in members.items()}))
    assert call(site / EXTENSION) == 40
    assert (site / "demo/part.o").read_bytes() == (build.folder / "part.o").read_bytes()


def test_a_library_under_data_has_no_fixed_way_to_site_packages(build):
    """pypa/auditwheel#257"""
    member = "demo-1.0.data/data/lib/libtool.so"
    wheel = build.wheel({member: build.extension("leaf", build.leaf()), "demo/libleaf.so.1": build.leaf()})
    refused(wheel, build.folder, naming=[member, "no fixed distance"])


def test_links_become_files_and_copies_are_reported(build):
    """ai-dynamo/nixl#1567, pypa/pip#10935"""
    leaf = build.leaf()
    members = {"demo/libleaf.so.1.0": leaf, "demo/libleaf.so": leaf, "demo/libleaf.so.1": "libleaf.so.1.0"}
    members[EXTENSION] = build.extension("leaf", leaf, elf.rpath("$ORIGIN"))
    wheel = build.wheel(members, modes={"demo/libleaf.so.1": stat.S_IFLNK | 0o777})
    assert "demo/libleaf.so.1" in build.warnings(wheel)
    build.ship(wheel)
    assert call(install(build.repaired, build.folder / "by-pip", "pip") / EXTENSION) == 40
    assert "duplicate-library" in truewheel("check", build.repaired).stdout
    with zipfile.ZipFile(build.repaired) as archive:
        assert not any(stat.S_ISLNK(entry.external_attr >> 16) for entry in archive.infolist())


def test_names_beyond_ascii_in_the_c_locale(build):
    """pypa/wheel#207"""
    library = build.library("libfeuillé.so", "int leaf(void) { return 40; }")
    members = {"démo/_ext.so": build.extension("leaf", library, build.search), 'démo/数据, "a".txt': "text"}
    site = build.ship(build.wheel(members), env={"LC_ALL": "C"})
    assert call(site / "démo/_ext.so") == 40
    assert set(members) < set(members_of(build.repaired))


def test_only_the_platform_field_of_the_name_changes_and_it_is_sorted(build):
    """pypa/auditwheel#108, #583"""
    members = {EXTENSION: build.extension("leaf", build.leaf(), build.search)}
    wheel = build.wheel(members, version="1.0+cu12", tag="cp311.cp312-abi3-linux_x86_64")
    repaired = repair(wheel.rename(wheel.with_name(wheel.name.replace("-cp311", "-7x-cp311"))), build.folder)
    assert repaired.name.startswith("demo-1.0+cu12-7x-cp311.cp312-abi3-")
    tags = platforms(repaired)
    assert len(tags) > 1
    assert tags == sorted(set(tags))
    listed = read_member(repaired, "demo-1.0+cu12.dist-info/WHEEL").decode().splitlines()
    product = [f"Tag: {python}-abi3-{tag}" for python in ("cp311", "cp312") for tag in tags]
    assert sorted(line for line in listed if line.startswith("Tag:")) == product


def test_surplus_zip64_fields_are_not_passed_on(build, monkeypatch):
    """pypa/wheel#692"""
    members = {EXTENSION: build.extension("leaf", build.leaf(), build.search), "demo/data": "text" * 100}
    with monkeypatch.context() as patch:
        patch.setattr(zipfile, "ZIP64_LIMIT", 100)
        wheel = build.wheel(members)
    assert b"PK\6\6" in wheel.read_bytes()
    assert call(build.ship(wheel) / EXTENSION) == 40
    data = build.repaired.read_bytes()
    with zipfile.ZipFile(build.repaired) as archive:
        for entry in archive.infolist():
            assert entry.extra == b""
            assert struct.unpack_from("<H", data, entry.header_offset + 28) == (0,)


@pytest.mark.slow
def test_more_members_than_16_bits_count(build):
    """pypa/wheel#221"""
    members = {f"demo/{number // 256}/{number}": "" for number in range(65536)}
    site = build.ship(build.wheel({**members, EXTENSION: build.extension("leaf", build.leaf(), build.search)}))
    assert call(site / EXTENSION) == 40
    assert len(list(site.glob("demo/*/*"))) == 65536


@pytest.mark.slow
@pytest.mark.parametrize("gib", [2, 4])
def test_a_library_of_gigabytes(gib, build):
    """NixOS/patchelf#148, #571; pypa/hatch#1719. Its `.comment` section is a hole, with the section headers behind."""
    library = build.leaf()
    wheel = build.wheel_calling("leaf", library)
    data = library.read_bytes()
    table, size = bytearray(data[struct.unpack_from("<Q", data, 0x28)[0] :]), (gib << 30) + 4096
    comment = next(at for at in range(0, len(table), 64) if struct.unpack_from("<IQ", table, at + 4) == (1, 0x30))
    struct.pack_into("<QQ", table, comment + 24, len(data), size)
    with library.open("r+b") as file:
        file.seek(0x28)
        file.write(struct.pack("<Q", len(data) + size))
        file.seek(len(data) + size)
        file.write(table)

    site = install(repaired := repair(wheel, build.folder), build.folder / "site")
    truewheel("check", repaired)
    assert call(site / EXTENSION, hide=[build.system]) == 40
    (copy,) = site.glob("demo.libs/*")
    assert f" {size:x} " in run("readelf", "-SW", copy).stdout
    shutil.rmtree(site)
