"""`index pages`: what the pages say, and who can read them."""

import json
import zipfile

import pytest
from support.paged_index import INSTALLERS, Anchors, fetch, pure_wheel, sha256
from support.tool import truewheel
from support.wheels import read_member

ELSEWHERE = "https://files.example.org/packages"
REASON = "<b>\"broken\" &amp; 'é'</b>\r\n{0} %s \\n"


def test_pip_and_uv_install_from_a_bare_bucket(tmp_path, index):
    demo = pure_wheel(tmp_path, "Demo_Pkg", "1!1.0+cu12.8", text="chosen", requires=["helper"])
    too_new = pure_wheel(tmp_path, "Demo_Pkg", "1!2.0", python=">=4,<5")
    index.put(demo, too_new, pure_wheel(tmp_path, "helper"))
    index.bucket.put("demo.pkg-0.9.tar.gz", b"a stand-in for a source distribution")
    for other in ("README.txt", "demo-not-a-wheel.whl", "old/Demo_Pkg-3-py3-none-any.whl", "a b&\x01.zip"):
        index.bucket.put(other, b"x")
    index.run("pages")

    assert index.projects() == ["demo-pkg", "helper"]
    files = index.files("demo-pkg")
    assert set(files) == {demo.name, too_new.name, "demo.pkg-0.9.tar.gz"}
    assert files[demo.name]["url"] == "../Demo_Pkg-1%211.0%2Bcu12.8-py3-none-any.whl"
    assert files[demo.name]["hashes"] == {"sha256": sha256(demo.read_bytes())}
    assert files[too_new.name]["requires-python"] == ">=4,<5"
    page = json.loads(fetch(f"{index.url}demo-pkg/index.json"))
    assert (page["meta"], page["name"]) == ({"api-version": "1.1"}, "demo-pkg")
    assert page["versions"] == ["0.9", "1!1.0+cu12.8", "1!2.0"]

    # The front then stands for a proxy that negotiates, and answers with the JSON.
    for project in index.projects():
        kind = index.bucket.head(f"{project}/index.json")["ContentType"]
        page = index.bucket.read(f"{project}/index.json")
        index.front.serve(f"{index.bucket.folder}/{project}/", page, Content_Type=kind)
    for installer in INSTALLERS:
        for url in (index.url, index.front.url + index.bucket.folder):
            index.front.requests.clear()
            target, _ = index.install(installer, "DEMO.pkg", index=url)
            assert (target / "demo_pkg.py").read_text() == "chosen"
            assert (target / "helper.py").exists()
        assert index.front.seen("GET .*helper.*metadata")


def test_a_dry_run_and_a_second_run_write_nothing(tmp_path, index):
    index.put(pure_wheel(tmp_path))
    before = index.bucket.state()
    planned = index.run("pages", "--dry-run").stdout
    assert index.bucket.state() == before
    assert index.run("pages").stdout == planned.replace("would upload", "uploaded")
    assert len(planned.splitlines()) == len(index.bucket.state()) - len(before) == 7
    index.front.requests.clear()
    assert index.run("pages").stdout == ""
    assert index.front.seen(r"PUT|\.whl") == []


def test_removed_and_replaced_files(tmp_path, index):
    old, new, other = pure_wheel(tmp_path), pure_wheel(tmp_path, version="2.0"), pure_wheel(tmp_path, "other")
    index.put(old, new, other)
    index.run("pages")
    index.bucket.delete(old.name)
    index.bucket.delete(other.name)
    index.put(pure_wheel(tmp_path, version="2.0", python=">=3.9"))  # The old `.metadata` stays.
    index.run("pages")
    index.assert_complete([new.name])
    assert index.files()[new.name]["requires-python"] == ">=3.9"
    assert (index.projects(), index.files("other")) == (["demo"], {})


@pytest.mark.parametrize("case", ["older than its wheel", "of another project"])
def test_a_metadata_file_that_is_not_the_wheels_is_replaced(tmp_path, index, case):
    wheel = pure_wheel(tmp_path)
    if case == "of another project":
        index.put(wheel)
    index.bucket.put(f"{wheel.name}.metadata", b"Name: %b\nVersion: 1.0\n" % (b"x" if "another" in case else b"demo"))
    if case == "older than its wheel":
        index.put(wheel)
    index.run("pages")
    index.assert_complete([wheel.name])


