"""`check --baseline`: the choice of a baseline, the reports, the libc, bundled libraries and size."""

import json
import random
import shutil
from xml.etree import ElementTree

import pytest
from support import elf, fatbins
from support.baselines import X86, between, built, regressions, release, with_a_newer_tag
from support.declared import VALUE, manifest, opener
from support.importing import calling, defining
from support.tool import truewheel
from support.wheels import data_range, make_wheel

NEEDS_2_25 = "int getentropy(void *, unsigned long); int value(void) { return getentropy(0, 0); }"
NEEDS_2_2_5 = "int getpid(void); int value(void) { return getpid(); }"


def tagged(platform, python="py3-none"):
    return f"{python}-{platform}_x86_64"


def report(*arguments, status=0):
    return json.loads(truewheel("check", "--json", *arguments, status=status).stdout)["wheels"]


def gathered(folder, *wheels):
    folder.mkdir()
    for wheel in wheels:
        shutil.copy(wheel, folder)
    return folder


@pytest.mark.parametrize(
    ("old_tag", "old_source", "tag", "source", "severity", "words"),
    [
        ("manylinux2014", NEEDS_2_2_5, "manylinux_2_28", NEEDS_2_25, "error", "`getentropy@GLIBC_2.25`"),
        ("manylinux2014", NEEDS_2_2_5, "manylinux_2_28", NEEDS_2_2_5, "error", "`--plat manylinux2014_x86_64`"),
        ("manylinux2014", NEEDS_2_2_5, "manylinux2014", NEEDS_2_25, "error", "needs glibc 2.25"),
        ("linux", NEEDS_2_2_5, "linux", NEEDS_2_25, "error", "needed glibc 2.2.5"),
        ("manylinux2014", NEEDS_2_25, "manylinux_2_25", NEEDS_2_25, "note", "did not earn"),
        ("manylinux_2_28", NEEDS_2_2_5, "manylinux_2_28", NEEDS_2_25, None, None),
        ("manylinux2014", NEEDS_2_2_5, "manylinux_2_17_x86_64.manylinux_2_28", NEEDS_2_2_5, None, None),
        ("manylinux_2_28", NEEDS_2_25, "manylinux_2_5", NEEDS_2_2_5, None, None),
        ("linux", NEEDS_2_25, "manylinux_2_28", NEEDS_2_25, None, None),
    ],
)
def test_the_libc_is_judged_by_tags_and_binaries(tmp_path, old_tag, old_source, tag, source, severity, words):
    old = release(tmp_path, "1.0", {"demo/libdemo.so": built(tmp_path, source=old_source)}, tagged(old_tag))
    new = release(tmp_path, "2.0", {"demo/libdemo.so": built(tmp_path, source=source)}, tagged(tag))
    found = regressions(new, old)
    assert [each for each, _ in found] == ([severity] if severity else [])
    assert all(words in message for _, message in found)


def test_a_plugin_that_needs_more_than_the_tag_neither_is_nor_hides_a_regression(tmp_path):
    tag, core = tagged("manylinux2014"), {"demo/libdemo.so": built(tmp_path, source=NEEDS_2_2_5)}
    plugin = {"demo/libplugin.so": built(tmp_path, "libplugin.so", NEEDS_2_25)}
    assert between(tmp_path, core, core | plugin, tag=tag) == []
    linking = built(tmp_path, "libdemo.so", VALUE, *plugin.values(), elf.rpath("$ORIGIN"))
    assert "error" in dict(between(tmp_path, core, {"demo/libdemo.so": linking} | plugin, tag=tag))
    honest = release(tmp_path, "2.0", core | plugin, tagged("manylinux_2_25"))
    assert "error" in dict(regressions(honest, release(tmp_path, "1.0", core | plugin, tag)))


def test_a_newer_musl_is_a_regression(tmp_path):
    old, new = (
        release(tmp_path, "1.0", tag=tagged("musllinux_1_1")),
        release(tmp_path, "2", tag=tagged("musllinux_1_2")),
    )
    ((severity, message),) = regressions(new, old)
    assert severity == "error" and "needs musl 1.2" in message


def test_a_second_wheel_for_newer_systems_loses_no_user(tmp_path):
    old, new = (release(tmp_path, version, tag=tagged("manylinux_2_17")) for version in ("1.0", "2.0"))
    extra = release(tmp_path, "2.0")
    assert [wheel["findings"] for wheel in report("--baseline", old, new, extra)] == [[], []]
    truewheel("check", "--baseline", old, extra, status=1)


