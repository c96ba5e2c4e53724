"""Random library graphs, resolved by `truewheel lddtree` and by the real loaders of glibc and musl."""

import json
import os
import random
import re
import struct
from pathlib import Path

import pytest
from support.generator_parts import LOADERS
from support.tool import run, truewheel

NAMES = [f"libgraph{letter}.so.1" for letter in "abcde"] + ["libxnet.so.graph"]  # musl reserves the last.
DT_RPATH, DT_AUDIT, EM_AARCH64 = 15, 0x6FFFFEFC, 183


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    """An empty object, and a stub for each name: linking against a stub adds a DT_NEEDED entry."""
    folder = tmp_path_factory.mktemp("parts")
    run("as", "-o", folder / "empty.o", input="")
    run("as", "--32", "-o", folder / "empty32.o", input="")
    run("ld", "-m", "elf_i386", "-shared", "-o", folder / "32-bit", folder / "empty32.o")
    for name in (*NAMES, "libc.so"):
        run("ld", "-shared", "-soname", name, "-o", folder / name, folder / "empty.o")
    return folder


class Graph:
    """Several copies of each library, in several folders, each with needs and search paths of its own."""

    def __init__(self, seed, top, parts, libc):
        self.random, self.top, self.parts, self.libc = random.Random(seed), top, parts, libc
        lib = re.search(r'dl_dst_lib="(.*)"', run(LOADERS["glibc"], "--list-diagnostics").stdout)[1]
        names = ("one", "one.libs", "one_libs", "deep/three", "with space")
        self.spellings = {top / name: f"{top}/{name}" for name in names}
        # Each of these makes musl ignore the whole path, so it gets them seldom.
        if libc == "glibc" or self.random.random() < 0.3:
            self.spellings[top / "multi" / lib] = f"{top}/multi/" + self.random.choice(["$LIB", "${LIB}"])
            self.spellings[top / "by-cpu/x86_64-v"] = f"{top}/by-cpu/" + self.random.choice(
                ["$PLATFORM-v", "${PLATFORM}-v"]
            )
            self.spellings[top / "$LIBRARY"] = f"{top}/$LIBRARY"
        self.folders = list(self.spellings)
        for folder in [*self.folders, top / "store", top / "by-cpu"]:
            folder.mkdir(parents=True, exist_ok=True)
        (top / "shortcut").symlink_to("deep/three")
        # Before 2.37, glibc has other values of $PLATFORM for some Intel processors. A wheel needs the baseline.
        for platform in ("haswell", "xeon_phi"):
            (top / "by-cpu" / f"{platform}-v").symlink_to("x86_64-v")

        for name in NAMES:
            for folder in self.random.sample(self.folders, self.random.randint(2, 5)):
                self.place(folder / name)
        self.root = self.random.choice(self.folders) / "root.so"
        self.link(
            self.root, self.root.parent, self.random.sample(NAMES, 2) + ["libc.so"] * (libc == "musl"), searches=4
        )
        listed = self.random.sample(self.folders, self.random.choice([0, 0, 1, 2]))
        self.environment = {"LD_LIBRARY_PATH": self.random.choice("::;").join(map(str, listed)) or None}

    def place(self, path):
        # musl does not look at the machine in the header, and would load a file that only says aarch64.
        weights = {
            "file": 48,
            "link": 16,
            "dangling": 4,
            "aarch64": 4 * (self.libc == "glibc"),
            "32-bit": 3,
            "text": 1,
            "folder": 1,
        }
        (kind,) = self.random.choices(list(weights), weights.values())
        needed = self.random.sample([name for name in NAMES if name != path.name], self.random.choice([0, 1, 1, 2, 3]))
        if kind == "32-bit":
            path.write_bytes((self.parts / "32-bit").read_bytes())
        elif kind == "text":
            path.write_text("/* A linker script, which is long enough for an ELF header. */ INPUT(libother.so.1)")
        elif kind == "folder":
            path.mkdir()
        elif kind == "dangling":
            path.symlink_to("nowhere")
        elif kind == "link":
            # $ORIGIN is the folder of the link, not of its target.
            target = self.top / "store" / f"{path.name}.{self.folders.index(path.parent)}"
            self.link(target, path.parent, needed, soname=path.name)
            path.symlink_to(self.random.choice([target, os.path.relpath(target, path.parent)]))
        else:
            self.link(path, path.parent, needed, soname=self.random.choice([path.name, path.name, None]))
        if kind == "aarch64":
            with path.open("r+b") as file:
                file.seek(18)
                file.write(struct.pack("<H", EM_AARCH64))

    def spell(self, origin, folder):
        way = os.path.relpath(folder, origin)
        token = self.random.choice(["$ORIGIN", "${ORIGIN}"])
        if self.random.random() < 0.7:
            return self.random.choice([self.spellings[folder], f"{token}/{way}"])
        from_top = os.path.relpath(folder, self.top)
        odd = [
            f"/{token}/{way}",
            f"{token}//./{way}",
            f"{token}/absent/../{way}",
            f"{token}{self.random.choice('._')}libs",
        ]
        return self.random.choice([*odd, f"{self.top}/shortcut/../../{from_top}", f"{self.top}/shortcut/../{from_top}"])

    def search_path(self, origin, length):
        entries = [
            self.spell(origin, folder) + self.random.choice(["", "", "/"])
            for folder in self.random.sample(self.folders, length)
        ]
        if self.random.random() < 0.2:
            entries.insert(0, f"{self.top}/absent")
        return self.random.choices([":", "::", "\n"], [18, 1, 1])[0].join(entries)

    def link(self, path, origin, needed, soname=None, searches=None):
        tags = self.random.choices(["none", "rpath", "runpath", "both"], [0 if searches else 3, 5, 3, 1])[0]
        length = searches or self.random.randint(1, 4)
        flags = ["-soname", soname] if soname else []
        if tags != "none":
            style = "--disable-new-dtags" if tags == "rpath" else "--enable-new-dtags"
            flags += [style, "-rpath", self.search_path(origin, length)]
        if tags == "both":  # No linker writes both today, so another tag with a string is turned into DT_RPATH.
            flags += ["--audit", self.search_path(origin, length)]
        run("ld", "-shared", "-o", path, *flags, self.parts / "empty.o", *(self.parts / name for name in needed))
        if tags == "both":
            path.write_bytes(path.read_bytes().replace(struct.pack("<Q", DT_AUDIT), struct.pack("<Q", DT_RPATH)))


