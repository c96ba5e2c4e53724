"""Draws a wheel whose libraries are not quite the builds that its files were linked against.

Each library is linked twice. Its users see the first build, and the wheel ships the second, in which symbols may be
gone, local, moved to another library, or in another version.
"""

import random
from dataclasses import dataclass, field, replace

from support import elf
from support.generator import LINKERS
from support.tool import run
from support.wheels import make_wheel

SYMBOLS = [f"s{number}" for number in range(6)] + ["_ZN3gen1fEi", "_ZN3gen1fEl"]
VERSIONS = ["V1", "V2"]
# Whether one is found depends on the libc, and on which of the system's libraries are linked.
SYSTEM_SYMBOLS = ["strlen", "cos", "inflateEnd", "_Znwm", "_Unwind_Resume", "gnu_get_libc_version", "strlcpy"]
SYSTEM_LIBRARIES = ["libc.so.6", "libm.so.6", "libz.so.1", "libstdc++.so.6", "libgcc_s.so.1"]
USES = {"call": "call {0}@PLT", "address": "mov {0}@GOTPCREL(%rip), %rax", "weak": ".weak {0}; call {0}@PLT"}
TAGS = {"glibc": "py3-none-manylinux_2_36_x86_64", "musl": "py3-none-musllinux_1_2_x86_64"}
# Like Python, it has libm loaded, and binds everything at once.
LOADER = """
    #include <dlfcn.h>
    #include <stdio.h>
    int main(int count, char** words) { return dlopen(words[1], RTLD_NOW) ? 0 : (fputs(dlerror(), stderr), 1); }"""


def compile_loaders(folder):
    elf.program(folder / "glibc", LOADER, "-lm")
    elf.program(folder / "musl", LOADER, cc="musl-gcc")
    elf.library(folder / "libc.so", "", "-nostdlib")  # musl's own file has no SONAME to be needed by.
    return folder


@dataclass
class File:
    name: str
    needs: list = field(default_factory=list)
    system: list = field(default_factory=list)
    uses: dict = field(default_factory=dict)
    # Each symbol's suffix: "" for no version, "@@V1" for the default, "@V1" for a hidden one, or "local".
    defines: dict = field(default_factory=dict)
    versions: tuple = ()


class SymbolCase:
    def __init__(self, seed, top, loaders):
        self.random, self.top, self.loaders, self.features = random.Random(seed), top, loaders, set()
        self.libc = self.pick(["glibc"] * 3 + ["musl"])
        self.linker = LINKERS[self.pick(list(LINKERS))]
        libraries = [File(f"libgen{number}.so") for number in range(self.random.randint(1, 3))]
        self.modules = [File(f"_ext{number}.so") for number in range(self.random.choice([1, 1, 2]))]
        self.draw_first_builds(libraries)
        for file in [*reversed(libraries), *self.modules]:
            self.link(file, top / "first")
        shipped = self.draw_second_builds(libraries)
        members = {f"demo/{file.name}": self.link(file, top / "demo") for file in shipped + self.modules}
        self.wheel = make_wheel(top / "dist", members, tag=TAGS[self.libc])

    def pick(self, choices):
        choice = self.random.choice(choices)
        self.features.add(choice)
        return choice

    def draw_first_builds(self, libraries):
        for library in libraries:
            library.versions = self.random.choice([(), ("V1",), ("V1", "V2")])
        for symbol in SYMBOLS:
            library = self.random.choice(libraries)
            library.defines[symbol] = self.random.choice([f"@@{version}" for version in library.versions] or [""])
        for number, library in enumerate(libraries):
            users = self.modules + libraries[:number]
            for user in self.random.sample(users, self.random.randint(1, len(users))):
                user.needs.append(library)
        for file in libraries + self.modules:
            self.draw_uses(file)

    def draw_uses(self, file):
        linked = [symbol for library in file.needs for symbol in library.defines]
        symbols = self.random.sample(linked, min(len(linked), self.random.randint(1, 3)))
        symbols += [self.random.choice(pool) for pool in (SYMBOLS, SYSTEM_SYMBOLS) if self.random.random() < 0.15]
        file.uses = {symbol: self.pick(list(USES)) for symbol in symbols if symbol not in file.defines}
        if self.libc == "glibc":
            file.system = [name for name in SYSTEM_LIBRARIES if self.random.random() < 0.4]
            file.uses.pop("strlcpy", None)  # It came with glibc 2.38, which the machine may have.

    def draw_second_builds(self, libraries):
        shipped = [replace(library, defines=dict(library.defines)) for library in libraries]
        for _ in range(self.random.choice([0, 1, 1, 2, 3])):
            library, other = self.random.choice(shipped), self.random.choice(shipped)
            if not library.defines:
                continue
            symbol = self.random.choice(sorted(library.defines))
            change = self.pick(["removed", "local", "moved", "other version", "hidden", "versions changed"])
            if change in ("removed", "moved"):
                suffix = library.defines.pop(symbol)
                if change == "moved" and symbol not in other.uses:
                    other.defines[symbol] = suffix
            elif change == "versions changed":
                library.versions = self.random.choice([(), ("V1",), ("V2",), ("V1", "V2"), ("V2", "V1")])
            else:
                version = self.random.choice(VERSIONS)
                library.defines[symbol] = {"local": "local", "hidden": f"@{version}"}.get(change, f"@@{version}")
        return shipped

    def link(self, file, folder):
        folder.mkdir(parents=True, exist_ok=True)
        lines = [USES[use].format(symbol) for symbol, use in file.uses.items()]
        defines = file.defines if file not in self.modules else {f"PyInit_{file.name[:-3]}": ""}
        for symbol, suffix in defines.items():
            if suffix.lstrip("@") in file.versions:
                lines.append(f".globl own{symbol}; .symver own{symbol}, {symbol}{suffix}; own{symbol}: ret")
            else:
                visibility = ".hidden" if suffix == "local" else ".globl"
                lines.append(f".globl {symbol}; {visibility} {symbol}; .type {symbol}, @function; {symbol}: ret")
        lines.append('.section .note.GNU-stack, "", @progbits\n')
        run("as", "-o", self.top / "file.o", input="\n".join(lines))

        flags = ["-shared", "-soname", file.name, "-rpath", "$ORIGIN", "--no-as-needed"]
        if file.versions:
            (self.top / "versions").write_text("".join(f"{version} {{ }};" for version in file.versions))
            flags += ["--version-script", self.top / "versions"]
        needs = [self.top / "first" / library.name for library in file.needs]
        needs += [f"/usr/lib/x86_64-linux-gnu/{name}" for name in file.system]
        needs += [self.loaders / "libc.so"] * (self.libc == "musl")
        run(*self.linker, *flags, "-o", folder / file.name, self.top / "file.o", *needs)
        return folder / file.name

    def complaints(self):
        """What the real loader says of each module that it cannot load."""
        loads = (run(self.loaders / self.libc, self.top / "demo" / file.name, status=None) for file in self.modules)
        return [result.stderr for result in loads if result.returncode != 0]
