"""Draws a whole build from a seed: a graph of libraries, some in the wheel and some on the machine, and the wheel."""

import itertools
import os
import random
from dataclasses import dataclass, field
from pathlib import Path

from support.generator_parts import BLANK_LABEL, LOADERS, SLOTS
from support.tool import PATCHELF, run
from support.wheels import make_wheel

LINKERS = {"bfd": ["ld.bfd"], "gold": ["ld.gold"], "lld": ["ld.lld-22"], "mold": ["ld.mold", "--no-fork"]}
NAMES = ["lib{}.so", "lib{}.so.1", "lib{}.so.12.3", "lib{}++.so.6", "lib{}-2.4.so", "lib{} x.so", "libé{}.so.0", "{}"]
NAMES += ["@{}.so", "-{}.so", ".{}.so", "lib{}[1],*.so", "lib{}-0123abcd.so.1", "lib{}" + "o" * 150 + ".so"]
MACHINE_FOLDERS = ["usr/lib", "opt/sdk 1.0/lib64", "opt/é,+/lib", "build/a/long/way/down"]
VENDOR_FOLDERS = ["lib", "sdk 7.0/lib64"]
WHEEL_FOLDERS = ["", "pkg", "pkg/lib", "pkg/a/b/c", "pkg/.libs", "pkg/two words", "données"]
REPAIR_FLAGS = [["--strip"], ["-L", "/vendored"], ["-z", "1"], ["-j", "1"]]


@dataclass
class Node:
    """A library, an extension or a program. `folder` is under `site` if it is in the wheel."""

    kind: str
    name: str
    folder: Path
    slot: int = -1
    has_soname: bool = True
    versioned: bool = False
    calls: list = field(default_factory=list)

    @property
    def path(self):
        return self.folder / self.name


