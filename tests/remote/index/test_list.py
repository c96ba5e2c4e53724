import gzip
import json

import pytest
from packaging.specifiers import SpecifierSet
from packaging.version import Version
from support.tool import truewheel

NAMES = [
    "my_pkg-1.0.tar.gz",
    "my_pkg-2.9+cpu-cp312-cp312-win_amd64.whl",
    "my_pkg-2.10+rocm7.14-cp311-cp311-manylinux_2_28_x86_64.whl",
    "my_pkg-2.10+rocm7.14-cp312-cp312-manylinux2014_aarch64.manylinux_2_17_aarch64.whl",
]


def serve_names(site, names):
    site.serve("/my-pkg/", "".join(f'<a href="{name}">x</a>' for name in names))


def listed(site, *arguments):
    return json.loads(truewheel("index", "list", "-i", site.url, "--json", *arguments).stdout)


def test_html_as_people_write_it(site):
    site.serve("/my-pkg/", "", 301, Location="/moved/my-pkg/")
    page = """\ufeff<HTML><!-- <a href="my_pkg-0.1.tar.gz"> --><script>x = '<a href="my_pkg-0.2.tar.gz">'</script>\r
        <a href="../">up</a> <a href="mailto:x">mail</a> <a href="file:///my_pkg-0.3.tar.gz">local</a>
        <a href="my_pkg-0.4%2F..%2Fx.tar.gz">slash</a> <a href="other-1.0.tar.gz">other</a>
        <A data-requires-python="&gt;=3.9" HREF = '../../f/my_pkg-1%2Bcpu-py3-none-any.whl?a=1&amp;b=2#sha256=AB'>
        <a href=/a%20b/My.Pkg-2&#43;x.zip data-yanked>bare</a>"""
    site.serve("/moved/my-pkg/", gzip.compress(page.encode()), Content_Encoding="gzip")
    assert listed(site, "My_Pkg", "--yanked") == [
        {
            "filename": "my_pkg-1+cpu-py3-none-any.whl",
            "url": f"{site.url}/f/my_pkg-1%2Bcpu-py3-none-any.whl?a=1&b=2",
            "hashes": {"sha256": "ab"},
            "requires-python": ">=3.9",
            "yanked": False,
        },
        {"filename": "My.Pkg-2+x.zip", "url": f"{site.url}/a%20b/My.Pkg-2+x.zip", "hashes": {}, "yanked": True},
    ]


def test_json_page_and_yanked_files(site):
    files = [
        {"filename": NAMES[0], "url": "../f/1", "hashes": {"md5": "aa", "sha256": "bb"}, "yanked": False},
        {"filename": NAMES[1], "url": "/f/2", "hashes": {}, "yanked": "broken"},
    ]
    page = json.dumps({"meta": {"api-version": "1.1"}, "files": files})
    site.serve("/my-pkg/", page, Content_Type="application/vnd.pypi.simple.v1+json")
    assert truewheel("index", "list", "-i", site.url, "my-pkg").stdout == f"{NAMES[0]}\t{site.url}/f/1#sha256=bb\n"
    assert site.seen("my-pkg")[0]["Accept"].startswith("application/vnd.pypi.simple.v1+json")
    assert listed(site, "my-pkg==2.9", "--yanked")[0]["yanked"] == "broken"
    assert "is yanked" in truewheel("index", "list", "-i", site.url, "my-pkg==2.9", status=1).stderr


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["my-pkg"], [0, 1, 2, 3]),
        (["my-pkg==2.10.0"], [2, 3]),
        (["my-pkg==2.9+cpu", "my-pkg<2.10"], [1, 0]),
        (["my-pkg", "--only-local", "ROCm7_14"], [2, 3]),
        (["my-pkg", "--only-local", "", "--only-local", "c*"], [0, 1]),
        (["my-pkg", "--only-python", "cp312"], [1, 3]),
        (["my-pkg", "--only-platform", "manylinux_2_17_*,win*"], [1, 3]),
    ],
)
def test_filters(site, arguments, expected):
    serve_names(site, reversed(NAMES))
    assert [entry["filename"] for entry in listed(site, *arguments)] == [NAMES[i] for i in expected]


def test_versions_are_ordered_and_selected_as_packaging_does(site):
    suffixes = ["", "a1", "b2.post1", "RC1", "rc1.dev2", ".dev3", ".post1", "-2", ".post1.dev1", "+cpu", "+9", "+10.a"]
    versions = [release + suffix for release in ("1.9", "2.0", "2.0.1", "2.10", "1!0.1") for suffix in suffixes]
    serve_names(site, (f"my_pkg-{version}.tar.gz" for version in versions))
    clauses = ["", "==2", "==2.0+cpu", "==2.0.*", "!=2.0", "!=2.*", "~=2.0", "~=2.0.0", ">=2.0rc1,<2.10", "===2.0"]
    clauses += [
        sign + version for sign in ("<", "<=", ">", ">=") for version in ("2.0", "2.0rc1", "2.0.post1", "2.0.dev3")
    ]
    for clause in clauses:
        expected = sorted(SpecifierSet(clause).filter(versions, prereleases=True), key=Version)
        assert [entry["filename"][7:-7] for entry in listed(site, f"my-pkg{clause}")] == expected, clause


def test_every_requirement_without_a_file_is_reported(site):
    serve_names(site, NAMES)
    result = truewheel("index", "list", "-i", site.url, "my-pkg==3", "absent", status=1)
    assert "the newest versions listed are 2.10+rocm7.14, 2.9+cpu, 1.0" in result.stderr
    assert "no project `absent`" in result.stderr
    assert result.stdout == ""


@pytest.mark.parametrize(
    ("page", "message"),
    [
        ("{", "not valid JSON"),
        ("[" * 100_000, "nests deeper"),
        ('{"files": 3}', "no list of `files`"),
        ('{"meta": {"api-version": "2.0"}, "files": []}', "version 2.0"),
    ],
    ids=range(4),
)
def test_bad_json(site, page, message):
    site.serve("/my-pkg/", page, Content_Type="application/json")
    assert message in truewheel("index", "list", "-i", site.url, "my-pkg", status=1).stderr


def test_oversized_page_is_refused_at_once(site):
    site.serve("/my-pkg/", "x", Content_Length=str(1 << 30))
    assert "larger than the limit" in truewheel("index", "list", "-i", site.url, "my-pkg", status=1).stderr


def test_bad_usage_sends_nothing(site):
    assert "`--index-url` is required" in truewheel("index", "list", "my-pkg", status=2).stderr
    assert "not a version specifier" in truewheel("index", "list", "-i", site.url, "my-pkg=1", status=2).stderr
    assert site.requests == []