def with_library(folder, name, *, keep=True, search="$ORIGIN/../demo.libs"):
    """Members: a library that needs `name`, and with `keep` that one too."""
    library = built(folder, name, defining("helper"))
    user = built(folder, "libdemo.so", calling("helper"), library, elf.rpath(search))
    return {"demo/libdemo.so": user} | ({f"demo.libs/{name}": library} if keep else {})


@pytest.mark.parametrize("needed", ["libfoo-1a2b3c4d.so.1", "libfoo.so.1", "libfoo.so.2", "libfoo-2.1.so"])
@pytest.mark.parametrize("flags", [[], ["--exclude", "libfoo*"]])
def test_a_needed_library_is_lost(tmp_path, needed, flags):
    old, new = with_library(tmp_path, "libfoo-1a2b3c4d.so.1"), with_library(tmp_path, needed, keep=False)
    ((severity, message),) = between(tmp_path, old, new, *flags)
    assert severity == "error" and f"needs `{needed}`" in message and "`demo.libs/libfoo-1a2b3c4d.so.1`" in message


def test_a_library_may_be_renewed_dropped_or_left_to_every_system(tmp_path):
    old = with_library(tmp_path, "libfoo-1a2b3c4d.so.1")
    assert between(tmp_path, old, with_library(tmp_path, "libfoo-5e6f7a8b.so.2")) == []
    assert between(tmp_path, old, {"demo/libdemo.so": built(tmp_path)}) == []
    assert between(tmp_path, old, with_library(tmp_path, "libbar.so.1", keep=False)) == []
    for name in ("libz", "libcuda"):
        old = with_library(tmp_path, f"{name}-1a2b3c4d.so.1")
        assert between(tmp_path, old, with_library(tmp_path, f"{name}.so.1", keep=False)) == []


def test_a_library_that_moved_to_another_distribution_is_not_lost(tmp_path):
    old = with_library(tmp_path, "libfoo-1a2b3c4d.so.1")
    new = with_library(tmp_path, "libfoo.so.1", keep=False, search="$ORIGIN/../other")
    sibling = manifest(tmp_path, '[[sibling]]\ndistribution = "other"\ndir = "other"\nlibraries = ["libfoo.so.1"]')
    library = built(tmp_path, "libfoo.so.1", defining("helper"))
    other = make_wheel(tmp_path / "with", {"other/libfoo.so.1": library}, name="other", tag=X86)
    empty = make_wheel(tmp_path / "without", {}, name="other", tag=X86)

    def severities(members, *flags):
        return [severity for severity, _ in between(tmp_path, old, members, *flags, requires=["other"])]

    assert severities(new, sibling) == severities(new, "--with", other) == []
    assert severities(new, "--with", empty) == ["error"]
    assert severities(new) == ["note"]
    assert severities(with_library(tmp_path, "libfoo.so.1", keep=False)) == ["warning"]


@pytest.mark.parametrize(
    ("had", "opens", "has", "is_lost"),
    [
        ("libplugin.so.1", "libplugin.so.1", None, True),
        ("libplugin.so.1", "libplugin.so.2", None, True),
        ("libplugin.so.1", "libplugin.so.1", "libplugin-1a2b3c4d.so.1", True),
        ("libplugin.so.1", "libplugin.so.2", "libplugin.so.2", False),
        ("libplugin.so.1", "libother.so.1", None, False),
        ("libplugin-1a2b3c4d.so.1", "libplugin.so.1", None, False),
    ],
)
def test_a_library_that_dlopen_names(tmp_path, had, opens, has, is_lost):
    def members(opened, bundled):
        user = built(tmp_path, "libdemo.so", opener(opened), elf.rpath("$ORIGIN"))
        return {"demo/libdemo.so": user} | ({f"demo/{bundled}": built(tmp_path, bundled)} if bundled else {})

    found = between(tmp_path, members("libplugin.so.1", had), members(opens, has))
    assert [severity for severity, _ in found] == ["error"] * is_lost
    assert all(f"names `{opens}`" in message for _, message in found)


