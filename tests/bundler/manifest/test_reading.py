"""Where a manifest comes from, how it may be saved, its variables, and what its mistakes are told."""

import pytest
from support.declared import added, codes, manifest
from support.gpu_sdks import write
from support.repairs import EXTENSION, refused, repair

TEXT = '# Données\n[[file]]\nsource = "data.txt"\ndest = "demo/data.txt"\n'
SAVED = {
    "with a BOM and CRLF": TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
    "with CR": TEXT.replace("\n", "\r").encode(),
    "without a final newline": TEXT.rstrip().encode(),
    "with stray spaces": TEXT.replace("\n", " \t\n  ").replace('"data.txt"', '" data.txt "').encode(),
    "with one pair of brackets": TEXT.replace("[[file]]", "[file]").encode(),
    "with inline tables": b"file = [{ source = './data.txt', dest = './demo//data.txt' }]",
}
MISTAKES = [
    ('rename = false\nlib_dir = "x"', 2, "`lib-dir`"),
    ('[[libary]]\nname = "libx.so"', 1, "`library`"),
    ('[[library]]\nname = "libx.so"\n\nalias = ["liby.so"]', 4, "`aliases`"),
    ('[[library]]\nname = "libx.so"\nwhen = { arch = "s390x" }\nneeded_by = []', 4, "`needed-by`"),
    ('[[library]]\nname = "libx.so"\nwhen = { arch = "x86_46" }', 3, "`x86_64`"),
    ('[[library]]\nname = "libx.so"\nwhen = { arc = "x86_64" }', 3, "`arch`"),
    ('[[library]]\nname = "libx.so"\nwhen = "x86_64"', 3, "`when`"),
    ('[[library]]\nname = "libx.so"\nwhen = { below = "3" }', 3, "`value`"),
    ('[[library]]\nname = "libx.so"\nwhen = { value = "1", below = "three" }', 3, "three"),
    ('[[library]]\nname = "libx.so"\nexclude = ["libcuda.so.1"]', 3, "`exclude`"),
    ('\nprofile = "pytorch-cdua"', 2, "`pytorch-cuda`"),
    ('rename = "false"', 1, "`rename`"),
    ("exclude = [1]", 1, "`exclude`"),
    ('\n\n[[library]]\naliases = ["libx.so"]', 3, "`name`"),
    ('[[library]]\nname = "libx.so"\naliases = ["../x.so"]', 3, "../x.so"),
    ('[[file]]\nsource = "a"\ndest = "../a"', 3, "../a"),
    ('[[file]]\nsource = "a"\ndest = "/usr/a"', 3, "/usr/a"),
    ('[[file]]\nsource = "a"\ndest = "demo-1.0.dist-info/WHEEL"', 3, "dist-info"),
    ('lib-dir = "a/../.."', 1, "`lib-dir`"),
    ('[[sibling]]\ndistribution = "a"\ndir = "/opt/a"\nlibraries = ["liba.so"]', 3, "/opt/a"),
    ('[[sibling]]\ndistribution = "a"\ndir = "a"', 1, "`libraries`"),
    ('[[sibling]]\ndistribution = "a"\ndir = "a"\nlibraries = ["liba.so"]\nvia = "b[c"', 5, "b[c"),
    ('[[file]]\nsource = "${NOT_SET}/a"\ndest = "demo/a"', 2, "`NOT_SET`"),
    ('[[file]]\nsource = "${OPEN/a"\ndest = "demo/a"', 2, "${OPEN"),
    ('rename = true\nlib-dir = "unclosed\n', 2, ""),
    ("rename = true\nrename = false", 2, "rename"),
    ("a" + ".a" * 5000 + " = 1", 1, "dots"),
]


