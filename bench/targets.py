"""The figures of a job, and the targets that they are held to."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Optional


@dataclass(frozen=True)
class Row:
    """One tool on one job. Sizes are in bytes."""

    wall: float
    cpu: float
    memory: int
    scratch: int
    runs: int
    size: Optional[int]
    size_without_licences: Optional[int]
    # For each other way to run the job, whether it wrote the same bytes.
    same_bytes: dict[str, bool] = field(default_factory=dict)


# By the name of the tool: truewheel, its peers, floor and cp.
Tools = Mapping[str, Row]


@dataclass(frozen=True)
class Target:
    text: str
    # The figure as it is printed, and whether it meets the target.
    judge: Callable[[Tools], tuple[str, bool]]
    needs_peer: bool = False
    # Why this host cannot judge it.
    obstacle: Optional[str] = None

    def verdict(self, tools: Tools) -> tuple[str, str]:
        if self.needs_peer and "auditwheel" not in tools:
            return "", "not judged: auditwheel did not run"
        figure, met = self.judge(tools)
        return figure, f"not judged: {self.obstacle}" if self.obstacle else "met" if met else "MISSED"


def faster_than_auditwheel(times: float, obstacle: Optional[str] = None) -> Target:
    def judge(tools: Tools) -> tuple[str, bool]:
        ratio = tools["auditwheel"].wall / tools["truewheel"].wall
        return f"{ratio:.1f}x", ratio >= times

    return Target(f"At least {times}x auditwheel's speed", judge, needs_peer=True, obstacle=obstacle)


def near_the_floor(times: float) -> Target:
    def judge(tools: Tools) -> tuple[str, bool]:
        ratio = tools["truewheel"].wall / tools["floor"].wall
        return f"{ratio:.2f}", ratio <= times

    return Target(f"At most {times} times the floor", judge)


def memory_under(megabytes: int) -> Target:
    def judge(tools: Tools) -> tuple[str, bool]:
        used = tools["truewheel"].memory / 1e6
        return f"{used:.1f} MB", used < megabytes

    return Target(f"Under {megabytes} MB of memory", judge)


def judge_size(tools: Tools) -> tuple[str, bool]:
    ours, theirs = tools["truewheel"], tools["auditwheel"]
    assert ours.size and theirs.size and ours.size_without_licences and theirs.size_without_licences
    ratio = ours.size_without_licences / theirs.size_without_licences
    return f"{ratio:.2%} ({ours.size / theirs.size:.2%} with licences)", ratio <= 1.01


SMALL_OUTPUT = Target("At most 101% of auditwheel's output, licences aside", judge_size, needs_peer=True)
