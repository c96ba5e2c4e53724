"""A library with no search path to it counts as loaded exactly when a real import finds it loaded."""

import pytest
from support import elf
from support.declared import codes, findings, opener
from support.importing import calling, defining, import_failure, module, portable_wheel, unpacked
from support.repairs import EXTENSION, repair

CTYPES = "import ctypes, os\nhere = os.path.dirname(__file__)\n"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    library = elf.library(folder / "libcore.so.1", defining("core"))
    module(folder / "_C.so", calling("core"), library, elf.rpath("$ORIGIN/lib"))
    module(folder / "_ext.so", calling("core"), library)
    elf.library(folder / "libops.so", calling("core"), library)
    return folder


def pair(folder, built, base_sources, sources):
    base = {"base/lib/libcore.so.1": built / "libcore.so.1", "base/_C.so": built / "_C.so"}
    base |= {f"base/{name}.py": text for name, text in base_sources.items()}
    members = {f"demo/{name}.py": text for name, text in sources.items()}
    binary = "libops.so" if any("ops" in text for text in sources.values()) else "_ext.so"
    wheel = portable_wheel(folder, {**members, f"demo/{binary}": built / binary}, requires=["base"])
    return wheel, portable_wheel(folder, base, name="base")


def assert_verdict(folder, wheel, base, works, code):
    failure = import_failure(folder, wheel, base, code=code)
    assert failure is None if works else "libcore.so.1: cannot open" in failure
    for flags in (["--site-packages", unpacked(folder, base)], ["--with", base]):
        assert codes(wheel, *flags) == {"import-order" if works else "library-unreachable"}


@pytest.mark.parametrize(
    ("sources", "works"),
    [
        ({"__init__": "import base\nfrom . import _ext"}, True),
        ({"__init__": "import base"}, True),
        ({"__init__": "\ufeffimport os, base.other as o\r\nfrom demo._ext import *\r\n"}, True),
        ({"__init__": "try: from base import (\n  other,  # why\n)\nexcept ImportError: pass"}, True),
        ({"__init__": "from . import first, _ext", "first": "import base"}, True),
        ({"__init__": "def start():\n    import base\nstart()\nfrom . import _ext"}, True),
        ({"__init__": "from .boot import start\nstart()", "boot": "def start():\n  import base"}, True),
        (
            {"__init__": "".join(f"from . import m{n}\n" for n in range(60)) + "import base"}
            | {f"m{n}": "" for n in range(60)},
            True,
        ),
        ({"__init__": "import importlib; importlib.import_module('base')"}, True),
        ({"__init__": "", "api": "import base\nfrom . import _ext", "test_it": "from . import _ext"}, True),
        ({"__init__": "", "api": "def f():\n    import base\n    from . import _ext\nf()"}, True),
        ({"__init__": CTYPES + "NAME = 'libops.so'\nimport base\nctypes.CDLL(f'{here}/{NAME}')", "api": ""}, True),
        ({"__init__": ""}, False),
        ({"__init__": "from . import _ext\nimport base"}, False),
        ({"__init__": "from . import _ext, last", "last": "import base"}, False),
        ({"__init__": "'''\nimport base\n'''\n# import base\nx = 'import base'"}, False),
        ({"__init__": "def never():\n    import base\n"}, False),
        ({"__init__": "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    import base\n"}, False),
        ({"__init__": "import sys\nif sys.platform == 'win32':\n  import base\n"}, False),
        ({"__init__": "import sys\nif sys.platform == 'win32':\n  pass\nelse:\n  import base\n"}, True),
        ({"__init__": "if __name__ == '__main__': import base"}, False),
        ({"__init__": "", "other": "import base\nfrom . import _ext", "api": "from . import _ext"}, False),
        ({"__init__": CTYPES + "ctypes.CDLL(here + '/libops.so')\nimport base", "api": ""}, False),
    ],
)
def test_what_the_package_imports_first(sources, works, built, tmp_path):
    wheel, base = pair(tmp_path, built, {"__init__": "from base._C import *", "other": ""}, sources)
    assert_verdict(tmp_path, wheel, base, works, "import demo.api" if "api" in sources else "import demo._ext")


