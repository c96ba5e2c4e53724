"""A repository's files, when the transfer is cut or something else answers."""

import pytest
from support.tool import truewheel
from support.web import NO_PROXIES, Site, unframed

FILES = ["repodata/repomd.xml", "repodata/*primary.xml*", "Packages/sdk-headers*"]


@pytest.fixture
def site(vendor):
    with Site() as server:
        for path in filter(lambda path: path.is_file(), vendor.rglob("*")):
            server.serve(f"/{path.relative_to(vendor)}", path.read_bytes())
        yield server


def sysroot(site, root):
    return truewheel("sysroot", "--arch", "x86_64", "--repo", site.url, "-d", root, "sdk-headers", env=NO_PROXIES)


@pytest.mark.parametrize("pattern", FILES)
def test_a_file_that_only_a_closed_connection_ends_is_fetched_again_if_cut(tmp_path, vendor, site, pattern):
    (path,) = vendor.glob(pattern)
    site.fail(path.name, unframed(path.read_bytes()[:-20]))
    site.fail(path.name, unframed(path.read_bytes()))
    assert sysroot(site, tmp_path / "root").stderr.count("trying again") == 1
    assert (tmp_path / "root/opt/include/sdk.h").is_file()


@pytest.mark.parametrize("pattern", FILES)
def test_a_login_page_is_named_and_not_used(tmp_path, vendor, site, pattern):
    (path,) = vendor.glob(pattern)
    site.fail(path.name, (200, {}, b"<!DOCTYPE html><title>Log in</title>" + b" " * 100_000))
    assert "is a web page" in sysroot(site, tmp_path / "root").stderr
    assert (tmp_path / "root/opt/include/sdk.h").is_file()
