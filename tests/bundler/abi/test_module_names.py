"""Whether the Pythons of a wheel's tag find its modules and can start them. Real interpreters are the judges."""

import sys

import pytest
from support import elf
from support.abi import STARTED, binary, module_for_another_python, own_suffix, unpacked, wheel_of
from support.conda import conda
from support.declared import findings
from support.repairs import new_folder, repair
from support.tool import run, truewheel

HERE = "{}{}".format(*sys.version_info)
ERROR, NOTE, SOUND = {"python-abi"}, {"module-unused"}, set()
IMPORT = "from . import _ext\n"
GUARDED = "try:\n    from . import _ext\nexcept ImportError:\n    _ext = None\n"
SUFFIXES = [
    *(own_suffix(version) for version in ("37m", "37", "39", HERE, "314", "314t", "315")),
    *(own_suffix(HERE, triplet) for triplet in ("aarch64-linux-gnu", "x86_64-linux-musl", "darwin")),
    *(f".cpython-{HERE}.so", ".so", ".abi3.so", ".abi3t.so", ".abi3-x86_64-linux-gnu.so", ".abi3t-x86_64-linux-gnu.so"),
    *(".abi3-aarch64-linux-gnu.so", ".pypy39-pp73-x86_64-linux-gnu.so", ".pypy310-pp73-x86_64-linux-gnu.so"),
]


def verdict(wheel):
    return {finding["code"] for finding in findings(wheel)} & (ERROR | NOTE)


@pytest.fixture(scope="module")
def module(tmp_path_factory):
    return binary(tmp_path_factory.mktemp("module"))


@pytest.mark.parametrize(
    "tag, packages",
    [
        (f"cp{HERE}-cp{HERE}", None),
        pytest.param("cp37-cp37m", ["python=3.7.12"], marks=pytest.mark.slow),
        pytest.param("cp314-cp314t", ["python-freethreading=3.14.3"], marks=pytest.mark.slow),
        pytest.param("cp315-cp315", ["python=3.15.1"], marks=pytest.mark.slow),
        pytest.param("pp39-pypy39_pp73", ["pypy3.9=7.3.15"], marks=pytest.mark.slow),
    ],
)
def test_the_verdict_is_the_interpreters(tmp_path, tag, packages):
    python = conda(*packages) / "bin" / ("pypy3" if "pypy" in tag else "python3") if packages else sys.executable
    seen = set()
    for function in ("PyInit__ext", "PyModExport__ext", "PyInit_other", "init_ext"):
        file = binary(tmp_path, defines=[function])
        for suffix in SUFFIXES:
            wheel = wheel_of(tmp_path, tag, {"demo/__init__.py": IMPORT, f"demo/_ext{suffix}": file})
            site = unpacked(wheel, new_folder(tmp_path))
            starts = run(python, "-c", "import demo", cwd=site, status=None).returncode == STARTED
            assert ("python-abi" not in verdict(wheel)) == starts, (function, suffix)
            seen.add(starts)
    assert seen == {True, False}


