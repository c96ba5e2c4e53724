"""An index page or a `.metadata` file that is cut, or is not what was asked for, never passes for the real one."""

import gzip
import json
import zlib

import pytest
from support.tool import truewheel
from support.web import unframed
from support.wheels import make_wheel, read_member

NAMES = [f"demo-1.{number}.tar.gz" for number in range(200)]
LINKS = "".join(f'<a href="{name}">{name}</a>\n' for name in NAMES).encode()
PAGE = b"<html><body>\n" + LINKS + b"</body></html>\n"
JSON_PAGE = json.dumps({"files": [{"filename": name, "url": name} for name in NAMES]}).encode()
LOGIN = b'<!DOCTYPE html><form><input type="password"></form><a href="/help">Help</a>'


def listed(site, *flags, **options):
    return truewheel("index", "list", "-i", site.url, "demo", *flags, **options)


def names(result):
    return [line.split("\t")[0] for line in result.stdout.splitlines()]


def half(data):
    return data[: len(data) // 2]


def chunked(data, end=b"0\r\n\r\n"):
    return unframed(b"%x\r\n%s\r\n%s" % (len(data), data, end), Transfer_Encoding="chunked")


CUT = {
    "gzip": unframed(half(gzip.compress(LINKS)), Content_Encoding="gzip"),
    "gzip without its checksum": unframed(gzip.compress(LINKS)[:-8], Content_Encoding="gzip"),
    "gzip with a true length": (200, {"Content-Encoding": "gzip"}, half(gzip.compress(LINKS))),
    "deflate": unframed(half(zlib.compress(LINKS)), Content_Encoding="deflate"),
    "chunks": chunked(half(PAGE), end=b""),
    "between links": unframed(PAGE[: PAGE.index(b'<a href="demo-1.100')]),
    "in a link's text": unframed(LINKS[: LINKS.index(b"100.tar.gz</a>")]),
    "in a tag, with a true length": (200, {}, LINKS[: LINKS.index(b'100.tar.gz">')]),
    "JSON": unframed(half(JSON_PAGE), Content_Type="application/json"),
    "headers": b"HTTP/1.1 200 OK\r\nServer: x\r\n",
}


@pytest.mark.parametrize("cut", CUT)
def test_a_cut_page_is_an_error_or_is_fetched_again(site, cut):
    site.serve("/demo/", PAGE)
    site.fail("demo", CUT[cut], times=2)
    assert listed(site, "--retries", "0", status=1).stdout == ""
    assert names(listed(site)) == NAMES


WHOLE = {
    "closed": unframed(PAGE),
    "bare links": unframed(LINKS),
    "JSON": unframed(JSON_PAGE, Content_Type="application/json"),
    "no end tags, in chunks": chunked(b"<html><body>" + LINKS),
    "no end tags, in gzip": unframed(gzip.compress(b"<html><body>" + LINKS), Content_Encoding="gzip"),
    "two gzip streams": unframed(gzip.compress(PAGE[:99]) + gzip.compress(PAGE[99:]), Content_Encoding="gzip"),
    "deflate": unframed(zlib.compress(PAGE), Content_Encoding="deflate"),
    "raw deflate": unframed(zlib.compress(PAGE, wbits=-15), Content_Encoding="deflate"),
    "through a proxy": unframed(PAGE, 203, Content_Encoding="identity"),
}


@pytest.mark.parametrize("whole", WHOLE)
def test_a_whole_page_needs_no_length(site, whole):
    site.fail("demo", WHOLE[whole])
    assert names(listed(site, "--retries", "0")) == NAMES


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((206, {"Content-Range": f"bytes 0-{len(LINKS) - 1}/99999"}, LINKS), "a part, which was not asked for"),
        ((202, {}, PAGE), "status 202 (no content)"),
        (204, "status 204 (no content)"),
        (304, "status 304 (no content)"),
        ((302, {}, PAGE), "a redirect that cannot be followed"),
        ((200, {"Content-Encoding": "br"}, b"\x0b\x00"), "`br`, which was not asked for"),
        ((200, {"Content-Encoding": "zstd"}, b"\x28\xb5"), "`zstd`, which was not asked for"),
        ((200, {}, LOGIN), "the page is a login form"),
        ((302, {"Location": "/welcome?token=1"}, b""), "/welcome\n"),
        ((200, {}, b'<a href="other-1-py3-none-any.whl">'), "such as `other-1-py3-none-any.whl`"),
        (unframed(b"<html></html>"), "lists no wheel or source distribution of `demo`\n"),
    ],
    ids=range(11),
)
def test_another_reply_is_named(site, reply, message):
    site.serve("/welcome?token=1", "Welcome")
    site.fail("demo", reply)
    assert message in listed(site, status=1).stderr


@pytest.fixture
def metadata(tmp_path, site):
    """That of a wheel whose extra pins two projects. The index serves it separately, with no hash."""
    wheel = make_wheel(tmp_path, {}, requires=["one==1.0; extra == 'all'", "two==1.0; extra == 'all'"])
    site.serve(f"/{wheel.name}", wheel.read_bytes())
    site.serve("/simple/demo/", f'<a href="/{wheel.name}" data-core-metadata="true">')
    for name in ("one", "two"):
        site.list_files(name, [make_wheel(tmp_path, {}, name=name)])
    return read_member(wheel, "demo-1.0.dist-info/METADATA")


def links(site, **options):
    flags = ["--extras-of", "demo", "--extra", "all", "--retries", "0"]
    return truewheel("index", "links", "-i", f"{site.url}/simple", *flags, **options)


def test_the_wheel_is_read_when_its_metadata_may_be_cut(site, metadata):
    site.fail("metadata", unframed(metadata + b"\nA description"))
    whole = links(site).stdout
    assert (len(whole.splitlines()), site.seen("whl$")) == (2, [])
    site.fail("metadata", unframed(metadata[: metadata.index(b"Requires-Dist: two")]))
    assert links(site).stdout == whole


def test_other_text_is_not_taken_for_metadata(site, metadata):
    for text, message in [
        (LOGIN, "is a web page"),
        (b"", "has no `Name`"),
        (metadata.replace(b"demo", b"other"), "is that of `other` 1.0"),
        (metadata.replace(b"Version: 1.0", b"Version: 2.0"), "is that of `demo` 2.0"),
    ]:
        site.fail("metadata", (200, {}, text))
        assert message in links(site, status=1).stderr
