"""`check` has an error exactly when pip or uv cannot install the wheel.

Each case names the installers that refuse it. `check` is held to that, and so are the real programs.
"""

import sys
import zipfile

import pytest
from support import cache
from support.install import TOOLS
from support.odd_wheels import (
    CODE,
    DATA,
    INFO,
    MARK,
    METADATA,
    NOT_UTF8,
    WHEEL,
    WITH_BYTECODE,
    errors_of_each,
    odd_wheel,
    spelled_as,
    with_zip64_field,
)
from support.tool import run
from support.web import Site

PIP = "pip==26.3.1"
SIZE = len(CODE)
# uv is stricter about an archive that it downloads than about a file.
NEITHER, ONLY_PIP, ONLY_UV, BOTH = set(), {"pip"}, {"uv"}, {"pip", "uv"}


def cases(make, *groups):
    """`groups` has the installers that refuse, then the values from which `make` gives the arguments of a wheel."""
    return [(refusers, value, make(value)) for refusers, *values in groups for value in values]


def with_field(name):
    return lambda value: {"metadata": f"{METADATA}{name}: {value}\n"}


def replacing(old, new, count=-1):
    return {"record": lambda text: text.replace(old, new, count)}


# fmt: off
CASES = {
    "METADATA": cases(
        lambda text: {"metadata": text},
        (BOTH, MARK + METADATA, "\n" + METADATA, METADATA.replace("Name:", "Name :"), METADATA.replace("demo", "demo "),
         METADATA.replace("Name", "Two words: x\nName"), METADATA.replace("demo", "demo_")),
        (ONLY_PIP, f"{METADATA}Author: {NOT_UTF8}\n", f"{METADATA}\n{NOT_UTF8}\n"),
        (NEITHER, METADATA.replace("2.4", "x"), METADATA.split("\n", 1)[1], METADATA.replace("\n", "\r"),
         METADATA.lower(), " x\n" + METADATA, "From x\n" + METADATA, METADATA + "junk\nRequires-Dist: !\n",
         METADATA + "Name: other\n", METADATA.replace("1.0", "v1.0 "), METADATA + "Provides-Extra: a b\n"),
    ),
    "Requires-Python": cases(
        with_field("Requires-Python"),
        (ONLY_UV, "3.6", ">=3.6 <4", ">= 3.x", ">=3.6.", "=>3", "~=3", ">=3,,<4", ">=3.6*", ">=3.*.*"),
        (NEITHER, "", ">=3.6.*", ">=3.6,", ">=2.7,!=3.0*", '>="3.6"', ">=3,\n <4", ">=3.6<4", ">=2,!=~3.0", ">dev",
         ">=3.6.0a1.0", "UNKNOWN", ">=3.6a1.dev0", ">=3.0"),
    ),
    "versions": cases(
        with_field("Requires-Dist"),
        (BOTH, "", "a>=x", "a==1.0 b", "a[b c]", "a[b,]", "a @", "a>=1+x", "a>=1,,<2", "a==1.0a1.*", "a # note"),
        (ONLY_PIP, "a>=1.*", "a (>=1.0<2)", "a>=1,\n <2"),
        (ONLY_UV, "a_", "a[b_]", "a===x", "a()", "a @ ./x", "a @ example.org/a"),
        (NEITHER, "a[]", "a>=1,", "a===1.0", "a [ b , c ] ( >= 1 , != 2.* )", "a @ file:///x",
         "a==1.0+cpu", "a>=1a1.post0"),
    ),
    "markers": cases(
        lambda marker: with_field("Requires-Dist")(f"a;{marker}"),
        (BOTH, "", 'unknown=="1"', "python_version", 'os_name=="x" and', 'os_name=="x', '(os_name=="x"',
         'extras=="x"', 'os_name==="x"'),
        (ONLY_PIP, '\n os_name=="x"', '"a"=="b"', 'python_version~="x"', 'os_name~="1.0"', '"x" in dependency_groups'),
        (NEITHER, 'os.name=="x"', 'python_version>="x"', 'python_version~="3.9"', 'extra=="a b"',
         """("x" not  in os_name)and(extra=='a"b' or os_name=="x")"""),
    ),
    "WHEEL": cases(
        lambda text: {"wheel": text},
        (BOTH, MARK + WHEEL, f"{MARK}Generator: x\n{WHEEL}", f"{WHEEL}Generator: {NOT_UTF8}\n",
         WHEEL.replace("Version:", "Version :"), WHEEL.replace("1.0", "2.0")),
        (ONLY_PIP, WHEEL.replace("1.0", "1.x"), WHEEL.replace("1.0", "1.")),
        (ONLY_UV, WHEEL.replace("1.0", "1"), WHEEL.replace("1.0", "0.9"), WHEEL.lower()),
        (NEITHER, WHEEL.replace("1.0", "1.9"), WHEEL.replace("1.0", "1.0.0"), WHEEL.replace("\n", "\r"),
         WHEEL.replace("Root-Is-Purelib: true\n", "")),
    ),
    "RECORD": cases(
        dict,
        (BOTH, {"record": lambda _: None}, replacing(",,\n", f",,\n{NOT_UTF8}/,,\n")),
        (ONLY_PIP, replacing(",,\n", ",,\n\n")),
        (ONLY_UV, replacing("\n", ",x\n", 1), replacing(",,", ","), replacing(",,", ",,x"), replacing(",10", ", 10"),
         replacing(",,\n", ",,\n \n")),
        (NEITHER, replacing("demo", MARK + "demo", 1), replacing("\n", ",x\n"), replacing("\n", "\r"),
         replacing(f"{INFO}/RECORD,,\n", "")),
    ),
    "entry points": cases(
        lambda text: {"entry_points": text + "\n"},
        (BOTH, "[x]\na", "[x]\na: b", f"[x]\n# {NOT_UTF8}", "[gui_scripts]\na = demo"),
        (ONLY_PIP, "[x]\n; note", "[x]\na = b\n  c"),
        (ONLY_UV, MARK + "[x]", "a = b", "[x]\n= b", "[x\na = b", "[]", "[x]\n[x]", "[x]\na = b\na = c"),
        (NEITHER, "", "; note", "[x]\n# note\na =\nA = b c", "[x] y\na = b", "[Console_Scripts]\na = demo"),
    ),
    "script targets": cases(
        lambda target: {"entry_points": f"[console_scripts]\na = {target}\n"},
        (BOTH, "", "demo", "demo:", ":main", "demo:a:b", "demo:main [x", "demo:main []", "\n  demo:main"),
        (ONLY_PIP, "de-mo:main", "demo : main", "demo.:main", "demo:main [a b]"),
        (ONLY_UV, "demo:main x", "demo:main()", "demo:main # note", "demo:main\n  b = demo:main"),
        (NEITHER, "demo:main", "démo.cli:App.main [a-b, c]", "demo:main\r\nb = demo:main\r"),
    ),
    "script names": cases(
        lambda name: {"entry_points": f"[console_scripts]\n{name} = demo:main\n"},
        (BOTH, "../a", ".", "..", "a" * 256),
        (ONLY_UV, "x/a", "python", "Python3", "python3.13t", "python.py", "pypy3"),
        (NEITHER, "a b", "clang++", "a:b", "é", "  a", "python2", "python3-config", "activate"),
    ),
    "names": cases(
        lambda name: {"name": name},
        (BOTH, "de mo-1.0", "_demo-1.0", "demo_-1.0", "démo-1.0", "demo-x", "demo-1.0_1", "demo-1.0-x"),
        (ONLY_PIP, "de__mo-1.0"),
        (ONLY_UV, "demo-1.0-1+x", "demo-1.0-" + "9" * 30),
        (NEITHER, "De.mo-1.0", "demo-01.0", "demo-1.0-1x_y.z"),
    ),
    "tags": cases(
        lambda tag: {"tag": tag.replace("cpXY", "cp{}{}".format(*sys.version_info))},
        (BOTH, "py3-abi3-any", "cpXY-cpXY-any", "py3-abi3-linux_x86_64", "py3-cpXY-linux_x86_64",
         "cpXY-cp27-linux_x86_64", "cpXYt-cpXYt-linux_x86_64"),
        (ONLY_UV, "PY3-none-any"),
        (NEITHER, "py3.other-none-any", "cpXY-none-any", "cp38-abi3-linux_x86_64", "cpXY-cpXY-linux_x86_64"),
    ),
    "members": cases(
        lambda name: {"more": [(name, "" if name.endswith("/") else CODE)]},
        (BOTH, "demo/" + "a" * 256, ("a" * 200 + "/") * 20 + "b" * 70, "demo/__init__.py/a", f"{INFO}/INSTALLER/a",
         "other-1.dist-info/", f"{DATA}/x/a", f"{DATA}/a"),
        (ONLY_PIP, "../a.py", "other.dist-info", "a.data", "other.data/x/a"),
        (ONLY_UV, "demo/a\tb", "demo/__init__.py/", "a" * 256 + "/", f"{DATA}/x/", f"./{DATA}/scripts/a",
         f"{DATA}/scripts/x/a", f"{DATA}/scripts/x/", f"{DATA}/scripts/python", f"{DATA}/data/bin/python"),
        (NEITHER, "demo/" + "a" * 255, "demo/__init__.py", "./demo/__init__.py", f"{DATA}/platlib/demo/__init__.py",
         "./demo/a.py", "demo//a.py", "demo/x/../a.py", "demo/a\\b", "./", "/", f"{DATA}/", f"{DATA}/scripts/",
         f"{DATA}//scripts/a", "other.data/scripts/a", f"{INFO}/INSTALLER"),
    ),
    "ZIP64": cases(
        dict,
        (ONLY_UV, with_zip64_field(SIZE), with_zip64_field(0, 0), with_zip64_field(SIZE, SIZE, 0),
         with_zip64_field(SIZE, SIZE, header="central")),
        (NEITHER, with_zip64_field(), with_zip64_field(SIZE, SIZE)),
    ),
    "archive": cases(
        dict,
        (ONLY_UV, {"method": zipfile.ZIP_BZIP2}, {"method": zipfile.ZIP_LZMA}, {"archive": lambda data: b"#!" + data},
         spelled_as(b"caf\x82"), spelled_as("café".encode()), {"more": [("demo/__init__.py", "other = 1\n")]},
         {"more": [("demo/__init__.py", CODE, 0o755)]}, {"more": [("demo/folder/", "content")]}),
        (NEITHER, {"more": [("demo/", ""), ("demo/", "")]}, {"more": [("demo/café.txt", "")]}),
    ),
}
# fmt: on