@pytest.mark.parametrize(
    "tag, python, suffixes, expected",
    [
        ("cp312-cp312", None, [own_suffix(311)], ERROR),
        ("cp312-cp312", None, [own_suffix(311), own_suffix(312)], NOTE),
        ("cp312-cp312", None, [own_suffix(312), ".so"], NOTE),
        ("cp311.cp312-cp311.cp312", None, [own_suffix(311), own_suffix(312)], SOUND),
        ("cp311.cp312-cp311.cp312", None, [own_suffix(311)], ERROR),
        ("cp313-cp313t", None, [own_suffix(313)], ERROR),
        ("cp313-cp313", None, [own_suffix("313t")], ERROR),
        ("cp313-cp313d", None, [own_suffix(313)], SOUND),
        ("cp38-abi3", None, [".abi3.so"], SOUND),
        ("cp38-abi3", None, [own_suffix(38)], ERROR),
        ("cp38-abi3", "==3.8.*", [own_suffix(38)], SOUND),
        ("cp38-abi3", None, [own_suffix(38), ".abi3.so"], SOUND),
        ("cp310-abi3", None, [own_suffix(one) for one in (310, 311, 312)], NOTE),
        ("cp310-abi3", ">=3.10,<3.13", [own_suffix(one) for one in (310, 311, 312)], SOUND),
        ("cp310-abi3", None, [own_suffix(one) for one in (310, 312, 313)], ERROR),
        ("cp38-abi3", None, [own_suffix(one) for one in (310, 311)], ERROR),
        ("cp38-abi3", ">=3.10", [own_suffix(one) for one in (310, 311)], NOTE),
        ("cp312-abi3", None, [".abi3t.so"], ERROR),
        ("cp312-abi3", None, [".abi3-x86_64-linux-gnu.so"], ERROR),
        ("cp315-abi3.abi3t", None, [".abi3t.so"], SOUND),
        ("cp315-abi3.abi3t", None, [".abi3.so"], ERROR),
        ("py3-none", None, [".abi3.so"], SOUND),
        ("py2.py3-none", None, [".so"], SOUND),
        ("py3-none", None, [own_suffix(312)], ERROR),
        ("py3-none", None, [own_suffix(311), own_suffix(312)], NOTE),
        ("graalpy311-graalpy242_311_native", None, [".graalpy242-311-native-x86_64-linux.so"], SOUND),
        ("graalpy311-graalpy242_311_native", None, [own_suffix(311)], ERROR),
        ("other3-other", None, [own_suffix(311)], SOUND),
    ],
)
@pytest.mark.parametrize("source", [None, IMPORT])
def test_tags_against_suffixes(tmp_path, module, tag, python, suffixes, expected, source):
    members = {f"demo/_ext{suffix}": module for suffix in suffixes} | ({"demo/__init__.py": source} if source else {})
    assert verdict(wheel_of(tmp_path, tag, members, python)) == expected


@pytest.mark.parametrize(
    "version, libc, expected", [(310, "gnu", SOUND), (310, "musl", SOUND), (311, "gnu", ERROR), (311, "musl", SOUND)]
)
def test_cpython_on_musl_says_gnu_until_3_11(tmp_path, version, libc, expected):
    musl = elf.library(tmp_path / "libc.musl-x86_64.so.1", "", "-nostdlib")
    members = {f"demo/_ext{own_suffix(version, f'x86_64-linux-{libc}')}": binary(tmp_path, "-nostdlib", musl)}
    wheel = wheel_of(tmp_path, f"cp{version}-cp{version}", members, platform="musllinux_1_2_x86_64")
    assert verdict(wheel) == expected


@pytest.mark.parametrize(
    "tag, sources, expected",
    [
        ("cp312-cp312", {"__init__.py": GUARDED}, ERROR),
        ("cp312-cp312", {"__init__.py": IMPORT, "_ext.py": ""}, NOTE),
        ("cp312-cp312", {"__init__.py": "import ctypes\nctypes.CDLL(find('_ext'))\n"}, NOTE),
        ("cp312-cp312", {"__init__.py": "for file in glob('*.so'):\n    ops.load_library(file)\n"}, NOTE),
        ("py3-none", {"__init__.py": GUARDED}, NOTE),
        ("py3-none", {"__init__.py": "x = 1\n", "fast.py": IMPORT}, NOTE),
        ("py3-none", {"__init__.py": '"""\nfrom . import _ext\n"""\n'}, NOTE),
        ("py3-none", {"__init__.py": "from other import _ext\n"}, NOTE),
        ("py3-none", {"__init__.py": "\ufeffimport os, demo._ext as e\r\n"}, ERROR),
        ("py3-none", {"sub/__init__.py": "from .. import (\n  a as b,\n  _ext,\n)\n"}, ERROR),
        ("py3-none", {"__init__.py": "from ._ext import *\n"}, ERROR),
    ],
)
def test_a_module_that_is_not_found_matters_only_if_it_is_needed(tmp_path, module, tag, sources, expected):
    members = {f"demo/{name}": text for name, text in sources.items()} | {f"demo/_ext{own_suffix(39)}": module}
    assert verdict(wheel_of(tmp_path, tag, members)) == expected


