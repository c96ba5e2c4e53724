"""Runs one command several times under measure.c, and keeps the figures."""

import os
import shlex
import shutil
import statistics
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Optional

from support import cache, elf
from support.tool import PREFIX, run

from bench import archives
from bench.jobs import OUTPUT

# A command is repeated until its runs have taken this long together, so one that takes minutes runs once. It leaves
# room for a slow first run: a virtual machine pays seconds for each gigabyte of memory that it has not touched lately.
SECONDS_PER_COMMAND = 30

Variables = Optional[Mapping[str, str]]


@dataclass(frozen=True)
class Figures:
    wall: float
    cpu: float
    memory: int
    scratch: int
    stdout: str
    output: Optional[Path]
    runs: int = 1


def helper(name: str, *flags: str) -> str:
    """Compiles one of this folder's C programs."""
    source = Path(__file__).with_name(f"{name}.c").read_text()
    folder = cache.cached(f"bench {name} {source}", lambda f: elf.program(f / name, source, "-O2", "-pthread", *flags))
    return str(folder / name)


def private_patchelf(prefix: Path = PREFIX) -> Path:
    """Where `cmake --install` puts truewheel's patchelf, or else where pip does."""
    installed = prefix / "libexec/truewheel/patchelf"
    return installed if installed.exists() else prefix / "bin/truewheel-patchelf"


def run_once(
    command: Sequence[str], folder: Path, variables: Variables = None, statuses: Sequence[int] = (0,)
) -> Figures:
    shutil.rmtree(folder, ignore_errors=True)
    for name in (OUTPUT, "tmp", "bin"):
        (folder / name).mkdir(parents=True)
    # auditwheel gets the same patchelf as truewheel.
    (folder / "bin" / "patchelf").symlink_to(private_patchelf())
    # Otherwise this run pays for writing back the last one's files, and their blocks are freed while it is watched.
    run("sync", "--file-system", folder)
    environment = {**(variables or {}), "TMPDIR": folder / "tmp", "PATH": f"{folder / 'bin'}:{os.environ['PATH']}"}
    result = run(helper("measure"), "figures", folder, *command, cwd=folder, env=environment, status=None)
    if result.returncode not in statuses:
        sys.exit(f"{shlex.join(command)} exited with {result.returncode}:\n{result.stderr[-4000:]}")
    wall, cpu, memory, disk = (folder / "figures").read_text().split()
    output = next((folder / OUTPUT).glob("*.whl"), None)
    scratch = max(0, int(disk) - (output.stat().st_size if output else 0))
    return Figures(float(wall), float(cpu), int(memory), scratch, result.stdout, output)


def measure(
    command: Sequence[str], folder: Path, most_runs: int, variables: Variables = None, statuses: Sequence[int] = (0,)
) -> Figures:
    """The times of the fastest run, the largest memory of any run, and the median scratch."""
    runs = [run_once(command, folder, variables, statuses)]
    while len(runs) < most_runs and sum(figures.wall for figures in runs) < SECONDS_PER_COMMAND:
        runs.append(run_once(command, folder, variables, statuses))
    return replace(
        min(runs, key=lambda figures: figures.wall),
        memory=max(figures.memory for figures in runs),
        scratch=statistics.median_high(figures.scratch for figures in runs),
        runs=len(runs),
    )


def measure_floor(wheel: Path, folder: Path, most_runs: int, variables: Variables = None) -> Figures:
    table = folder.with_suffix(".txt")
    table.write_text(archives.member_table(wheel))
    threads = str(len(os.sched_getaffinity(0)))
    command = [helper("floor", "-ldeflate", "-lcrypto"), str(wheel), str(table), f"{OUTPUT}/copy.whl", threads]
    figures = measure(command, folder, most_runs, variables)
    if figures.stdout.strip() != archives.combined_digest(wheel):
        sys.exit(f"The floor's digests of {wheel} differ from Python's.")
    return figures