def assert_verdicts(topic, folder, is_refused, installers):
    """`is_refused` takes all the wheels, and must say yes to those that one of `installers` refuses."""
    wheels = [odd_wheel(folder / str(number), **arguments) for number, (_, _, arguments) in enumerate(CASES[topic])]
    verdicts = zip(CASES[topic], is_refused(wheels), strict=True)
    assert [(value, said) for (refusers, value, _), said in verdicts if bool(said) != bool(refusers & installers)] == []


@pytest.mark.parametrize("topic", CASES)
def test_check_fails_what_an_installer_refuses(topic, tmp_path):
    assert_verdicts(topic, tmp_path, errors_of_each, BOTH)


@pytest.mark.slow
@pytest.mark.parametrize("topic", CASES)
def test_the_cases_are_true_of_uv(topic, tmp_path):
    def refusal(wheel):
        uv = [TOOLS / "uv", "pip", "install", "--no-cache", "--no-index", "--no-deps", "--python", sys.executable]
        site.serve(f"/{wheel.name}", wheel.read_bytes())
        source = f"{site.url}/{wheel.name}" if topic == "archive" else wheel
        result = run(*uv, "--prefix", wheel.parent / "prefix", source, status=None)
        return result.returncode and result.stderr

    with Site() as site:
        assert_verdicts(topic, tmp_path, lambda wheels: map(refusal, wheels), ONLY_UV)


@pytest.mark.slow
@pytest.mark.parametrize("topic", CASES)
def test_the_cases_are_true_of_pip(topic, tmp_path):
    pip = [cache.environment(PIP) / "bin/python", "-m", "pip", "install", "--no-index", "--no-deps", "--no-compile"]

    def refusal(wheel):
        result = run(*pip, "--prefix", wheel.parent / "prefix", wheel, status=None, env=WITH_BYTECODE)
        return result.returncode and result.stderr

    assert_verdicts(topic, tmp_path, lambda wheels: map(refusal, wheels), ONLY_PIP)