@pytest.mark.parametrize(
    "folder, source, expected",
    [("demo/attach", "", NOTE), ("demo/attach", GUARDED, NOTE), ("demo/attach", IMPORT, ERROR), ("demo", "", ERROR)],
)
def test_a_module_for_another_python_beside_one_that_works(tmp_path, module, folder, source, expected):
    members = {f"demo/_main{own_suffix(312)}": binary(tmp_path, defines=["PyInit__main"])}
    members |= {f"{folder}/_ext{own_suffix(39)}": module, f"{folder}/__init__.py": source}
    assert verdict(wheel_of(tmp_path, "cp312-cp312", members)) == expected


def test_one_folder_for_each_python(tmp_path, module):
    members = {f"demo/py{one}/_ext{own_suffix(one)}": module for one in (311, 312)}
    assert verdict(wheel_of(tmp_path, "cp311-abi3", members)) == NOTE


@pytest.mark.parametrize(
    "suffix, defines, source, expected",
    [
        (own_suffix(310), ["value"], "", NOTE),  # As in torchao 0.18.0, which opens it by its path.
        (".abi3.so", ["value"], "", SOUND),
        (".abi3.so", ["value"], IMPORT, ERROR),
        (".abi3.so", ["PyInit_other"], "", ERROR),
        (".abi3.so", ["PyInit_other"], "spec_from_file_location('other', here / '_ext.abi3.so')\n", SOUND),
        (".abi3.so", ["PyInit_other", "PyInit__ext"], IMPORT, SOUND),
        (".so", ["PyInit_other"], "", SOUND),
        (".so", ["PyInit_other"], GUARDED, NOTE),
    ],
)
def test_entry_points(tmp_path, suffix, defines, source, expected):
    members = {f"demo/_ext{suffix}": binary(tmp_path, defines=defines), "demo/__init__.py": source}
    assert verdict(wheel_of(tmp_path, "cp310-abi3", members)) == expected


@pytest.mark.parametrize(
    "member, function, name",
    [("demo/__init__.so", "PyInit_demo", "demo"), ("demo/é.abi3.so", "PyInitU_9ca", "demo.é")],
)
def test_entry_points_that_are_not_named_as_the_file(tmp_path, member, function, name):
    wheel = wheel_of(tmp_path, "cp38-abi3", {member: binary(tmp_path, defines=[function])})
    run(sys.executable, "-c", f"import {name}", cwd=unpacked(wheel, new_folder(tmp_path)), status=STARTED)
    assert verdict(wheel) == SOUND


def test_the_entry_point_may_be_in_a_needed_library(tmp_path):
    library = binary(tmp_path, name="libreal.so")
    stub = binary(tmp_path, library, elf.rpath("$ORIGIN"), defines=())
    members = {"demo/__init__.py": IMPORT, "demo/_ext.abi3.so": stub, "demo/libreal.so": library}
    wheel = wheel_of(tmp_path, "cp38-abi3", members)
    run(sys.executable, "-c", "import demo", cwd=unpacked(wheel, new_folder(tmp_path)), status=STARTED)
    assert verdict(wheel) == SOUND


def test_the_error_names_the_file_and_what_is_sought_and_a_repair_still_writes(tmp_path):
    wheel = module_for_another_python(tmp_path)
    report = truewheel("check", repair(wheel, tmp_path), status=1).stdout
    assert f"CPython 3.12 does not find `demo/_ext{own_suffix(311)}`" in report and f"`_ext{own_suffix(312)}`" in report
