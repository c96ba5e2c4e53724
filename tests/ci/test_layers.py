"""The check that includes run downwards, on small trees that break each rule."""

import sys

import pytest
from support.tool import REPO, run


def check(root, files, status):
    for name, headers in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("".join(f"#include {header}\n" for header in headers))
    return run(sys.executable, REPO / "ci/layers.py", root, status=status).stderr


def test_includes_may_run_downwards(tmp_path):
    files = {
        "cli/a.cpp": ['"remote/a/a.h"', '"base/text/a.h"', "<vector>"],
        "bundler/a/a.cpp": ['"bundler/b/b.h"', '"formats/elf/a.h"', '"embedded/a.inc"'],
        "formats/elf/editor/a.h": ['"formats/elf/a.h"'],
    }
    assert check(tmp_path, files, 0) == ""


@pytest.mark.parametrize(
    ("source", "header", "why"),
    [
        ("base/a/a.h", '"formats/elf/a.h"', "base/ may not use formats/"),
        ("repair/a/a.cpp", "<cli/a.h>", "repair/ may not use cli/"),
        ("sdk/a/a.cpp", '"repair/a/a.h"', "sdk/ may not use repair/"),
        ("bundler/a/a.cpp", '"formats/zip/a.h"', "bundler/ may not use formats/zip/"),
        ("base/a/a.cpp", '"../../cli/a.h"', "by its path from the repository's root"),
    ],
)
def test_an_include_in_another_direction_is_named(tmp_path, source, header, why):
    printed = check(tmp_path, {source: [header]}, 1)
    assert printed.startswith(f"{source}:1: ")
    assert why in printed


@pytest.mark.parametrize(
    "ring", [["base/a", "base/b"], ["remote/a", "remote/b/deep", "remote/c"], ["formats/elf", "formats/elf/editor"]]
)
def test_a_cycle_among_folders_is_named(tmp_path, ring):
    files = {f"{folder}/x.cpp": [f'"{ring[index - 1]}/x.h"'] for index, folder in enumerate(ring)}
    printed = check(tmp_path, files, 1)
    assert sorted(line.split(":")[0] for line in printed.splitlines()) == sorted(files)
