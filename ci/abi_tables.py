"""Makes the tables in bundler/abi/, which say in which releases a name is.

python ci/abi_tables.py cpython > bundler/abi/cpython.txt          from the abi3info of tests/requirements.txt
python ci/abi_tables.py torch TORCH_WHEEL > bundler/abi/torch.txt  from the headers in the newest torch wheel
python ci/abi_tables.py exports > bundler/abi/cpython-exports.txt  from conda-forge's builds of CPython
python ci/abi_tables.py modules > bundler/abi/cpython-modules.txt  from the same
"""

from __future__ import annotations

import importlib.metadata
import re
import subprocess
import sys
import textwrap
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

Release = tuple[int, int]

SHIM_HEADER = re.compile(r"torch/include/torch/csrc/(stable/c|inductor/aoti_torch/(c|generated))/\w+\.h")
# Torch's headers mark what is newer than this release, the first with a stable ABI.
FIRST_STABLE_TORCH = (2, 9)
# The last patch of each release that conda-forge has, the oldest first.
PYTHONS = [f"{version} *_cpython" for version in ("3.8.20", "3.9.23", "3.10.22", "3.11.17", "3.12.15")]
PYTHONS += ["3.13.16 *_cp313", "3.14.8 *_cp314", "3.15.1 *_cp315"]


def table(source: str, releases: dict[str, Release]) -> str:
    lines = [f"# Made by ci/abi_tables.py from {source}. Each line is a release, and names that it added."]
    for release in sorted(set(releases.values())):
        names = " ".join(sorted(name for name, added in releases.items() if added == release))
        lines += [f"{release[0]}.{release[1]} {line}" for line in textwrap.wrap(names, 114)]
    return "\n".join(lines) + "\n"


def cpython_table() -> str:
    import abi3info

    releases = {symbol.name: (item.added.major, item.added.minor) for symbol, item in abi3info.FUNCTIONS.items()}
    releases |= {symbol.name: (item.added.major, item.added.minor) for symbol, item in abi3info.DATAS.items()}
    return table(f"abi3info {importlib.metadata.version('abi3info')} (CPython's stable_abi.toml)", releases)


def shim_functions(header: str) -> Iterator[tuple[str, Release]]:
    """Each function that the header declares, with the highest release that the `#if`s around it ask for."""
    code = re.sub(r"//[^\n]*|/\*.*?\*/", "", header, flags=re.DOTALL)
    guards = [FIRST_STABLE_TORCH]
    for found in re.finditer(r"^[ \t]*#[ \t]*(\w+)(.*)|\b((?:aoti_)?torch_\w+)\s*\(", code, re.MULTILINE):
        directive, condition, function = found.groups()
        if function:
            yield function, max(guards)
        elif directive.startswith("if"):
            asked = re.search(r"TORCH_FEATURE_VERSION >= TORCH_VERSION_(\d+)_(\d+)", condition)
            guards.append((int(asked[1]), int(asked[2])) if asked else FIRST_STABLE_TORCH)
        elif directive == "else":
            guards[-1] = FIRST_STABLE_TORCH
        elif directive == "endif":
            guards.pop()


def torch_table(wheel: Path) -> str:
    releases: dict[str, Release] = {}
    with zipfile.ZipFile(wheel) as archive:
        for member in filter(SHIM_HEADER.fullmatch, archive.namelist()):
            for function, release in shim_functions(archive.read(member).decode()):
                releases[function] = min(release, releases.get(function, release))
    if not releases:
        sys.exit(f"{wheel} has no headers of torch's stable ABI")
    return table(f"the headers of torch {wheel.name.split('-')[1]}", releases)


def python_exports(prefix: Path) -> list[str]:
    files = [prefix / "bin" / "python3", *prefix.glob("lib/libpython3.*.so.1.0")]
    listing = subprocess.check_output(["nm", "--dynamic", "--defined-only", *files], text=True)
    return re.findall(r" (_?Py\w+)$", listing, re.MULTILINE)


def standard_modules(prefix: Path) -> list[str]:
    """Python lists them from 3.10 on."""
    code = "import sys; print(*getattr(sys, 'stdlib_module_names', []))"
    return subprocess.check_output([prefix / "bin" / "python3", "-c", code], text=True).split()


def builds_table(names_of: Callable[[Path], list[str]]) -> str:
    sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
    from support.conda import conda

    releases: dict[str, list[str]] = {}
    for build in PYTHONS:
        for name in names_of(conda(f"python =={build}")):
            releases.setdefault(name, []).append(build.rpartition(".")[0])
    ranges: dict[str, list[str]] = {}
    for name, found in releases.items():
        ranges.setdefault(f"{found[0]}-{found[-1]}", []).append(name)
    lines = ["# Made by ci/abi_tables.py from builds of CPython. Each line is some releases, and names that they have."]
    for span, names in sorted(ranges.items()):
        lines += [f"{span} {line}" for line in textwrap.wrap(" ".join(sorted(names)), 110)]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    if sys.argv[1:] == ["cpython"]:
        print(cpython_table(), end="")
    elif sys.argv[1:] == ["exports"]:
        print(builds_table(python_exports), end="")
    elif sys.argv[1:] == ["modules"]:
        print(builds_table(standard_modules), end="")
    elif len(sys.argv) == 3 and sys.argv[1] == "torch":
        print(torch_table(Path(sys.argv[2])), end="")
    else:
        sys.exit(__doc__)
