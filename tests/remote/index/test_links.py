import base64
import hashlib
import json
import sys

import pytest
from support.tool import run, truewheel
from support.web import Site
from support.wheels import make_wheel, read_member

DOCKERFILE = """\ufeff# ARG ROCM_VERSION=0\r
ARG MAJOR=7 MINOR='14'\r
arg ROCM_VERSION=${MAJOR}.$MINOR.${PATCH:-0}\r
FROM base\r
ARG ROCM_VERSION\r
RUN <<EOF\r
ARG MAJOR=1\r
EOF\r
ARG UNRELATED=${FROM_THE_BASE_IMAGE}\r
ARG PYTORCH_ROCM_ARCH="gfx942:xnack+;\\\r
# the newer one\r
gfx1100"  """

TORCH = """Metadata-Version: 2.1
Name: torch
Version: 2.14.0
Requires-Dist: filelock
Provides-Extra: device-gfx942
Requires-Dist: device-gfx942==7.14.0; extra == "device-gfx942"
Requires-Dist: family-gfx9 (==7.14.0) ; sys_platform == "linux" and extra == 'device_gfx942'
Requires-Dist: numpy>=2; extra == "device-gfx942"
Provides-Extra: device-gfx1100
Requires-Dist: device-gfx1100==7.14.0; extra == "device-gfx1100"
Provides-Extra: device-all
Requires-Dist: torch[device-gfx942,device-gfx1100,device-all]; extra == "device-all"
"""


@pytest.fixture
def torch(tmp_path, site):
    """An index with two versions of each ROCm project, and a torch wheel whose extras pin them."""
    for project in ("device_gfx942", "device_gfx1100", "family_gfx9"):
        wheels = [make_wheel(tmp_path, {}, name=project, version=v, tag="py3-none-any") for v in ("7.13.0", "7.14.0")]
        site.list_files(project.replace("_", "-"), wheels)
    (tmp_path / "rocm-7.14.0.tar.gz").write_bytes(b"source")
    site.list_files("rocm", [tmp_path / "rocm-7.14.0.tar.gz"])
    wheel = make_wheel(tmp_path, {"torch-2.14.0.dist-info/METADATA": TORCH}, name="torch", version="2.14.0")
    site.list_files("torch", [wheel])
    (tmp_path / "Dockerfile").write_bytes(DOCKERFILE.encode())
    return wheel


def links(site, *arguments, **options):
    return truewheel("index", "links", "-i", f"{site.url}/simple", *arguments, **options)


def releases(result):
    return ["-".join(line.split("/")[-1].split("#")[0].split("-")[:2]) for line in result.stdout.splitlines()]


def test_versions_and_architectures_come_from_a_dockerfile(tmp_path, site, torch):
    (tmp_path / "wanted.txt").write_text(
        "# devices\r\n\r\ndevice-{gfx} == ${ROCM_VERSION}  # each\r\n", encoding="utf-8-sig"
    )
    flags = ["--dockerfile", "Dockerfile", "--gpu-archs", "${PYTORCH_ROCM_ARCH}", "-r", "wanted.txt"]
    result = links(site, "rocm==${ROCM_VERSION}", *flags, "--only-platform", "any", cwd=tmp_path)
    assert releases(result) == ["rocm-7.14.0.tar.gz", "device_gfx942-7.14.0", "device_gfx1100-7.14.0"]
    assert result.stdout.startswith(
        f"{site.url}/files/rocm-7.14.0.tar.gz#sha256={hashlib.sha256(b'source').hexdigest()}\n"
    )
    older = links(site, *flags, "--build-arg", "MINOR=13", cwd=tmp_path)
    assert releases(older) == ["device_gfx942-7.13.0", "device_gfx1100-7.13.0"]


def test_a_list_in_utf_16_is_refused_by_name(tmp_path, site, torch):
    (tmp_path / "wanted.txt").write_text("rocm==7.14.0\r\n", encoding="utf-16")
    said = links(site, "-r", "wanted.txt", cwd=tmp_path, status=1).stderr
    assert all(fact in said for fact in ("wanted.txt", "UTF-16", "UTF-8"))


def test_an_extra_pulls_in_a_family_wheel(site, torch):
    result = links(site, "--extras-of", torch, "--extra", "device-{gfx}", "--gpu-archs", "gfx942")
    assert releases(result) == ["device_gfx942-7.14.0", "family_gfx9-7.14.0"]
    assert "does not pin `numpy`" in result.stderr


def test_extras_of_a_published_wheel_and_its_own_extras(site, torch):
    expected = ["torch-2.14.0", "device_gfx942-7.14.0", "family_gfx9-7.14.0", "device_gfx1100-7.14.0"]
    assert releases(links(site, "torch[device-all]==2.14")) == expected


def test_separate_metadata_saves_the_download_and_is_checked(site, torch):
    metadata = read_member(torch, "torch-2.14.0.dist-info/METADATA")
    digest = hashlib.sha256(metadata).hexdigest()
    site.serve("/simple/torch/", f'<a href="/{torch.name}" data-core-metadata="sha256={digest}">')
    site.serve(f"/{torch.name}.metadata", metadata)
    flags = ["--extras-of", "torch", "--extra", "device-gfx1100"]
    assert releases(links(site, *flags)) == ["device_gfx1100-7.14.0"]
    site.fail("metadata", "damage")
    assert "does not have the hash" in links(site, *flags, status=1).stderr