def test_files_without_a_recorded_hash(tmp_path, index):
    wheel = pure_wheel(tmp_path)
    index.bucket.put("demo/index.html", f'<a href="../{wheel.name}#sha256={"0" * 64}">x</a>'.encode())
    index.put(wheel, checksum=False)  # After the page, whose hash is then of no use.
    assert "`--hash-missing`" in index.run("pages").stderr
    assert index.files()[wheel.name]["hashes"] == {}
    index.run("pages", "--hash-missing")
    index.front.requests.clear()
    assert index.run("pages", "--hash-missing").stdout == index.run("pages").stdout == ""
    assert index.front.seen(r"\.whl") == []
    index.assert_complete([wheel.name])

    index.put(pure_wheel(tmp_path, text="other"), checksum=False)
    index.run("pages")
    assert index.files()[wheel.name]["hashes"] == {}


def test_only_a_checksum_of_the_whole_file_is_believed(tmp_path, index):
    whole, parted, garbled = (pure_wheel(tmp_path, version=version) for version in "123")
    client, bucket = index.bucket.client, {"Bucket": index.bucket.name}
    native = {"ChecksumAlgorithm": "SHA256"}
    stale = {"checksum-sha256": "0" * 64}
    client.put_object(**bucket, Key=f"whl/{whole.name}", Body=whole.read_bytes(), Metadata=stale, **native)
    client.put_object(**bucket, Key=f"whl/{garbled.name}", Body=garbled.read_bytes(), Metadata={"checksum-sha256": "z"})
    upload = {**bucket, "Key": f"whl/{parted.name}"}
    upload["UploadId"] = client.create_multipart_upload(**upload, **native)["UploadId"]
    part = client.upload_part(**upload, PartNumber=1, Body=parted.read_bytes(), **native)
    parts = [{"PartNumber": 1, "ETag": part["ETag"], "ChecksumSHA256": part["ChecksumSHA256"]}]
    client.complete_multipart_upload(**upload, MultipartUpload={"Parts": parts})
    index.run("pages")
    assert [name for name, file in index.files().items() if file["hashes"]] == [whole.name]


def test_a_damaged_wheel_is_listed_bare_but_a_failed_read_is_an_error(tmp_path, index):
    wheel = pure_wheel(tmp_path)
    with zipfile.ZipFile(wheel, "a") as archive:
        archive.comment = b"x" * 20_000
    index.put(wheel, pure_wheel(tmp_path, "other"))
    index.bucket.put("demo-2.0-py3-none-any.whl", b"not a ZIP file at all, though long enough")
    index.front.fail("GET .*demo-1.0.*whl$", 500)
    assert "status 500" in index.run("pages", "--retries", "0", status=1).stderr
    assert (index.copies("demo"), index.projects()) == ([], ["other"])
    assert "listed without metadata: not a ZIP file" in index.run("pages").stderr
    assert ["core-metadata" in file for file in index.files().values()] == [True, False]


def test_yanks_last_until_they_are_lifted(tmp_path, index):
    old, new = pure_wheel(tmp_path, text="old"), pure_wheel(tmp_path, version="2.0+cpu", text="new")
    index.put(old, new)
    index.run("pages", "--yank", "Demo == 2.0", "--reason", REASON)
    index.run("publish", pure_wheel(tmp_path, version="2.0+cpu", text="newer"), "--overwrite", "--pages")
    index.bucket.put("demo/index.html", f'<a href="../{new.name}">a generator that knows no yanks</a>'.encode())
    index.run("pages")
    index.bucket.delete("demo/index.json")
    index.run("pages", "--yank", new.name)
    assert [file.get("yanked") for file in index.files().values()] == [None, REASON]
    for installer in INSTALLERS:
        assert (index.install(installer, "demo")[0] / "demo.py").read_text() == "old"
        assert "&amp; 'é'</b>" in index.install(installer, "demo==2.0+cpu")[1]

    index.run("pages", "--unyank", "demo-2.0*.whl", "--yank", "demo<2")
    assert [file.get("yanked") for file in index.files().values()] == [True, None]


