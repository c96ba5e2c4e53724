"""A download resumes where that is safe. Without a hash in the index, a cut or foreign file is still refused."""

import io
import random
import tarfile

import pytest
from support.tool import truewheel
from support.web import unframed
from support.wheels import make_wheel

NAME = "demo-1.0-py3-none-linux_x86_64.whl"
MONDAY, TUESDAY = "Mon, 01 Jan 2024 00:00:00 GMT", "Tue, 02 Jan 2024 00:00:00 GMT"
CUT_AT = 20_000


def wheel_bytes(folder, seed=1, **options):
    return make_wheel(folder, {"data": random.Random(seed).randbytes(50_000)}, **options).read_bytes()


@pytest.fixture
def data(tmp_path, site):
    """A wheel that the index lists without a hash."""
    content = wheel_bytes(tmp_path)
    site.serve("/simple/demo/", f'<a href="/{NAME}">')
    site.serve(f"/{NAME}", content)
    return content


@pytest.fixture
def fetch(tmp_path, site):
    def run(*flags, **options):
        result = truewheel(
            "index", "fetch", "-i", f"{site.url}/simple", "demo", "-w", tmp_path / "out", *flags, **options
        )
        return result.stderr, [path.read_bytes() for path in (tmp_path / "out").iterdir()]

    return run


def cut(data, **headers):
    return unframed(data[:CUT_AT], Content_Length=len(data), **headers)


def part(data, start=CUT_AT, end=None, **headers):
    end = end or len(data)
    return unframed(data[start:end], 206, Content_Range=f"bytes {start}-{end - 1}/{len(data)}", **headers)


def answer(site, *replies):
    for reply in replies:
        site.fail("whl", reply)


def ranges(site):
    return [(headers["Range"], headers["If-Range"]) for headers in site.seen("whl")]


@pytest.mark.parametrize("more", [{}, {"ETag": 'W/"1"'}])
def test_a_date_is_enough_to_resume(site, data, fetch, more):
    answer(site, cut(data, Last_Modified=MONDAY, **more), part(data, Last_Modified=MONDAY, **more))
    assert fetch()[1] == [data]
    assert ranges(site) == [(None, None), (f"bytes={CUT_AT}-", MONDAY)]


def test_a_listed_hash_is_enough_to_resume(tmp_path, site, data, fetch):
    site.list_files("demo", [tmp_path / NAME])
    answer(site, cut(data), part(data))
    assert fetch()[1] == [data]
    assert ranges(site) == [(None, None), (f"bytes={CUT_AT}-", None)]


@pytest.mark.parametrize("headers", [{}, {"ETag": 'W/"1"'}, {"Last_Modified": MONDAY, "Date": MONDAY}])
def test_with_nothing_to_vouch_for_the_rest_it_starts_over(site, data, fetch, headers):
    answer(site, cut(data, **headers))
    assert fetch()[1] == [data]
    assert ranges(site) == [(None, None)] * 2


def test_a_short_range_is_followed_by_another(site, data, fetch):
    answer(site, cut(data, ETag='"1"'), part(data, end=30_000), part(data, start=30_000))
    assert fetch()[1] == [data]
    assert ranges(site)[2] == ("bytes=30000-", '"1"')


def test_a_whole_file_in_answer_to_a_range_replaces_the_start(tmp_path, site, data, fetch):
    answer(site, cut(wheel_bytes(tmp_path / "old", seed=2), ETag='"old"'))
    assert fetch()[1] == [data]
    assert ranges(site)[1:] == [(f"bytes={CUT_AT}-", '"old"')]


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ({"ETag": '"1"'}, lambda data: part(data, ETag='"2"'), "changed during the download"),
        ({"Last_Modified": MONDAY}, lambda data: part(data, Last_Modified=TUESDAY), "changed during the download"),
        ({"ETag": '"1"'}, lambda data: part(data + b"more"), "changed during the download"),
        ({"ETag": '"1"'}, lambda data: part(data, start=CUT_AT - 1), "not asked for"),
        ({"ETag": '"1"'}, lambda data: unframed(data[CUT_AT:], 206), "not asked for"),
        ({"ETag": '"1"'}, lambda data: part(data) + b"more", "more than the file's size"),
        ({"ETag": '"1"'}, lambda data: part(data).replace(b" 206 ", b" 200 ", 1), "as the whole"),
        ({"ETag": '"1"'}, lambda data: 416, "no more of the file"),
    ],
)
def test_a_part_that_does_not_fit_is_not_joined(site, data, fetch, first, second, message):
    answer(site, cut(data, **first), second(data))
    log, files = fetch()
    assert message in log
    assert files == [data]
    assert ranges(site)[2:] == [(None, None)]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: unframed(data[:CUT_AT]), "cut short, damaged or another file"),
        (lambda data: (200, {}, data[:CUT_AT] + b"flip" + data[CUT_AT + 4 :]), "`data`"),
        (lambda data: (200, {}, b""), "cut short, damaged or another file"),
        (lambda data: (200, {}, b'{"error": "log in"}'), "cut short, damaged or another file"),
        (lambda data: (200, {}, b"<!DOCTYPE html><title>Log in</title>"), "is a web page"),
        (lambda data: part(data, start=0, end=CUT_AT), "not asked for"),
        (lambda data: 204, "no content"),
    ],
)
def test_what_is_not_the_file_is_not_kept(site, data, fetch, spoil, message):
    answer(site, spoil(data))
    log, files = fetch("--retries", "0", status=1)
    assert message in log
    assert files == []


def test_a_wheel_of_another_release_is_not_kept(tmp_path, site, data, fetch):
    site.serve(f"/{NAME}", wheel_bytes(tmp_path, version="2.0"))
    assert "is that of `demo` 2.0" in fetch(status=1)[0]
    relabelled = wheel_bytes(tmp_path, name="Demo", version="1.0.0+cpu")
    answer(site, unframed(relabelled))
    assert fetch("--retries", "0")[1] == [relabelled]


@pytest.mark.parametrize("compression", ["gz", "bz2", "xz"])
def test_a_source_distribution_must_reach_its_end(tmp_path, site, data, fetch, compression):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{compression}") as archive:
        archive.add(tmp_path / NAME, "demo-1.0/data")
    source = buffer.getvalue()
    site.serve("/simple/demo/", f'<a href="/demo-1.0.tar.{compression}">')
    for spoiled in (source[:CUT_AT], source[:-4], b"Log in"):
        site.fail("tar", unframed(spoiled))
        assert fetch("--retries", "0", status=1)[1] == []
    site.fail("tar", unframed(source))
    assert fetch("--retries", "0")[1] == [source]
