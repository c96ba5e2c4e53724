"""Writes bundler/policy/exports/ from real packages: `build/venv/bin/python ci/export_tables.py`.

It needs Debian's apt and readelf. To take in a new release, add it to the tables below and run this again.
bundler/policy/system_exports.cpp describes the format.
"""

from __future__ import annotations

import fnmatch
import itertools
import os
import re
import subprocess
import sys
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))

from support.cache import cached  # noqa: E402
from support.conda import conda  # noqa: E402
from support.tool import CACHE  # noqa: E402

DEBIAN_NAMES = {
    "aarch64": "arm64",
    "armv7l": "armhf",
    "i686": "i386",
    "loongarch64": "loong64",
    "ppc64": "ppc64",
    "ppc64le": "ppc64el",
    "riscv64": "riscv64",
    "s390x": "s390x",
    "x86_64": "amd64",
}
EVERY = set(DEBIAN_NAMES)
# The architectures that each Debian release is built for. It has cross packages for more.
PORTS = {
    "bullseye": {"aarch64", "armv7l", "i686", "x86_64"},
    "bookworm": EVERY - {"loongarch64", "ppc64", "riscv64"},
    "trixie": EVERY - {"loongarch64", "ppc64"},
    "sid": EVERY - {"ppc64"},
}
CROSS_PORTS = {"bullseye": EVERY - {"loongarch64"}, "trixie": EVERY, "sid": EVERY}

# The upstream release that each Debian release must hold, the oldest first. Mirrors keep no particular revision.
GLIBC = {"bullseye": "2.31", "trixie": "2.41", "sid": "2.43"}
GCC = {"bullseye": "10.2", "trixie": "14.2", "sid": "16"}
MUSL = {"bullseye": "1.2.2", "bookworm": "1.2.3", "trixie": "1.2.5", "sid": "1.2.6"}
ZLIB = {"bullseye": "1.2.11", "bookworm": "1.2.13", "sid": "1.3.2"}
# conda-forge's copies of CentOS's glibc, from before names moved out of librt and libpthread.
SYSROOTS = [
    ("x86_64", "sysroot_linux-64 ==2.12 he073ed8_17"),
    ("x86_64", "sysroot_linux-64 ==2.17 h0157908_18"),
    ("aarch64", "sysroot_linux-aarch64 ==2.17 h68829e0_18"),
    ("ppc64le", "sysroot_linux-ppc64le ==2.17 hb9c6658_18"),
]
# From musl's WHATSNEW, where packages cannot tell: Debian no longer has 1.1, and gave its 1.2.5 `renameat2` early.
# 1.2.4 brought no new name.
MUSL_DATES = {
    "1.2.0": ["__*time64", "__*time64_r"],
    "1.2.2": ["_Fork", "gettid", "reallocarray", "tcgetwinsize", "tcsetwinsize"],
    "1.2.6": ["renameat2"],
}
ADDED_TO_MUSL_BY_DEBIAN = "fts_*"

GLIBC_FILES = r"lib(anl|c|dl|m|mvec|nsl|pthread|resolv|rt|util)\.so\.\d|ld(-linux.*|64)\.so\.\d"
GCC_FILES = r"lib(atomic|gcc_s|stdc\+\+)\.so\.\d"
DEFINITION = re.compile(r"^ *\d+: .* (?:GLOBAL|WEAK|UNIQUE) .* (?:\d+|ABS) ([^@\s]+)(?:(@@?)(\S+))?$", re.MULTILINE)


class Package(NamedTuple):
    architecture: str
    release: str
    folder: Path


class Export(NamedTuple):
    name: str
    library: str
    version: str
    architecture: str


class Table:
    def __init__(self) -> None:
        self.libraries: dict[str, set[str]] = defaultdict(set)
        self.exports: dict[Export, bool] = defaultdict(bool)  # Whether an import with no version can take it.