def test_globs_after_any_spelling_of_the_project(tmp_path, index):
    names = ["Demo_Pkg-1.0-py3-none-any.whl", "demo-pkg-1.0.tar.gz", "Demo_Pkg-2.0.tar.gz"]
    index.put(pure_wheel(tmp_path, "Demo_Pkg"))
    for name in names[1:]:
        index.bucket.put(name, b"a stand-in for a source distribution")
    for glob, expected in {
        "Demo_Pkg-*.tar.gz": names[1:],
        "demo-pkg-1.0*": names[:2],
        "demo.pkg*.whl": names[:1],
    }.items():
        index.run("pages", "--yank", glob)
        assert {name for name, file in index.files("demo-pkg").items() if "yanked" in file} == set(expected)
        index.run("pages", "--unyank", "demo_pkg-*")


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        (["--yank", "demo"], 2, "names neither versions"),
        (["--yank", "*.whl"], 2, "names neither versions"),
        (["--yank", "demo==3"], 1, "no file on the page of `demo` matches"),
        (["--unyank", "other==1"], 1, "no file or page of `other`"),
        (["--reason", "why"], 2, "needs `--yank`"),
        (["a/b"], 2, "not the name of a project"),
        (["--pages-folder", "../.."], 2, "a folder of the bucket"),
        (["--cache-control", "a\nb"], 2, "one line"),
    ],
)
def test_a_mistake_writes_no_page(tmp_path, index, flags, status, message):
    index.put(pure_wheel(tmp_path))
    assert message in index.run("pages", *flags, status=status).stderr
    assert not [name for name in index.bucket.state() if ".whl" not in name]


def test_links_to_outside_files_are_kept(tmp_path, index):
    stored, mirrored, rebuilt = (pure_wheel(tmp_path, version=version) for version in "123")
    index.put(stored, mirrored, rebuilt)
    gone, wrong = "demo-0.1-py3-none-any.whl", "0" * 64
    links = {
        stored.name: f"/whl/{stored.name}#sha256={wrong}",
        gone: f"/whl/{gone}",
        mirrored.name: f"https://cdn.example.org/whl/{mirrored.name}#sha256={sha256(mirrored.read_bytes())}",
        rebuilt.name: f"https://cdn.example.org/whl/{rebuilt.name}#sha256={wrong}",
        "demo-4+x.tar.gz": f"{ELSEWHERE}/demo-4%2Bx.tar.gz?a=1&amp;b=2#md5=ab",
        "demo-5.tar.gz": "../../other/demo-5.tar.gz",
        "demo-6.tar.gz": "https://another.example.org/whl/demo-6.tar.gz",
    }
    page = "".join(f'<a href="{link}">{name}</a>' for name, link in links.items())
    index.bucket.put("demo/index.html", page.encode())
    numpy = f'<a href="{ELSEWHERE}/numpy-2.0.tar.gz#sha256=ab" data-yanked=why data-requires-python="&gt;=3">x</a>'
    index.bucket.put("numpy/", b"")
    index.bucket.put("numpy/index.html", numpy.encode())
    index.bucket.put("index.html", b'<a href="gone/">gone</a><a href="https://example.org/simple/far/">far</a>')
    index.run("pages")
    assert index.run("pages").stdout == ""

    assert {name: file["url"] for name, file in index.files().items()} == {
        stored.name: f"../{stored.name}",
        mirrored.name: f"https://cdn.example.org/whl/{mirrored.name}",
        rebuilt.name: f"../{rebuilt.name}",
        "demo-4+x.tar.gz": f"{ELSEWHERE}/demo-4%2Bx.tar.gz?a=1&b=2",
        "demo-5.tar.gz": "../../other/demo-5.tar.gz",
        "demo-6.tar.gz": "https://another.example.org/whl/demo-6.tar.gz",
    }
    (file,) = index.files("numpy").values()
    assert (file["hashes"], file["yanked"], file["requires-python"]) == ({"sha256": "ab"}, "why", ">=3")
    assert list(Anchors(fetch(index.url)).found) == ["demo", "numpy", "far"]

    index.bucket.delete(mirrored.name)
    index.bucket.put("numpy/index.html", f'<a href="{ELSEWHERE}/numpy-2.1.tar.gz">x</a>'.encode())
    index.run("pages")
    assert mirrored.name not in index.files()
    assert list(index.files("numpy")) == ["numpy-2.1.tar.gz"]


def test_a_stopped_run_loses_no_outside_link(index):
    for copy, version in {"": 1, "index.html": 2}.items():
        index.bucket.put(f"numpy/{copy}", f'<a href="{ELSEWHERE}/numpy-{version}.tar.gz">x</a>'.encode())
    index.front.fail("PUT .*numpy/index.html", 403)
    index.run("pages", status=1)
    index.run("pages")
    assert list(index.files("numpy")) == ["numpy-1.tar.gz", "numpy-2.tar.gz"]


