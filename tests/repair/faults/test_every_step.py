"""A signal or a full disk at each step of a repair in turn: the output is the old wheel or the new one, never a mix."""

import itertools
import signal

import pytest
from support.repairs import new_folder
from support.tool import truewheel

OLD = b"the output of an earlier repair"


def default_signals():
    """A test runner in the background may have been started with some of them ignored."""
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


@pytest.fixture
def disturbed_repairs(job, mishap, tmp_path, record_property):
    """Yields the result, the output's path and the scratch folder of one repair for each step."""

    def each(signal_number):
        for step in itertools.count(1):
            output, scratch = new_folder(tmp_path) / job.result.name, new_folder(tmp_path)
            output.write_bytes(OLD)
            variables = {"LD_PRELOAD": mishap, "MISHAP_STEP": step, "MISHAP_SIGNAL": int(signal_number)}
            options = {"env": {"TMPDIR": scratch, **variables}, "status": None, "preexec_fn": default_signals}
            result = truewheel("repair", "-w", output.parent, job.wheel, **options)
            if "mishap" not in result.stdout:
                break
            yield result, output, scratch
        assert step > 5, "the tool's steps were not seen"
        record_property("faults", step - 1)

    return each


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_that_can_be_caught_leaves_nothing_behind(name, disturbed_repairs, job):
    number, statuses = signal.Signals[name], set()
    for result, output, scratch in disturbed_repairs(number):
        statuses.add(result.returncode)
        assert output.read_bytes() in ([job.result.read_bytes()] + ([OLD] if result.returncode else []))
        assert list(output.parent.iterdir()) == [output]
        assert list(scratch.iterdir()) == []
    assert statuses - {0} == {-number}


def test_sigkill_leaves_no_partial_wheel_and_nothing_in_the_way(disturbed_repairs, job):
    for result, output, scratch in disturbed_repairs(signal.SIGKILL):
        assert result.returncode == -signal.SIGKILL
        assert output.read_bytes() == OLD
        assert [path for path in output.parent.iterdir() if not path.name.startswith(".")] == [output]
        assert [*output.parent.glob("*.whl"), *scratch.rglob("*.whl")] == [output]
        truewheel("repair", "-w", output.parent, job.wheel, env={"TMPDIR": scratch})
        assert output.read_bytes() == job.result.read_bytes()


def test_a_write_that_fails_is_reported_and_leaves_nothing_behind(disturbed_repairs):
    for result, output, scratch in disturbed_repairs(0):
        assert result.returncode == 1
        assert "No space left on device" in result.stderr
        assert "damaged" not in result.stderr
        assert output.read_bytes() == OLD
        assert list(output.parent.iterdir()) == [output]
        assert list(scratch.iterdir()) == []