@pytest.mark.parametrize(
    ("sources", "works"),
    [
        ({"__init__": "from . import inner", "inner": "from . import _C"}, True),
        ({"__init__": CTYPES + "ctypes.CDLL(os.path.join(here, 'lib', 'libcore.so.1'))"}, True),
        ({"__init__": CTYPES + "def load(name):\n  ctypes.CDLL(f'{here}/lib/lib{name}.so.1')\nload('core')"}, True),
        ({"__init__": CTYPES + "import glob\nfor path in glob.glob(here + '/lib/*.so*'): ctypes.CDLL(path)"}, True),
        (
            {
                "__init__": "from .loader import load_library\nload_library()",
                "loader": CTYPES + "def load_library():\n  ctypes.cdll.LoadLibrary(here + '/lib/libcore.so.1')",
            },
            True,
        ),
        ({"__init__": ""}, False),
        ({"__init__": "", "inner": "from . import _C"}, False),
        ({"__init__": "NAME = 'libcore.so.1'"}, False),
        ({"__init__": CTYPES + "import logging\nlogging.getLogger('core')\nctypes.CDLL(None)"}, False),
        ({"__init__": CTYPES + "path = os.path.join('core', 'x')\nctypes.CDLL('libm.so.6')"}, False),
        ({"__init__": CTYPES + "ctypes.CDLL(None if os.sep == '/' else 'libcore.dll')"}, False),
        ({"__init__": CTYPES + "def load():\n  ctypes.CDLL(here + '/lib/libcore.so.1')"}, False),
    ],
)
def test_what_the_required_distribution_loads(sources, works, built, tmp_path):
    wheel, base = pair(tmp_path, built, sources, {"__init__": "import base"})
    assert_verdict(tmp_path, wheel, base, works, "import demo._ext")


def test_the_note_says_what_loads_it_and_a_repair_ends_it(built, tmp_path):
    wheel, base = pair(tmp_path, built, {"__init__": "from . import _C"}, {"__init__": "import base"})
    (note,) = findings(wheel, "--with", base, "--strict")
    assert note["severity"] == "note"
    assert note["message"] == f"`{EXTENSION}` has no search path to `libcore.so.1`, but importing `base` loads it first"
    assert findings(repair(wheel, tmp_path, "--with", base), "--with", base) == []


def test_a_library_that_the_required_distribution_takes_from_one_that_was_not_given(built, tmp_path):
    base = portable_wheel(
        tmp_path, {"base/__init__.py": "from . import _C", "base/_C.so": built / "_C.so"}, name="base"
    )
    core = portable_wheel(tmp_path, {"base/lib/libcore.so.1": built / "libcore.so.1"}, name="core")
    members = {
        "demo/__init__.py": "import base",
        EXTENSION: built / "_ext.so",
        "demo.libs/libcore.so.1": built / "libcore.so.1",
    }
    wheel = portable_wheel(tmp_path, members, requires=["base"])
    assert import_failure(tmp_path, wheel, base, core) is None
    assert codes(wheel, "--with", base) == {"import-order"}


@pytest.mark.parametrize(("soname", "expected"), [(True, "import-order"), (False, "library-unreachable")])
def test_a_library_that_is_opened_by_its_path_is_known_by_its_soname(soname, expected, tmp_path):
    library = elf.library(tmp_path / "libcore.so", defining("core"), soname=soname)
    members = {
        "demo/__init__.py": CTYPES + "ctypes.CDLL(here + '/libcore.so')",
        "demo/libcore.so": library,
        EXTENSION: module(tmp_path / "_ext.so", calling("core"), f"-L{tmp_path}", "-lcore"),
    }
    wheel = portable_wheel(tmp_path, members)
    assert (import_failure(tmp_path, wheel) is None) == soname
    assert codes(wheel) == {expected}


@pytest.mark.parametrize(("named", "expected"), [("libkernel.so", "import-order"), ("other", "library-unreachable")])
def test_a_plugin_finds_its_opener_loaded(named, expected, tmp_path):
    core = elf.library(tmp_path / "libcore.so", opener(named, "kernel"), elf.rpath("$ORIGIN"))
    kernel = elf.library(tmp_path / "libkernel.so", defining("kernel"), core)
    wheel = portable_wheel(tmp_path, {"demo/__init__.py": "", "demo/libcore.so": core, "demo/libkernel.so": kernel})
    code = "import ctypes, demo; assert ctypes.CDLL(demo.__path__[0] + '/libcore.so').value() == 42"
    assert (import_failure(tmp_path, wheel, code=code) is None) == (expected == "import-order")
    assert codes(wheel) == {expected}


def test_hostile_sources_end_quickly(built, tmp_path):
    calls = "".join(f"def f{n}():\n f{n + 1}('ops'); f{n + 1}('ops')\n" for n in range(2000))
    sources = {"__init__": "import ctypes\n" + calls + "f0('ops')\nfrom . import m0\nctypes.CDLL(x)" + "(" * 100_000}
    sources |= {f"m{n}": f"from . import m{n + 1}" for n in range(2000)}
    wheel, base = pair(tmp_path, built, {"__init__": ""}, sources)
    assert codes(wheel, "--with", base) == {"library-unreachable"}
