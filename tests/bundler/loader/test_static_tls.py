"""Thread-local data and indirect functions that a loader refuses. The real loaders judge each case."""

import pytest
from support import elf, musl
from support.declared import PORTABLE, VALUE, codes, findings
from support.repairs import EXTENSION, extension, wheel_with
from support.thread_local import INITIAL_EXEC, initial_exec
from support.tool import run
from support.wheels import make_wheel

BESIDE = elf.rpath("$ORIGIN")
LIBCS = pytest.mark.parametrize(("cc", "tag"), [("gcc", PORTABLE), (musl.CC, musl.TAG)], ids=["glibc", "musl"])
SIZES = pytest.mark.parametrize(
    ("size", "alignment", "loads"), [(1664, 1, True), (1728, 1, False), (8, 16, True), (8, 128, False)]
)
HAS_IFUNC = """
static int chosen(void) { return 42; }
static void* choose(void) { return chosen; }
static int indirect(void) __attribute__((ifunc("choose")));
int value(void) { return indirect(); }
"""


def wheel_of(*files, tag=PORTABLE):
    members = {f"demo/{path.name}": path for path in files}
    return make_wheel(files[0].parent, members, tag=tag, modes=dict.fromkeys(members, 0o755))


def is_opened(library, cc="gcc"):
    said = musl.load(library, cc=cc).stdout
    assert said == "42" or "TLS" in said
    return said == "42"


@SIZES
def test_glibcs_reserve(size, alignment, loads, tmp_path):
    wheel = wheel_with(tmp_path, initial_exec(size, alignment=alignment), tag=PORTABLE)
    assert (musl.load(tmp_path / "_ext.so", cc="gcc").stdout == "42") == loads
    assert codes(wheel) == (set() if loads else {"static-tls"})


@SIZES
def test_glibcs_reserve_on_aarch64(size, alignment, loads, tmp_path):
    source = initial_exec(size, alignment=alignment)
    wheel = wheel_with(tmp_path, source, cc=elf.AARCH64_CC, tag="py3-none-manylinux_2_36_aarch64")
    opener = elf.program(tmp_path / "load", musl.LOAD_AND_CALL, cc=elf.AARCH64_CC)
    said = run("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", opener, tmp_path / "_ext.so", status=None).stdout
    assert (said == "42") == loads
    assert codes(wheel) == (set() if loads else {"static-tls"})


def test_all_that_one_module_loads_shares_the_reserve(tmp_path):
    first, second = (elf.library(tmp_path / f"lib{name}.so", initial_exec(1000, name)) for name in ("one", "two"))
    alone = extension(tmp_path / "alone.so", initial_exec(8), first, BESIDE)
    assert is_opened(alone)
    assert codes(wheel_of(alone, first, second)) == set()

    both = extension(tmp_path / "_ext.so", initial_exec(8), first, second, BESIDE)
    assert not is_opened(both)
    (finding,) = findings(wheel_of(both, alone, first, second))
    assert (finding["code"], finding["member"]) == ("static-tls", EXTENSION)
    assert "8 bytes in itself, 1000 bytes in `demo/libone.so`, 1000 bytes in `demo/libtwo.so`" in finding["message"]


@LIBCS
@pytest.mark.parametrize("model", ["", INITIAL_EXEC], ids=["dynamic", "initial-exec"])
def test_the_block_is_that_of_the_file_that_defines_the_data(cc, tag, model, tmp_path):
    owner = elf.library(tmp_path / "libowner.so", "__thread int number = 42; __thread char more[4096];", cc=cc)
    source = f"extern __thread int number {model}; int value(void) {{ return number; }}"
    module = extension(tmp_path / "_ext.so", source, owner, BESIDE, cc=cc)
    assert is_opened(module, cc) == (not model)
    assert codes(wheel_of(module, owner, tag=tag)) == ({"static-tls"} if model else set())


def test_musl_has_no_reserve(tmp_path):
    library = elf.library(tmp_path / "libcore.so", initial_exec(1), cc=musl.CC)
    assert not is_opened(library, musl.CC)
    assert codes(wheel_of(library, tag=musl.TAG)) == {"static-tls"}


@LIBCS
def test_a_program_has_no_limit_and_its_plugin_shares_what_it_loaded(cc, tag, tmp_path):
    large = elf.library(tmp_path / "liblarge.so", initial_exec(4096, "large"), cc=cc)
    program = elf.program(tmp_path / "tool", musl.LOAD_AND_CALL, large, BESIDE, cc=cc)
    source = "int large(void); int value(void) { return large(); }"
    plugin = elf.library(tmp_path / "plugin.so", source, large, BESIDE, cc=cc)
    assert run(program, plugin).stdout == "42"
    assert codes(wheel_of(program, plugin, large, tag=tag)) == set()


@LIBCS
def test_a_library_that_replaces_libc_functions_is_preloaded(cc, tag, tmp_path):
    library = elf.library(tmp_path / "libpreload.so", initial_exec(4096, "rand"), cc=cc)
    program = elf.program(tmp_path / "tool", "int rand(void); int main(void) { return rand(); }", cc=cc)
    run(program, env={"LD_PRELOAD": library}, status=42)
    assert codes(wheel_of(library, extension(tmp_path / "_ext.so", VALUE, cc=cc), tag=tag)) == set()


@LIBCS
def test_only_glibc_has_indirect_functions(cc, tag, tmp_path):
    wheel = wheel_with(tmp_path, HAS_IFUNC, cc=cc, tag=tag)
    said = musl.load(tmp_path / "_ext.so", cc=cc).stdout
    assert "unsupported relocation" in said if cc == musl.CC else said == "42"
    assert codes(wheel) == ({"unloadable"} if cc == musl.CC else set())


def test_musl_does_not_see_an_exported_indirect_function(tmp_path):
    source = "int f(void) { return 42; } static void* pick(void) { return f; } int g(void);"
    source += 'asm(".globl g; .type g, @gnu_indirect_function; .set g, pick");'
    source += "void* keep = pick; int value(void) { return g(); }"
    wheel = wheel_with(tmp_path, source, cc=musl.CC, tag=musl.TAG)
    assert "g: symbol not found" in musl.load(tmp_path / "_ext.so").stdout
    assert codes(wheel) == {"unloadable"}


def test_a_static_program_resolves_its_own_indirect_functions(tmp_path):
    program = elf.program(tmp_path / "tool", HAS_IFUNC + "int main(void) { return value(); }", "-static-pie")
    run(program, status=42)
    assert codes(wheel_of(program, tag=musl.TAG)) == set()
