"""An input that changes between being read and being copied is an error."""

import os
import shutil

import pytest
from support import elf, repairs
from support.gpu_sdks import write
from support.repairs import new_folder, repair
from support.tool import truewheel
from support.wheels import make_wheel

CHANGES = {
    "rewritten": 'dd if="$1.new" of="$1" conv=notrunc status=none',
    "rewritten with its old time": 'cp -p "$1.new" "$1"',
    "replaced": 'mv "$1.new" "$1"',
}
# Runs the command in HOOK when the tool first reads a file whose path has HOOK_AT in it.
HOOK = r"""
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
ssize_t pread64(int file, void* bytes, size_t count, off64_t offset) {
  static _Atomic int done;
  char link[32], path[4096] = "";
  sprintf(link, "/proc/self/fd/%d", file);
  if (readlink(link, path, sizeof path - 1) > 0 && strstr(path, getenv("HOOK_AT")) && !done++) {
    unsetenv("LD_PRELOAD");
    if (system(getenv("HOOK")) != 0) abort();
  }
  return ((__typeof__(&pread64))dlsym(RTLD_NEXT, "pread64"))(file, bytes, count, offset);
}
"""


@pytest.fixture(scope="module")
def hook(tmp_path_factory):
    library = elf.library(tmp_path_factory.mktemp("hook") / "hook.so", HOOK)

    def variables(script, path, at):
        shutil.copy2(path, f"{path}.new")
        return {"LD_PRELOAD": library, "HOOK_AT": at, "HOOK": f'set -- "{path}"; {script}'}

    return variables


def assert_noticed(path, *arguments, folder, env):
    output = new_folder(folder)
    result = truewheel(*arguments, "-w", output, env=env, status=1)
    assert f"`{path}` changed during the run" in result.stderr
    assert os.listdir(output) == []


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("which", ["wheel", "library", "file"])
def test_repair(which, change, hook, tmp_path):
    chain = repairs.chain(tmp_path)
    path = {"wheel": chain.wheel, "library": chain.leaf, "file": write(tmp_path / "data", "text")}[which]
    manifest = write(tmp_path / "truewheel.toml", '[[file]]\nsource = "data"\ndest = "demo/data"')
    variables = hook(CHANGES[change], path, at=".part")
    assert_noticed(path, "repair", "--manifest", manifest, chain.wheel, folder=tmp_path, env=variables)


def test_a_library_that_is_replaced_between_being_parsed_and_being_hashed(hook, tmp_path):
    chain = repairs.chain(tmp_path)
    variables = hook(CHANGES["replaced"], chain.mid, at=chain.leaf.name)
    assert_noticed(chain.mid, "repair", chain.wheel, folder=tmp_path, env=variables)


def test_edit_of_a_wheel_that_changes_while_a_later_one_is_read(hook, tmp_path):
    first, second = make_wheel(tmp_path, {}), make_wheel(tmp_path, {}, name="later")
    variables = hook(CHANGES["rewritten"], first, at=second.name)
    assert_noticed(first, "edit", "--local-version", "x", first, second, folder=tmp_path, env=variables)


def test_inject_of_a_library_behind_a_link(hook, tmp_path):
    chain = repairs.chain(tmp_path)
    variables = hook(CHANGES["replaced"], chain.leaf, at=chain.wheel.name)
    arguments = ["inject", chain.wheel, "--library", chain.system / "libleaf.so.2", "--dest", "demo"]
    assert_noticed(chain.leaf, *arguments, folder=tmp_path, env=variables)


@pytest.mark.parametrize("command", ["check", "show", "diff"])
def test_commands_that_only_read(command, hook, job, tmp_path):
    wheel = shutil.copy(job.result, tmp_path)
    variables = hook(CHANGES["replaced"], wheel, at=job.result.name)
    result = truewheel(command, wheel, *([job.result] if command == "diff" else []), env=variables, status=1)
    assert "changed during the run" in result.stdout + result.stderr


@pytest.mark.parametrize("script", ['ln "$1" "$1.link"', 'chmod go-r "$1"'])
def test_a_new_link_or_mode_is_no_change(script, hook, tmp_path):
    chain = repairs.chain(tmp_path)
    before, undisturbed = chain.leaf.stat(), repair(chain.wheel, tmp_path)
    repaired = repair(chain.wheel, tmp_path, env=hook(script, chain.leaf, at=".part"))
    assert chain.leaf.stat().st_ctime_ns != before.st_ctime_ns
    assert repaired.read_bytes() == undisturbed.read_bytes()
