"""`sdk hot-symbols` on what perf and py-spy really write."""

import os
import shutil
import sys
from types import SimpleNamespace

import pytest
from support import elf
from support.cache import environment
from support.cmake_project import CMAKE_VERSIONS, Project
from support.declared import examples
from support.profiles import SOURCE, assert_lists_the_busy_functions, busy_library, hot_symbols, record
from support.tool import PREFIX, run, truewheel


@pytest.fixture(scope="module")
def busy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a (busy) folder")
    library = busy_library(folder / "libbusy.so")
    program = elf.program(folder / "dd 1", "void work(int, ...); int main() { work(1); }", library)
    return SimpleNamespace(
        library=library,
        program=program,
        plain=record(folder / "-$(plain); 'data", program),
        calls=record(folder / "calls", program, options=["-g"]),
        dwarf=record(folder / "dwarf", program, options=["--call-graph=dwarf,1024", "-F", "2000"]),
    )


def script(profile, *options):
    return run("perf", "script", "-i", profile, *options).stdout


def test_perf_data_gives_the_exact_symbols_and_a_summary(busy):
    command = ["sdk", "hot-symbols", "--library", busy.library, "--", busy.plain.name]
    result = truewheel(*command, cwd=busy.plain.parent)
    symbols = result.stdout.split()
    assert_lists_the_busy_functions(symbols, busy.library)
    assert symbols[0] == "_ZN2ns7hottestEi" and "_ZN2ns7hottestEd" not in symbols
    lines = script(busy.plain).splitlines()
    assert f"{sum('libbusy.so' in line for line in lines)} of {len(lines)} samples" in result.stderr
    assert truewheel(*command, cwd=busy.plain.parent).stdout == result.stdout


@pytest.mark.parametrize("kind", ["plain", "calls"])
@pytest.mark.parametrize(
    "options",
    [
        "--header --show-mmap-events --show-task-events",
        "-F ip,sym",
        "-F comm,tid,ip,sym,dso",
        "-F comm,tid,period,ip,sym",
        "-F comm,tid,event,ip,sym,symoff",
        "-F +pid,+misc,+insn",
        "-F +srcline",
    ],
)
def test_every_choice_of_fields_gives_the_list_of_perf_data(busy, kind, options):
    profile = getattr(busy, kind)
    mangled = hot_symbols(busy.library, "-", input=script(profile, "--no-demangle", *options.split()))
    assert mangled == hot_symbols(busy.library, profile)
    demangled = hot_symbols(busy.library, "-", input=script(profile, *options.split()))
    assert demangled[0] == "_ZN2ns7hottestEd"  # perf prints no parameters, so the overloads go together.
    assert demangled[1:] == mangled


def test_parameters_tell_overloads_apart(busy):
    text = run("c++filt", input=script(busy.plain, "--no-demangle")).stdout
    assert hot_symbols(busy.library, "-", input=text) == hot_symbols(busy.library, busy.plain)


def test_inlined_frames_and_the_clones_that_perf_takes_for_them(busy):
    text = script(busy.dwarf)
    assert_lists_the_busy_functions(hot_symbols(busy.library, "-", input=text), busy.library)


def test_the_caller_follows_the_hottest_function(busy):
    assert hot_symbols(busy.library, busy.calls, "--cover", "10%") == ["_ZN2ns7hottestEi", "work"]
    assert hot_symbols(busy.library, busy.plain, "--cover", "10%") == ["_ZN2ns7hottestEi"]


def test_perfs_own_folded_stacks(busy):
    folded = script(busy.calls, "-s", "/usr/lib/perf-core/scripts/python/stackcollapse.py")
    assert hot_symbols(busy.library, "-", input=folded)[1:] == hot_symbols(busy.library, busy.calls)


@pytest.mark.parametrize("has_debug_information", [False, True])
def test_py_spy(busy, tmp_path, has_debug_information):
    library = shutil.copy(busy.library, tmp_path)
    if not has_debug_information:
        run("strip", "--strip-debug", library)
    code = f"import ctypes\ndef idle(): [ctypes.CDLL({library!r}).work(1) for _ in range(40)]\nidle()"
    spy = [environment("py-spy==0.4.4") / "bin/py-spy", "record", "--native", "--format=raw", "--rate=400"]
    run(*spy, "-o", tmp_path / "stacks", "--", sys.executable, "-Sc", code, status=None)
    # Debug information calls a lambda `operator()`, and no more.
    unnamed = ["UliE"] if has_debug_information else []
    assert_lists_the_busy_functions(hot_symbols(library, tmp_path / "stacks"), library, but=unnamed)


