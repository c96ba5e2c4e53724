"""What one run of a program costs in pages of a library's code."""

import os
import re
import time
from dataclasses import dataclass
from pathlib import Path

from support.tool import run


@dataclass
class Cost:
    milliseconds: float
    minor_faults: int
    major_faults: int
    megabytes_read: float


def evict(library: Path) -> None:
    """Takes this one file out of the page cache."""
    with library.open("rb") as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def timed(command: list[str], environment: dict[str, str]) -> Cost:
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, environment, file_actions=quiet), 0)
    elapsed = time.perf_counter() - start
    if status != 0:
        raise RuntimeError(f"{command} ended with wait status {status}")
    return Cost(1000 * elapsed, usage.ru_minflt, usage.ru_majflt, usage.ru_inblock * 512 / 1e6)


def code_segment(library: Path) -> range:
    (found,) = re.findall(r"LOAD +\S+ (\S+) \S+ \S+ (\S+) R E", run("readelf", "-lW", library).stdout)
    start, size = (int(number, 16) for number in found)
    return range(start, start + size)


def code_size(library: Path) -> int:
    """Of the sections with instructions. On aarch64 the segment holds constants too."""
    return sum(int(size, 16) for size in re.findall(r"(\S+) \S+ +AX ", run("readelf", "-SW", library).stdout))


def resident_code(command: list[str], environment: dict[str, str], library: Path, probe: Path) -> float:
    """Megabytes of the library's executable mapping that the process has as it ends. `probe` is at_exit.c, built."""
    copy = probe.with_name("smaps")
    timed(command, {**environment, "LD_PRELOAD": str(probe), "SMAPS_COPY": str(copy)})
    (kibibytes,) = re.findall(rf"(?s) r-xp [^\n]*{re.escape(str(library))}\n.*?\nRss: +(\d+)", copy.read_text())
    return int(kibibytes) * 1024 / 1e6


def executed_addresses(emulator: list[str], command: list[str], environment: dict[str, str], library: Path) -> set[int]:
    """The addresses in the library of all instructions that ran, from qemu's log of what it translated."""
    log = library.with_name("translated.log")
    variables = {**environment, "LD_DEBUG": "files"}
    settings = [word for name, value in variables.items() for word in ("-E", f"{name}={value}")]
    loader = run(*emulator, "-d", "in_asm", "-D", log, *settings, *command).stderr
    (base,) = re.findall(rf"file={re.escape(library.name)} .*generating link map\n.* base: (\S+)", loader)
    with log.open() as lines:
        addresses = {int(line.partition(":")[0], 16) - int(base, 16) for line in lines if line.startswith("0x")}
    log.unlink()
    code = code_segment(library)
    return {address for address in addresses if address in code}
