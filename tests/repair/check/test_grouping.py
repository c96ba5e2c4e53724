"""The text of `check` and of the output audit tells each fault once, and the other forms keep every finding."""

from xml.etree import ElementTree

import pytest
from support import elf
from support.declared import PORTABLE, VALUE, codes, findings, manifest, opener
from support.pytorch import stand_ins
from support.tool import truewheel
from support.wheels import make_wheel

MEMBERS = [f"demo/plugin{i}.so" for i in range(17)]


@pytest.fixture(scope="module")
def one_cause(tmp_path_factory):
    folder = tmp_path_factory.mktemp("one")
    plugin = elf.library(folder / "plugin.so", VALUE, *stand_ins(folder, "libgone.so.1"), soname=False)
    return make_wheel(folder, dict.fromkeys(MEMBERS, plugin), tag=PORTABLE)


def test_one_missing_library_is_told_once(one_cause):
    text = truewheel("check", one_cause, status=1).stdout
    assert len(text.splitlines()) < 10
    assert "17 errors" in text and "16 more files" in text
    assert text.count("libgone.so.1") == text.count("Bundle it with") == 1


def test_verbose_json_and_junit_keep_every_finding(one_cause, tmp_path):
    verbose = truewheel("check", "-v", "--junit", tmp_path / "j.xml", one_cause, status=1)
    for text in (verbose.stdout, ElementTree.parse(tmp_path / "j.xml").find(".//failure").text):
        assert all(f"`{member}` needs `libgone.so.1`" in text for member in MEMBERS)
    assert sorted(finding["member"] for finding in findings(one_cause)) == sorted(MEMBERS)


def test_the_audit_of_an_output_is_grouped_too(one_cause, tmp_path):
    text = truewheel("edit", "--plat", "manylinux_2_34_x86_64", "-w", tmp_path, one_cause, status=2).stderr
    assert text.count("libgone.so.1") == 1 and "16 more files" in text


def test_many_missing_libraries_are_all_named_and_come_before_warnings(tmp_path):
    names = [f"libgone{i}.so.1" for i in range(72)]
    plugin = elf.library(tmp_path / "p.so", VALUE, *stand_ins(tmp_path, *names), elf.rpath("/build"), soname=False)
    text = truewheel("check", make_wheel(tmp_path, dict.fromkeys(MEMBERS, plugin)), status=1).stdout
    assert len(text.splitlines()) < 35
    assert all(f"`{name}`" in text for name in names)
    assert text.rindex("error [") < text.index("warning [tag-not-portable]")


def test_different_faults_of_one_code_are_not_called_the_same(tmp_path):
    members = {f"demo/{x}.so": elf.library(tmp_path / x, VALUE, elf.rpath(f"/build/{x}"), soname=False) for x in "ab"}
    text = truewheel("check", make_wheel(tmp_path, members, tag=PORTABLE)).stdout
    assert "/build/a" in text and "/build/b" in text and "The same" not in text
    assert text.count("Whoever controls") == 1


@pytest.mark.parametrize("key", ["exclude", "optional-plugins"])
def test_one_printed_list_settles_every_dlopen(tmp_path, key):
    members = {f"demo/p{i}.so": elf.library(tmp_path / f"p{i}.so", opener(f"libplug{i}.so.1")) for i in range(7)}
    wheel = make_wheel(tmp_path, members, tag=PORTABLE)
    text = truewheel("check", wheel).stdout
    (line,) = (line for line in text.splitlines() if line.strip().startswith("exclude = "))
    assert key in text
    assert findings(wheel, manifest(tmp_path, line.replace("exclude", key))) == []


@pytest.mark.parametrize("build_id", ["none", "sha1", "0x0123456789abcdef"])
@pytest.mark.parametrize(("other", "found"), [(VALUE, {"duplicate-library"}), (VALUE + "int more;", set())])
def test_only_the_same_build_is_a_copy(tmp_path, build_id, other, found):
    members = {
        f"demo/{folder}/libx.so": elf.library(tmp_path / folder / "libx.so", source, f"-Wl,--build-id={build_id}")
        for folder, source in [("old", VALUE), ("new", other)]
    }
    assert codes(make_wheel(tmp_path, members, tag=PORTABLE)) == found
