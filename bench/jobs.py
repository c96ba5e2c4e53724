"""The jobs: an input, our command, and the command that does the same with today's tools."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Optional

from support.cache import environment
from support.cuobjdump import cuobjdump
from support.install import TOOLS
from support.tool import TRUEWHEEL

from bench import host, inputs, large_library
from bench.targets import SMALL_OUTPUT, Target, faster_than_auditwheel, memory_under, near_the_floor

# Each run starts in a new folder, and a command that writes a wheel writes it here.
OUTPUT = "out"
# The folder beside that one in which a job's `earlier` command has run.
EARLIER = "earlier"

OURS = str(TRUEWHEEL)
AUDITWHEEL = str(TOOLS / "auditwheel")
EDITWHEEL = "editwheel==0.3.2"
REPACK = [sys.executable, str(Path(__file__).with_name("repack.py"))]
GPU_EXCLUDES = ["--exclude", "libcu*", "--exclude", "libnv*", "--exclude", "libnccl*"]


@dataclass(frozen=True)
class Job:
    wheel: Path
    ours: list[str]
    # Commands by the name of the tool. Ratios are to the first.
    peers: Mapping[str, list[str]]
    writes_wheel: bool = True
    targets: Sequence[Target] = ()
    # For every command of the job, and for the floor.
    variables: Mapping[str, str] = field(default_factory=dict)
    # Commands that must write the same bytes as `ours`, by what sets them apart.
    alike: Mapping[str, list[str]] = field(default_factory=dict)
    # Runs once before the others, and is not measured.
    earlier: Optional[list[str]] = None
    # Such a job runs once, with no floor.
    is_about_memory: bool = False
    # Why this host cannot run it.
    obstacle: Optional[str] = None


def repair(wheel: Path, *flags: str, targets: Sequence[Target] = ()) -> Job:
    arguments = ["repair", *flags, "-w", OUTPUT, str(wheel)]
    ours, peers = [OURS, *arguments], {"auditwheel": [AUDITWHEEL, *arguments]}
    return Job(wheel, ours, peers, targets=[*targets, SMALL_OUTPUT], alike={"with `-j 1`": [*ours, "-j", "1"]})


def without_sha(job: Job) -> Job:
    return replace(job, variables=host.WITHOUT_SHA, obstacle=host.why_sha_cannot_be_hidden())


def small() -> Job:
    return repair(inputs.extension_wheel("yaml", "yaml_get_version_string"), targets=[faster_than_auditwheel(25)])


def many_libraries(target: Target) -> Job:
    return repair(inputs.extension_wheel("gdal", "GDALVersionInfo"), targets=[target])


def many_libraries_again() -> Job:
    """As in cibuildwheel, which has just repaired the same project's wheel for the Python before this one."""
    job = many_libraries(faster_than_auditwheel(25))
    earlier = repair(inputs.extension_wheel("gdal", "GDALVersionInfo", sys.version_info.minor - 1))
    ours = [*job.ours, "--reuse", f"../{EARLIER}/{OUTPUT}"]
    alike = {"with `-j 1`": [*ours, "-j", "1"], "without `--reuse`": job.ours}
    return replace(job, ours=ours, alike=alike, earlier=earlier.ours)


def torch() -> Job:
    return repair(inputs.unrepaired_torch(), *GPU_EXCLUDES, targets=[near_the_floor(1.3), memory_under(128)])


def torch_without_sha() -> Job:
    """Its targets need no peer, which would take over a minute more."""
    job = without_sha(torch())
    return replace(job, peers={}, targets=[target for target in job.targets if not target.needs_peer])


def large(section: str, is_member: bool, mebibytes: int = large_library.MEBIBYTES) -> Job:
    """The library needs libyaml, so it is edited whether it is bundled from the machine or is in the wheel already."""
    library = large_library.library(section, mebibytes)
    job = repair(large_library.wheel_that_holds(library) if is_member else large_library.wheel_that_needs(library))
    variables = {} if is_member else {"LD_LIBRARY_PATH": str(library.parent)}
    return replace(job, peers={}, targets=[memory_under(256)], variables=variables, is_about_memory=True)


def show() -> Job:
    wheel = inputs.published_torch()
    return Job(wheel, [OURS, "show", str(wheel)], {"auditwheel": [AUDITWHEEL, "show", str(wheel)]}, writes_wheel=False)


def check() -> Job:
    wheel = inputs.published_torch()
    return Job(wheel, [OURS, "check", "--json", *GPU_EXCLUDES, str(wheel)], {}, writes_wheel=False)


def gpu_archs() -> Job:
    wheel = inputs.published_torch()
    ours = [OURS, "check", "--json", "--gpu-archs", "7.5;8.0;8.6;9.0;10.0;12.0", *GPU_EXCLUDES, str(wheel)]
    peer = [str(Path(__file__).with_name("cuobjdump.sh")), str(cuobjdump()), str(wheel)]
    return Job(wheel, ours, {"unzip and cuobjdump": peer}, writes_wheel=False)


def inject() -> Job:
    """libyaml is the added library because it needs no newer glibc than torch's tag allows."""
    wheel, library = inputs.published_torch(), str(inputs.system_library("yaml"))
    soname, alias, folder = "libyaml-0.so.2", "libyaml.so", "torch/lib"
    flags = ["--library", library, "--dest", folder, "--soname", soname, "--alias", alias]
    peer = [*REPACK, str(wheel), OUTPUT, "inject", library, f"{folder}/{soname}", f"{folder}/{alias}"]
    return Job(wheel, [OURS, "inject", str(wheel), "-w", OUTPUT, *flags], {"auditwheel": peer})


def edit() -> Job:
    wheel, requirement = inputs.published_torch(), "triton==3.6.0"
    ours = [OURS, "edit", str(wheel), "-w", OUTPUT, "--set-requirement", requirement]
    editwheel = [str(environment(EDITWHEEL) / "bin/python"), str(Path(__file__).with_name("with_editwheel.py"))]
    peers = {
        "auditwheel": [*REPACK, str(wheel), OUTPUT, "edit", requirement],
        "editwheel": [*editwheel, str(wheel), OUTPUT, requirement],
    }
    return Job(wheel, ours, peers)


JOBS: dict[str, Callable[[], Job]] = {
    "small": small,
    "many-libraries": lambda: many_libraries(faster_than_auditwheel(16, host.why_sha_is_not_used())),
    "many-libraries-no-sha": lambda: without_sha(many_libraries(faster_than_auditwheel(12))),
    "reuse": many_libraries_again,
    "reuse-no-sha": lambda: without_sha(many_libraries_again()),
    "torch": torch,
    "torch-no-sha": torch_without_sha,
    "large-rodata": lambda: large(".rodata", is_member=False),
    "large-data": lambda: large(".data", is_member=False),
    "large-rodata-member": lambda: large(".rodata", is_member=True),
    "large-data-member": lambda: large(".data", is_member=True),
    "show": show,
    "check": check,
    "gpu-archs": gpu_archs,
    "inject": inject,
    "edit": edit,
}