@pytest.mark.parametrize("how", SAVED)
def test_a_manifest_works_as_it_was_saved(tmp_path, plain, how):
    folder = write(tmp_path / "mes données/data.txt", "text").parent
    (folder / "truewheel.toml").write_bytes(SAVED[how])
    repaired = repair(plain, tmp_path, "--manifest", folder / "truewheel.toml")
    assert added(repaired) == {EXTENSION, "demo/data.txt"}


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_a_manifest_in_utf_16_is_refused_by_name(tmp_path, plain, encoding):
    path = tmp_path / "truewheel.toml"
    path.write_bytes(f"\ufeff{TEXT}".encode(encoding))
    refused(plain, tmp_path, "--manifest", path, status=1, naming=[path.name, "UTF-16", "UTF-8"])


@pytest.mark.parametrize(("text", "line", "fact"), MISTAKES, ids=lambda value: str(value)[-24:])
def test_a_mistake_is_told_with_its_line_and_the_near_spelling(tmp_path, plain, text, line, fact):
    path = write(tmp_path / "m.toml", text)
    refused(plain, tmp_path, "--manifest", path, naming=[f"m.toml:{line}: ", fact])


def test_all_mistakes_are_told_at_once(tmp_path, plain):
    flag = manifest(tmp_path, 'renam = true\n[[file]]\nsorce = "a"\ndest = "${NOT_SET}"')
    refused(plain, tmp_path, flag, naming=["toml:1: ", "toml:3: ", "toml:4: "])


def test_a_library_that_is_declared_twice_in_one_file_loses_nothing_silently(tmp_path, plain, system):
    table = f'[[library]]\nname = "{system}/libhelp.so.2"\n'
    flag = manifest(tmp_path, f'{table}aliases = ["libhelp.so"]\n{table}')
    refused(plain, tmp_path, flag, naming=["libhelp.so.2", "truewheel.toml:1", "truewheel.toml:4"])


def test_pyproject_holds_the_same_keys(tmp_path, plain):
    write(tmp_path / "data.txt", "text")
    project = '[project]\nname = "demo"\n'
    flag = manifest(tmp_path, project + TEXT.replace("[[", "[[tool.truewheel."), "pyproject.toml")
    assert "demo/data.txt" in added(repair(plain, tmp_path, flag))
    refused(plain, tmp_path, manifest(tmp_path, project, "pyproject.toml"), naming=["[tool.truewheel]"])


def test_the_variable_names_the_manifest_unless_the_flag_does(tmp_path, plain):
    env = {"TRUEWHEEL_MANIFEST": write(tmp_path / "m.toml", TEXT)}
    refused(plain, tmp_path, env=env, naming=["data.txt"])
    assert "declared-missing" in codes(plain, env=env)
    assert added(repair(plain, tmp_path, "--manifest", "", env=env)) == {EXTENSION}


def test_an_empty_manifest_is_an_error(tmp_path, plain):
    refused(plain, tmp_path, manifest(tmp_path, ""), naming=["truewheel.toml", "empty"])


def test_a_manifest_that_is_absent_or_huge_is_an_error(tmp_path, plain):
    refused(plain, tmp_path, "--manifest", tmp_path / "none.toml", naming=["none.toml"])
    refused(plain, tmp_path, manifest(tmp_path, "#" * (5 << 20)), naming=["truewheel.toml", "limit"])


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("${SET}", "value"),
        ("${SET:-no}.txt", "value.txt"),
        ("${EMPTY:-${NOT_SET:-inner}}", "inner"),
        ("${TRICKY}", '${SET} "x"'),
        ("$${SET}$SET", "${SET}$SET"),
    ],
)
def test_variables(tmp_path, plain, text, name):
    write(tmp_path / "data.txt", "text")
    flag = manifest(tmp_path, f'[[file]]\nsource = "data.txt"\ndest = "demo/{text}"')
    env = {"SET": "value", "EMPTY": "", "TRICKY": '${SET} "x"'}
    assert added(repair(plain, tmp_path, flag, env=env)) == {EXTENSION, f"demo/{name}"}


def test_check_needs_none_of_the_variables_that_locate_sources(tmp_path, plain):
    write(tmp_path / "data.txt", "text")
    flag = manifest(tmp_path, 'search = ["${SDK}/lib"]\n' + TEXT.replace('"data.txt', '"${SDK}/data.txt'))
    assert codes(repair(plain, tmp_path, flag, env={"SDK": tmp_path}), flag) == set()
