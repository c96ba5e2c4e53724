"""An index that another tool or a person made: what it had keeps working, and none of it is lost."""

import re

import pytest
from support.paged_index import Anchors, fetch, pure_wheel, sha256

FIX = ["--add-requirement", "helper"]


def put_page(index, key, *links):
    """A link is an address, and any more attributes after a space."""
    anchors = "".join('<a href="{}"{}{}>x</a>'.format(*link.partition(" ")) for link in links)
    index.bucket.client.put_object(Bucket=index.bucket.name, Key=f"whl/{key}", Body=anchors, ContentType="text/html")


def root_links(index):
    return Anchors(fetch(f"{index.url}index.html")).found


def hashes(index):
    return [file["hashes"].get("sha256") for file in index.copies("demo")[0].values()]


def test_the_hashes_of_a_newer_page_stay_until_the_file_changes_or_is_read(tmp_path, index):
    right, wrong, replaced = (pure_wheel(tmp_path, version=version) for version in "123")
    index.put(right, wrong, replaced, checksum=False)
    given = [sha256(right.read_bytes()), "0" * 64, sha256(replaced.read_bytes())]
    put_page(index, "demo/index.html", *map("/whl/{0.name}#sha256={1}".format, (right, wrong, replaced), given))
    assert "--hash-missing" not in index.run("pages").stderr
    index.bucket.delete(f"{right.name}.metadata")
    index.run("pages")
    assert hashes(index) == given

    index.put(pure_wheel(tmp_path, version="3", text="other"), checksum=False)
    index.run("pages")
    assert hashes(index) == [*given[:2], None]
    put_page(index, "demo/", f"../{replaced.name}#sha256={sha256(replaced.read_bytes())}")
    index.run("pages")
    assert hashes(index) == [*given[:2], sha256(replaced.read_bytes())]

    log = index.run("pages", "--hash-missing").stderr
    assert (log.count("for its hash"), log.count("wrong hash")) == (3, 1)
    index.assert_complete([right.name, wrong.name, replaced.name])
    assert "for its hash" not in index.run("pages", "--hash-missing").stderr


@pytest.mark.parametrize("command", ["publish", "hotfix"])
def test_a_wheel_in_its_projects_folder_is_replaced_there_and_only_when_asked(tmp_path, index, command):
    wheel = pure_wheel(tmp_path / "old")
    index.bucket.put(f"demo/{wheel.name}", wheel.read_bytes())
    index.run("pages")
    before = index.bucket.state()
    what = [pure_wheel(tmp_path, text="new")] if command == "publish" else ["demo", "-i", index.url, *FIX]
    assert f"a different `demo/{wheel.name}`" in index.run(command, *what, "--pages", status=1).stderr
    assert index.bucket.state() == before

    assert "no store" not in index.run(command, *what, "--pages", "--overwrite", "--backup", "old").stderr
    assert index.bucket.read(f"old/{wheel.name}") == wheel.read_bytes() != index.bucket.read(f"demo/{wheel.name}")
    assert wheel.name not in index.bucket.state()
    index.assert_complete([wheel.name])

    index.run("publish", wheel)  # Without pages, only the store's folder counts.
    assert f"`whl/demo/{wheel.name}` is not listed" in index.run("pages").stderr


def test_a_root_page_for_find_links_stays_true(tmp_path, index):
    wheel, old = pure_wheel(tmp_path), pure_wheel(tmp_path, version="0.9", python="<3")
    index.put(wheel, old)
    outside = "https://files.example.org/far-1.0.tar.gz#sha256=ab"
    put_page(
        index,
        "index.html",
        f"{index.url}{wheel.name}#sha256={sha256(wheel.read_bytes())} data-requires-python=&gt;=3.8",
        f"{old.name} data-yanked=bad data-requires-python=&lt;3",
        "demo-0.8-py3-none-any.whl",
        f"{outside} data-yanked=far",
    )
    at_the_upload = []
    index.front.fail("PUT .*whl$", lambda: at_the_upload.append(root_links(index)[wheel.name]["href"]))
    index.run("publish", pure_wheel(tmp_path, text="new", python=">=3.9"), "--overwrite", "--pages")
    assert at_the_upload == [index.url + wheel.name]
    assert root_links(index) == {
        "demo": {"href": "demo/"},
        wheel.name: {"href": index.url + wheel.name, "data-requires-python": ">=3.9"},
        old.name: {"href": old.name, "data-yanked": "bad", "data-requires-python": "<3"},
        "far-1.0.tar.gz": {"href": outside, "data-yanked": "far"},
    }
    target, _ = index.install("pip", "--no-index", "-f", f"{index.url}index.html", "demo")
    assert (target / "demo.py").read_text() == "new"

    index.bucket.delete(old.name)
    index.run("pages", "--yank", "demo==1.0")
    assert {name: "data-yanked" in link for name, link in root_links(index).items() if "whl" in name} == {
        wheel.name: True
    }
    assert index.run("pages").stdout == ""