class Case:
    def __init__(self, seed, top, parts, patchelf):
        self.random, self.top, self.parts, self.patchelf = random.Random(seed), top, parts, patchelf
        self.site, self.machine = top / "site", top / "machine"
        self.vendor = top.with_name(f"{top.name}-vendor")  # Users have it too, so it outlives the build.
        self.features, self.inherited, self.library_path, self.labels = set(), [], [], 0
        self.libc = self.pick(glibc=3, musl=1)
        self.libc_told_by = self.pick(linking=2, suffix=1, plat=1)
        top.mkdir(parents=True)
        self.draw_graph()
        for library in reversed(self.libraries):
            self.build_library(library)
        for root in self.roots:
            self.link(root, root.path)
        self.wheel = self.pack()
        self.flags = [word for flags in REPAIR_FLAGS if self.maybe(0.12, flags[0]) for word in flags]
        self.flags += [f"--exclude=*gen{node.slot}*" for node in self.libraries if self.is_excluded(node.folder)]
        if self.libc_told_by == "plat":
            self.flags.append("--plat=musllinux_1_2" if self.libc == "musl" else "--plat=manylinux_2_36")
        self.environment = {"LD_LIBRARY_PATH": ":".join(map(str, self.library_path)) or None}

    def maybe(self, chance, feature):
        """Draws whether the case has a feature, and notes it if so."""
        if self.random.random() >= chance:
            return False
        self.features.add(feature)
        return True

    def pick(self, **weights):
        (choice,) = self.random.choices(list(weights), weights.values())
        self.features.add(choice)
        return choice

    def wheel_folder(self):
        return self.site / self.random.choice(WHEEL_FOLDERS)

    def machine_folder(self):
        return self.machine / self.random.choice(MACHINE_FOLDERS)

    def in_wheel(self, folder):
        return folder.is_relative_to(self.site)

    def is_excluded(self, folder):
        return folder.is_relative_to(self.vendor)

    def may_need(self, node, library):
        """A vendor's library needs only the vendor's."""
        return self.is_excluded(library.folder) or not self.is_excluded(node.folder)

    def library_folder(self):
        if self.maybe(0.15, "excluded"):
            return self.vendor / self.random.choice(VENDOR_FOLDERS)
        return self.wheel_folder() if self.maybe(0.35, "library in the wheel") else self.machine_folder()

    def draw_graph(self):
        self.libraries, self.roots = [], []
        suffix = f".cpython-312-x86_64-linux-{self.libc.replace('glibc', 'gnu')}" * (self.libc_told_by == "suffix")
        for slot in range(self.random.randint(1, SLOTS)):
            folder = self.library_folder()
            name = self.random.choice(NAMES).format(f"gen{slot}")
            traits = not self.maybe(0.12, "no soname"), self.maybe(0.3, "symbol versions")
            self.libraries.append(Node("library", name, folder, slot, *traits))
        for number in range(self.random.choice([1, 1, 2, 3])):
            kind = self.pick(extension=6, pie=1, no_pie=1)
            name = f"_ext.{number}{suffix}.so" if kind == "extension" else f"tool{number}"
            self.roots.append(Node(kind, name, self.wheel_folder(), calls=[self.random.choice(self.libraries)]))
        for library in self.libraries:
            callers = self.roots + [node for node in self.libraries[: library.slot] if self.may_need(node, library)]
            for caller in self.random.sample(callers, min(len(callers), self.random.choice([1, 1, 2]))):
                if library not in caller.calls:
                    caller.calls.append(library)

    def build_library(self, library):
        self.link(library, library.path)
        if self.in_wheel(library.folder) or self.is_excluded(library.folder):
            return
        if self.maybe(0.3, "symlink to the real file"):
            library.path.symlink_to(library.path.rename(f"{library.path}.0.1").name)
        elsewhere = self.machine_folder()
        if elsewhere != library.folder and self.maybe(0.3, "namesake"):
            self.link(library, elsewhere / library.name)

    def spell(self, origin, folder):
        """A search path entry that leads from the folder `origin` to `folder`."""
        is_apart = any(within(origin) != within(folder) for within in (self.in_wheel, self.is_excluded))
        if is_apart or (not self.in_wheel(folder) and self.random.random() < 0.6):
            return str(folder) + self.random.choice(["", "", "/"])
        way = os.path.relpath(folder, origin)
        return self.random.choice(["$ORIGIN", "${ORIGIN}"]) + ("" if way == "." else f"/{way}")

    def search_path(self, node, origin, needs):
        """Makes every need findable in one way or another. Returns the entries and whether they are a RUNPATH."""
        is_root = node.kind != "library"
        folders, inherits = list(self.inherited) if is_root else [], is_root and bool(self.inherited)
        for need in needs:
            way = self.pick(
                own_path=0 if self.in_wheel(need.folder) and not self.in_wheel(origin) else 6,
                inherited_path=0 if is_root else 1,
                ld_library_path=0 if self.in_wheel(need.folder) or self.is_excluded(need.folder) else 1,
            )
            ways = {"own_path": folders, "inherited_path": self.inherited, "ld_library_path": self.library_path}
            ways[way].append(need.folder)
            inherits = inherits or way == "inherited_path"
        if self.maybe(0.3, "idle entry"):
            folders.append(self.random.choice([self.machine_folder(), self.machine / "gone"]))
        self.random.shuffle(folders)
        entries = [self.spell(origin, folder) for folder in dict.fromkeys(folders)]
        return ":".join(entries), not inherits and self.pick(rpath=1, runpath=1) == "runpath"

    def layout_flags(self, linker):
        flags = [f"--hash-style={self.random.choice(['gnu', 'gnu', 'sysv', 'both'])}", "-z", "noexecstack"]
        flags += [f"--build-id=0x{self.random.randbytes(20).hex()}"] if self.maybe(0.7, "build id") else []
        flags += ["-z", "now", "-z", "relro"] if self.maybe(0.4, "bind now") else []
        flags += ["-z", "max-page-size=0x10000"] if self.maybe(0.1, "large pages") else []
        flags += ["-z", "noseparate-code"] if linker != "gold" and self.maybe(0.3, "one text segment") else []
        can_pack = linker in ("bfd", "lld") and self.libc == "glibc"  # Debian 12's musl is too old for it.
        flags += ["-z", "pack-relative-relocs"] if can_pack and self.maybe(0.2, "relr") else []
        return flags + (["-s"] if self.maybe(0.2, "stripped") else [])

    def inputs(self, node):
        must_link = node.kind == "extension" and self.libc_told_by == "linking"
        libc = ["uses-libc.o", f"{self.libc}/libc"] if must_link or self.maybe(0.5, "needs libc") else []
        if node.kind == "library":
            flags, objects = ["-shared"], [f"node{node.slot}.o", *libc]
            flags += [f"--soname={node.name}"] if node.has_soname else []
            flags += [f"--version-script={self.parts}/versions{node.slot}"] if node.versioned else []
        elif node.kind == "extension":
            flags, objects = ["-shared"], ["root.o", "module.o", *libc]
        else:
            flags = ["-pie"] if node.kind == "pie" else []
            flags += [f"--dynamic-linker={LOADERS[self.libc]}", "--allow-shlib-undefined"]
            objects = [f"{self.libc}/Scrt1.o", "root.o", "main.o", f"{self.libc}/libc"]
        flags += [self.parts / name for name in (*(f"call{callee.slot}.o" for callee in node.calls), *objects)]
        for callee in node.calls:
            flags += [callee.path] if callee.has_soname else ["-L", self.only_holding(callee), f"-l:{callee.name}"]
        return flags

    def only_holding(self, library):
        """A folder for `-L` in which no other name can be found."""
        folder = self.top / f"for-linking-{library.slot}"
        if not folder.exists():
            folder.mkdir()
            (folder / library.name).symlink_to(library.path)
        return folder

    def link(self, node, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        linker, needs = self.pick(bfd=3, gold=3, lld=1, mold=2), list(node.calls)
        flags = ["-m", "elf_x86_64", "--no-as-needed", *self.layout_flags(linker), *self.inputs(node)]
        before = [library for library in self.libraries[: max(node.slot, 0)] if self.may_need(node, library)]
        if before and self.maybe(0.08, "cycle"):
            needs.append(earlier := self.random.choice(before))
            flags.append(stub := self.top / "stub.so")
            run("ld.bfd", "-shared", f"--soname={earlier.name}", "-o", stub, self.parts / "module.o")
        entries, is_runpath = self.search_path(node, path.parent, needs)
        patched = entries and self.maybe(0.12, "already patched")
        if entries and not patched:
            flags += ["--enable-new-dtags" if is_runpath else "--disable-new-dtags", f"--rpath={entries}"]
        run(*LINKERS[linker], "-o", path, *flags)

        self.labels += 1
        path.write_bytes(path.read_bytes().replace(BLANK_LABEL, b"file%04d" % self.labels))
        if patched:
            style = [] if is_runpath else ["--force-rpath"]
            run(self.patchelf, *style, "--set-rpath", entries, path, status=None)

    def pack(self):
        name, members = self.random.choice(["demo", "Odd_name"]), {}
        for node in self.roots + self.libraries:
            if self.in_wheel(node.folder):
                scheme = self.pick(top=6, platlib=1, purelib=1)
                prefix = "" if scheme == "top" else f"{name}-1.0.data/{scheme}/"
                members[prefix + str(node.path.relative_to(self.site))] = node.path
        shuffled = self.random.sample(list(members.items()), len(members))
        purelib = self.maybe(0.15, "root is purelib")
        return make_wheel(self.top / "dist", {**dict(shuffled), "pkg/__init__.py": ""}, name=name, purelib=purelib)


def traces(case, *sites, **options):
    """For each extension and program, in a process of its own: the file that every call reaches."""
    found = []
    for root in case.roots:
        (path,) = (path for site in sites if (path := site / root.path.relative_to(case.site)).exists())
        importer = [case.parts / case.libc / "importer"] if root.kind == "extension" else []
        found.append(run(*importer, path, **options).stdout.split())
    return found


def has_one_meaning(all_traces):
    """False if a file's callee depends on which root loaded it. One bundled copy cannot keep both meanings."""
    callees = {}
    for trace in all_traces:
        stack = [[]]
        for word, following in itertools.pairwise([*trace, ""]):
            if word == "(":
                stack[-1].append(following)
                stack.append([following])
            elif word == ")":
                caller, *reached = stack.pop()
                if callees.setdefault(caller, reached) != reached:
                    return False
    return True


def valid_case(seed, folder, parts, patchelf=PATCHELF):
    """Draws until the real loader runs the build. The tool has no say in it."""
    for attempt in range(10):
        case = Case(f"{seed}.{attempt}", folder / str(attempt), parts, patchelf)
        before = traces(case, case.site, env=case.environment, status=None)
        if all(trace and trace.count("(") == trace.count(")") for trace in before) and has_one_meaning(before):
            return case, before
    raise AssertionError("the generator makes too few builds that work")