@pytest.mark.parametrize("holder", ["libfoo-1a2b3c4d.so.1", "libprobe.so"])
def test_a_name_for_dlopen_does_not_excuse_a_need(tmp_path, holder):
    """libgomp holds its own name as a string."""
    old = with_library(tmp_path, "libfoo-1a2b3c4d.so.1")
    old[f"demo.libs/{holder}"] = built(tmp_path, holder, defining("helper") + "\n" + opener("libfoo.so.1"))
    new = with_library(tmp_path, "libfoo.so.1", keep=False)
    ((severity, message),) = between(tmp_path, old, new, "--exclude", "libfoo.so.1")
    assert severity == "error" and "needs `libfoo.so.1`" in message


def test_a_version_that_was_never_bundled_is_not_lost(tmp_path):
    members = {f"demo/libuser{n}.so": built(tmp_path, f"libuser{n}.so", opener(f"libfoo.so.{n}")) for n in (1, 2)}
    members |= with_library(tmp_path, "libfoo.so.3", keep=False) | {"demo/libfoo.so.1": built(tmp_path, "libfoo.so.1")}
    assert between(tmp_path, members, members) == []


def test_growth_in_many_files_names_their_folder(tmp_path):
    noise = random.Random(1).randbytes
    ((_, message),) = between(tmp_path, {}, {f"demo/samples/{n}.bin": noise(1000) for n in range(50)})
    assert message.splitlines()[1].startswith("  other files in `demo/samples/` +50.")


def test_growth_names_the_members_and_parts_that_grew(tmp_path):
    def members(name, targets):
        noise = random.Random(1).randbytes
        containers = [fatbins.container([target], filling=noise(100_000)) for target in targets]
        return {f"demo.libs/{name}": fatbins.library(tmp_path / name, containers)}

    new = members("libk-5e6f7a8b.so.2", ["sm_80", "sm_120"]) | {"demo/model.bin": random.Random(2).randbytes(30_000)}
    ((severity, message),) = between(tmp_path, members("libk-1a2b3c4d.so.1", ["sm_80"]), new)
    summary, first, second = message.splitlines()
    assert severity == "warning" and "grew by 43." in summary and "sm_120" in summary and "sm_80" not in message
    assert "`demo.libs/libk-5e6f7a8b.so.2` +100" in first and "sm_120" in first and "(new)" not in first
    assert "`demo/model.bin` +30" in second and "(new)" in second


@pytest.mark.parametrize(("kept", "added"), [("libc-5e6f7a8b.so.3", 60_000), ("libc-1a2b3c4d.so.3", 160_000)])
def test_growth_names_a_second_library_of_one_family(tmp_path, kept, added):
    def padded(name, size):
        return {f"demo.libs/{name}": built(tmp_path, name).read_bytes() + random.Random(size).randbytes(size)}

    old, new = padded("libc-1a2b3c4d.so.3", 100_000), padded(kept, 100_000) | padded("libc-0a0b0c0d.so.1", added)
    ((_, message),) = between(tmp_path, old, new)
    (line,) = message.splitlines()[1:]
    assert line.startswith(f"  `demo.libs/libc-0a0b0c0d.so.1` +{added // 10_000}") and "(new)" in line


@pytest.mark.parametrize(("added", "warnings"), [(19_500, 0), (20_500, 1)])
def test_growth_counts_from_a_tenth(tmp_path, added, warnings):
    old, new = release(tmp_path, "1.0"), release(tmp_path, "2.0", {"demo/more": random.Random(1).randbytes(added)})
    assert (new.stat().st_size > 1.1 * old.stat().st_size) == warnings
    assert len(regressions(new, old)) == warnings
    truewheel("check", "--strict", "--baseline", old, new, status=warnings)
    assert [severity for severity, _ in regressions(old, new)] == ["note"]


def test_the_reports(tmp_path):
    wheel, flag, old = with_a_newer_tag(tmp_path)
    text = truewheel("check", flag, old, wheel, status=1).stdout
    assert f"Compared with {old}\n  error [regression] the wheel needs glibc 2.36" in text
    assert report(flag, old, wheel, status=1)[0]["baseline"] == str(old)
    assert "baseline" not in report(wheel)[0]
    assert "Compared" not in truewheel("check", "--ignore", "regression", flag, old, wheel).stdout