def test_a_profile_of_x86_64_orders_an_aarch64_build(busy, tmp_path):
    arm = busy_library(tmp_path / "libbusy.so", "aarch64-linux-gnu-g++")
    symbols = hot_symbols(arm, busy.calls)
    assert_lists_the_busy_functions(symbols, arm)
    assert "_ZN2ns5printESt9__va_list" in symbols  # It is `P13__va_list_tag` in the profile.
    body = "add_library(busy SHARED b.cpp)\ntruewheel_prioritize_text(TARGETS busy SYMBOLS hot.txt MIN_PLACED 100%)"
    project = Project(tmp_path, CMAKE_VERSIONS[0])
    project.write(body, {"b.cpp": SOURCE, "hot.txt": "\n".join(symbols)}, languages="CXX")
    project.configure(project.for_aarch64(), CMAKE_CXX_FLAGS="-O2")
    project.build()
    by_address = run("nm", "-n", project.binary / "libbusy.so").stdout.split()
    assert [word for word in by_address if word in symbols] == symbols


def test_a_debug_file_serves_and_a_stripped_library_is_named(busy, tmp_path):
    run("objcopy", "--only-keep-debug", busy.library, tmp_path / "libbusy.so.debug")
    assert hot_symbols(tmp_path / "libbusy.so.debug", busy.plain) == hot_symbols(busy.library, busy.plain)
    run("strip", busy.library, "-o", tmp_path / "libbusy.so")
    result = truewheel("sdk", "hot-symbols", busy.plain, "--library", tmp_path / "libbusy.so")
    assert "is stripped" in result.stderr and "7hottestEi" in result.stdout and "hidden" not in result.stdout


def test_a_library_that_perf_cannot_name_functions_of(busy, tmp_path):
    library = shutil.copy(busy.library, tmp_path)
    profile = record(tmp_path / "data", elf.program(tmp_path / "p", "void work(); int main() { work(1); }", library))
    os.remove(library)
    error = truewheel("sdk", "hot-symbols", profile, "--library", busy.library, status=1).stderr
    assert "leave it in place" in error


def test_perf_reads_a_profile_of_an_earlier_link_from_its_cache(busy, tmp_path):
    library = shutil.copy(busy.library, tmp_path)
    program = elf.program(tmp_path / "p", "void work(); int main() { work(1); }", library)
    run("perf", "record", "-e", "cpu-clock:u", "-o", tmp_path / "data", program, env={"HOME": tmp_path})
    os.remove(library)
    elf.library(library, "void work(void) {}")
    symbols = hot_symbols(busy.library, tmp_path / "data", env={"HOME": tmp_path})
    assert_lists_the_busy_functions(symbols, busy.library)


def test_without_perf_or_with_damaged_data(busy, tmp_path):
    command = ["sdk", "hot-symbols", "--library", busy.library]
    assert "`perf`, which is not on PATH" in truewheel(*command, busy.plain, env={"PATH": tmp_path}, status=1).stderr
    (tmp_path / "cut").write_bytes(busy.plain.read_bytes()[:50])
    assert "`perf script` exited with status 255" in truewheel(*command, tmp_path / "cut", status=1).stderr


def test_the_manuals_commands(busy, tmp_path):
    (tmp_path / "build").mkdir()
    shutil.copy(busy.library, tmp_path / "build/libext.so")
    (tmp_path / "workload.py").write_text("import ctypes; ctypes.CDLL('build/libext.so').work(1)")
    path = os.pathsep.join([str(PREFIX / "bin"), os.path.dirname(sys.executable), os.environ["PATH"]])
    commands = "".join(examples("reference/prioritized-text.md", "sh"))
    run("sh", "-ec", commands, cwd=tmp_path, env={"PATH": path, "HOME": tmp_path})
    assert_lists_the_busy_functions((tmp_path / "hot.txt").read_text().split(), busy.library)
