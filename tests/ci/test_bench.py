"""The benchmark measures what it says it does. Nothing here depends on how fast anything is."""

import json
import shutil
import sys
import zipfile
from dataclasses import replace

import pytest
from elftools.elf.elffile import ELFFile
from support.install import call, install
from support.tool import CACHE, PATCHELF, PREFIX, REPO, TRUEWHEEL, run
from support.wheels import make_wheel

from bench import archives, host, jobs, report, targets
from bench.measuring import Measurer
from bench.runs import helper, measure, run_once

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
    assert "| small | At least 25x auditwheel's speed | " in result.stdout
    assert "| small | The same bytes with `-j 1` | same | met |" in result.stdout
    assert "warning" not in result.stderr


def row(wall=1.0, memory=MEGABYTE, size=1000):
    return targets.Row(wall, wall, memory, 0, 1, size, size)


@pytest.mark.parametrize(
    ("target", "meets", "misses"),
    [
        (targets.faster_than_auditwheel(25), row(wall=0.039), row(wall=0.041)),
        (targets.near_the_floor(1.3), row(wall=1.29), row(wall=1.31)),
        (targets.memory_under(128), row(memory=127 * MEGABYTE), row(memory=128 * MEGABYTE)),
        (targets.SMALL_OUTPUT, row(size=1009), row(size=1011)),
    ],
)
def test_a_target_is_met_on_one_side_of_its_bound(target, meets, misses):
    others = {"auditwheel": row(), "floor": row()}
    assert target.verdict({"truewheel": meets, **others})[1] == "met"
    assert target.verdict({"truewheel": misses, **others})[1] == "MISSED"


def test_what_the_host_cannot_judge_is_not_called_met(monkeypatch):
    monkeypatch.setattr(host, "cpu_field", lambda name: "fpu avx2")
    target = targets.faster_than_auditwheel(16, host.why_sha_is_not_used())
    tools = {"truewheel": row(wall=0.01), "auditwheel": row()}
    assert target.verdict(tools) == ("100.0x", "not judged: this host has no SHA instructions")
    assert target.verdict({"truewheel": row()}) == ("", "not judged: auditwheel did not run")

    monkeypatch.setattr(host.platform, "machine", lambda: "aarch64")
    table = report.targets_table({"small": jobs.without_sha(jobs.small())}, {})
    assert "not run: SHA instructions can be hidden only on x86" in table


def test_different_bytes_are_noticed():
    job = jobs.small()
    job = replace(job, alike={"again": job.ours, "stored": [*job.ours, "-z", "0"]})
    tools = Measurer(1, with_peers=False).run("small", job)
    assert tools["truewheel"].same_bytes == {"again": True, "stored": False}
    assert "| The same bytes stored | different | MISSED |" in report.targets_table({"small": job}, {"small": tools})


def test_a_peer_is_measured_once_for_each_set_of_variables(tmp_path):
    peer = ["sh", "-c", 'echo "[$OPENSSL_ia32cap]" >> "$0"', str(tmp_path / "log")]
    job, measurer = jobs.small(), Measurer(1, with_peers=True)
    for variant in (job, job, jobs.without_sha(job)):
        measurer.peer(variant, peer, tmp_path / "run")
    assert (tmp_path / "log").read_text().split()[1:] == ["[:~0x20000000]"]


@pytest.mark.parametrize("section", [".rodata", ".data"])
@pytest.mark.parametrize("is_member", [False, True])
def test_the_large_library_is_edited_with_its_bulk_where_the_job_says(tmp_path, section, is_member):
    job = jobs.large(section, is_member, mebibytes=2)
    site = install(run_once(job.ours, tmp_path / "run", job.variables).output, tmp_path / "site")
    (library,) = site.glob("*/liblarge*")
    assert library.parent.name == ("large" if is_member else "large.libs")
    assert b"libyaml-0-" in library.read_bytes()
    with library.open("rb") as file:
        assert ELFFile(file).get_section_by_name(section).data_size == 2 << 20
    assert call(library) == 42


def test_a_truewheel_laid_out_as_in_its_wheel_can_be_measured(tmp_path):
    (tmp_path / "bin").mkdir()
    shutil.copy(TRUEWHEEL, tmp_path / "bin")
    shutil.copy(PATCHELF, tmp_path / "bin/truewheel-patchelf")
    variables = {**VARIABLES, "TRUEWHEEL_PREFIX": tmp_path}
    assert "| small | auditwheel |" in run(sys.executable, "-m", "bench", "small", "--runs", 1, env=variables).stdout
