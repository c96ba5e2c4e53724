"""The figures as Markdown tables."""

import platform
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from typing import Optional

from bench import host
from bench.jobs import EDITWHEEL, Job
from bench.runs import SECONDS_PER_COMMAND
from bench.targets import Tools

# By the name of the job.
Results = dict[str, Tools]


def seconds(value: float) -> str:
    return f"{value:.{3 if value < 1 else 2 if value < 10 else 1}f} s"


def megabytes(value: Optional[int]) -> str:
    return "" if value is None else f"{value / 1e6:.{3 if value < 1e6 else 1}f} MB"


def table(heading: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (heading, ["---"] * len(heading), *rows))


def figures_table(results: Results) -> str:
    heading = ["Job", "Tool", "Runs", "Time", "CPU time", "Peak memory", "Scratch disk", "Output", "Licences aside"]
    rows = []
    for job, tools in results.items():
        for tool, row in tools.items():
            sizes = map(megabytes, (row.memory, row.scratch, row.size, row.size_without_licences))
            rows.append([job, tool, str(row.runs), seconds(row.wall), seconds(row.cpu), *sizes])
    return table(heading, rows)


def ratios_table(results: Results) -> str:
    def ratio(top: Optional[float], bottom: Optional[float], form: str) -> str:
        return form.format(top / bottom) if top and bottom else ""

    heading = ["Job", "Speed over the peer", "By CPU time", "Output", "Licences aside", "Time/floor", "Time/cp"]
    rows = []
    for job, tools in results.items():
        if "floor" not in tools:
            continue
        ours = tools["truewheel"]
        beside_floor = [ratio(ours.wall, tools[name].wall, "{:.2f}") for name in ("floor", "cp")]
        peers = [tool for tool in tools if tool not in ("truewheel", "floor", "cp")]
        if not peers:
            rows.append([job, *[""] * 4, *beside_floor])
        for name in peers:
            peer = tools[name]
            beside_peer = [
                ratio(peer.wall, ours.wall, "{:.1f}x"),
                ratio(peer.cpu, ours.cpu, "{:.1f}x"),
                ratio(ours.size, peer.size, "{:.2%}"),
                ratio(ours.size_without_licences, peer.size_without_licences, "{:.2%}"),
            ]
            rows.append([job if name == peers[0] else f"{job}, beside {name}", *beside_peer, *beside_floor])
    return table(heading, rows)


def targets_table(jobs: Mapping[str, Job], results: Results) -> str:
    rows = []
    for name, job in jobs.items():
        if tools := results.get(name):
            rows += [[name, target.text, *target.verdict(tools)] for target in job.targets]
            for way, same in tools["truewheel"].same_bytes.items():
                rows.append([name, f"The same bytes {way}", *(("same", "met") if same else ("different", "MISSED"))])
        else:
            rows += [[name, target.text, "", f"not run: {job.obstacle or 'a job failed'}"] for target in job.targets]
    return table(["Job", "Target", "Measured", "Result"], rows)


def method(most_runs: int) -> str:
    return (
        f"{host.processor()}, auditwheel {version('auditwheel')} and {EDITWHEEL.replace('==', ' ')} "
        f"on Python {platform.python_version()}, inputs in the page cache.\n"
        f"Times are those of the fastest of up to {most_runs} runs; a command is not run again once it has had "
        f"{SECONDS_PER_COMMAND} s.\n"
        "Memory is the peak of any one process. Scratch is the peak growth of the file system beyond the output,\n"
        "so other writers disturb it. The floor inflates and hashes each member of truewheel's output (of the input,\n"
        "where there is none) and copies that wheel; `cp` only copies it. Output ratios are ours over the peer's.\n"
        "In the `no-sha` jobs, OPENSSL_ia32cap hides the SHA instructions from both tools and from the floor.\n"
        "Jobs that give a peer or the floor the same work share one measurement of it."
    )


def markdown(jobs: Mapping[str, Job], results: Results, most_runs: int) -> str:
    return "\n\n".join([figures_table(results), ratios_table(results), targets_table(jobs, results), method(most_runs)])
