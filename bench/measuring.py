"""Measures the tools of each job."""

import filecmp
import shlex
import shutil
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from support.tool import CACHE

from bench import archives
from bench.jobs import EARLIER, OUTPUT, Job
from bench.runs import Figures, measure, measure_floor, run_once
from bench.targets import Row, Tools


def to_row(figures: Figures) -> Row:
    wheel = figures.output
    sizes = (wheel.stat().st_size, archives.size_without_licences(wheel)) if wheel else (None, None)
    return Row(figures.wall, figures.cpu, figures.memory, figures.scratch, figures.runs, *sizes)


def payload(figures: Figures) -> frozenset[str]:
    return archives.payload_names(figures.output) if figures.output else frozenset()


def measure_ours(job: Job, folder: Path, most_runs: int) -> Figures:
    # `check` exits with 1 both when it finds something and when it fails; only a finished one prints its report.
    figures = measure(job.ours, folder, most_runs, job.variables, (0, 1) if job.ours[1] == "check" else (0,))
    if not (figures.output if job.writes_wheel else figures.stdout):
        sys.exit(f"{shlex.join(job.ours)} gave no result.")
    return figures


def same_bytes(job: Job, ours: Figures, folder: Path) -> dict[str, bool]:
    verdicts = {}
    for way, command in job.alike.items():
        other = run_once(command, folder, job.variables).output
        verdicts[way] = bool(ours.output and other and filecmp.cmp(ours.output, other, shallow=False))
        shutil.rmtree(folder)
    return verdicts


@dataclass(frozen=True)
class PeerResult:
    row: Row
    payload: frozenset[str]


class Measurer:
    """It remembers the peers and the floor, so that the same work is measured once."""

    def __init__(self, most_runs: int, with_peers: bool) -> None:
        self.most_runs = most_runs
        self.with_peers = with_peers
        self.peers: dict[tuple[object, ...], PeerResult] = {}
        self.floors: dict[tuple[object, ...], Tools] = {}

    def peer(self, job: Job, command: list[str], folder: Path) -> PeerResult:
        work = (*command, *job.variables.items())
        if work not in self.peers:
            figures = measure(command, folder, self.most_runs, job.variables)
            self.peers[work] = PeerResult(to_row(figures), payload(figures))
        return self.peers[work]

    def floor_and_copy(self, job: Job, wheel: Path, folder: Path) -> Tools:
        work = (archives.member_table(wheel), *job.variables.items())
        if work not in self.floors:
            self.floors[work] = {
                "floor": to_row(measure_floor(wheel, folder / "floor", self.most_runs, job.variables)),
                "cp": to_row(measure(["cp", "--reflink=never", str(wheel), OUTPUT], folder / "cp", self.most_runs)),
            }
        return self.floors[work]

    def run(self, name: str, job: Job) -> Tools:
        # Beside the cache, because /tmp is often in memory.
        with tempfile.TemporaryDirectory(prefix="bench-", dir=CACHE) as temporary:
            folder = Path(temporary)
            if job.earlier:
                run_once(job.earlier, folder / EARLIER, job.variables)
            job.wheel.read_bytes()  # Into the page cache, for whichever tool comes first.
            ours = measure_ours(job, folder / "ours", 1 if job.is_about_memory else self.most_runs)
            tools = {"truewheel": replace(to_row(ours), same_bytes=same_bytes(job, ours, folder / "alike"))}
            for tool, command in job.peers.items() if self.with_peers else ():
                peer = self.peer(job, command, folder / "peer")
                tools[tool] = peer.row
                if unlike := payload(ours) ^ peer.payload:
                    print(f"warning: {name}: only one tool's output has {', '.join(sorted(unlike))}", file=sys.stderr)
            if not job.is_about_memory:
                tools.update(self.floor_and_copy(job, ours.output or job.wheel, folder))
            return tools
