import itertools
import shutil

import tomllib
from support.cmake_project import PACKAGE
from support.gpu_sdks import stand_in_library
from support.tool import TRUEWHEEL

TARGETS = "add_library(ext MODULE ext.c)\nadd_library(parts STATIC ext.c)\n"
MISTAKES = {
    "find_cuda(REQIRED)": "truewheel_find_cuda: unknown arguments: REQIRED",
    "find_cuda(COMPONENTS cublass)": "unknown component `cublass`; did you mean `cublas`?",
    "find_cuda(VERSION twelve)": "must be a major such as `12`",
    "find_cuda(VERSION)": "VERSION needs a value",
    "find_rocm(hip)": "truewheel_find_rocm: unknown arguments: hip",
    "declare_library(x)": "SONAME is required",
    "declare_library(SONAME libz.so.1)": "the first argument must be a name",
    "declare_library(x SONAME libz.so.1 ALIASES libz.so OPTINAL)": "unknown arguments: OPTINAL",
    "declare_library(x SONAME /lib/libz.so.1)": "give a folder with SEARCH",
    "declare_file(SOURCE ext.c DEST x)": "unknown arguments: DEST x",
    "declare_file(SOURCE ext.c DESTINATION ../x)": "must be a relative path inside the wheel",
    "declare_file(SOURCE ext.c DESTINATION pkg/)": "must end in the new name",
    "declare_file(SOURCE ext.c DESTINATION x)\ntruewheel_declare_file(SOURCE . DESTINATION x)": "declared differently",
    "declare_sibling(torch DIRECTORY torch/lib)": "LIBRARIES is required",
    "install_rpath(ext DESTINATION pkg extra)": "unknown arguments: extra",
    "install_rpath(ext DESTINATION /pkg)": "must be a relative path inside the wheel",
    "install_rpath(nothing DESTINATION pkg)": "`nothing` is not a target",
    "prioritize_text(TARGETS parts SYMBOLS ext.c)": "`parts` is not a shared library, module or executable",
    "prioritize_text(TARGETS ext SYMBOLS gone.txt)": "gone.txt",
    "prioritize_text(TARGETS ext SYMBOLS ext.c)": "line 1: `int x;` is not a symbol",
    "prioritize_text(TARGETS ext SYMBOLS hot.txt FAST)": "unknown arguments: FAST",
    "write_manifest(a.toml b.toml)": "unknown arguments: b.toml",
    "write_manifest(PROFIL)": "unknown arguments: PROFIL",
}


def test_mistakes_stop_the_configure(project):
    project.write("", {"ext.c": "int x;"}).configure()
    for call, message in MISTAKES.items():
        assert message in project.write(f"{TARGETS}truewheel_{call}").fails(), call


def test_the_package_is_relocatable_and_runs_its_own_executable(project, tmp_path):
    prefix = tmp_path / "moved here"
    shutil.copytree(PACKAGE, prefix / "share/cmake/TrueWheel")
    project.write('message(STATUS "<${TrueWheel_EXECUTABLE}>")', languages="NONE")
    options = {"TrueWheel_DIR": "", "CMAKE_PREFIX_PATH": prefix}
    assert "bin/truewheel is missing" in project.fails(**options)
    (prefix / "bin").mkdir()
    (prefix / "bin/truewheel").symlink_to(TRUEWHEEL)
    assert f"<{prefix}/bin/truewheel>" in project.configure(**options)


def test_text_that_a_list_cannot_hold_is_refused_by_name(project):
    project.write("", {"ext.c": "int x;"}).configure()
    calls = [
        "truewheel_declare_library(x SONAME libz.so.1 SEARCH {} /usr/lib)",
        "truewheel_declare_library(x SONAME libz.so.1 ALIASES a OPTIONAL ALIASES {} b)",
        "set(CMAKE_LIBRARY_PATH {})\ntruewheel_declare_library(x SONAME libz.so.1)",
        "set(CMAKE_SYSROOT {})\ntruewheel_declare_file(SOURCE ext.c DESTINATION x)",
        "truewheel_declare_file(SOURCE ext.c DESTINATION x GPU_ARCHS {} gfx942)",
        "truewheel_declare_sibling(torch DIRECTORY {} LIBRARIES libc10.so)",
        "truewheel_declare_sibling(torch DIRECTORY lib LIBRARIES {} libc10.so)",
        "truewheel_install_rpath(ext DESTINATION pkg DIRECTORIES {} lib)",
        "truewheel_prioritize_text(TARGETS ext SYMBOLS {})",
        "truewheel_write_manifest(EXCLUDE {} libmpi.so.40)",
        "set(TRUEWHEEL_SITE_PACKAGES {})\ntruewheel_find_rocm()",
    ]
    for call, text in zip(calls, itertools.cycle(["v[1", "v]1", "v\\"])):
        assert f"{text}` cannot be held" in project.write(TARGETS + call.format(f"[=[{text}]=]")).fails(), call


def test_brackets_that_do_no_harm_are_accepted(project, tmp_path):
    stand_in_library(tmp_path / "v[1]/lib/libdemo.so.1")
    body = """
        truewheel_declare_library(demo SONAME libdemo.so.1 NEEDED_BY "pkg/[ab]*;pkg/c*")
        truewheel_declare_file(SOURCE "v[1" DESTINATION "pkg/v]1")
        truewheel_write_manifest()"""
    project.write(body, {"v[1": "text"}).configure(env={"CMAKE_PREFIX_PATH": f"/no/v[1:{tmp_path}/v[1]"})
    (library,) = tomllib.loads((project.binary / "truewheel.toml").read_text())["library"]
    assert (library["search"], library["needed-by"]) == ([f"{tmp_path}/v[1]/lib"], ["pkg/[ab]*", "pkg/c*"])
    assert (project.install() / "pkg/v]1").read_text() == "text"