def loaded_by_glibc(graph):
    """Pairs of needed name and real path (None if missing), in load order."""
    trace = run(LOADERS["glibc"], graph.root, env={"LD_TRACE_LOADED_OBJECTS": 1, **graph.environment}, status=None)
    if unloadable := re.search(r"(lib\w+\.so\.\w+): (invalid ELF header|cannot read file data)", trace.stderr):
        return [(unloadable[1], None)]  # That ends the trace too.
    lines = re.findall(r"\t(lib\S+) => (?:not found|(.*) \(0x)", trace.stdout)
    return [(name, Path(path).resolve() if path else None) for name, path in lines]


def loaded_by_musl(graph):
    trace = run(
        "sh", "-c", '"$0" --list "$1" 2>&1', LOADERS["musl"], graph.root, env=graph.environment, status=None
    ).stdout
    lines = re.findall(r"Error loading shared library (\S+):|\t(lib\S+) => (.*) \(0x", trace)
    return [(missing or name, None if missing else Path(path).resolve()) for missing, name, path in lines]


def compare(seed, folder, parts, libc):
    graph = Graph(seed, folder / str(seed), parts, libc)
    expected = loaded_by_musl(graph) if libc == "musl" else loaded_by_glibc(graph)
    result = truewheel("lddtree", "--json", graph.root, env=graph.environment, status=None)
    libraries = json.loads(result.stdout)["libraries"]
    ours = {name: found["realpath"] and Path(found["realpath"]) for name, found in libraries.items()}

    missing = [name for name, path in expected if path is None]
    if len(expected) == 1 or any(path and name in missing for name, path in expected):
        # A real load ends at the first miss. Only the trace goes on, to find that name for a later library.
        expected = expected[: expected.index((missing[0], None)) + 1]
        ours = {name: ours.get(name, "unlisted") for name, _ in expected}
    assert ours == dict(expected), f"seed {seed}"
    return "broken" if missing else "loads"


@pytest.mark.parametrize(
    "first_seed", [*range(0, 40, 20), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(40, 1000, 20))]
)
@pytest.mark.parametrize("libc", LOADERS)
def test_each_name_resolves_to_the_file_that_the_real_loader_takes(first_seed, libc, parts, tmp_path):
    outcomes = {compare(seed, tmp_path, parts, libc) for seed in range(first_seed, first_seed + 20)}
    assert outcomes == {"loads", "broken"}, "the generator must make both kinds of graph"
