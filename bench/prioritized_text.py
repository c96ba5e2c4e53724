"""Measures libLLVM with and without a list from `sdk hot-symbols`, for the tables of docs/reference/performance.md.

Sampling is random, so each run makes other lists, and resident code can differ by a tenth. Page faults fall far less
than the pages that are used, because at each fault Linux maps the cached pages of the surrounding 64 KiB. A cold run
evicts only the library, which a virtual disk may still have in its host's cache. Both architectures' `llc` produce
x86-64 code, so that they do the same work. Nothing is timed on aarch64.
"""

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
START_UP = ["--version"]

Builds = dict[str, Path]
Figures = dict[str, Any]


def compile_arguments(example: str, folder: Path) -> list[str]:
    return ["-O2", "-filetype=obj", str(bitcode(example, folder)), "-o", os.devnull]


def record(
    llvm: Llvm, library: Path, workloads: list[list[str]], rounds: int, options: list[str], output: Path
) -> Path:
    commands = "; ".join(shlex.join([str(llvm.llc), *arguments]) for arguments in workloads)
    exports = "".join(f"export {name}={shlex.quote(value)}; " for name, value in llvm.environment(library).items())
    script = f"{exports}for round in $(seq {rounds}); do {commands}; done >/dev/null"
    run("perf", "record", "-qN", *options, "-o", output, "sh", "-ec", script)
    return output


def link_with_list(llvm: Llvm, plain: Path, profiles: list[Path], folder: Path) -> tuple[Path, str]:
    """Returns the library, and what the two steps said of the list."""
    hot = folder.with_suffix(".txt")
    summary = truewheel("sdk", "hot-symbols", *profiles, "--library", plain, "-o", hot).stderr
    library, count = llvm.link(folder, hot)
    return library, summary + count


def record_profiles(llvm: Llvm, plain: Path, folder: Path, rounds: int, passes: int) -> dict[str, list[Path]]:
    """The profiles for each list. Each pass links with all profiles so far, and records what still faults."""
    compiles = [compile_arguments(example, folder) for example in PROFILED]
    clock = ["-e", "cpu-clock:u", "-F"]
    sampled = [
        record(llvm, plain, [START_UP], 10 * rounds, [*clock, "20000"], folder / "start-up.data"),
        record(llvm, plain, compiles, rounds, [*clock, "20000"], folder / "compile.data"),
        record(llvm, plain, compiles, 2, [*clock, "2000", "--call-graph=dwarf"], folder / "calls.data"),
    ]
    refined = list(sampled)
    for number in range(passes):
        library, _ = link_with_list(llvm, plain, refined, folder / f"pass-{number}")
        library.read_bytes()
        faults = ["-e", "page-faults:u", "-c", "1"]
        refined.append(record(llvm, library, [START_UP, *compiles], 1, faults, folder / f"faults-{number}.data"))
    return {"sampled": sampled, "refined": refined}


def measure_runs(llvm: Llvm, builds: Builds, arguments: list[str], probe: Path, runs: int) -> Figures:
    """The builds take turns, so that a change in the machine's load falls on all."""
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


def measure(folder: Path, linker: str, rounds: int, passes: int, runs: int) -> Figures:
    probe = folder / "at_exit.so"
    run("cc", "-shared", "-fPIC", REPO / "bench/at_exit.c", "-o", probe)
    workloads = {"start-up": START_UP, "compile": compile_arguments(MEASURED, folder)}
    figures: Figures = {"code_bytes": {}, "summaries": {}, "pages": {}}
    profiles: dict[str, list[Path]] = {}
    for arch in ("x86_64", "aarch64"):
        llvm = Llvm(arch, linker)
        plain, _ = llvm.link(folder / f"{arch}-plain")
        profiles = profiles or record_profiles(llvm, plain, folder, rounds, passes)
        builds = {"none": plain}
        for name, files in profiles.items():
            label = f"{arch}-{name}"
            builds[name], figures["summaries"][label] = link_with_list(llvm, plain, files, folder / label)
        figures["code_bytes"][arch] = code_pages.code_size(plain)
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


def spread(values: list[float], digits: int) -> str:
    """The median, and the quartiles unless they are within a hundredth of it."""
    low, median, high = statistics.quantiles(values)
    return f"{median:,.{digits}f}" + (
        f" ({low:,.{digits}f} to {high:,.{digits}f})" if high - low > median / 100 else ""
    )


def print_table(labels: list[str], rows: list[list[str]]) -> None:
    heading = [*labels, "No list", "Sampled", "Refined"]
    print("\n| " + " | ".join(heading) + " |\n" + "|---" * len(heading) + "|")
    for row in rows:
        print("| " + " | ".join(row) + " |")


def print_tables(figures: Figures) -> None:
    print(f"{host.processor()}, Linux {platform.release()}")
    for arch, size in figures["code_bytes"].items():
        print(f"{arch}: {size / 1e6:.1f} MB of code")
    for label, summary in figures["summaries"].items():
        print(f"\n{label}\n{summary}")
    runs = [
        [workload, cache, label, *(spread([cost[key] for cost in costs], digits) for costs in caches[cache].values())]
        for workload, caches in figures["runs"].items()
        for cache, key, label, digits in ROWS
    ]
    print_table(["Workload", "Cache", "Figure"], runs)
    pages = [
        [arch, workload, size, *(f"{counts[size]:,}" for counts in builds.values())]
        for arch, workloads in figures["pages"].items()
        for workload, builds in workloads.items()
        for size in ("4 KiB", "64 KiB")
    ]
    print_table(["Build", "Workload", "Page size"], pages)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--linker", default="bfd", choices=["bfd", "lld", "gold"])
    parser.add_argument("--rounds", type=int, default=30, help="how often the sampled profile runs each compile")
    parser.add_argument("--passes", type=int, default=6, help="how many profiles of page faults refine the list")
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
        figures = measure(Path(folder).resolve(), arguments.linker, arguments.rounds, arguments.passes, arguments.runs)
    if arguments.json:
        arguments.json.write_text(json.dumps(figures, indent=1))
    print_tables(figures)


if __name__ == "__main__":
    main()