def test_junit_fails_on_an_error_that_follows_a_warning(tmp_path):
    old = release(tmp_path, "1.0", tag=tagged("manylinux_2_17"))
    new = release(tmp_path, "2.0", {"demo/more": random.Random(1).randbytes(50_000)})
    truewheel("check", "--baseline", old, "--junit", tmp_path / "check.xml", new, status=1)
    failure = ElementTree.parse(tmp_path / "check.xml").find(".//testcase[@name='regression']/failure")
    assert "needs glibc" in failure.get("message") and "grew by" in failure.text


def test_junit_never_replaces_a_baseline(tmp_path):
    wheel, flag, old = with_a_newer_tag(tmp_path)
    before = old.read_bytes()
    for given in (old, old.parent):
        assert "would replace" in truewheel("check", flag, given, "--junit", old, wheel, status=2).stderr
    assert old.read_bytes() == before


def test_each_wheel_gets_its_own_baseline_from_a_folder(tmp_path):
    cp312, cp313 = tagged("manylinux_2_28", "cp312-cp312"), tagged("manylinux_2_28", "cp313-cp313")
    arm, musl = cp312.replace("x86_64", "aarch64"), tagged("musllinux_1_2", "cp312-cp312")
    stable, older = tagged("manylinux_2_28", "cp314-abi3"), tagged("manylinux_2_17", "cp312-cp312")
    pairs = [(tag, tag) for tag in (cp312, cp313, arm, musl, older)]
    pairs += [(tagged("manylinux_2_28", "cp315-cp315"), stable)]
    expected = [release(tmp_path, "1.10", tag=tag) for _, tag in pairs]
    others = [release(tmp_path, version, tag=cp312) for version in ("1.9", "1.11+cu128", "3.0")]
    folder = gathered(tmp_path / "last", *expected, *others, release(tmp_path, "1.11", tag=cp312, name="other"))
    (folder / "notes.whl").write_text("not a wheel")
    found = report("--strict", "--baseline", folder, *(release(tmp_path, "2.0", tag=tag) for tag, _ in pairs))
    assert [wheel["baseline"] for wheel in found] == [str(folder / wheel.name) for wheel in expected]

    (first,) = report("--baseline", folder, release(tmp_path, "2.0", tag=cp312.replace("x86_64", "s390x")))
    ((severity, message),) = ((finding["severity"], finding["message"]) for finding in first["findings"])
    assert "baseline" not in first and severity == "note" and "not compared" in message


def test_a_wheel_for_a_new_python_is_compared_with_the_nearest_python(tmp_path):
    old = [release(tmp_path, "1.0", tag=tagged("manylinux_2_17", f"cp3{n}-cp3{n}")) for n in (9, 11, 10)]
    folder = gathered(tmp_path / "last", *old)
    new = release(tmp_path, "2.0", tag=tagged("manylinux_2_34", "cp312-cp312"))
    (moved,) = report("--strict", "--baseline", folder, new, status=1)
    assert moved["baseline"] == str(folder / old[1].name)
    assert [(each["severity"], "needs glibc 2.34" in each["message"]) for each in moved["findings"]] == [
        ("warning", True)
    ]
    kept = release(tmp_path, "2.0", tag=tagged("manylinux_2_17", "cp311-cp311"))
    added, _ = report("--strict", "--baseline", folder, new, kept)
    assert [each["severity"] for each in added["findings"]] == ["note"]
    assert [severity for severity, _ in regressions(new, old[1])] == ["error"]


def test_the_wheel_for_old_systems_may_not_be_dropped(tmp_path):
    def wheel(version, libc, python="cp312-cp312"):
        return release(tmp_path, version, tag=tagged(f"manylinux_2_{libc}", python))

    unrelated = [wheel("0.9", 5), wheel("1.0", 12, "cp39-cp39"), release(tmp_path, "1.0", tag=tagged("musllinux_1_1"))]
    oldest, new = wheel("1.0", 17), wheel("2.0", 28)
    folder = gathered(tmp_path / "last", oldest, wheel("1.0", 24), wheel("1.0", 28), *unrelated)
    ((severity, message),) = regressions(new, folder)
    assert severity == "warning" and f"also had `{oldest.name}`" in message
    for python in ("cp312-cp312", "cp310-abi3"):
        assert [each["findings"] for each in report("--baseline", folder, new, wheel("2.0", 17, python))] == [[], []]
    assert report("--baseline", folder, new, wheel("2.0", 17, "cp39-cp39"), status=1)[0]["findings"] != []


