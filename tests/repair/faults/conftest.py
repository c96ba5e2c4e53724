import random
from pathlib import Path

import pytest
from support import elf, repairs
from support.repairs import EXTENSION, repair
from support.wheels import make_wheel


@pytest.fixture(scope="session")
def job(tmp_path_factory):
    """A `repairs.chain` with some bulk in its wheel, and the `result` of repairing that undisturbed."""
    folder = tmp_path_factory.mktemp("job")
    job = repairs.chain(folder)
    job.wheel = make_wheel(folder, {EXTENSION: job.ext, "demo/noise": random.Random(1).randbytes(2_500_000)})
    job.result = repair(job.wheel, folder)
    return job


@pytest.fixture(scope="session")
def mishap(tmp_path_factory):
    source = Path(__file__).with_name("mishap.c").read_text()
    return elf.library(tmp_path_factory.mktemp("mishap") / "mishap.so", source)


@pytest.fixture(autouse=True)
def _inputs_are_never_changed(job):
    inputs = [job.wheel, job.mid, job.leaf]
    before = [path.read_bytes() for path in inputs]
    yield
    assert [path.read_bytes() for path in inputs] == before
