"""`publish` tells the errors of `check`, and `--check` makes them fatal."""

import pytest
from support.elf import library
from support.paged_index import pure_wheel
from support.tool import truewheel
from support.wheels import make_wheel

TAG = "py3-none-manylinux_2_34_x86_64"


@pytest.fixture
def pair(tmp_path):
    """A wheel that needs a library of the other, which it requires."""
    core = library(tmp_path / "libcore.so", "int core(void) { return 1; }")
    user = library(
        tmp_path / "libuser.so", "int core(void); int f(void) { return core(); }", core, "-Wl,-rpath,$ORIGIN/../core"
    )
    return (
        make_wheel(tmp_path, {"demo/libuser.so": user}, tag=TAG, requires=["core"]),
        make_wheel(tmp_path, {"core/libcore.so": core}, name="core", tag=TAG),
    )


def test_errors_are_told_and_stop_only_with_the_flag(index, pair):
    wheel, core = pair
    stopped = index.run("publish", core, wheel, "--check", status=1)
    assert "[library-missing]" in stopped.stderr
    assert (stopped.stdout, index.front.requests) == ("", [])

    result = index.run("publish", wheel)
    assert "[library-missing]" in result.stderr
    assert "requirements were not read" in result.stderr
    url = f"{index.front.url}{index.bucket.folder}/{wheel.name}"
    assert result.stdout == f"uploaded {url}\nuploaded {url}.metadata\n"


def test_the_flags_of_check_clear_a_false_alarm(tmp_path, index, pair):
    wheel, core = pair
    index.run("publish", core, "--check", "--pages")
    site_packages, _ = index.install("uv", "core")
    for flags in (
        ["--with", core],
        ["--site-packages", site_packages],
        ["--exclude", "libcore.so"],
        ["--ignore", "library-missing"],
    ):
        truewheel("check", wheel, *flags)
        assert "`check`" not in index.run("publish", wheel, "--check", *flags).stderr


@pytest.mark.parametrize("platform", ["win_amd64", "macosx_11_0_arm64", "android_24_x86_64"])
def test_wheels_for_other_systems_raise_no_alarm(tmp_path, index, platform):
    wheel = pure_wheel(tmp_path, tag=f"cp313-cp313-{platform}")
    assert "`check`" not in index.run("publish", wheel).stderr
    assert "not checked" in index.run("publish", wheel, "--check").stderr


def test_a_check_that_cannot_run_stops_only_with_the_flag(tmp_path, index):
    index.env |= {"TRUEWHEEL_MANIFEST": tmp_path / "absent.toml"}
    assert index.run("publish", pure_wheel(tmp_path), "--check", status=None).returncode != 0
    assert index.bucket.state() == {}
    assert "could not be checked" in index.run("publish", pure_wheel(tmp_path)).stderr


def test_abbreviations_keep_their_meaning(tmp_path, index):
    flags = ["--s", index.flags[1], "--p", "5", "--d", "--o", "--a", "private"]
    assert "would upload" in truewheel("index", "publish", pure_wheel(tmp_path), *flags, env=index.env).stdout
    for command in ("publish", "hotfix"):
        assert "Usage" in truewheel("index", command, "--h").stdout
