import shutil

from support.cmake_project import PACKAGE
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