def output(*command: str | Path, cwd: Path | None = None, **variables: str) -> str:
    environment = {**os.environ, "LC_ALL": "C", **variables}
    return subprocess.run(command, cwd=cwd, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout


def debian_packages(suite: str, release: str, names: dict[str, list[str]]) -> Iterator[Package]:
    """Unpacks the packages that `names` gives for each architecture."""

    def unpack(folder: Path) -> None:
        ports = [f"-oAPT::Architectures::={DEBIAN_NAMES[port]}" for port in sorted(PORTS[suite])]
        apt = [str(ROOT / "ci" / "release-apt"), str(CACHE / f"apt-ports-{suite}"), *ports]
        output(*apt, "update", DEBIAN_RELEASE=suite)
        output(*apt, "download", *itertools.chain(*names.values()), cwd=folder, DEBIAN_RELEASE=suite)
        for architecture, packages in names.items():
            for package in packages:
                name, _, port = package.partition(":")
                (archive,) = folder.glob(f"{name}_*_{port or 'all'}.deb")
                version = output("dpkg-deb", "--field", archive, "Version").strip()
                if not re.match(rf"(\d+:)?(.*\+really)?{re.escape(release)}\D", version):
                    sys.exit(f"error: {archive.name} is not of release {release}. Name the new one in {__file__}.")
                output("dpkg-deb", "--extract", archive, folder / architecture)

    folder = cached(f"exports {suite} {release} {names}", unpack)
    return (Package(architecture, release, folder / architecture) for architecture in names)


def cross_packages(releases: dict[str, str], *stems: str) -> Iterator[Package]:
    for suite, release in releases.items():
        names = {port: [f"{stem}-{DEBIAN_NAMES[port]}-cross" for stem in stems] for port in sorted(CROSS_PORTS[suite])}
        yield from debian_packages(suite, release, names)


def native_packages(releases: dict[str, str], name: str) -> Iterator[Package]:
    for suite, release in releases.items():
        names = {port: [f"{name}:{DEBIAN_NAMES[port]}"] for port in sorted(PORTS[suite])}
        yield from debian_packages(suite, release, names)


def sysroots() -> Iterator[Package]:
    for architecture, specification in SYSROOTS:
        (folder,) = conda(specification).glob("*-conda-linux-gnu/sysroot/lib64")
        yield Package(architecture, specification.split()[1].lstrip("="), folder)


def definitions(library: Path) -> Iterator[tuple[str, str, bool]]:
    """Each name, its version, and whether it meets an import with none, as a hidden one of the first version does."""
    listing = output("readelf", "--wide", "--dyn-syms", "--version-info", library)
    versions = dict(re.findall(r"Index: (\d+) +Cnt: \d+ +Name: (\S+)", listing))
    for name, sign, version in DEFINITION.findall(listing):
        if version != "GLIBC_PRIVATE" and name not in versions.values():
            yield name, version, sign != "@" or version == versions["2"]


def libraries(package: Package, pattern: str) -> list[Path]:
    found = [path for path in package.folder.rglob("*.so*") if re.fullmatch(pattern, path.name) and path.exists()]
    if not found:
        sys.exit(f"error: {package.folder} has no library that matches `{pattern}`")
    return found


def versioned_table(packages: Iterable[Package], pattern: str) -> Table:
    """The packages come oldest first. A name that the newest hides, as `__pow_finite`, needs its version."""
    table = Table()
    is_hidden: dict[tuple[str, str], bool] = {}
    for package in packages:
        in_package: dict[tuple[str, str], bool] = defaultdict(lambda: True)
        for library in libraries(package, pattern):
            table.libraries[library.name].add(package.architecture)
            for name, version, is_default in definitions(library):
                table.exports[Export(name, library.name, version, package.architecture)] |= is_default
                in_package[name, package.architecture] &= not is_default
        is_hidden |= in_package
    table.exports.update({export: False for export in table.exports if is_hidden[export.name, export.architecture]})
    return table


def musl_table() -> Table:
    """musl has no symbol versions. In their place stands the release that brought the name, from 1.2.0 on."""
    table = Table()
    architectures: dict[str, set[str]] = defaultdict(set)
    brought_by: dict[str, str] = {}
    for package in native_packages(MUSL, "musl"):
        has_earlier = package.architecture in table.libraries["libc.so"]
        table.libraries["libc.so"].add(package.architecture)
        for name, _, _ in definitions(libraries(package, r"libc\.so")[0]):
            brought_by.setdefault(name, package.release if has_earlier else "")
            architectures[name].add(package.architecture)
    for release, patterns in MUSL_DATES.items():
        for pattern in patterns:
            brought_by.update(dict.fromkeys(fnmatch.filter(architectures, pattern), release))
    for name, release in brought_by.items():
        if fnmatch.fnmatch(name, ADDED_TO_MUSL_BY_DEBIAN):
            continue
        # From 1.2.4 on, the loader answers `fopen64` and its like without listing them, on later ports too.
        ports = table.libraries["libc.so"] if architectures[name] >= PORTS["bookworm"] else architectures[name]
        table.exports.update({Export(name, "libc.so", release, port): True for port in ports})
    return table


def group_heading(table: Table, exports: list[Export]) -> str:
    places: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for export in exports:
        version = ("@@" if table.exports[export] else "@") + export.version
        places[export.library][version].add(export.architecture)
    lines = []
    for library, versions in sorted(places.items()):
        words = [
            version if architectures == table.libraries[library] else f"{version}:{','.join(sorted(architectures))}"
            for version, architectures in sorted(versions.items())
        ]
        lines.append(f"from {library} {' '.join(words)}\n")
    return "".join(lines)


def write(name: str, table: Table, title: str, releases: Iterable[str]) -> None:
    by_name: dict[str, list[Export]] = defaultdict(list)
    for export in table.exports:
        by_name[export.name].append(export)
    groups: dict[str, list[str]] = defaultdict(list)
    for symbol, exports in sorted(by_name.items()):
        groups[group_heading(table, exports)].append(symbol)

    text = f"# The names that {title} {', '.join(releases)}.\n"
    text += "# ci/export_tables.py writes this file, and ../system_exports.cpp describes the format.\n\n"
    text += "".join(f"library {library} {' '.join(sorted(on))}\n" for library, on in sorted(table.libraries.items()))
    for heading, symbols in groups.items():
        names = textwrap.fill(" ".join(symbols), 120, initial_indent=" ", subsequent_indent=" ", break_long_words=False)
        text += f"\n{heading}{names}\n"
    (ROOT / "bundler" / "policy" / "exports" / f"{name}.txt").write_text(text)


def main() -> None:
    glibc = [*sysroots(), *cross_packages(GLIBC, "libc6")]
    write("glibc", versioned_table(glibc, GLIBC_FILES), "glibc exports in", dict.fromkeys(p.release for p in glibc))
    gcc = cross_packages(GCC, "libstdc++6", "libgcc-s1", "libatomic1")
    write("gcc", versioned_table(gcc, GCC_FILES), "GCC's libraries export in", GCC.values())
    write("zlib", versioned_table(native_packages(ZLIB, "zlib1g"), r"libz\.so\.1"), "zlib exports in", ZLIB.values())
    write("musl", musl_table(), "musl exports in", MUSL.values())


if __name__ == "__main__":
    main()
