"""Shows that two builds of truewheel write the same wheels.

`repair`, `repair_wheel` and `edit` of each are run on the benchmark's inputs and on generated wheels.
It exits with 1 if they differ in an exit status, an output's name or its bytes, or if a command wrote no wheel at all.
"""

import argparse
import filecmp
import platform
import shutil
import sys
import tempfile
import zipfile
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Optional, Union

from support import changes, declared, generator, generator_parts, pytorch
from support.tool import CACHE, run

from bench.jobs import JOBS, OUTPUT
from bench.runs import private_patchelf

Words = Sequence[Union[str, Path]]
Variables = Mapping[str, Optional[str]]

# The other jobs write no wheel, or are `inject`.
COMPARED_JOBS = ("small", "many-libraries", "torch", "edit")
# What this machine's libraries allow, where PyTorch's builder images allow the default of `repair_wheel`.
HOST_TAG = f"manylinux_{platform.libc_ver()[1].replace('.', '_')}_{platform.machine()}"
NEW_FILE_PATCH = "--- /dev/null\n+++ b/added.py\n@@ -0,0 +1 @@\n+x = 1\n"
# Seconds for one command, so that a build that hangs ends the comparison.
TIMEOUT = 1800


@dataclass(frozen=True)
class Outcome:
    status: int
    log: str
    outputs: dict[str, Path]


def differing_members(old: Path, new: Path) -> str:
    try:
        before, after = changes.stored_members(old), changes.stored_members(new)
    except zipfile.BadZipFile:
        return "one is not a ZIP archive"
    names = [name for name in before | after if before.get(name) != after.get(name)]
    return f"in {', '.join(names[:5])}{' and more' * (len(names) > 5)}" if names else "outside the members' data"


def difference(old: Outcome, new: Outcome) -> Optional[str]:
    if old.status != new.status:
        return f"exit status {old.status} became {new.status}\n{(new if new.status else old).log[-2000:].rstrip()}"
    if old.outputs.keys() != new.outputs.keys():
        return f"the outputs {sorted(old.outputs)} became {sorted(new.outputs)}"
    for name, path in old.outputs.items():
        if not filecmp.cmp(path, new.outputs[name], shallow=False):
            return f"the bytes of {name} differ ({differing_members(path, new.outputs[name])})"
    return None


def run_in(folder: Path, prefix: Path, command: str, arguments: Words, variables: Variables) -> Outcome:
    program = [prefix / "bin/repair_wheel"] if command == "repair_wheel" else [prefix / "bin/truewheel", command]
    (folder / OUTPUT).mkdir(parents=True)
    result = run(*program, *arguments, cwd=folder, env={**pytorch.UNSET, **variables}, status=None, timeout=TIMEOUT)
    return Outcome(result.returncode, result.stderr, {path.name: path for path in (folder / OUTPUT).iterdir()})


class Comparison:
    """Runs commands with both builds, prints each difference, and counts. Files go under `scratch`."""

    def __init__(self, old: Path, new: Path, scratch: Path) -> None:
        self.old, self.new, self.scratch = old, new, scratch
        self.runs: Counter[str] = Counter()
        self.wheels: Counter[str] = Counter()
        self.differences = 0

    def new_folder(self) -> Path:
        self.scratch.mkdir(exist_ok=True)
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def command(self, label: str, command: str, arguments: Words, variables: Variables) -> Optional[Path]:
        """Returns the wheel that the old build wrote, if it wrote one."""
        old, new = (run_in(self.new_folder(), prefix, command, arguments, variables) for prefix in (self.old, self.new))
        self.runs[command] += 1
        self.wheels[command] += len(old.outputs.keys() & new.outputs.keys())
        if found := difference(old, new):
            self.differences += 1
            print(f"{label}: {command}: {found}", flush=True)
        elif old.status != 0:
            print(
                f"{label}: {command}: both builds exit with {old.status}\n{old.log[-2000:].rstrip()}", file=sys.stderr
            )
        return next(iter(old.outputs.values()), None)

    def every_command(self, label: str, wheel: Path, flags: Words, variables: Variables) -> None:
        """Repairs a wheel in both ways, and edits the result."""
        repaired = self.command(label, "repair", [*flags, "-w", OUTPUT, wheel], variables)

        # `repair_wheel` takes a whole folder, and only wheels that have a binary in `torch`.
        folder = self.new_folder()
        if wheel.name.startswith("torch-"):
            (folder / wheel.name).symlink_to(wheel)
            variables = {**variables, "USE_CUDA": "1"}
        else:
            (stand_in,) = pytorch.stand_ins(folder, "libtorch.so")
            folder = declared.repacked(wheel, folder, {"torch/lib/libtorch.so": stand_in}).parent
        self.command(label, "repair_wheel", [folder, OUTPUT, "--plat", HOST_TAG, *flags], variables)

        if repaired:
            patch = self.new_folder() / "new-file.patch"
            patch.write_text(NEW_FILE_PATCH)
            edits: Words = ["--local-version", "same", "--plat", HOST_TAG, "--patch", patch]
            self.command(label, "edit", [repaired, "-w", OUTPUT, *edits], {})

    def job(self, name: str) -> None:
        job = JOBS[name]()
        _, command, *arguments = job.ours
        if command == "repair":
            self.every_command(name, job.wheel, arguments[: arguments.index("-w")], {})
        else:
            self.command(name, command, arguments, {})
        shutil.rmtree(self.scratch)

    def seed(self, seed: int, parts: Path) -> None:
        case, _ = generator.valid_case(seed, self.new_folder(), parts, private_patchelf(self.old))
        self.every_command(f"seed {seed}", case.wheel, case.flags, case.environment)
        shutil.rmtree(self.scratch)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m bench.same_bytes", description=__doc__)
    parser.add_argument("old", type=Path, metavar="OLD_PREFIX", help="a build folder or an install prefix")
    parser.add_argument("new", type=Path, metavar="NEW_PREFIX", help="another")
    parser.add_argument(
        "--seeds", type=int, default=200, metavar="N", help="how many wheels to generate (default: 200)"
    )
    parser.add_argument(
        "--jobs",
        nargs="*",
        choices=COMPARED_JOBS,
        default=COMPARED_JOBS,
        metavar="JOB",
        help=f"the benchmark's jobs to run, or none (default: {' '.join(COMPARED_JOBS)})",
    )
    arguments = parser.parse_args()
    for prefix in (arguments.old, arguments.new):
        for program in (prefix / "bin/truewheel", prefix / "bin/repair_wheel"):
            if not program.is_file():
                parser.error(f"there is no `{program}`")
    if arguments.seeds < 0:
        parser.error("--seeds cannot be negative")
    if not arguments.seeds and not arguments.jobs:
        parser.error("there is nothing to compare without seeds or jobs")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    CACHE.mkdir(parents=True, exist_ok=True)
    # Beside the cache, because /tmp is often in memory.
    with tempfile.TemporaryDirectory(prefix="same-bytes-", dir=CACHE) as temporary:
        comparison = Comparison(arguments.old.resolve(), arguments.new.resolve(), Path(temporary, "scratch"))
        for name in arguments.jobs:
            comparison.job(name)
        parts = generator_parts.compile_parts(Path(temporary))
        for seed in range(arguments.seeds):
            comparison.seed(seed, parts)

    for command, runs in comparison.runs.items():
        print(f"{command}: runs: {runs}, wheels compared: {comparison.wheels[command]}")
    print(f"differences: {comparison.differences}")
    return int(comparison.differences > 0 or 0 in comparison.wheels.values())


if __name__ == "__main__":
    sys.exit(main())
