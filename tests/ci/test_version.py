"""What depends on the version in CMakeLists.txt."""

import re

import pytest
from support.cmake_project import CMAKE_VERSIONS, Project
from support.tool import REPO
from support.workflows import OWN, TEMPLATES, run_step

VERSION = re.search(r"project\(truewheel VERSION (\S+)", (REPO / "CMakeLists.txt").read_text())[1]


@pytest.mark.parametrize(("tag", "status"), [(f"v{VERSION}", 0), ("v0.1.0", 1), (f"v{VERSION}rc1", 1), ("v", 1)])
def test_only_the_versions_own_tag_is_released(tag, status):
    run_step(OWN / "release.yml", "tag", cwd=REPO, env={"GITHUB_REF_NAME": tag}, status=status)


def test_the_changelog_starts_with_it_and_the_templates_take_it():
    assert re.search(r"^## (\S+)", (REPO / "CHANGELOG.md").read_text(), re.MULTILINE)[1] == VERSION
    assert f"'v{VERSION}'" in (TEMPLATES / "manywheel.yml").read_text()


@pytest.mark.parametrize("cmake", CMAKE_VERSIONS)
@pytest.mark.parametrize("wanted", ["0.1", "0.1.0", "0.1...<1"])
def test_a_project_that_asks_for_an_earlier_release_configures(tmp_path, cmake, wanted):
    body = f"find_package(TrueWheel {wanted} CONFIG REQUIRED)"
    Project(tmp_path, cmake).write(body, languages="NONE", package=False).configure()


def test_a_project_that_asks_for_a_later_release_does_not(tmp_path):
    body = "find_package(TrueWheel 0.999 CONFIG REQUIRED)"
    assert "0.999" in Project(tmp_path, CMAKE_VERSIONS[0]).write(body, languages="NONE", package=False).fails()
