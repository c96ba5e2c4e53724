"""One wheel is read while the one before it is written. Nothing but the time may show it."""

import os
import random
import re

import pytest
from support import elf, repairs
from support.gpu_sdks import write
from support.repairs import EXTENSION, new_folder
from support.tool import TRUEWHEEL, run, truewheel
from support.wheels import make_wheel

# Notes each wheel that is opened in the file TRACE. With WAIT_FOR, the first output is not written until that file is
# opened too, so a tool that does not read ahead is stopped by the alarm.
TRACER = r"""
#undef _FORTIFY_SOURCE
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
static _Atomic int has_opened;
int open64(const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  const char* awaited = getenv("WAIT_FOR");
  const int is_output = (flags & O_CREAT) && strstr(path, ".part");
  if (awaited && strcmp(path, awaited) == 0) has_opened = 1;
  if (awaited && is_output) {
    alarm(60);
    while (!has_opened) usleep(1000);
    usleep(100000);  // Time to run further ahead, for a tool that would.
  }
  if (is_output || strstr(path, "/inputs/")) {
    FILE* trace = fopen(getenv("TRACE"), "a");
    fprintf(trace, "%s\n", is_output ? "output" : strrchr(path, '/') + 1);
    fclose(trace);
  }
  return ((__typeof__(&open64))dlsym(RTLD_NEXT, "open64"))(path, flags, mode);
}
"""


@pytest.fixture(scope="module")
def chain(tmp_path_factory):
    return repairs.chain(tmp_path_factory.mktemp("chain"))


def good_wheel(chain, folder, name):
    """Its extension is large enough to be kept in the scratch folder."""
    extension = chain.ext.read_bytes() + bytes(5 << 20)
    return make_wheel(folder, {EXTENSION: extension, "demo/noise": random.Random(name).randbytes(500_000)}, name=name)


def with_bad_crc(wheel):
    data = bytearray(wheel.read_bytes())
    data[data.index(b"demo/noise") + 1000] ^= 1
    wheel.write_bytes(data)
    return wheel


def repair(wheels, folder, *flags, **options):
    output = new_folder(folder)
    result = truewheel("repair", *flags, "-w", output, *wheels, **options)
    return result.stderr.replace(str(output), "OUT"), {path.name: path.read_bytes() for path in output.iterdir()}


@pytest.mark.parametrize("jobs", ["1", "2", "8"])
def test_the_bytes_and_messages_are_those_of_separate_calls(jobs, chain, tmp_path):
    wheels = [good_wheel(chain, tmp_path, name) for name in "abcd"]
    separate = [repair([wheel], tmp_path) for wheel in wheels]
    log, written = repair(wheels, tmp_path, "-j", jobs)
    assert written == {name: data for _, files in separate for name, data in files.items()}
    assert sorted(log.splitlines()) == sorted(line for each, _ in separate for line in each.splitlines())
    assert re.findall("^Repairing (.*)", log, re.MULTILINE) == [wheel.name for wheel in wheels]


def test_errors_that_are_met_ahead_are_told_in_their_turn(chain, tmp_path):
    wheels = [
        good_wheel(chain, tmp_path, "a"),
        with_bad_crc(good_wheel(chain, tmp_path, "b")),
        good_wheel(chain, tmp_path, "c"),
        write(tmp_path / "d-1.0-py3-none-linux_x86_64.whl", "not a ZIP"),
        good_wheel(chain, tmp_path, "e"),
        tmp_path / "gone.whl",
    ]
    scratch = new_folder(tmp_path)
    log, written = repair(wheels, tmp_path, "-j", "4", env={"TMPDIR": scratch}, status=1)
    assert (log, written) == repair(wheels, tmp_path, "-j", "1", status=1)
    assert written == {} and os.listdir(scratch) == []
    assert re.findall(r"^Repairing (\w)", log, re.MULTILINE) == list("abce")
    assert re.search(r"b-1\.0.*`demo/noise`.*d-1\.0.*not a ZIP file.*gone\.whl", log, re.DOTALL)


@pytest.mark.parametrize(("jobs", "start"), [("1", "a output b output c"), ("4", "a b output")])
def test_it_reads_one_wheel_ahead_if_it_has_a_thread_for_that(jobs, start, chain, tmp_path):
    (tmp_path / "inputs").mkdir()
    wheels = [good_wheel(chain, tmp_path / "inputs", name) for name in "abc"]
    variables = {"LD_PRELOAD": elf.library(tmp_path / "tracer.so", TRACER), "TRACE": tmp_path / "trace"}
    repair(wheels, tmp_path, "-j", jobs, env=variables | ({} if jobs == "1" else {"WAIT_FOR": wheels[1]}))
    steps = [line.partition("-")[0] for line in (tmp_path / "trace").read_text().splitlines()]
    assert " ".join(steps).startswith(start)


def test_reading_ahead_leaves_a_small_scratch_disk_to_the_wheel_in_hand(tmp_path):
    """Of 60 MiB of noise, what memory does not hold must fit on the disk. The next wheel would keep 7 MiB there."""
    (tmp_path / "noise").write_bytes(random.Random(1).randbytes(60 << 20))
    source = f'asm(".section .rodata; .incbin \\"{tmp_path}/noise\\"; .text"); int large(void) {{ return 1; }}'
    large = elf.library(tmp_path / "system/liblarge.so", source)
    first = repairs.extension(tmp_path / "a.so", "int large(void); int value(void) { return large(); }", large)
    second = repairs.extension(tmp_path / "b.so", "const char zeros[7 << 20] = {1}; int value(void) { return 0; }")
    wheels = [make_wheel(tmp_path, {EXTENSION: ext}, name=ext.stem) for ext in (first, second)]
    scratch = new_folder(tmp_path)
    small_disk = ["bwrap", "--dev-bind", "/", "/", "--size", 36 << 20, "--tmpfs", scratch]
    command = [TRUEWHEEL, "repair", "-j2", "--ldpaths", large.parent, "-w", tmp_path / "out", *wheels]
    run(*small_disk, *command, env={"TMPDIR": scratch})
    assert len(os.listdir(tmp_path / "out")) == 2
