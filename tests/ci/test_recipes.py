"""The workflows and the manual's cibuildwheel recipe."""

import os
import re
import shutil
import sys

import pytest
from support.cache import environment
from support.declared import examples
from support.elf import library
from support.install import call, install
from support.releases import release_wheel
from support.tool import REPO, run
from support.wheels import make_wheel, only_wheel
from support.workflows import actionlint

LOAD = "import ctypes; assert ctypes.CDLL(__path__[0] + '/ext.so').value() == 42"


def test_the_workflows_pass_actionlint():
    actionlint(REPO)


@pytest.mark.slow
def test_cibuildwheel_accepts_the_recipe_and_its_commands_repair_a_wheel(tmp_path):
    (recipe,) = (text for text in examples("guides/repair-and-release.md", "toml") if "[tool.cibuildwheel" in text)
    (tmp_path / "pyproject.toml").write_text(recipe)
    cibuildwheel = environment("cibuildwheel==4.4.0") / "bin/cibuildwheel"
    assert "manylinux" in run(cibuildwheel, "--platform", "linux", "--print-build-identifiers", cwd=tmp_path).stdout

    (tmp_path / "tools").mkdir()
    for platform in ["manylinux", "musllinux"]:
        shutil.copy(release_wheel(platform), tmp_path / "tools")
    answer = library(tmp_path / "lib/libanswer.so", "int answer(void) { return 42; }")
    source = "int answer(void); int value(void) { return answer(); }"
    wheel = make_wheel(
        tmp_path, {"demo/__init__.py": LOAD, "demo/ext.so": library(tmp_path / "ext.so", source, answer)}
    )
    run(sys.executable, "-m", "venv", tmp_path / "env")
    variables = {"PATH": f"{tmp_path}/env/bin:{os.environ['PATH']}", "LD_LIBRARY_PATH": answer.parent}
    before_build, repair, test = re.findall(
        r'^(?:before-build|repair-wheel-command|test-command) = "(.*)"', recipe, re.MULTILINE
    )
    run("sh", "-c", before_build.format(project=tmp_path), env=variables)

    # A folder stands in for the one in the container, to which cibuildwheel moves each wheel once it is tested.
    (linux,) = cibuildwheel.parents[1].glob("lib/*/site-packages/cibuildwheel/platforms/linux.py")
    gathered = re.search(r'container_output_dir = PurePosixPath\("(.*)"\)', linux.read_text())[1]
    repair = repair.replace(f" {gathered} ", f" {tmp_path}/output ").format(dest_dir=tmp_path / "out", wheel=wheel)
    assert "Reused 0 of 1 library" in run("sh", "-c", repair, env=variables).stderr
    (tmp_path / "out").rename(tmp_path / "output")
    assert "Reused 1 of 1 library" in run("sh", "-c", repair, env=variables).stderr
    assert call(install(only_wheel(tmp_path / "out"), tmp_path / "site") / "demo/ext.so", hide=[answer.parent]) == 42

    # cibuildwheel puts a test environment in front of the one that has truewheel.
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "test")
    variables |= {"PATH": f"{tmp_path}/test/bin:{variables['PATH']}", "VIRTUAL_ENV": tmp_path / "test"}
    run("sh", "-c", test.format(wheel=only_wheel(tmp_path / "out")), env=variables)
    run("sh", "-c", test.format(wheel=wheel), env=variables, status=1)
