"""An edited member keeps most of its compressed bytes, whichever compressor made them."""

import struct
import zipfile
import zlib

import deflate
import pytest
from support.install import call, install
from support.tool import truewheel
from support.wheels import assert_record_is_right, make_wheel, only_wheel
from zlib_ng import zlib_ng


class Libdeflate:
    """Stands where zipfile expects zlib's streaming compressor."""

    data = b""

    def compress(self, data):
        self.data += data
        return b""

    def flush(self):
        return bytes(deflate.deflate_compress(self.data, 6))


COMPRESSORS = {
    "zlib": lambda: zlib.compressobj(6, wbits=-15),
    "zlib-ng": lambda: zlib_ng.compressobj(6, wbits=-15),
    "libdeflate": Libdeflate,
    "stored-blocks": lambda: zlib.compressobj(0, wbits=-15),
}


def stream_of(wheel, member):
    with zipfile.ZipFile(wheel) as archive:
        entry = archive.getinfo(member)
    data = wheel.read_bytes()[entry.header_offset :]
    return data[30 + sum(struct.unpack_from("<HH", data, 26)) :][: entry.compress_size]


def share_kept(before, after):
    old, new = stream_of(before, "ext.so"), stream_of(after, "ext.so")
    samples = [old[at : at + 20_000] for at in range(0, len(old), 100_000)]
    return sum(sample in new for sample in samples) / len(samples)


@pytest.mark.parametrize("compressor", COMPRESSORS)
def test_blocks_are_kept(tmp_path, large, compressor, monkeypatch):
    monkeypatch.setattr(zipfile, "_get_compressor", lambda *_: COMPRESSORS[compressor]())
    wheel = make_wheel(tmp_path, {"ext.so": large})
    truewheel("repair", "-w", tmp_path / "out", wheel)
    repaired = only_wheel(tmp_path / "out")
    assert share_kept(wheel, repaired) > 0.85
    assert_record_is_right(repaired)
    assert call(install(repaired, tmp_path / "site") / "ext.so", hide=[large.parent]) == 7


def test_blocks_of_our_own_output_are_kept(tmp_path, large):
    wheel = make_wheel(tmp_path, {"ext.so": large})
    truewheel("repair", "-z", "6", "-w", tmp_path / "first", wheel)
    manifest = tmp_path / "truewheel.toml"
    manifest.write_text('[[search-path]]\nin = "."\ndirs = "a/folder/with/a/name/that/does/not/fit"\n')
    truewheel("repair", "--manifest", manifest, "-w", tmp_path / "second", only_wheel(tmp_path / "first"))
    first, second = only_wheel(tmp_path / "first"), only_wheel(tmp_path / "second")
    assert stream_of(first, "ext.so") != stream_of(second, "ext.so")
    assert share_kept(first, second) > 0.8
    assert_record_is_right(second)


def test_a_named_level_compresses_the_whole_member(tmp_path, large):
    wheel = make_wheel(tmp_path, {"ext.so": large})
    truewheel("repair", "-z", "0", "-w", tmp_path / "out", wheel)
    assert len(stream_of(only_wheel(tmp_path / "out"), "ext.so")) > large.stat().st_size


@pytest.mark.parametrize("level", [[], ["-z", "3"]])
def test_the_bytes_do_not_depend_on_the_thread_count(tmp_path, large, level):
    wheel = make_wheel(tmp_path, {"ext.so": large})
    for jobs in "137":
        truewheel("repair", "-j", jobs, *level, "-w", tmp_path / jobs, wheel)
    assert len({only_wheel(tmp_path / jobs).read_bytes() for jobs in "137"}) == 1
