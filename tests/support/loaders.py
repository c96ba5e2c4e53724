"""Real loaders and binutils for every architecture that wheels are tagged for. Foreign code runs in qemu-user."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from support.cache import cached
from support.debian import unpacked_packages
from support.tool import CACHE, run

PROBE = Path(__file__).with_name("load_probe.c")


class Machine(NamedTuple):
    triplet: str
    emulator: str | None
    loader: str


MACHINES = {
    "x86_64": Machine("x86_64-linux-gnu", None, "/lib64/ld-linux-x86-64.so.2"),
    "i686": Machine("i686-linux-gnu", "qemu-i386", "/lib/ld-linux.so.2"),
    "aarch64": Machine("aarch64-linux-gnu", "qemu-aarch64", "/lib/ld-linux-aarch64.so.1"),
    "armv7l": Machine("arm-linux-gnueabihf", "qemu-arm", "/lib/ld-linux-armhf.so.3"),
    "ppc64le": Machine("powerpc64le-linux-gnu", "qemu-ppc64le", "/lib64/ld64.so.2"),
    "ppc64": Machine("powerpc64-linux-gnu", "qemu-ppc64", "/lib64/ld64.so.1"),
    "s390x": Machine("s390x-linux-gnu", "qemu-s390x", "/lib/ld64.so.1"),
    "riscv64": Machine("riscv64-linux-gnu", "qemu-riscv64", "/lib/ld-linux-riscv64-lp64d.so.1"),
    "loongarch64": Machine("loongarch64-linux-gnu", "qemu-loongarch64", "/lib64/ld-linux-loongarch-lp64d.so.1"),
}
MUSL = Machine("x86_64-linux-musl", None, "/lib/ld-musl-x86_64.so.1")


def _cross_tools():
    """Debian 13's, since Debian 12 has no binutils for LoongArch. Its qemu is static, and so runs in any root."""
    binutils = sorted(f"binutils-{machine.triplet}" for machine in MACHINES.values() if machine.emulator)
    return unpacked_packages("trixie", "amd64", "qemu-user", *binutils).resolve()


def binutil(machine, name):
    """The start of a command that runs GNU's `ld` or `strip` for that machine."""
    if not machine.emulator:
        return [name]
    libraries, program = _cross_tools() / "usr/lib/x86_64-linux-gnu", f"usr/bin/{machine.triplet}-{name}"
    return [libraries / "ld-linux-x86-64.so.2", "--library-path", libraries, _cross_tools() / program]


def emulator(machine):
    return [_cross_tools() / "usr/bin" / machine.emulator] if machine.emulator else []


def sandbox(root, *options):
    """The start of a command that has `root` as its read-only system, with no network and no privileges."""
    command = ["bwrap", "--unshare-all", "--cap-drop", "ALL", "--die-with-parent", "--clearenv"]
    for name in ("bin", "etc", "lib", "lib64", "sbin", "usr"):
        # Packages leave it to the installer to link /lib to /usr/lib.
        places = [root / name, root / "usr" / name, *([root / "lib"] if name == "lib64" else [])]
        command += next((["--ro-bind", place, f"/{name}"] for place in places if place.is_dir()), [])
    return [*command, "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", *options]


class Outcome(NamedTuple):
    status: int
    report: str

    @property
    def loaded(self):
        return self.status == 0


@dataclass
class Loader:
    """The C library in `root`, which has its headers too."""

    name: str
    machine: Machine
    root: Path

    def compile(self, output, source, *flags, program=False):
        names = [self.machine.triplet, self.machine.triplet.replace("i686", "i386"), ""]
        headers = [f"-isystem{self.root / top / name}" for top in ("usr/include", "include") for name in names]
        clang = ["clang-22", f"--target={self.machine.triplet}", "-nostdlibinc", *headers, "-O1", "-fPIC", *flags]
        run(*clang, "-fno-addrsig", "-c", source, "-o", f"{output}.o")
        libc = ["libc.so"] if self.machine == MUSL else ["libc.so.6", "libdl.so.2"]
        start = ["Scrt1.o", "crti.o", "libc_nonshared.a", "crtn.o"] if program else []
        files = [path for name in start + libc for path in sorted(self.root.rglob(name))[:1]]
        # Given by its path, a library with no SONAME, as musl's, would be needed by that path.
        inputs = [word for path in files for word in (f"-L{path.parent}", f"-l:{path.name}")]
        kind = ["-pie", "--dynamic-linker", self.machine.loader] if program else ["-shared"]
        options = ["--allow-shlib-undefined", "-z", "noexecstack", "-o", output]
        run(*binutil(self.machine, "ld"), *kind, *options, f"{output}.o", *inputs)

    def _probe(self):
        def make(folder):
            self.compile(folder / "probe", PROBE, program=True)
            self.compile(folder / "preload.so", PROBE, "-DPRELOAD")

        return cached(f"probe {self.root.resolve()} {PROBE.read_text()}", make).resolve()

    def load(self, jobs, stand_in, work, *options):
        """The outcome of each job, as load_probe.c has them. Only `work` and the cache are seen besides the root."""
        seen = [word for folder in (CACHE.resolve(), work) for word in ("--ro-bind", folder, folder)]
        probe = self._probe()
        command = [*sandbox(self.root, *seen, *options), *emulator(self.machine), probe / "probe"]
        lines = "".join("\t".join(map(str, job)) + "\n" for job in jobs)
        output = run(*command, probe / "preload.so", stand_in, input=lines).stdout
        found = re.findall(r"(.*?)\nwait status (-?\d+)\n", output, re.DOTALL)
        assert len(found) == len(jobs), output
        return [Outcome(int(status), report) for report, status in found]
