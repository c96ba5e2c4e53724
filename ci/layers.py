"""Checks that includes run downwards only: `python ci/layers.py [ROOT]`. ARCHITECTURE.md explains the layers."""

from __future__ import annotations

import graphlib
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

MAY_INCLUDE = {
    "base": [],
    "formats": ["base"],
    "bundler": ["formats", "base"],
    "repair": ["bundler", "formats", "base"],
    "sdk": ["bundler", "formats", "base"],
    "runtime": ["repair", "bundler", "formats", "base"],
    "remote": ["repair", "bundler", "formats", "base"],
    "cli": ["runtime", "remote", "sdk", "repair", "bundler", "formats", "base"],
}
# bundler/ decides and writes nothing, so it knows neither archives nor the editor of ELF files.
MAY_NOT_INCLUDE = {"bundler": ["formats/zip", "formats/deflate", "formats/elf/editor"]}
GENERATED = "embedded"


class Include(NamedTuple):
    source: PurePosixPath
    line: int
    header: PurePosixPath

    def __str__(self) -> str:
        return f"{self.source}:{self.line}: includes {self.header}"


def includes_in(root: Path) -> Iterator[Include]:
    for layer in MAY_INCLUDE:
        for path in sorted([*root.glob(f"{layer}/**/*.h"), *root.glob(f"{layer}/**/*.cpp")]):
            for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
                found = re.match(r'\s*#\s*include\s*(["<])([^">]+)', line)
                if not found:
                    continue
                header = PurePosixPath(found[2])
                is_ours = header.parts[0] in MAY_INCLUDE or (found[1] == '"' and header.parts[0] != GENERATED)
                if is_ours:
                    yield Include(PurePosixPath(path.relative_to(root)), number, header)


def wrong_direction(include: Include) -> str | None:
    layer, other = include.source.parts[0], include.header.parts[0]
    if other not in MAY_INCLUDE or ".." in include.header.parts:
        return "name it by its path from the repository's root"
    if other != layer and other not in MAY_INCLUDE[layer]:
        return f"{layer}/ may not use {other}/"
    for folder in MAY_NOT_INCLUDE.get(layer, []):
        if include.header.is_relative_to(folder):
            return f"{layer}/ may not use {folder}/"
    return None


def folder_edge(include: Include) -> tuple[str, str]:
    """The two folders at the depth where the paths part. Files directly in a parent count as that parent."""
    source, header = include.source.parent.parts, include.header.parent.parts
    shared = 0
    while shared < min(len(source), len(header)) and source[shared] == header[shared]:
        shared += 1
    return "/".join(source[: shared + 1]), "/".join(header[: shared + 1])


def folder_cycle(includes: list[Include]) -> list[Include]:
    """One include for each step of a cycle among folders; empty when there is none."""
    uses: dict[str, dict[str, Include]] = defaultdict(dict)
    for include in includes:
        user, used = folder_edge(include)
        if user != used:
            uses[user].setdefault(used, include)
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        folders = error.args[1]
        return [uses[user][used] for used, user in zip(folders, folders[1:])]
    return []


def main(root: Path) -> int:
    includes = list(includes_in(root))
    problems = [f"{include}: {why}" for include in includes if (why := wrong_direction(include))]
    if not problems:
        problems = [f"{include}: part of a cycle among folders" for include in folder_cycle(includes)]
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[1]))
