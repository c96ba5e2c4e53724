"""An import with no version, of a name that the tag's oldest glibc lacks."""

import pytest
from support import elf
from support.conda import conda
from support.declared import codes, findings
from support.repairs import EXTENSION, extension, platforms, refused, repair, wheel_with
from support.tool import run
from support.wheels import make_wheel

OLD_TAG = "py3-none-manylinux_2_17_x86_64"
BESIDE = elf.rpath("$ORIGIN")


def using(name, attribute=""):
    return f"extern char {name} {attribute}; void* used = &{name}; int value(void) {{ return 42; }}"


def unversioned(folder, name, attribute="", **options):
    """With no libc on its command line, the linker has no version to record."""
    return wheel_with(folder, using(name, attribute), "-nostdlib", "-fno-builtin", "-lgcc_s", **options)


@pytest.mark.parametrize(("name", "glibc"), [("getrandom", "2_26"), ("gettid", "2_31"), ("fstat", "2_34")])
def test_it_counts_as_its_version_would(name, glibc, tmp_path):
    wheel = unversioned(tmp_path, name, tag=OLD_TAG)
    (finding,) = findings(wheel)
    assert finding["code"] == "tag-unearned"
    assert f"`{name}` with no version" in finding["message"]
    refused(wheel, tmp_path, "--plat=manylinux_2_17", status=2, naming=[name])
    assert platforms(repair(wheel, tmp_path, "--plat=manylinux_2_36"))[0] == f"manylinux_{glibc}_x86_64"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["getrandom", "fstat", "expf32", "pthread_create", "dlopen", "memcpy", "exp"])
def test_glibc_2_17_agrees(name, tmp_path):
    (old,) = conda("sysroot_linux-64 ==2.17 h0157908_18").glob("*-conda-linux-gnu/sysroot/lib64")
    wheel = unversioned(tmp_path, name, tag=OLD_TAG)
    module = elf.library(tmp_path / "alone.so", using(name), "-nostdlib", "-fno-builtin")
    as_python = [old / name for name in ("libpthread.so.0", "libdl.so.2", "libm.so.6", "libc.so.6")]
    source = "void _exit(int); void _start(void) { _exit(0); }"
    program = elf.program(tmp_path / "tool", source, "-nostdlib", module, *as_python, "-Wl,--allow-shlib-undefined")
    started = run(old / "ld-linux-x86-64.so.2", "--library-path", f"{old}:{tmp_path}", program, status=None)
    assert started.returncode == 0 or f"undefined symbol: {name}" in started.stderr
    assert codes(wheel) == (set() if started.returncode == 0 else {"tag-unearned"})


@pytest.mark.parametrize("name", ["pthread_create", "dlopen", "memcpy", "exp"])
def test_an_old_name_with_a_newer_version_too_is_old(name, tmp_path):
    assert codes(unversioned(tmp_path, name, tag=OLD_TAG)) == set()


def test_a_weak_import_may_stay_unmet(tmp_path):
    assert codes(unversioned(tmp_path, "getrandom", "__attribute__((weak))", tag=OLD_TAG)) == set()


def test_the_wheel_or_a_library_that_was_not_read_may_supply_it(tmp_path):
    user = elf.library(tmp_path / "libuser.so", using("getrandom"), "-nostdlib")
    compat = elf.library(tmp_path / "libcompat.so", "char getrandom;", "-nostdlib")
    members = {EXTENSION: extension(tmp_path / "_ext.so", "", user, compat, BESIDE), "demo/libuser.so": user}
    assert codes(make_wheel(tmp_path, {**members, "demo/libcompat.so": compat}, tag=OLD_TAG)) == set()
    assert "tag-unearned" not in codes(make_wheel(tmp_path, members, tag=OLD_TAG), "--exclude=libcompat.so")