def test_folders_whose_names_are_not_normalised(tmp_path, index):
    wheel, beside = pure_wheel(tmp_path, "Demo_Pkg"), pure_wheel(tmp_path, "Demo_Pkg", "0.8")
    index.put(wheel)
    index.bucket.put(f"demo_pkg/{beside.name}", beside.read_bytes())
    outside = "https://files.example.org/Demo_Pkg-0.9.tar.gz"
    put_page(
        index, "demo_pkg/index.html", f"../{wheel.name} data-yanked=bad", outside, beside.name, "x/Demo_Pkg-0.7.zip"
    )
    put_page(index, "zope.interface/index.html", "https://files.example.org/zope.interface-5.0.tar.gz")
    inner = ["cu126_full/", "nightly/demo-pkg/", "rocm6.4/"]
    for folder in inner:
        put_page(index, f"{folder}index.html", "torch/")
    put_page(index, "index.html", "demo_pkg/", "zope.interface/", *inner)
    index.run("pages")
    assert index.run("pages").stdout == ""

    assert re.findall('href="(.*?)"', fetch(index.url).decode()) == ["demo-pkg/", "zope-interface/", *inner]
    assert list(index.files("zope-interface")) == ["zope.interface-5.0.tar.gz"]
    index.bucket.put("demo_pkg/x/Demo_Pkg-0.7.zip", b"a stand-in for a source distribution")
    assert [(file["url"], file.get("yanked")) for file in index.files("demo-pkg").values()] == [
        ("../demo_pkg/x/Demo_Pkg-0.7.zip", None),
        (f"../demo_pkg/{beside.name}", None),
        (outside, None),
        (f"../{wheel.name}", "bad"),
    ]
    index.run("pages", "--unyank", wheel.name)
    assert index.run("pages").stdout == ""


@pytest.mark.parametrize(("text", "seen_alone"), [("", True), ("", False), ("rebuilt", True)])
def test_an_outside_link_outlives_a_stored_file_of_its_name(tmp_path, index, text, seen_alone):
    wheel = pure_wheel(tmp_path)
    digest = sha256(wheel.read_bytes())
    upstream = f"https://upstream.example.org/whl/{wheel.name}"
    put_page(index, "demo/index.html", f"{upstream}#sha256={digest}")
    if seen_alone:
        index.run("pages")
    index.put(pure_wheel(tmp_path, text=text))
    index.run("pages", "--yank", wheel.name)
    assert index.files()[wheel.name]["url"] == (f"../{wheel.name}" if text else upstream)
    assert index.run("pages").stdout == ""
    if text:
        put_page(index, "demo/index.html", f"{upstream}#sha256={digest}")
        index.run("pages")
    index.bucket.delete(wheel.name)
    index.run("pages")
    assert [(file["url"], file["hashes"]) for file in index.files().values()] == [(upstream, {"sha256": digest})]


def test_a_hand_written_page_is_kept_before_it_is_replaced(tmp_path, index):
    pages = {"index.html": b"<h1>Welcome</h1><p>Long text", "demo/": b'<a href="https://example.org/org/demo">Home</a>'}
    for key, page in pages.items():
        index.bucket.put(key, page)
    wheel = pure_wheel(tmp_path)
    index.front.fail("PUT .*_replaced/", 403)
    index.run("publish", wheel, "--pages", status=1)
    assert {key: index.bucket.read(key) for key in pages} == pages

    log = index.run("publish", wheel, "--pages").stderr
    assert "whl/index.html, which truewheel did not write" in log
    assert "whl/demo/, with a copy" in log
    for folder, page in zip(("", "demo/"), pages.values(), strict=True):
        assert index.bucket.read(f"_replaced/{folder}{sha256(page)[:16]}.html") == page
    index.assert_complete([wheel.name])
    assert "copy" not in index.run("pages").stderr


@pytest.mark.parametrize("key", ["index.json", "other/index.json"])
def test_a_page_that_is_in_the_way_stops_publish_before_any_upload(tmp_path, index, key):
    index.bucket.put(key, b'{"a": 1}')
    for flags in ([], ["--dry-run"]):
        log = index.run("publish", pure_wheel(tmp_path), pure_wheel(tmp_path, "other"), "--pages", *flags, status=1)
        assert f"whl/{key}: " in log.stderr
        assert "move or delete it" in log.stderr
    assert list(index.bucket.state()) == [key]
