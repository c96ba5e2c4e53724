"""The signals, descriptors and `TMPDIR` that the parent hands down do no harm."""

import fcntl
import json
import os
import select
import signal
import socket
import subprocess

import pytest
from support.repairs import new_folder, repair
from support.tool import TRUEWHEEL, run, started, truewheel
from support.unprivileged import bound_truewheel, with_mode
from support.wheels import assert_record_is_right, make_wheel, only_wheel, with_members


def test_a_parent_that_ignores_sigchld(job, tmp_path):
    repaired = repair(job.wheel, tmp_path, preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN))
    assert repaired.read_bytes() == job.result.read_bytes()


def test_strip_gets_no_blocked_signal_and_the_usual_sigpipe_and_keeps_nohup(job, tmp_path):
    def like_a_daemon():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM, signal.SIGCHLD])

    strip = tmp_path / "strip"
    strip.write_text(f'#!/bin/sh\ngrep ^Sig /proc/self/status > "{tmp_path}/signals"\nexec strip "$@"\n')
    strip.chmod(0o755)
    repair(job.wheel, tmp_path, "--strip", "-j", "1", env={"STRIP": strip}, preexec_fn=like_a_daemon)
    masks = dict(line.split(":") for line in (tmp_path / "signals").read_text().splitlines())
    ignored = {number for number in signal.Signals if int(masks["SigIgn"], 16) >> (number - 1) & 1}
    assert int(masks["SigBlk"], 16) == 0
    assert ignored & {signal.SIGHUP, signal.SIGPIPE, signal.SIGCHLD} == {signal.SIGHUP}


@pytest.mark.parametrize(("stream", "command"), [("stdout", ["check"]), ("stderr", ["repair", "--dry-run"])])
def test_a_full_pipe_that_does_not_block_is_waited_for(stream, command, tmp_path):
    wheel = make_wheel(tmp_path, {})
    wheel = with_members(wheel, tmp_path / "bad", {f"../{number:0200}": "" for number in range(400)})
    whole = getattr(truewheel(*command, wheel, status=1), stream)
    reader, writer = os.pipe()
    assert len(whole) > 10 * fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 4096)
    os.set_blocking(writer, False)
    with started([TRUEWHEEL, *command, wheel], **{stream: writer}), open(reader, "rb", buffering=0) as pipe:
        os.close(writer)
        select.select([pipe], [], [])
        assert b"".join(iter(lambda: pipe.read(16), b"")).decode() == whole


@pytest.mark.parametrize("closed", ["<&- >&- 2>&-", ">&- 2>&-", "2>&-", "<&-"])
def test_closed_standard_streams(closed, job, tmp_path):
    def without_streams(*arguments):
        output = new_folder(tmp_path)
        run("sh", "-c", f'exec "$@" {closed}', "sh", TRUEWHEEL, *arguments, "-v", "-w", output, job.wheel)
        return only_wheel(output)

    assert without_streams("repair").read_bytes() == job.result.read_bytes()
    assert_record_is_right(without_streams("edit", "--local-version", "x"))


def test_a_report_goes_to_a_standard_output_that_is_a_socket(job, tmp_path):
    ours, theirs = socket.socketpair()
    command = [TRUEWHEEL, "repair", "--report", "/dev/stdout", "-w", tmp_path, job.wheel]
    with ours, started(command, stdout=theirs, stderr=subprocess.DEVNULL), ours.makefile() as text:
        theirs.close()
        assert job.result.name in json.dumps(json.load(text))


@pytest.mark.parametrize("place", ["gone", "file", "."])
def test_a_tmpdir_that_cannot_be_used_is_passed_over_with_a_warning(place, job, tmp_path):
    parent, output = new_folder(tmp_path), new_folder(tmp_path)
    (parent / "file").touch()
    with with_mode(parent, 0o555):
        log = bound_truewheel("repair", "-w", output, job.wheel, env={"TMPDIR": parent / place}).stderr
    assert log.count("TMPDIR") == 1
    assert only_wheel(output).read_bytes() == job.result.read_bytes()