def test_pip_follows_the_page(tmp_path, site, torch):
    site.serve("/ours/family-gfx9/", links(site, "family-gfx9==7.13.0", "--html").stdout, Content_Type="text/html")
    pip = [sys.executable, "-m", "pip", "--isolated", "--disable-pip-version-check", "download", "--no-cache-dir"]
    run(*pip, "-i", f"{site.url}/ours", "-d", tmp_path / "got", "family-gfx9", env={"PIP_CONFIG_FILE": "/dev/null"})
    assert [path.name for path in (tmp_path / "got").iterdir()] == ["family_gfx9-7.13.0-py3-none-any.whl"]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["torch[device-gfx941]"], 1, "no extra `device-gfx941`; did you mean `device-gfx942`?"),
        (["rocm", "family-gfx9==8"], 1, "no file matches `family-gfx9==8`"),
        (["family-gfx9", "--only-platform", "win*"], 1, "passes the filters"),
        (["rocm[libraries]"], 1, "only a source distribution"),
        (["rocm==${ROCM_VERSON}", "--dockerfile", "Dockerfile"], 1, "did you mean `ROCM_VERSION`?"),
        (["rocm==${UNRELATED}", "--dockerfile", "Dockerfile"], 1, "`FROM_THE_BASE_IMAGE` has no default"),
        (["device-{gfx}"], 2, "--gpu-archs"),
        (["--extra", "x"], 2, "go together"),
        ([], 2, "nothing to link"),
    ],
)
def test_errors_print_no_links(tmp_path, site, torch, arguments, status, message):
    result = links(site, *arguments, status=status, cwd=tmp_path)
    assert message in result.stderr
    assert result.stdout == ""


@pytest.mark.parametrize("form", [[], ["--html"]])
@pytest.mark.parametrize("address", ["/download?id=7", "/files/demo%0c-1.0-py3-none-any.whl"])
def test_an_address_that_lacks_the_files_name_is_not_linked(site, form, address):
    page = {"files": [{"filename": "demo-1.0-py3-none-any.whl", "url": address, "hashes": {}}]}
    site.serve("/simple/demo/", json.dumps(page), Content_Type="application/vnd.pypi.simple.v1+json")
    result = links(site, "demo", *form, status=1)
    assert "cannot link to `demo-1.0-py3-none-any.whl`: installers take the name from the address" in result.stderr
    assert result.stdout == ""


def test_each_version_brings_its_own_pins(tmp_path, site, torch):
    wheels = [make_wheel(tmp_path, {}, name="sdk", version="0.1")]
    for version, pin in {"1.0": "7.13.0", "2.0": "7.14.0"}.items():
        requires = [f"family-gfx9=={pin}; extra == 'libraries'"]
        wheels.append(make_wheel(tmp_path, {}, name="sdk", version=version, requires=requires))
    site.list_files("sdk", wheels)
    result = links(site, "sdk[libraries]")
    assert releases(result) == ["sdk-0.1", "sdk-1.0", "sdk-2.0", "family_gfx9-7.13.0", "family_gfx9-7.14.0"]
    assert "`sdk` 0.1 has no extra `libraries`" in result.stderr


def test_no_part_of_a_password_is_printed(site, torch):
    url = site.url.replace("//", "//u:pa$Secret9@") + "/simple"
    results = [truewheel("index", "links", "-v", "-i", url, "rocm")]
    assert site.seen("rocm")[0]["Authorization"] == "Basic " + base64.b64encode(b"u:pa$Secret9").decode()
    results.append(truewheel("index", "links", "-i", url.replace("$Secret9", "${Secret9}"), "rocm", status=1))
    for arguments in ([url], [f"rocm @ {url}"], ["-r", url], ["--extras-of", f"{url}/a.whl", "--extra", "x"]):
        results.append(links(site, *arguments, status=2))
    results.append(truewheel("index", "list", "-i", url, url, status=2))
    assert [result.args for result in results if "Secret9" in result.stdout + result.stderr] == []


@pytest.mark.parametrize("suffix", ["", ".metadata"])
def test_an_absolute_link_gets_the_login_only_on_the_same_server(site, torch, suffix):
    content = read_member(torch, "torch-2.14.0.dist-info/METADATA") if suffix else torch.read_bytes()
    flags = ["-i", site.url.replace("//", "//u:p@") + "/simple", "--extras-of", "torch", "--extra", "device-gfx1100"]
    with Site() as other:
        for server, login in ((site, "Basic " + base64.b64encode(b"u:p").decode()), (other, None)):
            server.serve(f"/{torch.name}{suffix}", content)
            site.serve("/simple/torch/", f'<a href="{server.url}/{torch.name}" data-core-metadata="{bool(suffix)}">')
            truewheel("index", "links", *flags)
            assert [headers["Authorization"] for headers in server.seen(torch.name)] == [login]
