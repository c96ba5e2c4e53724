"""Repairs and checks wheels of one shape at two sizes, ten times apart, and prints the processor time as a table.

A ratio well above ten means that a step is no longer linear.
"""

import argparse
import resource
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from support import elf
from support.tool import truewheel
from support.wheels import make_wheel, only_wheel

Members = dict[str, bytes]


class Libraries:
    """Makes libraries by writing numbers into one template, which is far quicker than linking each."""

    def __init__(self, folder: Path) -> None:
        self.system = folder / "system"
        self.system.mkdir()
        self.manifest = folder / "truewheel.toml"
        self.manifest.write_text("# Nothing is declared.\n")
        needs = [elf.library(folder / f"lib{side}00000.so", "") for side in ("left", "rite")]
        search = elf.rpath(f"$ORIGIN:{self.system}")
        self.template: bytes = elf.library(folder / "libself00000.so", "", *needs, search).read_bytes()

    def tree(self, count: int) -> Members:
        """Library N needs libraries 2N and 2N + 1, so the first reaches all."""
        files = {}
        for number in range(1, count + 1):
            data = self.template
            for mark, named in ((b"self", number), (b"left", 2 * number), (b"rite", 2 * number + 1)):
                data = data.replace(mark + b"00000", b"tree%05d" % min(named, count))
            files[f"libtree{number:05}.so"] = data
        return files

    def on_the_machine(self, count: int) -> Members:
        """Returns the members of a wheel that needs them all."""
        files = self.tree(count + 1)
        first = files.pop("libtree00001.so")
        for name, data in files.items():
            (self.system / name).write_bytes(data)
        return {"demo/_ext.so": first}


def plain_members(libraries: Libraries, count: int) -> Members:
    texts = {f"demo/{number // 100}/{number}.py": b"value = %d\n" % number * 20 for number in range(count)}
    return texts | libraries.on_the_machine(1)


def own_libraries(libraries: Libraries, count: int) -> Members:
    return {f"demo/{name}": data for name, data in libraries.tree(count).items()}


def declared_libraries(libraries: Libraries, count: int) -> Members:
    """Also writes the manifest, which stays, so this shape comes last."""
    members = libraries.on_the_machine(count)
    tables = (
        f'[[library]]\nname = "libtree{number:05}.so"\nneeded-by = ["demo/_ext.so"]\n' for number in range(2, count + 2)
    )
    libraries.manifest.write_text('search = ["system"]\n' + "".join(tables))
    return members


SHAPES: dict[str, tuple[Callable[[Libraries, int], Members], int]] = {
    "members": (plain_members, 10_000),
    "libraries in the wheel": (own_libraries, 200),
    "libraries to bundle": (Libraries.on_the_machine, 200),
    "`[[library]]` tables": (declared_libraries, 300),
}


def processor_seconds(runs: int, *arguments: object) -> float:
    """The least of several runs, patchelf included. Unlike elapsed time, it hardly depends on the machine's load."""
    seconds = []
    for _ in range(runs):
        start = resource.getrusage(resource.RUSAGE_CHILDREN)
        truewheel(*arguments)
        end = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds.append(end.ru_utime + end.ru_stime - start.ru_utime - start.ru_stime)
    return min(seconds)


def measure(libraries: Libraries, members: Members, runs: int) -> dict[str, float]:
    folder = libraries.system.parent
    shutil.rmtree(folder / "out", ignore_errors=True)
    repair = processor_seconds(
        runs, "repair", "--manifest", libraries.manifest, "-w", folder / "out", make_wheel(folder, members)
    )
    return {"repair": repair, "check": processor_seconds(runs, "check", only_wheel(folder / "out"))}


def main() -> None:
    parser = argparse.ArgumentParser(prog="ci/bench-scaling", description=__doc__)
    parser.add_argument("--runs", type=int, default=3, help="how often to run each command (default: 3)")
    runs = max(parser.parse_args().runs, 1)
    print("| What grows | Command | Count | CPU seconds | Ratio |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        libraries = Libraries(Path(folder))
        for shape, (make, count) in SHAPES.items():
            small, large = (measure(libraries, make(libraries, size), runs) for size in (count, 10 * count))
            for command, first in small.items():
                figures = f"{first:.2f}, {large[command]:.2f} | {large[command] / first:.1f}"
                print(f"| {shape} | `{command}` | {count:,}, {10 * count:,} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
