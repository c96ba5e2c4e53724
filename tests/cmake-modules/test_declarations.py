import os

import tomllib
from support.elf import AARCH64_CC, dynamic, program
from support.gpu_sdks import stand_in_library, write
from support.tool import run


def manifest_of(project):
    return tomllib.loads((project.binary / "truewheel.toml").read_text())


def test_declarations_give_a_target_an_install_and_a_manifest(project, tmp_path):
    vendor = tmp_path / "vendor é"
    stand_in_library(vendor / "lib/libdemo.so.1", value=7)
    write(vendor / "include/demo.h", "int demo_value(void);")
    project.write(
        """
        truewheel_write_manifest(LIB_DIR pkg/lib KEEP_NAMES EXCLUDE libmpi.so.40 OPTIONAL_MEMBERS "pkg/_mpi*")
        add_subdirectory(sub)
        truewheel_declare_library(gone SONAME libgone.so.1 OPTIONAL)
        truewheel_declare_file(SOURCE tool.sh DESTINATION pkg/bin/tool EXECUTABLE)
        truewheel_declare_file(SOURCE data DESTINATION pkg/data/)
        truewheel_declare_file(SOURCE data DESTINATION pkg/kernels GPU_ARCHS gfx90a gfx942)
        truewheel_declare_sibling(torch DIRECTORY torch/lib/ LIBRARIES libc10.so)
        add_executable(main main.c)
        target_link_libraries(main PRIVATE TrueWheel::demo)
        install(TARGETS main DESTINATION pkg/bin)
        truewheel_install_rpath(main DESTINATION pkg/bin DIRECTORIES pkg/lib pkg/bin .)
        """,
        {
            "sub/CMakeLists.txt": "truewheel_declare_library(demo SONAME libdemo.so.1 ALIASES libdemo.so HEADER demo.h"
            ' NEEDED_BY "pkg/*.so")',
            "main.c": "#include <demo.h>\nint main(void) { return demo_value(); }",
            "tool.sh": "#!/bin/sh\n",
            "data/a/table.txt": "1",
        },
    )
    assert "`libgone.so.1` was not found" in project.configure(CMAKE_PREFIX_PATH=vendor)
    project.build()
    run(project.binary / "main", status=7)
    prefix = project.install()
    assert os.access(prefix / "pkg/bin/tool", os.X_OK)
    assert (prefix / "pkg/data/a/table.txt").read_text() == "1"
    assert not (prefix / "pkg/kernels").exists()
    assert dynamic(prefix / "pkg/bin/main")["RPATH"] == ["$ORIGIN/../lib:$ORIGIN:$ORIGIN/../..:$ORIGIN/../../torch/lib"]
    assert manifest_of(project) == {
        "lib-dir": "pkg/lib",
        "rename": False,
        "optional-members": ["pkg/_mpi*"],
        "exclude": ["libmpi.so.40"],
        "library": [
            {"name": "libdemo.so.1", "aliases": ["libdemo.so"], "needed-by": ["pkg/*.so"], "search": [f"{vendor}/lib"]},
            {"name": "libgone.so.1", "optional": True},
        ],
        "file": [
            {"source": f"{project.source}/tool.sh", "dest": "pkg/bin/tool", "executable": True},
            {"source": f"{project.source}/data", "dest": "pkg/data"},
            {"source": f"{project.source}/data", "dest": "pkg/kernels", "gpu-archs": "gfx90a;gfx942"},
        ],
        "sibling": [{"distribution": "torch", "dir": "torch/lib", "libraries": ["libc10.so"]}],
    }


def test_what_is_missing_stops_the_configure(project, tmp_path):
    stand_in_library(tmp_path / "libdemo.so.1")
    for call, message in {
        f"library(x SONAME libgone.so.1 SEARCH {tmp_path})": f"not found for x86_64. Searched: {tmp_path} ",
        f"library(x SONAME libdemo.so.1 SEARCH {tmp_path} HEADER gone.h)": "is there, but `gone.h` is not",
        "file(SOURCE gone DESTINATION pkg/gone)": f"`{project.source}/gone` was not found",
    }.items():
        assert message in project.write(f"truewheel_declare_{call}").fails()


def test_the_wrong_architecture_stops_the_configure(project, tmp_path):
    stand_in_library(tmp_path / "arm/libdemo.so.1", cc=AARCH64_CC)
    for call in (
        f"library(x SONAME libdemo.so.1 SEARCH {tmp_path}/arm)",
        f"file(SOURCE {tmp_path}/arm/libdemo.so.1 DESTINATION pkg/x)",
        f"file(SOURCE {tmp_path}/arm DESTINATION pkg/x)",
    ):
        assert "built for aarch64, not x86_64" in project.write(f"truewheel_declare_{call}", languages="NONE").fails()


