"""The benchmark measures what it says it does. Nothing here depends on how fast anything is."""

import json
import shutil
import sys
import zipfile

import pytest
from support.tool import CACHE, PATCHELF, PREFIX, REPO, TRUEWHEEL, run
from support.wheels import make_wheel

from bench import archives
from bench.runs import helper, measure

MEGABYTE = 1_000_000
VARIABLES = {"PYTHONPATH": f"{REPO}:{REPO / 'tests'}", "TRUEWHEEL_PREFIX": PREFIX, "TRUEWHEEL_TEST_CACHE": CACHE}


def test_memory_is_the_largest_process_of_the_command_and_not_the_benchmarks_own(tmp_path):
    assert measure(["true"], tmp_path / "run", 1).memory < 5 * MEGABYTE
    grandchild = ["sh", "-c", '"$0" -Sc "b\'x\' * 80_000_000"; true', sys.executable]
    assert 80 * MEGABYTE < measure(grandchild, tmp_path / "run", 1).memory < 120 * MEGABYTE


def test_scratch_counts_files_that_have_no_name(tmp_path):
    own_disk = ["bwrap", "--dev-bind", "/", "/", "--tmpfs", tmp_path]
    holds_a_file = "import tempfile, time; f = tempfile.TemporaryFile(dir='.'); f.write(bytes(2**23)); time.sleep(0.5)"
    result = run(
        *own_disk, "--chdir", tmp_path, helper("measure"), "/dev/fd/1", ".", sys.executable, "-Sc", holds_a_file
    )
    assert int(result.stdout.split()[3]) == 2**23


def test_a_command_that_fails_is_not_a_result(tmp_path):
    with pytest.raises(SystemExit, match="exited with 3"):
        measure(["sh", "-c", "exit 3"], tmp_path / "run", 1)


def test_licences_aside_is_the_size_of_the_wheel_without_them(tmp_path):
    licence = "demo-1.0.dist-info/licenses/COPYING"
    wheel = make_wheel(tmp_path, {licence: "Terms. " * 99, "demo.py": "x = 1"})
    archives.rewrite(wheel, tmp_path / "without.zip", [licence], {})
    assert archives.size_without_licences(wheel) == (tmp_path / "without.zip").stat().st_size
    assert zipfile.Path(tmp_path / "without.zip", "demo.py").read_text() == "x = 1"


def test_the_small_job_runs_beside_auditwheel_the_floor_and_cp(tmp_path):
    result = run(sys.executable, "-m", "bench", "small", "--runs", 2, "--json", tmp_path / "out.json", env=VARIABLES)
    tools = json.loads((tmp_path / "out.json").read_text())["small"]
    assert list(tools) == ["truewheel", "auditwheel", "floor", "cp"]
    assert tools["truewheel"]["size_without_licences"] <= 1.01 * tools["auditwheel"]["size"]
    assert f"| small | {tools['auditwheel']['wall'] / tools['truewheel']['wall']:.1f}x |" in result.stdout
    assert "warning" not in result.stderr


def test_a_truewheel_laid_out_as_in_its_wheel_can_be_measured(tmp_path):
    (tmp_path / "bin").mkdir()
    shutil.copy(TRUEWHEEL, tmp_path / "bin")
    shutil.copy(PATCHELF, tmp_path / "bin/truewheel-patchelf")
    variables = {**VARIABLES, "TRUEWHEEL_PREFIX": tmp_path}
    assert "| small | auditwheel |" in run(sys.executable, "-m", "bench", "small", "--runs", 1, env=variables).stdout
