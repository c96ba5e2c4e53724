"""The text, JSON and JUnit forms and the exit status, for several wheels at once."""

import json
import os
import shutil
from unittest.mock import ANY
from xml.etree import ElementTree

import pytest
from support import elf
from support.declared import PORTABLE, VALUE, examples, findings
from support.pytorch import stand_ins
from support.repairs import EXTENSION, wheel_with
from support.tool import PREFIX, run, truewheel
from support.wheels import make_wheel, with_members


@pytest.fixture(scope="module")
def good(tmp_path_factory):
    return wheel_with(tmp_path_factory.mktemp("good"), VALUE, tag=PORTABLE)


@pytest.fixture(scope="module")
def bad(tmp_path_factory):
    """One error and one warning."""
    folder = tmp_path_factory.mktemp("bad")
    return wheel_with(folder, VALUE, *stand_ins(folder, "libnuma.so.1"), elf.rpath("/build/lib"), tag=PORTABLE)


def cases(path):
    """For each suite, the codes whose case has a child, with that child's tag."""
    return [
        {case.get("name"): case[0].tag for case in suite if len(case)} for suite in ElementTree.parse(path).getroot()
    ]


def test_the_text_gives_every_part_of_each_finding(bad):
    text = " ".join(truewheel("check", bad, status=1).stdout.split())
    found = findings(bad)
    assert [finding["code"] for finding in found] == ["library-missing", "build-path"]
    assert bad.name in text
    for finding in found:
        assert all(part in text for part in finding.values())


def test_the_json_has_the_fields_of_format_1(bad):
    report = json.loads(truewheel("check", "--json", "--ignore=library-missing", bad.name, cwd=bad.parent).stdout)
    finding = {"code": "build-path", "severity": "warning", "member": EXTENSION, "message": ANY, "remedy": ANY}
    assert report == {
        "format": 1,
        "passed": True,
        "wheels": [{"wheel": bad.name, "passed": True, "findings": [finding]}],
    }
    assert "/build/lib" in report["wheels"][0]["findings"][0]["message"]


def test_the_manuals_commands_run(good, tmp_path):
    (tmp_path / "wheelhouse").mkdir()
    shutil.copy(good, tmp_path / "wheelhouse")
    run(
        "sh",
        "-ec",
        *examples("reference/check.md", "sh"),
        cwd=tmp_path,
        env={"PATH": f"{PREFIX}/bin:{os.environ['PATH']}"},
    )
    assert cases(tmp_path / "check.xml") == [{"pypi-size": "skipped"}]


def test_every_wheel_is_judged_after_one_fails(good, bad, tmp_path):
    empty = tmp_path / good.name
    empty.touch()
    report = json.loads(truewheel("check", "--json", "--junit", tmp_path / "j.xml", empty, bad, good, status=1).stdout)
    assert [report["passed"], *(wheel["passed"] for wheel in report["wheels"])] == [False, False, False, True]
    failures = [{"wheel-unreadable": "failure"}, {"library-missing": "failure", "build-path": "system-out"}, {}]
    assert cases(tmp_path / "j.xml") == failures
    assert [suite.get("failures") for suite in ElementTree.parse(tmp_path / "j.xml").getroot()] == ["1", "1", "0"]


def test_strict_makes_a_warning_a_failure_in_every_form(bad, tmp_path):
    flags = ["--json", "--junit", tmp_path / "j.xml", "--ignore", "Library-Missing, pypi-size"]
    assert not json.loads(truewheel("check", "--strict", *flags, bad, status=1).stdout)["passed"]
    assert cases(tmp_path / "j.xml") == [
        {"pypi-size": "skipped", "library-missing": "skipped", "build-path": "failure"}
    ]


def test_a_members_name_stays_text(tmp_path):
    name = 'demo/<a href="x">&é]]>.txt'
    wheel = with_members(make_wheel(tmp_path, {}, tag="py3-none-any"), tmp_path / "new", {name: ""})
    report = json.loads(truewheel("check", "--json", "--junit", tmp_path / "j.xml", wheel, status=1).stdout)
    assert report["wheels"][0]["findings"][0]["member"] == name
    assert name in ElementTree.parse(tmp_path / "j.xml").find(".//failure").text


def test_bad_usage_is_not_a_verdict(good, tmp_path):
    assert "`build-path`" in truewheel("check", "--ignore", "build-paht", good, status=2).stderr
    assert "none.whl" in truewheel("check", tmp_path / "none.whl", status=2).stderr
    before = good.read_bytes()
    truewheel("check", "--junit", good, good, status=2)
    assert good.read_bytes() == before


def test_the_junit_file_may_not_replace_the_manifest(good, tmp_path):
    path = tmp_path / "truewheel.toml"
    path.write_text("rename = false")
    truewheel("check", "--manifest", path, "--junit", path, good, status=2)
    assert path.read_text() == "rename = false"