def test_a_sysroot_stands_in_for_the_machine(project, tmp_path):
    root = tmp_path / "sys root"
    stand_in_library(root / "usr/lib64/libdemo.so.1", cc=AARCH64_CC)
    program(root / "opt/tool", "int main(void) {}", cc=AARCH64_CC)
    (root / "usr/bin").mkdir()
    (root / "usr/bin/tool").symlink_to("/opt/tool")
    toolchain = project.for_aarch64(f'set(CMAKE_SYSROOT "{root}")')
    body = """
        truewheel_declare_library(demo SONAME libdemo.so.1)
        truewheel_declare_file(SOURCE /usr/bin/tool DESTINATION pkg/tool EXECUTABLE)
        truewheel_write_manifest()
    """
    project.write(body, languages="NONE").configure(toolchain)
    assert manifest_of(project)["library"][0]["search"] == [f"{root}/usr/lib64"]
    assert (project.install() / "pkg/tool").read_bytes() == (root / "opt/tool").read_bytes()
    for call in ("library(z SONAME libz.so.1)", "file(SOURCE /etc/passwd DESTINATION pkg/x)"):
        assert "was not found" in project.write(f"truewheel_declare_{call}", languages="NONE").fails()


def test_text_stays_text_in_the_manifest(project):
    body = r'truewheel_write_manifest(EXCLUDE [[a"b\c]] [[${HOME}]])'
    project.write(body, languages="NONE").configure()
    assert manifest_of(project) == {"exclude": ['a"b\\c', "$${HOME}"]}


def test_the_manifest_goes_where_the_environment_says_but_replaces_only_its_own(project):
    project.write("truewheel_write_manifest()", {"pyproject.toml": "[project]\n"}, languages="NONE")
    project.configure(env={"TRUEWHEEL_MANIFEST": "dist/truewheel.toml"})
    assert (project.source / "dist/truewheel.toml").exists()
    assert "was not written by this function" in project.fails(env={"TRUEWHEEL_MANIFEST": "pyproject.toml"})
    assert (project.source / "pyproject.toml").read_text() == "[project]\n"


def test_paths_in_the_wheel_follow_scikit_builds_install_dir(project):
    body = "truewheel_declare_file(SOURCE CMakeLists.txt DESTINATION data/x)\ntruewheel_write_manifest()"
    project.write(body, languages="NONE").configure(SKBUILD_PLATLIB_DIR=project.folder)
    assert manifest_of(project)["file"][0]["dest"] == "install dir/data/x"


def test_a_link_that_a_copy_would_break_stops_the_configure(project):
    project.write("truewheel_declare_file(SOURCE data DESTINATION pkg)", {"data/a/real": ""}, languages="NONE")
    (project.source / "data/a/inside").symlink_to("../a/real")
    project.configure()
    (project.source / "data/a/outside").symlink_to("../../CMakeLists.txt")
    assert "data/a/outside` leads to no file of the declared folder" in project.fails()


def test_the_environments_manifest_gets_the_declarations_whatever_the_project_calls(project):
    env, asked = {"TRUEWHEEL_MANIFEST": "asked.toml"}, project.source / "asked.toml"
    project.write("", {"pyproject.toml": "[project]\n"}, languages="NONE").configure(env=env)
    assert not asked.exists()
    for key, call in {
        "file": "truewheel_declare_file(SOURCE ../pyproject.toml DESTINATION pkg/x)",
        "sibling": "truewheel_declare_sibling(torch DIRECTORY torch/lib LIBRARIES libc10.so)",
    }.items():
        project.write("add_subdirectory(sub)", {"sub/CMakeLists.txt": call}, languages="NONE").configure(env=env)
        assert list(tomllib.loads(asked.read_text())) == [key]
    assert "was not written by this function" in project.fails(env={"TRUEWHEEL_MANIFEST": "pyproject.toml"})
    assert (project.source / "pyproject.toml").read_text() == "[project]\n"
    body = "add_subdirectory(sub)\ntruewheel_write_manifest(truewheel.toml KEEP_NAMES EXCLUDE libmpi.so.40)"
    project.write(body, languages="NONE").configure(env=env)
    assert list(manifest_of(project)) == ["rename", "exclude", "sibling"]
    assert tomllib.loads(asked.read_text()) == manifest_of(project)


def test_a_path_never_becomes_code_in_the_install_script(project):
    files = {"a$b": "plain", "${c}": ""}
    project.write("truewheel_declare_file(SOURCE [[a$b]] DESTINATION [[pkg/$d]])", files, languages="NONE").configure()
    assert (project.install() / "pkg/$d").read_text() == "plain"
    (project.source / "link").symlink_to("${c}")
    calls = [f"SOURCE [[a$b]] DESTINATION [[{name}]]" for name in ('a"b', "a\\b", "$ENV{HOME}", "$<1:a>/b", "a;b")]
    for call in [*calls, "SOURCE link DESTINATION x", 'SOURCE [[a$b]] DESTINATION x COMPONENT [[a"]]']:
        assert "cannot be installed" in project.write(f"truewheel_declare_file({call})", languages="NONE").fails()


def test_a_missing_optional_library_keeps_its_folders(project):
    body = "truewheel_declare_library(gone SONAME libgone.so.1 OPTIONAL SEARCH later)\ntruewheel_write_manifest()"
    project.write(body, languages="NONE").configure()
    assert manifest_of(project)["library"][0]["search"] == [f"{project.source}/later"]
