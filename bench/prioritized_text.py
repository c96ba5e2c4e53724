"""Measures libLLVM with and without a list from `sdk hot-symbols`, for the tables of docs/prioritized-text.md."""

import argparse
import json
import os
import platform
import shlex
import statistics
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

from support.tool import REPO, run, truewheel

from bench import code_pages, host
from bench.llvm import Llvm, bitcode

PROFILED = ["enough", "fitblk", "gzappend", "gzjoin", "gznorm", "minigzip", "zpipe", "zran"]
MEASURED = "gun"  # The profile has never seen it.

Builds = dict[str, Path]
Workloads = dict[str, list[str]]
Figures = dict[str, Any]


def compile_arguments(example: str, folder: Path) -> list[str]:
    return ["-O2", "-filetype=obj", str(bitcode(example, folder)), "-o", os.devnull]


def record(llvm: Llvm, library: Path, folder: Path, rounds: int) -> list[Path]:
    """Three profiles. Start-up is thousands of short functions that run once, and takes many runs to meet them."""
    start_up = [["--version"]]
    compiles = [compile_arguments(example, folder) for example in PROFILED]
    kinds = {
        "start-up": (start_up, 20 * rounds, ["-F", "20000"]),
        "compile": (compiles, rounds, ["-F", "20000"]),
        "calls": (compiles, max(rounds // 20, 1), ["-F", "2000", "--call-graph=dwarf"]),
    }
    (search_path,) = llvm.environment(library).values()
    for name, (workloads, count, options) in kinds.items():
        commands = "; ".join(shlex.join([str(llvm.llc), *arguments]) for arguments in workloads)
        loop = f"for round in $(seq {count}); do {commands}; done >/dev/null"
        script = f"export LD_LIBRARY_PATH={shlex.quote(search_path)}; {loop}"
        run("perf", "record", "-qN", "-e", "cpu-clock:u", *options, "-o", folder / f"{name}.data", "sh", "-ec", script)
    return [folder / f"{name}.data" for name in kinds]


def link_with_list(llvm: Llvm, plain: Path, profiles: list[Path], folder: Path) -> tuple[Path, str]:
    hot = folder / f"{llvm.arch}.txt"
    summary = truewheel("sdk", "hot-symbols", *profiles, "--library", plain, "-o", hot).stderr
    library, count = llvm.link(folder / f"{llvm.arch}-list", hot)
    return library, summary + count


def measure_runs(llvm: Llvm, builds: Builds, arguments: list[str], probe: Path, runs: int) -> Figures:
    """The builds take turns, so that a change in the machine's load falls on both."""
    command = [str(llvm.llc), *arguments]
    figures: Figures = {cache: {build: [] for build in builds} for cache in ("cold", "warm")}
    for _ in range(runs):
        for build, library in builds.items():
            environment = llvm.environment(library)
            code_pages.evict(library)
            figures["cold"][build].append(asdict(code_pages.timed(command, environment)))
            # The kernel maps cached pages around each fault, so resident code depends on what the cache holds.
            library.read_bytes()
            warm = asdict(code_pages.timed(command, environment))
            warm["resident_code"] = code_pages.resident_code(command, environment, library, probe)
            figures["warm"][build].append(warm)
    return figures


def count_pages(llvm: Llvm, builds: Builds, arguments: list[str]) -> Figures:
    emulator = [f"qemu-{llvm.arch}", *(["-L", str(llvm.root)] if llvm.arch == "aarch64" else [])]
    figures: Figures = {}
    for build, library in builds.items():
        ran = code_pages.executed_addresses(emulator, [str(llvm.llc), *arguments], llvm.environment(library), library)
        figures[build] = {f"{size} KiB": len({address // (size * 1024) for address in ran}) for size in (4, 64)}
    return figures


def measure(folder: Path, linker: str, rounds: int, runs: int) -> Figures:
    probe = folder / "at_exit.so"
    run("cc", "-shared", "-fPIC", REPO / "bench/at_exit.c", "-o", probe)
    workloads: Workloads = {"start-up": ["--version"], "compile": compile_arguments(MEASURED, folder)}
    figures: Figures = {"builds": {}, "pages": {}}
    profiles: list[Path] = []
    for arch in ("x86_64", "aarch64"):
        llvm = Llvm(arch, linker)
        plain, _ = llvm.link(folder / f"{arch}-plain")
        profiles = profiles or record(llvm, plain, folder, rounds)
        ordered, summary = link_with_list(llvm, plain, profiles, folder)
        builds = {"without": plain, "with": ordered}
        figures["builds"][arch] = {"code_bytes": code_pages.code_size(plain), "summary": summary}
        figures["pages"][arch] = {name: count_pages(llvm, builds, words) for name, words in workloads.items()}
        if arch == "x86_64":
            figures["runs"] = {
                name: measure_runs(llvm, builds, words, probe, runs) for name, words in workloads.items()
            }
    return figures


ROWS = [
    ("warm", "minor_faults", "Page faults", 0),
    ("warm", "resident_code", "Resident code, MB", 1),
    ("warm", "milliseconds", "Time, ms", 1),
    ("cold", "major_faults", "Page faults that wait for the disk", 0),
    ("cold", "megabytes_read", "Read from the disk, MB", 1),
    ("cold", "milliseconds", "Time, ms", 1),
]


def print_tables(figures: Figures) -> None:
    print(f"{host.processor()}, Linux {platform.release()}")
    for arch, build in figures["builds"].items():
        print(f"\n{arch}, {build['code_bytes'] / 1e6:.1f} MB of code\n{build['summary']}")
    print("\n| Workload | Cache | Figure | Without | With | Change |\n|---|---|---|---|---|---|")
    for workload, caches in figures["runs"].items():
        for cache, key, label, digits in ROWS:
            both = [statistics.quantiles(cost[key] for cost in caches[cache][build]) for build in ("without", "with")]
            cells = [f"{mid:,.{digits}f} ({low:,.{digits}f} to {high:,.{digits}f})" for low, mid, high in both]
            change = f"{both[1][1] / both[0][1] - 1:+.0%}" if both[0][1] else ""
            print("|", " | ".join([workload, cache, label, *cells, change]), "|")
    print("\n| Build | Workload | 4 KiB, without | 4 KiB, with | 64 KiB, without | 64 KiB, with |")
    print("|---|---|---|---|---|---|")
    for arch, workloads in figures["pages"].items():
        for workload, pages in workloads.items():
            cells = [f"{pages[build][size]:,}" for size in ("4 KiB", "64 KiB") for build in ("without", "with")]
            print("|", " | ".join([arch, workload, *cells]), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--linker", default="bfd", choices=["bfd", "lld", "gold"])
    parser.add_argument("--rounds", type=int, default=100, help="how often the profile runs each workload")
    parser.add_argument("--runs", type=int, default=41, help="how often each build is timed")
    parser.add_argument("--json", type=Path, help="write every measurement here too")
    arguments = parser.parse_args()
    if platform.machine() != "x86_64":
        sys.exit("this benchmark profiles on x86-64")
    if arguments.runs < 2 or arguments.rounds < 1:
        parser.error("it takes at least two runs and one round")
    # Not in /tmp, which may be memory: a cold run must read a disk.
    (REPO / "build").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="prioritized-text-", dir=REPO / "build") as folder:
        figures = measure(Path(folder).resolve(), arguments.linker, arguments.rounds, arguments.runs)
    if arguments.json:
        arguments.json.write_text(json.dumps(figures, indent=1))
    print_tables(figures)


if __name__ == "__main__":
    main()
