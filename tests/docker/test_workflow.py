"""The workflow templates, in a user's repository and with a stand-in for docker."""

import os
import re
import shutil
import sys

import pytest
from support.gpu_sdks import write
from support.repairs import wheel_with
from support.tool import REPO, TRUEWHEEL, run
from support.wheels import only_wheel
from support.workflows import TEMPLATES, actionlint, run_step

WORKFLOW = TEMPLATES / "manywheel.yml"
DOCKER = '#!/bin/sh\necho "$*" >>calls\ncase "$*" in *DESIRED_PYTHON=3.0*) exit 1; esac'
# It does on this machine what `docker run` would do in the image.
DOCKER_RUN = """#!/bin/bash
while [[ $1 != builder ]]; do
  case $1 in
    --volume) volume=$2 ;;
    --workdir) workdir=$2 ;;
    DESIRED_PYTHON=*) export "$1" ;;
  esac
  shift
done
cd "${volume%:*}${workdir#"${volume#*:}"}" && exec "${@:2}"
"""
BACKEND = "import os, shutil\nbuild_wheel = lambda out, *a, **k: os.path.basename(shutil.copy({wheel!r}, out))"
PYPROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]'


def step(folder, name, docker=DOCKER, status=0, **variables):
    write(folder / "bin/docker", docker).chmod(0o755)
    return run_step(
        WORKFLOW, name, cwd=folder, env={"PATH": f"{folder}/bin:{os.environ['PATH']}", **variables}, status=status
    )


def build_step(folder, pythons, status):
    write(folder / "bin/id", '#!/bin/sh\nif [ "$1" = -u ]; then echo 1001; else echo 118; fi').chmod(0o755)
    result = step(folder, "wheels", status=status, PYTHONS=pythons, PROJECT=".")
    return result.stdout, (folder / "calls").read_text().splitlines()


@pytest.fixture
def workspace(tmp_path):
    """With truewheel's scripts where the workflow checks them out."""
    for folder in ["ci", "docker"]:
        shutil.copytree(REPO / folder, tmp_path / "truewheel" / folder)
    return tmp_path


def test_the_templates_pass_actionlint_in_a_repository_that_has_nothing_else(tmp_path):
    run("git", "init", "--quiet", tmp_path)
    shutil.copytree(TEMPLATES, tmp_path / ".github/workflows")
    actionlint(tmp_path)
    (tmp_path / ".github/workflows/manywheel.yml").unlink()
    assert "manywheel.yml" in actionlint(tmp_path, status=1).stdout


def test_truewheels_repository_must_be_named(tmp_path):
    step(tmp_path, "repository", TRUEWHEEL_REPOSITORY="some/where")
    assert "TRUEWHEEL_REPOSITORY" in step(tmp_path, "repository", status=1, TRUEWHEEL_REPOSITORY="").stdout


def test_the_image_is_built_with_the_downloaded_wheel(workspace):
    write(workspace / "truewheel/dist/truewheel-1.0-py3-none-manylinux_2_17_x86_64.whl")
    step(workspace, "image", IMAGE="cpu")
    assert (workspace / "calls").read_text().startswith("build --target cpu --tag builder ")


def test_the_users_project_is_built_and_only_this_runs_wheels_are_kept(workspace):
    built = wheel_with(workspace / "prebuilt", "int value(void) { return 42; }")
    write(workspace / "project/python/backend.py", BACKEND.format(wheel=str(built)))
    write(workspace / "project/python/pyproject.toml", PYPROJECT)
    write(workspace / "wheelhouse/stale-1.0-py3-none-any.whl")
    variables = {"PYTHONS": sys.executable, "PROJECT": "python", "BUILD_ARGUMENTS": "--no-isolation"}
    step(workspace, "wheels", DOCKER_RUN, TRUEWHEEL=TRUEWHEEL, IMPORT_NAMES="demo", **variables)
    assert re.fullmatch(r"demo-1\.0\+cpu-.*manylinux.*", only_wheel(workspace / "wheelhouse").name)
    assert os.listdir(workspace / "project") == ["python"]


def test_each_interpreter_runs_as_the_runners_user(tmp_path):
    _, calls = build_step(tmp_path, "3.12 3.14t", status=0)
    assert len(calls) == 2 and all("--user 1001:118 " in call for call in calls)


def test_a_failure_is_named_and_stops_no_other_interpreter(tmp_path):
    printed, calls = build_step(tmp_path, "3.12 3.0 3.14", status=1)
    assert printed == "::error::Python 3.0 gave no wheel\n"
    assert [re.search(r"DESIRED_PYTHON=(\S+)", call)[1] for call in calls] == ["3.12", "3.0", "3.14"]
