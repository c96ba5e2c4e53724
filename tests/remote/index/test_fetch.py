import base64
import hashlib
import random

import pytest
from support.tool import started, truewheel
from support.web import Site, free_port, wait_until_listening
from support.wheels import make_wheel, only_wheel


@pytest.fixture
def wheel(tmp_path, site):
    path = make_wheel(tmp_path, {"demo/data": random.Random(1).randbytes(200_000)}, version="1.0+cpu")
    site.list_files("demo", [path])
    return path


@pytest.fixture
def fetch(tmp_path, site):
    def run(*flags, url=site.url, **options):
        return truewheel("index", "fetch", "-i", f"{url}/simple", "demo", "-w", tmp_path / "öut", *flags, **options)

    return run


def fetched(tmp_path):
    return only_wheel(tmp_path / "öut").read_bytes()


def test_a_file_is_fetched_once(tmp_path, site, wheel, fetch):
    assert fetch().stdout == fetch().stdout == f"{tmp_path / 'öut' / wheel.name}\n"
    assert fetched(tmp_path) == wheel.read_bytes()
    assert len(site.seen("whl")) == 1


@pytest.mark.parametrize("fault", [500, 429, "drop", "cut", "damage"])
def test_a_passing_fault_is_survived(tmp_path, site, wheel, fetch, fault):
    site.fail("whl", fault)
    fetch()
    assert len(site.seen("whl")) == 2
    assert fetched(tmp_path) == wheel.read_bytes()


def test_a_cut_download_goes_on_where_it_stopped(site, wheel, fetch):
    site.fail("whl", "cut")
    fetch()
    assert [headers["Range"] for headers in site.seen("whl")] == [None, f"bytes={wheel.stat().st_size // 2}-"]


@pytest.mark.parametrize(
    ("fault", "message"), [(500, "status 500"), (404, "not found"), ("cut", "2 tries"), ("damage", "wrong hash")]
)
def test_a_lasting_fault_leaves_nothing(tmp_path, site, wheel, fetch, fault, message):
    site.fail("whl", fault, times=99)
    assert message in fetch("--retries", "1", status=1).stderr
    assert list((tmp_path / "öut").iterdir()) == []


def test_a_silent_server_times_out(site, wheel, fetch):
    site.fail("whl", "stall")
    assert "too slow" in fetch("--timeout", "1", "--retries", "0", status=1, timeout=120).stderr


def test_other_hashes_are_checked_and_none_is_a_warning(site, wheel, fetch):
    site.serve(f"/{wheel.name}", b"bytes")
    site.serve("/simple/demo/", f'<a href="/{wheel.name}#sha512={hashlib.sha512(b"other").hexdigest()}">')
    assert f"sha512={hashlib.sha512(b'bytes').hexdigest()}" in fetch(status=1).stderr
    site.serve(f"/{wheel.name}", wheel.read_bytes())
    site.serve("/simple/demo/", f'<a href="/{wheel.name}">')
    assert "lists no hash" in fetch().stderr


def test_a_different_local_file_is_kept(tmp_path, wheel, fetch):
    (tmp_path / "öut").mkdir()
    (tmp_path / "öut" / wheel.name).write_bytes(b"mine")
    assert "--overwrite" in fetch(status=1).stderr
    assert fetched(tmp_path) == b"mine"
    fetch("--overwrite")
    assert fetched(tmp_path) == wheel.read_bytes()


def test_a_login_stays_with_its_server_and_out_of_the_log(site, wheel, fetch):
    url = site.url.replace("//", "//user:s3cret@")
    with Site() as other:
        other.serve("/file", wheel.read_bytes())
        site.fail("whl", 503)
        site.fail("whl", (302, {"Location": f"{other.url}/file"}, b""))
        results = [fetch("-v", url=url), truewheel("index", "list", "-i", f"{url}/simple", "demo")]
    assert {headers["Authorization"] for headers in site.seen("")} == {
        "Basic " + base64.b64encode(b"user:s3cret").decode()
    }
    assert other.seen("file")[0]["Authorization"] is None
    assert not any("s3cret" in result.stdout + result.stderr for result in results)


def test_https_needs_trust_and_is_never_downgraded(tmp_path, site, wheel, fetch, certificate):
    with Site(certificate=certificate) as secure:
        secure.list_files("demo", [wheel])
        assert "set `SSL_CERT_FILE`" in fetch(url=secure.url, status=1).stderr
        secure.fail("whl", (302, {"Location": f"{site.url}/x"}, b""))
        assert "less secure" in fetch(url=secure.url, env={"SSL_CERT_FILE": certificate}, status=1).stderr
        fetch(url=secure.url, env={"SSL_CERT_FILE": certificate})
    assert site.requests == []
    assert fetched(tmp_path) == wheel.read_bytes()


@pytest.fixture
def proxy(tmp_path):
    port = free_port()
    (tmp_path / "proxy.conf").write_text(
        f'Listen 127.0.0.1\nPort {port}\nLogLevel Connect\nLogFile "{tmp_path}/proxy.log"\n'
    )
    with started(["tinyproxy", "-d", "-c", tmp_path / "proxy.conf"]) as process:
        wait_until_listening(process, port)
        yield f"http://127.0.0.1:{port}"
        process.kill()


@pytest.mark.parametrize("variable", ["http_proxy", "HTTP_PROXY", "HTTPS_PROXY"])
def test_proxies(tmp_path, wheel, fetch, certificate, proxy, variable):
    with Site(certificate=certificate if "HTTPS" in variable else None) as server:
        server.list_files("demo", [wheel])
        env = {variable: proxy, "SSL_CERT_FILE": certificate}
        fetch(url=server.url, env=env | {"NO_PROXY": "127.0.0.1"})
        assert f"127.0.0.1:{server.server_port}" not in (tmp_path / "proxy.log").read_text()
        fetch(url=server.url, env=env)
        assert f"127.0.0.1:{server.server_port}" in (tmp_path / "proxy.log").read_text()
