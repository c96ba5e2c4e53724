"""Measures truewheel beside its peers, the floor and `cp`, and prints Markdown tables of figures and targets."""

import argparse
import json
import os
import shlex
import sys
from dataclasses import asdict
from pathlib import Path

from bench import report
from bench.jobs import JOBS, Job
from bench.measuring import Measurer


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("ci/bench", description=__doc__)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"{', '.join(JOBS)} (default: all)")
    parser.add_argument("--no-peer", action="store_true", help="do not run auditwheel, editwheel or cuobjdump")
    parser.add_argument("--prepare", action="store_true", help="only make the inputs, and print them and the commands")
    parser.add_argument("--runs", type=int, default=5, metavar="N", help="most runs of a command (default: 5)")
    parser.add_argument("--cores", type=int, metavar="N", help="run everything on this many cores (default: all)")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also save the figures, in seconds and bytes")
    arguments = parser.parse_args()
    for name in arguments.jobs:
        if name not in JOBS:
            parser.error(f"there is no job `{name}`; the jobs are {', '.join(JOBS)}")
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")
    if arguments.cores is not None and not 1 <= arguments.cores <= len(os.sched_getaffinity(0)):
        parser.error(f"--cores must be from 1 to {len(os.sched_getaffinity(0))}")
    return arguments


def describe(name: str, job: Job) -> None:
    variables = [f"{variable}={value}" for variable, value in job.variables.items()]
    print(f"{name}\n  input: {job.wheel}")
    if job.earlier:
        print(f"  first: {shlex.join([*variables, *job.earlier])}")
    print(f"  ours:  {shlex.join([*variables, *job.ours])}")
    for command in job.peers.values():
        print(f"  peer:  {shlex.join([*variables, *command])}")


def main() -> None:
    arguments = parse_arguments()
    if arguments.cores:
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: arguments.cores])
    jobs = {name: JOBS[name]() for name in arguments.jobs or JOBS}
    if arguments.prepare:
        for name, job in jobs.items():
            describe(name, job)
        return

    results: report.Results = {}
    measurer = Measurer(arguments.runs, not arguments.no_peer)
    try:
        for name, job in jobs.items():
            print(f"Skipping {name}: {job.obstacle}" if job.obstacle else f"Measuring {name}", file=sys.stderr)
            if not job.obstacle:
                results[name] = measurer.run(name, job)
    finally:  # A job that fails does not cost the minutes spent on those before it.
        if results:
            print(report.markdown(jobs, results, arguments.runs))
        if results and arguments.json:
            arguments.json.write_text(json.dumps(results, default=asdict, indent=2) + "\n")
    # A missed speed may be the host's doing. Different bytes never are.
    if differing := [name for name, tools in results.items() if not all(tools["truewheel"].same_bytes.values())]:
        sys.exit(f"The same input gave different bytes in: {', '.join(differing)}")


if __name__ == "__main__":
    main()
