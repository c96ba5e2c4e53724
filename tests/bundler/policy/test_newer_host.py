"""What `repair` and `show` say of a wheel from too new a machine, and the manual's way out."""

import os
import re
import sys

import pytest
from support import elf
from support.conda import conda
from support.declared import examples
from support.loaders import sandbox
from support.manylinux_root import add_python, old_system
from support.repairs import EXTENSION, auditwheel, bundled_stems, extension, platforms, refused, wheel_with
from support.tool import CACHE, PREFIX, run, truewheel
from support.wheels import make_wheel, only_wheel

PLAT = "--plat=manylinux_2_28_x86_64"
NEW_DLOPEN = "void* dlopen(const char*, int); int opens(void) { return !!dlopen(0, 1); }\n"
POINTERS = "static int n; int* pointers[] = {&n, &n, &n};\n"
RELR = "-Wl,-z,pack-relative-relocs"


def advice(wheel, folder):
    """The lines about the machine, which `repair` and `show` must agree on."""
    outputs = refused(wheel, folder, PLAT, status=2), truewheel("show", wheel).stdout
    of_repair, of_show = ([line.strip() for line in re.findall(r"Only the .*(?:\n  .*)*", text)] for text in outputs)
    assert of_repair == of_show
    return "".join(of_repair)


def line(text, start):
    return "".join(re.findall(rf"{start}.*", text))


@pytest.mark.parametrize(("own", "bundled"), [(True, False), (False, True), (True, True)])
def test_own_files_are_told_from_bundled_libraries(tmp_path, own, bundled):
    library = elf.library(tmp_path / "lib/libdep.so", NEW_DLOPEN if bundled else "int dep;")
    text = advice(wheel_with(tmp_path, NEW_DLOPEN if own else "", library, elf.rpath(library.parent)), tmp_path)
    assert text.startswith("Only the glibc of")
    assert re.findall("`(.*?)`", line(text, "Rebuild")) == [EXTENSION] * own
    assert re.findall("`(/.*?)`", line(text, "Take")) == [str(library)] * bundled
    assert "lacks" not in text


def test_libstdcxx_is_named(tmp_path):
    source = "void _ZSt28__throw_bad_array_new_lengthv(void); void f(void) { _ZSt28__throw_bad_array_new_lengthv(); }"
    text = advice(wheel_with(tmp_path, source, "-lstdc++"), tmp_path)
    assert text.startswith("Only the libstdc++ of") and "statically" in text


def test_a_function_that_the_old_glibc_lacks_is_told_from_a_new_version_of_an_old_one(tmp_path):
    source = (
        NEW_DLOPEN + '#include <sys/stat.h>\nint gettid(void); int f(struct stat* s) { return gettid() + stat("", s); }'
    )
    assert re.findall("`(.*?)`", line(advice(wheel_with(tmp_path, source), tmp_path), "lacks")) == ["gettid"]


def test_packed_relocations_of_a_bundled_library_are_the_machines(tmp_path):
    library = elf.library(tmp_path / "lib/libdep.so", NEW_DLOPEN + POINTERS, RELR)
    assert str(library) in advice(wheel_with(tmp_path, "", library, elf.rpath(library.parent)), tmp_path)


@pytest.mark.parametrize(
    ("source", "flags"),
    [
        ("long crc32_combine_gen(long); long f(void) { return crc32_combine_gen(1); }", ["-l:libz.so.1"]),
        ("", ["-Wl,-z,x86-64-v3"]),
        (POINTERS, [RELR]),
        ("extern int PyFPE_counter; int f(void) { return PyFPE_counter; }", []),
        ("void __libc_early_init(int); void f(void) { __libc_early_init(0); }", []),
    ],
    ids=["zlib", "processor", "packed relocations", "fpectl", "GLIBC_PRIVATE"],
)
def test_the_machine_is_not_blamed_when_something_else_is_in_the_way_too(tmp_path, source, flags):
    assert advice(wheel_with(tmp_path, NEW_DLOPEN + source, *flags), tmp_path) == ""


def test_nor_when_a_library_is_missing_or_the_tag_is_earned(tmp_path):
    wheel = wheel_with(tmp_path, NEW_DLOPEN, elf.library(tmp_path / "lib/libdep.so", "int dep;"))
    assert "Only the" not in refused(wheel, tmp_path, PLAT) + truewheel("show", wheel).stdout
    source = "long getrandom(void*, long, int); long f(void) { return getrandom(0, 0, 0); }"
    old = make_wheel(tmp_path / "old", {EXTENSION: extension(tmp_path / "old/_ext.so", source)})
    assert "Only the" not in truewheel("show", old).stdout