@pytest.mark.parametrize("platform", ["manylinux_2_34", "linux"])
@pytest.mark.parametrize("python", ["cp311-cp311", "cp312-cp312"])
def test_an_earlier_release_is_chosen_before_a_copy_of_this_one(tmp_path, platform, python):
    new = release(tmp_path, "2.0+g2", tag=tagged("manylinux_2_34", "cp312-cp312"))
    folder = gathered(tmp_path / "all", release(tmp_path, "2.0+g2", tag=tagged(platform, "cp312-cp312")))
    ((severity, message),) = regressions(new, folder)
    assert severity == "note" and "the wheel's own version" in message
    old = shutil.copy(release(tmp_path, "1.0+g1", tag=tagged("manylinux_2_17", python)), folder)
    assert report("--strict", "--baseline", folder, new, status=1)[0]["baseline"] == old


def test_a_named_baseline_may_be_a_rebuild_but_not_the_wheel_itself(tmp_path):
    new = release(tmp_path, "2.0")
    assert "the wheel itself" in truewheel("check", "--baseline", new, new, status=2).stderr
    assert regressions(new, release(tmp_path, "2.0")) == []
    assert regressions(new, release(tmp_path, "10.0")) == [
        ("note", "the baseline (10.0) is a later release than the wheel")
    ]


def test_a_wheel_is_not_its_own_baseline_in_a_folder(tmp_path):
    wheel, flag, old = with_a_newer_tag(tmp_path)
    assert "the wheel itself" in truewheel("check", flag, wheel.parent, wheel, status=2).stderr
    shutil.copy(old, wheel.parent)
    truewheel("check", flag, wheel.parent, wheel, status=1)


def test_named_baselines_serve_several_wheels(tmp_path):
    tags = [tagged("manylinux_2_28", python) for python in ("cp312-cp312", "cp313-cp313")]
    tags += [tags[0].replace("x86_64", "aarch64")]
    wheels = [release(tmp_path, "2.0", tag=tag, name="my_demo") for tag in tags]
    old = [str(release(tmp_path, "1.0", tag=tag, name="My.Demo")) for tag in tags]
    found = report("--baseline", old[0], *wheels)
    assert [wheel.get("baseline") for wheel in found] == [old[0], old[0], None]
    assert "not compared" in found[2]["findings"][0]["message"]
    assert [wheel["baseline"] for wheel in report(*(f"--baseline={path}" for path in old), *wheels)] == old


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"name": "other"}, "another project"),
        ({"tag": X86.replace("x86_64", "aarch64")}, "another architecture"),
        ({"tag": "py3-none-win_amd64"}, "another architecture or system"),
        ({"tag": tagged("musllinux_1_2")}, "another libc"),
    ],
)
def test_a_baseline_that_cannot_be_meant_is_bad_usage(tmp_path, options, words):
    result = truewheel("check", "--baseline", release(tmp_path, "1.0", **options), release(tmp_path, "2.0"), status=2)
    assert words in result.stderr and result.stdout == ""


def test_a_baseline_that_cannot_be_read_never_passes(tmp_path):
    new, old = release(tmp_path, "2.0"), release(tmp_path, "1.0", {"demo/libdemo.so": built(tmp_path, source=VALUE)})
    assert "No such file" in truewheel("check", "--baseline", tmp_path / old.name, new, status=2).stderr
    assert "has no wheel" in truewheel("check", "--baseline", gathered(tmp_path / "empty"), new, status=2).stderr
    data = bytearray(old.read_bytes())
    member = data_range(old, "demo/libdemo.so")
    data[member] = b"\xff" * (member.stop - member.start)
    for damaged in (data, data[:-30]):
        old.write_bytes(damaged)
        result = truewheel("check", "--baseline", old, new, status=1)
        assert f"`--baseline`: {old}" in result.stderr and "passed" not in result.stdout


def test_of_several_builds_the_one_that_installers_take_is_the_baseline(tmp_path):
    old = release(tmp_path, "1.0")
    for tag in ("1a9", "1a10"):  # After the number, tags compare as text.
        truewheel("edit", old, "--build-tag", tag, "-w", tmp_path / "builds")
    printed = truewheel("check", "--json", "--baseline", tmp_path / "builds", release(tmp_path, "2.0")).stdout
    assert "-1a9-" in printed and "-1a10-" not in printed
