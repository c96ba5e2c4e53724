import pytest
from support.cmake_project import CMAKE_VERSIONS, Project
from support.gpu_sdks import snapshot, write
from support.tool import run

FILES = {
    "ext.c": """
        int from_archive(void), from_objects(void);
        int plain(void) { return from_archive() + from_objects(); }
        int unlisted(void) { return 2; }
        __attribute__((hot)) int hot(void) { return 3; }
        volatile int state;
        __attribute__((constructor)) static void startup(void) { state = 4; }
        int last(void) { return 5; }""",
    "parts/CMakeLists.txt": """
        add_library(inner STATIC inner.c)
        add_library(parts::inner ALIAS inner)
        add_library(objects OBJECT objects.c)
        add_library(outer STATIC $<TARGET_OBJECTS:objects>)
        target_link_libraries(outer PRIVATE parts::inner)""",
    "parts/inner.c": "int beside(void) { return 6; } int from_archive(void) { return 7; }",
    "parts/objects.c": "int from_objects(void) { return 8; }",
    "hot.txt": "\ufefflast\r\n# a note\r\n from_archive \r\n\r\nhot\r\ngone\r\nstartup\r\nfrom_objects\r\nplain",
}
ORDER = ["last", "from_archive", "hot", "startup", "from_objects", "plain"]
LIBRARY = """
    set(CMAKE_POSITION_INDEPENDENT_CODE ON)
    add_library(ext SHARED ext.c)
    truewheel_prioritize_text(TARGETS ext SYMBOLS hot.txt)
    add_subdirectory(parts)
    target_link_libraries(ext PRIVATE outer)
"""
ON = {"TRUEWHEEL_PRIORITIZED_TEXT": "ON", "CMAKE_C_FLAGS": "-O2"}


def assert_side_by_side(path, names):
    lines = [line.split() for line in run("nm", "-n", "--defined-only", path).stdout.splitlines()]
    functions = [name for _, kind, name in lines if kind in "tT" and not name.startswith("$")]
    start = functions.index(names[0])
    assert functions[start : start + len(names)] == names


@pytest.mark.parametrize(("linker", "generator"), [("bfd", "Unix Makefiles"), ("lld", "Ninja"), ("gold", "Ninja")])
def test_functions_follow_the_list_and_a_new_list_relinks(project, linker, generator):
    project.write(LIBRARY + f"target_link_options(ext PRIVATE -fuse-ld={linker})", FILES)
    before = snapshot(project.source)
    project.configure(generator=generator, **ON)
    assert "ext: placed 6 of 7 listed functions, spanning 1 page of 64 KiB" in project.build()
    assert_side_by_side(project.binary / "libext.so", ORDER)
    assert snapshot(project.source) == before
    assert "placed" not in project.build()

    write(project.source / "hot.txt", "\n".join(reversed(ORDER)))
    assert "placed 6 of 6" in project.build()
    assert_side_by_side(project.binary / "libext.so", ORDER[::-1])


@pytest.mark.parametrize("compiler", ["gcc", "clang-22"])
def test_clang_and_gccs_link_time_optimisation(project, compiler):
    files = {"ext.c": "".join(f"int {name}(void) {{ return {n}; }}" for n, name in enumerate(sorted(ORDER)))}
    body = "add_library(ext SHARED ext.c)\ntruewheel_prioritize_text(TARGETS ext SYMBOLS hot.txt)"
    project.write(body, {**files, "hot.txt": "\n".join(ORDER)})
    project.configure(CMAKE_C_COMPILER=compiler, CMAKE_INTERPROCEDURAL_OPTIMIZATION=compiler == "gcc", **ON)
    assert "placed 6 of 6" in project.build()
    assert_side_by_side(project.binary / "libext.so", ORDER)


def test_cmakes_linker_type_is_followed(tmp_path):
    project = Project(tmp_path, CMAKE_VERSIONS[-1]).write(LIBRARY, FILES)
    assert "cannot order functions: mold" in project.fails(CMAKE_LINKER_TYPE="MOLD", **ON)


def test_it_is_on_by_default_only_for_aarch64(project):
    assert "Prioritized text is off" in project.write(LIBRARY, FILES).configure()
    project.configure("--fresh", project.for_aarch64(), CMAKE_SHARED_LINKER_FLAGS="-Wl,-z,max-page-size=4096")
    assert "placed 6 of 7" in project.build()
    assert_side_by_side(project.binary / "libext.so", ORDER)
    headers = run("readelf", "-lW", project.binary / "libext.so").stdout.splitlines()
    assert {line.split()[-1] for line in headers if "LOAD" in line} == {"0x10000"}


