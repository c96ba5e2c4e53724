"""The ZIP that a repair writes, and that it is always the same."""

import random
import stat
import zipfile

import pytest
from support import elf, repairs
from support.repairs import EXTENSION, TAG, installed_value, repair, wheel_with
from support.tool import run, truewheel
from support.wheels import data_range, make_wheel, read_member, with_members

# Compressible, and different at each level.
PROSE = " ".join(random.Random(1).choices([f"word{number}" for number in range(500)], k=40_000)).encode()


def entries(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {entry.filename: entry for entry in archive.infolist()}


def compressed_bytes(wheel, member):
    return wheel.read_bytes()[data_range(wheel, member)]


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """A wheel that needs a library of 24 MB, which is enough to be split among the cores."""
    folder = tmp_path_factory.mktemp("large")
    (folder / "blob").write_bytes((PROSE + random.Random(2).randbytes(100_000)) * 60)
    source = f'asm(".section .rodata; .incbin \\"{folder}/blob\\"; .text"); int big(void) {{ return 9; }}'
    library = elf.library(folder / "system/libbig.so.1", source)
    return wheel_with(folder, "int big(void); int value(void) { return big(); }", library, elf.rpath(library.parent))


def test_untouched_members_are_copied_still_compressed(chain, tmp_path):
    wheel = make_wheel(tmp_path, {EXTENSION: chain.ext}, tag=TAG)
    plain = elf.library(tmp_path / "plain.so", "").read_bytes()
    with zipfile.ZipFile(wheel, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("demo/prose.txt", PROSE)
        archive.writestr("demo/plain.so", plain)
    repaired = repair(wheel, tmp_path)
    for member in ("demo/prose.txt", "demo/plain.so"):
        assert compressed_bytes(repaired, member) == compressed_bytes(wheel, member)


def test_stored_members_are_deflated(chain, tmp_path):
    wheel = with_members(chain.wheel, tmp_path, {"demo/prose.txt": PROSE}, zipfile.ZIP_STORED)
    entry = entries(repair(wheel, tmp_path))["demo/prose.txt"]
    assert entry.compress_type == zipfile.ZIP_DEFLATED
    assert entry.compress_size < len(PROSE) / 3


def test_the_level_is_honoured(chain, tmp_path):
    def size(*flags, **variables):
        return repair(chain.wheel, tmp_path, *flags, env=variables).stat().st_size

    assert size("-z", "0") > chain.leaf.stat().st_size + chain.mid.stat().st_size > size("-z", "1") > size("-z", "9")
    assert size(AUDITWHEEL_ZIP_COMPRESSION_LEVEL=0) == size("-z", "0")
    assert size("-z", "9", AUDITWHEEL_ZIP_COMPRESSION_LEVEL=0) == size("-z", "9")


def test_modes_are_kept_whatever_the_umask(chain, tmp_path):
    modes = {EXTENSION: 0o755, "demo/run.sh": 0o750, "demo/data.txt": 0o644}
    wheel = make_wheel(tmp_path, {**dict.fromkeys(modes, "text"), EXTENSION: chain.ext}, tag=TAG, modes=modes)
    found = entries(repair(wheel, tmp_path, umask=0o077))
    assert {name: found[name].external_attr >> 16 for name in modes} == {n: stat.S_IFREG | m for n, m in modes.items()}
    assert all(entry.external_attr >> 16 & 0o444 == 0o444 for name, entry in found.items() if name not in modes)


def test_a_streamed_input_comes_out_without_descriptors_or_comments(chain, tmp_path):
    """PyPI refuses both."""

    class Unseekable:
        def __init__(self, file):
            self.write, self.flush = file.write, file.flush

    wheel = tmp_path / chain.wheel.name
    with wheel.open("wb") as file, zipfile.ZipFile(Unseekable(file), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.comment = b"made by a stream"
        for name in entries(chain.wheel):
            with archive.open(name, "w", force_zip64=True) as member:
                member.write(read_member(chain.wheel, name))
    assert all(entry.flag_bits & 8 for entry in entries(wheel).values())

    repaired = repair(wheel, tmp_path)
    assert not any(entry.flag_bits & 8 or entry.extra or entry.comment for entry in entries(repaired).values())
    assert repaired.read_bytes().endswith(b"\0\0")
    run("unzip", "-tq", repaired)
    assert installed_value(repaired, tmp_path, chain.system) == 42


def test_record_is_rebuilt_and_its_stale_signature_dropped(chain, tmp_path):
    changes = {"demo/__init__.py": b"edited = True", 'demo/a,"b".txt': b"", "demo-1.0.dist-info/RECORD.jws": b"{}"}
    found = entries(repair(with_members(chain.wheel, tmp_path, changes), tmp_path))
    assert 'demo/a,"b".txt' in found
    assert "demo-1.0.dist-info/RECORD.jws" not in found


def test_the_metadata_stays_at_the_end(chain, tmp_path):
    in_dist_info = [".dist-info/" in name for name in entries(repair(chain.wheel, tmp_path))]
    assert in_dist_info == sorted(in_dist_info)


def test_a_large_library_gives_the_same_bytes_on_any_number_of_threads(large, tmp_path):
    first, *others = (repair(large, tmp_path, "-j", threads) for threads in (1, 2, 7))
    assert all(other.read_bytes() == first.read_bytes() for other in others)
    assert installed_value(first, tmp_path, large.parent / "system") == 9


def test_the_same_bytes_whatever_the_surroundings(chain, tmp_path):
    wheel = wheel_with(tmp_path, "", chain.mid, "-lyaml", elf.rpath(chain.system))
    first = repair(wheel, tmp_path, env={"TZ": "UTC0", "LC_ALL": "C"}, umask=0o022)
    (tmp_path / "scratch").symlink_to(repairs.new_folder(tmp_path))
    moved = tmp_path / "ünïcode dir" / wheel.name
    moved.parent.mkdir()
    moved.write_bytes(wheel.read_bytes())
    variables = {"TZ": "FAR-13:45", "LC_ALL": "C.UTF-8", "TMPDIR": tmp_path / "scratch"}

    def in_another_year(*arguments, **options):
        run("faketime", "2041-03-04", repairs.TRUEWHEEL, *arguments, **options)

    assert (
        repair(moved, moved.parent, env=variables, umask=0o077, tool=in_another_year).read_bytes() == first.read_bytes()
    )
    assert {entry.date_time for entry in entries(first).values()} == {(2024, 5, 6, 7, 8, 10)}


@pytest.mark.parametrize(("epoch", "time"), [(1_700_000_000, (2023, 11, 14, 22, 13, 20)), (0, (1980, 1, 1, 0, 0, 0))])
def test_source_date_epoch_dates_every_member(epoch, time, chain, tmp_path):
    repaired = repair(chain.wheel, tmp_path, env={"SOURCE_DATE_EPOCH": epoch, "TZ": "FAR-13:45"})
    assert {entry.date_time for entry in entries(repaired).values()} == {time}


def test_repairing_our_own_output_gives_the_same_bytes(chain, tmp_path):
    once = repair(wheel_with(tmp_path, "", chain.mid, "-lyaml", elf.rpath(chain.system)), tmp_path)
    twice = repair(once, tmp_path)
    assert (twice.name, twice.read_bytes()) == (once.name, once.read_bytes())


def test_several_wheels_in_one_call_equal_one_call_each(chain, tmp_path):
    other = make_wheel(tmp_path, {"other/_ext.so": chain.ext}, name="other", tag=TAG)
    truewheel("repair", "-w", tmp_path / "both", chain.wheel, other)
    expected = [repair(wheel, tmp_path) for wheel in (chain.wheel, other)]
    assert {p.name: p.read_bytes() for p in (tmp_path / "both").iterdir()} == {p.name: p.read_bytes() for p in expected}