SETUP = """import setuptools
flags = ["-std=c++17", "-pthread"]
module = setuptools.Extension("demo", ["demo.cpp"], libraries=["yaml", "dl"], extra_compile_args=flags)
setuptools.setup(name="demo", version="1.0", py_modules=[], ext_modules=[module])
"""

SOURCE = """#include <Python.h>
#include <dlfcn.h>
#include <condition_variable>
#include <sstream>
#include <stdexcept>
#include <thread>
#include <vector>
extern "C" const char* yaml_get_version_string();

static PyObject* describe(PyObject*, PyObject* count) {
  std::vector<double> numbers;
  std::thread([&, n = PyLong_AsLong(count)] { for (long i = 0; i < n; ++i) numbers.push_back(i + 0.5); }).join();
  std::mutex mutex;
  std::unique_lock<std::mutex> lock(mutex);
  std::condition_variable().wait(lock, [&] { return !numbers.empty(); });  // GCC 12 gave this a new version.
  std::ostringstream text;
  text << yaml_get_version_string() << ' ' << numbers.back() << ' ' << !!dlopen(nullptr, RTLD_NOW);
  try {
    text << numbers.at(numbers.size());
  } catch (const std::out_of_range&) {
    text << " caught";
  }
  return PyUnicode_FromString(text.str().c_str());
}
static PyMethodDef methods[] = {{"describe", describe, METH_O, nullptr}, {}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "demo", nullptr, 0, methods};
PyMODINIT_FUNC PyInit_demo() { return PyModule_Create(&definition); }
"""


def cxx_project(folder):
    folder.mkdir()
    (folder / "setup.py").write_text(SETUP)
    (folder / "demo.cpp").write_text(SOURCE)
    return folder


def under_old_system(wheel, python, folder, first="", status=0):
    """Calls the module under glibc 2.28's loader and GCC 8's libstdc++, with nothing of this machine in sight."""
    root = old_system(folder / "root")
    interpreter = add_python(root, python)
    run(sys.executable, "-m", "zipfile", "--extract", wheel, folder / "site")
    command = sandbox(
        root, "--ro-bind", root / "opt", "/opt", "--ro-bind", folder / "site", "/site", "--chdir", "/site"
    )
    return run(*command, interpreter, "-c", f"{first}\nimport demo; print(demo.describe(3))", status=status)


@pytest.mark.slow
def test_debians_own_build_gets_the_advice_and_fails_on_the_old_system(tmp_path):
    project = cxx_project(tmp_path / "project")
    libraries = conda("yaml=0.2.5") / "lib"
    flags = {"LDFLAGS": f"-L{libraries} -Wl,-rpath,{libraries}"}
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", project, env=flags)
    wheel = only_wheel(project / "dist")
    assert advice(wheel, tmp_path).splitlines()[:2] == examples("guides/newer-host.md", "text")[0].splitlines()[:2]
    truewheel("repair", "-w", tmp_path / "out", wheel)
    assert "' not found" in under_old_system(only_wheel(tmp_path / "out"), "3.11", tmp_path, status=1).stderr


@pytest.mark.slow
@pytest.mark.parametrize("libstdcxx", ["static", "of GCC 8"])
def test_the_manuals_commands_earn_manylinux_2_28(tmp_path, libstdcxx):
    build, trial = examples("guides/newer-host.md", "sh")
    if libstdcxx != "static":
        build = re.sub(
            r"export LDFLAGS.*\n", "", re.sub(r"gxx_linux-64=\S+", "gxx_linux-64=8.5.0 libstdcxx-ng=8.5.0", build)
        )
    commands = build + trial
    project = cxx_project(tmp_path / "project")
    path = f"{PREFIX}/bin:{os.environ['PATH']}:{conda('micromamba=2.9.0')}/bin"
    variables = {"PATH": path, "MAMBA_ROOT_PREFIX": CACHE / "micromamba", "HOME": tmp_path}
    run("bash", "-ec", commands, cwd=project, env=variables)

    wheel = only_wheel(project / "wheelhouse")
    assert "manylinux_2_28_x86_64" in platforms(wheel)
    assert auditwheel("show", wheel).stdout.split('"')[1] in platforms(wheel)
    assert bundled_stems(wheel) == ["libyaml-0"]
    for name, first in [("alone", ""), ("second", "import ctypes; ctypes.CDLL('libstdc++.so.6', ctypes.RTLD_GLOBAL)")]:
        assert under_old_system(wheel, "3.12", tmp_path / name, first).stdout == "0.2.5 2.5 1 caught\n"
    (module,) = (tmp_path / "alone/site").glob("demo.*.so")
    entries = elf.dynamic(module)
    assert entries["RPATH"] + entries["RUNPATH"] == ["$ORIGIN/demo.libs"]
    assert ("libstdc++.so.6" in entries["NEEDED"]) == (libstdcxx != "static")