def test_other_folders_are_left_alone(tmp_path, index):
    wheel = pure_wheel(tmp_path)
    index.bucket.put(f"demo/{wheel.name}", wheel.read_bytes())
    index.bucket.put("settings/index.json", b"[1]")
    index.bucket.put("docs/index.html", b'<a href="guide.pdf">guide</a>')
    inner = ["--store", f"{index.front.url}{index.bucket.folder}/cu128"]
    truewheel("index", "publish", pure_wheel(tmp_path, version="2.0"), "--pages", *inner, env=index.env)
    before = index.bucket.state()
    index.run("pages")
    assert before.items() <= index.bucket.state().items()
    index.assert_complete([wheel.name])
    assert index.projects() == ["demo"]


def test_a_page_that_cannot_be_read_is_not_replaced(tmp_path, index):
    index.put(pure_wheel(tmp_path))
    index.bucket.put("demo/index.html", f'<a href="{ELSEWHERE}/demo-2'.encode())
    before = index.bucket.state()
    assert "demo/index.html: the page is cut short" in index.run("pages", status=1).stderr
    assert index.bucket.state() == before


@pytest.mark.parametrize("folder", ["", "/a b+c/é"])
@pytest.mark.parametrize("bucket_in_host", [False, True])
def test_any_address_of_a_store(tmp_path, index, folder, bucket_in_host):
    name, wheel = index.bucket.name, pure_wheel(tmp_path)
    top = f"http://{name}.localhost" if bucket_in_host else f"{index.front.url}/{name}"
    store = ["--store", top + folder]
    env = index.env | {"http_proxy": index.front.url}  # So no name is looked up.
    truewheel("index", "publish", wheel, *store, "--pages", env=env)
    truewheel("index", "pages", *store, "--pages-folder", "../simple" if folder else "simple", env=env)
    for pages in ("a%20b%2Bc/%C3%A9", "a%20b%2Bc/simple") if folder else ("", "simple"):
        index.install("uv", "demo", index=f"{index.bucket.server.url}/{name}/{pages}")


def test_the_headers_of_pages(tmp_path, index):
    def headers(name):
        head = index.bucket.head(name)
        return head["ContentType"], head["CacheControl"]

    index.put(pure_wheel(tmp_path))
    index.run("pages")
    assert headers("demo/") == headers("index.html") == ("text/html; charset=utf-8", "no-cache")
    assert headers("demo/index.json") == ("application/vnd.pypi.simple.v1+json", "no-cache")
    index.front.requests.clear()
    index.run("pages", "--cache-control", "max-age=60", "--acl", "public-read")
    assert [each["x-amz-acl"] for each in index.front.seen("PUT")] == ["public-read"] * 6
    assert index.run("pages", "--acl", "public-read").stderr.count("does not implement ACLs") == 1
    index.run("publish", pure_wheel(tmp_path, version="2.0"), "--pages")
    assert headers("demo/")[1] == "max-age=60"


def test_new_objects_are_as_public_as_the_wheel(tmp_path, index):
    """MinIO keeps no ACLs, so the front stands in for a store that does."""
    group = "<URI>http://acs.amazonaws.com/groups/global/AllUsers</URI>"
    grant = f"<Grant><Grantee>{group}</Grantee><Permission>READ</Permission></Grant>"
    policy = f"<AccessControlPolicy><AccessControlList>{grant}</AccessControlList></AccessControlPolicy>"
    index.front.fail(r"GET .*(whl|demo/index.html)\?acl", (200, {}, policy.encode()), times=99)
    index.put(pure_wheel(tmp_path))
    index.run("pages")
    assert [each["x-amz-acl"] for each in index.front.seen("PUT")] == ["public-read"] * 7


def test_a_store_that_takes_no_key_ending_in_a_slash(tmp_path, index):
    wheel = pure_wheel(tmp_path)
    index.put(wheel)
    index.front.fail("PUT .*/$", (400, {}, b"<Error><Code>XMinioInvalidObjectName</Code></Error>"), times=9)
    assert index.run("pages").stderr.count("takes no key that ends in `/`") == 1
    assert [list(copy) for copy in index.copies("demo")] == [[wheel.name]] * 2
    assert index.bucket.get(f"{wheel.name}.metadata") == read_member(wheel, "demo-1.0.dist-info/METADATA")


def test_an_empty_folder_gets_a_warning_and_no_page(index):
    assert "check the folder in `--store`" in index.run("pages").stderr
    assert index.bucket.state() == {}
