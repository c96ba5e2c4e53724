"""On odd search paths, `check` gives the real loader's verdict, and a repair makes the wheel load."""

import pytest
from support import elf, musl
from support.declared import PORTABLE, codes, findings
from support.install import install
from support.repairs import EXTENSION, extension, refused, repair
from support.wheels import make_wheel

LIBCS = {"glibc": ("gcc", PORTABLE), "musl": (musl.CC, musl.TAG)}
CALLS_LEAF = "int leaf(void); int value(void) { return leaf(); }"
LEAF = "int leaf(void) { return 42; }"
SCRIPT = "/* A linker script, which is long enough to be taken for an ELF header. */ INPUT(libleaf.so.1)"
# The search path, the library's folder, and other members.
CASES = {
    "through a missing folder": ("$ORIGIN/build/../lib", "demo/lib", {}),
    "through a folder that is there": ("$ORIGIN/data/../lib", "demo/lib", {"demo/data/table": ""}),
    "through a missing package": ("$ORIGIN/../gone/../demo/lib", "demo/lib", {}),
    "idle slashes": ("/$ORIGIN//./lib/", "demo/lib", {}),
    "a dot after the token": ("$ORIGIN.libs", "demo.libs", {}),
    "a name after the token": ("$ORIGIN_libs", "demo_libs", {}),
    "another token beside it": ("$ORIGIN/lib:$ORIGIN/../$LIB", "demo/lib", {}),
    "an unknown token beside it": ("$ORIGIN/lib:$HOME/lib", "demo/lib", {}),
    "a line break": ("$ORIGIN/none\n$ORIGIN/lib", "demo/lib", {}),
    "text of that name first": ("$ORIGIN:$ORIGIN/lib", "demo/lib", {"demo/libleaf.so": SCRIPT}),
    "a folder of that name first": ("$ORIGIN:$ORIGIN/lib", "demo/lib", {"demo/libleaf.so/notes": ""}),
    "text of that name later": ("$ORIGIN/lib:$ORIGIN", "demo/lib", {"demo/libleaf.so": SCRIPT}),
}


def loads(wheel, folder, compiler):
    platform = "x86_64-unknown-linux-musl" if compiler == musl.CC else None
    return musl.load(install(wheel, folder, platform=platform) / EXTENSION, cc=compiler).stdout == "42"


def assert_judged_and_mended(wheel, folder, compiler):
    errors = [found for found in findings(wheel) if found["severity"] == "error"]
    assert (errors == []) == loads(wheel, folder / "before", compiler)
    repaired = repair(wheel, folder)
    assert loads(repaired, folder / "after", compiler)
    assert codes(repaired) == set()


@pytest.mark.parametrize("libc", LIBCS)
@pytest.mark.parametrize("case", CASES)
def test_a_search_path(case, libc, tmp_path):
    (compiler, tag), (path, folder, more) = LIBCS[libc], CASES[case]
    leaf = elf.library(tmp_path / "libleaf.so", LEAF, cc=compiler)
    module = extension(tmp_path / "_ext.so", CALLS_LEAF, leaf, elf.rpath(path), cc=compiler)
    wheel = make_wheel(tmp_path, {EXTENSION: module, f"{folder}/libleaf.so": leaf, **more}, tag=tag)
    assert_judged_and_mended(wheel, tmp_path, compiler)


@pytest.mark.parametrize("libc", LIBCS)
def test_a_token_in_a_needed_name(libc, tmp_path):
    compiler, tag = LIBCS[libc]
    leaf = elf.library(tmp_path / "libleaf.so", LEAF, soname="$ORIGIN/libleaf.so", cc=compiler)
    module = extension(tmp_path / "_ext.so", CALLS_LEAF, leaf, cc=compiler)
    assert_judged_and_mended(
        make_wheel(tmp_path, {EXTENSION: module, "demo/libleaf.so": leaf}, tag=tag), tmp_path, compiler
    )


def test_a_file_that_shuns_the_systems_folders_and_needs_them(tmp_path):
    source = "int zlibCompileFlags(void); int value(void) { return zlibCompileFlags(), 42; }"
    module = extension(tmp_path / "_ext.so", source, "-l:libz.so.1", "-Wl,-z,nodefaultlib")
    assert_judged_and_mended(make_wheel(tmp_path, {EXTENSION: module}, tag=PORTABLE), tmp_path, "gcc")


def test_a_token_that_only_glibc_2_28_expands_is_respelt(tmp_path):
    leaf = elf.library(tmp_path / "libleaf.so", LEAF)
    module = extension(tmp_path / "_ext.so", CALLS_LEAF, leaf, elf.rpath("$ORIGIN.libs"))
    wheel = make_wheel(
        tmp_path, {EXTENSION: module, "demo.libs/libleaf.so": leaf}, tag="py3-none-manylinux_2_17_x86_64"
    )
    assert codes(wheel) == {"tag-unearned"}
    site = install(repair(wheel, tmp_path, "--plat=manylinux_2_17"), tmp_path / "site")
    assert elf.dynamic(site / EXTENSION)["RUNPATH"] == ["${ORIGIN}.libs"]


def test_a_folder_whose_name_is_a_token_is_refused(tmp_path):
    leaf = elf.library(tmp_path / "libleaf.so", LEAF)
    module = extension(tmp_path / "_ext.so", CALLS_LEAF, leaf, elf.rpath("$ORIGIN/$LIB"))
    refused(make_wheel(tmp_path, {EXTENSION: module, "demo/$LIB/libleaf.so": leaf}), tmp_path, naming=["token"])


def test_a_name_that_musl_reserves(tmp_path):
    library = elf.library(tmp_path / "build/libutil.so", LEAF, cc=musl.CC)
    module = extension(tmp_path / "_ext.so", CALLS_LEAF, library, elf.rpath(f"$ORIGIN:{library.parent}"), cc=musl.CC)
    shipped = repair(make_wheel(tmp_path, {EXTENSION: module, "demo/libutil.so": library}), tmp_path)
    assert not loads(shipped, tmp_path / "shipped", musl.CC)
    assert codes(shipped) == {"unloadable", "symbol-missing"}
    assert loads(repair(make_wheel(tmp_path, {EXTENSION: module}), tmp_path), tmp_path / "bundled", musl.CC)


def test_musl_supplies_its_reserved_names(tmp_path):
    stub = elf.library(tmp_path / "libpthread.so.0", "", cc=musl.CC)
    module = extension(tmp_path / "_ext.so", "int value(void) { return 42; }", stub, cc=musl.CC)
    assert_judged_and_mended(make_wheel(tmp_path, {EXTENSION: module}, tag=musl.TAG), tmp_path, musl.CC)
