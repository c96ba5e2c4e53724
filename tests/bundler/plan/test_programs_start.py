"""A wheel's programs start on the user's machine as they did before the repair, or get a finding."""

import os
import zipfile

import pytest
from support import elf, musl
from support.declared import PORTABLE, VALUE, codes, findings
from support.install import call, install
from support.repairs import EXTENSION, extension, repair
from support.tool import run

MAIN = "int main(void) { return 42; }"
SCRIPT = "demo-1.0.data/scripts/tool"
REPORTS_ITS_START = """
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
int main(void) {
  printf("%d %d ", signal(SIGPIPE, SIG_DFL) == SIG_DFL, signal(SIGXFSZ, SIG_DFL) == SIG_DFL);
  printf("%s", getenv("LC_CTYPE") ?: "unset");
}"""


def test_the_launcher_hands_on_nothing_of_pythons(build):
    program = elf.program(build.folder / "tool", REPORTS_ITS_START, build.leaf(), build.search)
    site = build.ship(build.wheel({SCRIPT: program}))
    c_locale = {"PYTHONPATH": site, "LANG": "C", "LC_ALL": None, "LC_CTYPE": None}
    assert run(site / "bin/tool", env=c_locale).stdout == "1 1 unset"


@pytest.mark.parametrize("member", ["demo/bin/tool.sopt", SCRIPT])
def test_a_program_without_the_right_to_execute_gets_it(member, build):
    wheel = build.wheel({member: elf.program(build.folder / "tool", MAIN)}, modes={member: 0o644}, tag=PORTABLE)
    assert codes(wheel) == {"program-not-executable"}
    site = install(repair(wheel, build.folder), build.folder / "site", "pip")
    run(site / member.replace("demo-1.0.data/scripts", "bin"), status=42)


def test_pip_ignores_a_mode_that_has_no_file_type(build):
    typed = build.wheel({"demo/tool": elf.program(build.folder / "tool", MAIN)}, tag=PORTABLE)
    wheel = build.folder / typed.name
    with zipfile.ZipFile(typed) as old, zipfile.ZipFile(wheel, "w") as new:
        for entry in old.infolist():
            entry.external_attr = 0o755 << 16
            new.writestr(entry, old.read(entry))
    assert not os.access(install(wheel, build.folder / "before", "pip") / "demo/tool", os.X_OK)
    assert codes(wheel) == {"program-not-executable"}
    run(install(repair(wheel, build.folder), build.folder / "after", "pip") / "demo/tool", status=42)


@pytest.mark.parametrize(
    ("member", "compiler", "flags", "expected"),
    [
        ("demo/tool", "gcc", ["-Wl,--dynamic-linker=/opt/toolchain/lib/ld-linux-x86-64.so.2"], "program-unstartable"),
        ("demo/tool", "gcc", ["-Wl,--dynamic-linker=/lib64/ld-lsb-x86-64.so.3"], "program-unportable"),
        ("demo/tool", musl.CC, [], "program-unportable"),
        ("demo/musl/tool", musl.CC, [], "program-foreign"),
        ("demo/tool", musl.CC, ["-static"], None),
        ("demo/tool", elf.AARCH64_CC, [], "program-foreign"),
        (SCRIPT, elf.AARCH64_CC, [], "program-unstartable"),
        (SCRIPT, musl.CC, [], "program-unstartable"),
    ],
)
def test_a_program_for_another_system_is_reported_and_the_wheel_is_written(member, compiler, flags, expected, build):
    program = elf.program(build.folder / "tool", MAIN, *flags, cc=compiler)
    wheel = build.wheel({EXTENSION: extension(build.folder / "_ext.so", VALUE), member: program})
    assert (member in build.warnings(wheel)) == (expected is not None)
    assert [found["code"] for found in findings(repair(wheel, build.folder))] == [expected] * (expected is not None)


@pytest.mark.parametrize(
    ("text", "mode", "expected"),
    [
        ("#!python\r\n", 0o755, set()),
        ("#! /usr/bin/env bash\n", 0o755, set()),
        ("source me\n", 0o644, set()),
        ("#!/bin/sh\n", 0o644, {"program-not-executable"}),
        ("#!/bin/sh\r\n", 0o755, {"program-unportable"}),
        ("#!/opt/python/cp312-cp312/bin/python\n", 0o755, {"program-unportable"}),
    ],
)
def test_a_script(text, mode, expected, build):
    assert codes(build.wheel({SCRIPT: text}, modes={SCRIPT: mode}, tag="py3-none-any")) == expected


def test_installers_give_no_interpreter_to_a_script_in_the_data_folder(build):
    member = "demo-1.0.data/data/bin/tool"
    assert codes(build.wheel({member: "#!python\n"}, modes={member: 0o755}, tag="py3-none-any")) == {
        "program-unportable"
    }


def test_a_moved_program_may_miss_its_data(build):
    program = elf.program(build.folder / "tool", MAIN, build.leaf(), build.search)
    assert ".data/data" in build.warnings(build.wheel({SCRIPT: program, "demo-1.0.data/data/share/table": ""}))


@pytest.fixture
def python(tmp_path):
    """A stand-in for a shared libpython."""
    source = "int Py_IsInitialized(void) { return 0; } void Py_Initialize(void) {} void Py_Finalize(void) {}"
    return elf.library(tmp_path / "python/libpython3.99.so.1.0", source)


def test_a_program_takes_over_the_libpython_that_a_shared_library_loses(python, build):
    core = build.library(
        "libcore.so", "int Py_IsInitialized(void); int core(void) { return Py_IsInitialized(), 42; }", python
    )
    flags = [core, build.search, f"-Wl,-rpath-link,{python.parent}"]
    server = elf.program(build.folder / "server", "int core(void); int main(void) { return core(); }", *flags)
    site = build.ship(build.wheel({EXTENSION: build.extension("core", core, build.search), "demo/server": server}))
    assert call(site / EXTENSION) == 42
    run(site / "demo/server", env={"LD_LIBRARY_PATH": python.parent}, status=42)
    assert repair(build.repaired, build.folder).read_bytes() == build.repaired.read_bytes()


def test_a_library_that_only_makes_sure_that_python_runs_loses_libpython(python, build):
    source = "void Py_Initialize(void); int value(void) { return Py_Initialize(), 42; }"
    site = build.ship(build.wheel({"demo/core.so": elf.library(build.folder / "core.so", source, python)}))
    assert call(site / "demo/core.so") == 42


def test_a_plugin_that_runs_python_in_another_program_keeps_libpython(python, build):
    source = (
        "void Py_Initialize(void), Py_Finalize(void); int value(void) { return Py_Initialize(), Py_Finalize(), 42; }"
    )
    plugin = elf.library(build.folder / "plugin.so", source, python)
    site = build.ship(build.wheel({"demo/plugin.so": plugin}))
    assert musl.load(site / "demo/plugin.so", cc="gcc", env={"LD_LIBRARY_PATH": python.parent}).stdout == "42"
    assert codes(build.repaired) == {"libpython-program"}