def test_mold_is_refused_by_name(project):
    error = project.write(LIBRARY, FILES).fails(CMAKE_SHARED_LINKER_FLAGS="-fuse-ld=mold", **ON)
    assert "the linker of `ext` cannot order functions: mold" in error


def test_a_linker_behind_a_generator_expression_must_be_named(project):
    body = LIBRARY + "target_link_options(ext PRIVATE $<1:-fuse-ld=lld>)"
    assert "name it with LINKER" in project.write(body, FILES).fails(**ON)
    project.write(body.replace("hot.txt", "hot.txt LINKER lld")).configure()
    assert "placed 6 of 7" in project.build()


def test_none_placed_fails_every_build(project):
    project.write(LIBRARY, {**FILES, "hot.txt": "gone\n"}).configure(**ON)
    for _ in range(2):
        assert "none of the functions listed in" in project.build(status=1)


def test_one_target_of_several_may_have_none_and_may_be_stripped(project):
    body = """
        add_library(one MODULE one.cpp)
        add_library(two MODULE two.cpp)
        target_link_options(one PRIVATE -s)
        truewheel_prioritize_text(TARGETS one two SYMBOLS hot.txt)
    """
    files = {"one.cpp": "struct A { A(); int x; }; A::A() : x(1) {}", "two.cpp": "int two;", "hot.txt": "_ZN1AC1Ev"}
    project.write(body, files, languages="CXX").configure(generator="Ninja Multi-Config", **ON)
    output = project.build("--config", "Release")
    assert "one-Release: placed 1 of 1" in output and "two-Release: placed 0 of 1" in output
    write(project.source / "hot.txt", "gone")
    assert "none of the functions listed in" in project.build("--config", "Release", status=1)


STALE = {**FILES, "hot.txt": "last\nplain\ngone\nlost\nrenamed\n"}


def test_under_half_placed_is_a_warning_and_under_the_least_share_an_error(project):
    project.write(LIBRARY, STALE).configure(**ON)
    assert "warning: only 2 of the 5 functions" in project.build()
    project.write(LIBRARY.replace("hot.txt", "hot.txt MIN_PLACED 41%"), STALE).configure()
    for _ in range(2):
        assert "under the least share of 41%" in project.build(status=1)
    project.write(LIBRARY.replace("hot.txt", "hot.txt MIN_PLACED 0.4"), STALE).configure()
    project.build()
    write(project.source / "hot.txt", "last\ngone\n")
    assert "warning" not in project.build()


@pytest.mark.parametrize("share", ["101", "most", "-1", "5;6"])
def test_the_least_share_is_checked_where_nothing_is_ordered(tmp_path, share):
    project = Project(tmp_path, CMAKE_VERSIONS[0]).write(
        LIBRARY.replace("hot.txt", f'hot.txt MIN_PLACED "{share}"'), FILES
    )
    assert "MIN_PLACED takes a share" in project.fails()


@pytest.mark.parametrize(("second", "status"), [("b", 0), ("a", 1)])
def test_targets_add_up_and_a_function_counts_once(tmp_path, second, status):
    project = Project(tmp_path, CMAKE_VERSIONS[0])
    body = """
        add_library(one MODULE one.c)
        add_library(two MODULE two.c)
        truewheel_prioritize_text(TARGETS one two SYMBOLS hot.txt MIN_PLACED 60)
    """
    files = {"one.c": "void a(void) {}", "two.c": f"void {second}(void) {{}}", "hot.txt": "a\nb\nc"}
    project.write(body, files).configure(**ON)
    assert ("only 1 of the 3" in project.build(status=status)) == bool(status)


@pytest.mark.parametrize("linker", ["bfd", "lld", "gold"])
def test_an_alias_of_a_placed_function_is_placed(tmp_path, linker):
    body = f"""
        add_library(ext MODULE ext.c)
        target_link_options(ext PRIVATE -fuse-ld={linker})
        truewheel_prioritize_text(TARGETS ext SYMBOLS hot.txt)
    """
    alias = 'int {0}(void) {{ return {2}; }} int {1}(void) __attribute__((alias("{0}")));'
    source = alias.format("inner", "outer", 1) + alias.format("unlisted", "its_alias", 2)
    project = Project(tmp_path, CMAKE_VERSIONS[0]).write(body, {"ext.c": source, "hot.txt": "outer\ninner\nits_alias"})
    project.configure(**ON)
    assert "placed 2 of 3" in project.build()
