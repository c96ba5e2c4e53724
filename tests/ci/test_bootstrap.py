"""ci/bootstrap, in a copy of the scripts, with stand-ins for the package managers that only record their calls."""

import shutil

import pytest
from support.tool import REPO, run

LISTS = {
    "build.txt": "# A comment.\nhave\nlack  # Why.\n",
    "demo.txt": "demo-only\n",
    "area.txt": "have:arm64\nlack\nvirtual",
    "area-slow.txt": "slow-only\n",
    "dnf/build.txt": "have-devel\nlack-devel\n",
}
DPKG = {
    "dpkg": '[ "$1" = --print-architecture ] && echo amd64',
    "dpkg-query": "echo 'installed have amd64 virtual (= 1), other'; echo 'config-files lack amd64 '",
    "apt-get": "",
}


@pytest.fixture
def bootstrap(tmp_path):
    for name, text in LISTS.items():
        (tmp_path / "ci/packages" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "ci/packages" / name).write_text(text, encoding="utf-8")
    script = shutil.copy(REPO / "ci/bootstrap", tmp_path / "ci")
    # An environment that is up to date, so that none is made.
    for folder in ("tests", "build/venv"):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "requirements.txt").touch()
    programs, calls = tmp_path / "build/venv/bin", tmp_path / "calls"
    programs.mkdir()
    for name in ("awk", "bash", "cat", "cmp", "dirname", "env", "sed", "sort"):
        (programs / name).symlink_to(shutil.which(name))

    def start(stand_ins, *arguments, user=0, status=0):
        for name, body in {"id": f"echo {user}", "python": "", **stand_ins}.items():
            (programs / name).write_text(f'#!/bin/sh\necho "{name} $*" >>"{calls}"\n{body}\nexit 0\n')
            (programs / name).chmod(0o755)
        calls.write_text("")
        log = run(script, *arguments, env={"PATH": programs}, status=status).stderr
        return log, calls.read_text().splitlines()

    return start


def installed(calls):
    (call,) = (call for call in calls if " install " in call)
    return {word for word in call.split(" install ")[1].split() if not word.startswith("-")}


@pytest.mark.parametrize(
    ("goal", "expected"),
    [
        ([], {"lack"}),
        (["--demo"], {"lack", "demo-only"}),
        (["--test"], {"lack", "demo-only", "have:arm64"}),
        (["--slow"], {"lack", "demo-only", "have:arm64", "slow-only"}),
    ],
)
def test_apt_installs_only_what_the_goal_lacks(goal, expected, bootstrap):
    _, calls = bootstrap(DPKG, *goal)
    assert installed(calls) == expected
    assert ("dpkg --add-architecture arm64" in calls) == ("have:arm64" in expected)


def test_with_nothing_missing_it_needs_neither_apt_nor_root(bootstrap):
    log, calls = bootstrap({**DPKG, "dpkg-query": "echo 'installed have all lack'"}, user=1000)
    assert log == ""
    assert not any(call.startswith("apt-get") for call in calls)


def test_a_user_goes_through_sudo_or_is_told_what_root_must_install(bootstrap):
    log, calls = bootstrap(DPKG, user=1000, status=1)
    assert "lack" in log
    assert "root" in log
    _, calls = bootstrap({**DPKG, "sudo": ""}, user=1000)
    assert installed([call for call in calls if call.startswith("sudo")]) == {"lack"}


def test_a_failed_install_fails_and_a_failed_update_does_not(bootstrap):
    bootstrap({**DPKG, "apt-get": 'case "$*" in *update) exit 100; esac'})
    log, _ = bootstrap({**DPKG, "apt-get": "exit 100"}, status=1)
    assert "lack" in log.splitlines()[-1]


def test_a_package_that_is_in_the_way_is_named_and_not_removed(bootstrap):
    apt = 'case "$*" in *--simulate*) echo "Remv rival [1.0]"; echo "Inst lack (1.0)";; *--no-remove*) exit 100; esac'
    log, calls = bootstrap({**DPKG, "apt-get": apt}, status=1)
    assert log.splitlines()[-1].endswith("remove: rival")
    assert all("--no-remove" in call or "--simulate" in call for call in calls if " install " in call)


def test_dnf_has_lists_of_its_own(bootstrap):
    _, calls = bootstrap({"dnf": "", "rpm": 'case "$*" in *lack*) exit 1; esac'})
    assert installed(calls) == {"lack-devel"}


@pytest.mark.parametrize(
    ("present", "expected"),
    [
        ("other amd64", {"lack", "first"}),
        ("first amd64", {"lack"}),
        ("second amd64", {"lack"}),
        ("rival amd64 third (= 2)", {"lack"}),
        ("second arm64", {"lack", "first"}),
    ],
)
def test_apt_installs_the_first_choice_only_if_no_choice_is_there(present, expected, bootstrap, tmp_path):
    (tmp_path / "ci/packages/build.txt").write_text("first | second | third  # Why.\nlack\n")
    _, calls = bootstrap({**DPKG, "dpkg-query": f"echo 'installed {present}'"})
    assert installed(calls) == expected


@pytest.mark.parametrize(("present", "expected"), [("other", {"lack", "first"}), ("pkgconfig(x)", {"lack"})])
def test_dnf_installs_the_first_choice_only_if_no_choice_is_there(present, expected, bootstrap, tmp_path):
    (tmp_path / "ci/packages/dnf/build.txt").write_text("first | pkgconfig(x)\nlack\n")
    _, calls = bootstrap({"dnf": "", "rpm": f'[ "$4" = "{present}" ] || exit 1'})
    assert installed(calls) == expected


@pytest.mark.parametrize("flavour", ["gnutls", "nss"])
def test_the_real_lists_accept_any_libcurl(flavour, bootstrap, tmp_path):
    """Debian's three conflict with each other, so asking for one would fail on a machine that has another."""
    shutil.copy(REPO / "ci/packages/build.txt", tmp_path / "ci/packages")
    assert "libcurl4-openssl-dev" in installed(bootstrap(DPKG)[1])
    _, calls = bootstrap({**DPKG, "dpkg-query": f"echo 'installed libcurl4-{flavour}-dev amd64 libcurl-dev'"})
    assert [package for package in installed(calls) if "curl" in package] == []


def test_with_another_package_manager_it_names_the_packages(bootstrap):
    log, _ = bootstrap({})
    assert log.split()[-2:] == ["have", "lack"]
