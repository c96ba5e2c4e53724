"""A module that cannot load is an error exactly when the package cannot be imported without it."""

import pytest
from support.environments import USES_DEP, codes

IMPORT = "from . import _core"
TRY = f"try:\n    {IMPORT}\n"
CERTAIN = {
    "raised again": TRY + "except ImportError as error:\n    if error.name:\n        print(error)\n    raise\n",
    "raised as another": TRY + "except Exception as error: raise RuntimeError from error\n",
    "raised in each branch": TRY + "except ImportError:\n    if __name__: raise\n    else: raise OSError\n",
    "exit": "import sys\n" + TRY + "except ImportError:\n    sys.exit('no')\n",
    "another exception": TRY + "except (KeyError, ModuleNotFoundError):\n    pass\n",
    "first handler": TRY + "except ImportError:\n    raise\nexcept Exception:\n    pass\n",
    "no handler": TRY + "finally:\n    pass\n",
    "finally": f"try:\n    pass\nexcept ImportError:\n    pass\nfinally:\n    {IMPORT}\n",
    "else": f"try:\n    pass\nexcept ImportError:\n    raise\nelse:\n    {IMPORT}\n",
    "swig": f"if __package__ or '.' in __name__:\n    {IMPORT}\nelse:\n    import _core\n",
    "older swig": TRY + "except ImportError:\n    import _core\n",
    "or raise": f"if not __name__:\n    raise OSError\nelif __package__:\n    {IMPORT}\nelse:\n    import demo._core\n",
    "class": f"class Core:\n    {IMPORT}\n",
    "with": f"import warnings\nwith warnings.catch_warnings():\n    {IMPORT}\n",
}
OPTIONAL = {
    "bare handler": TRY + "except:\n    pass\n",
    "later handler": TRY + "except KeyError:\n    raise\nexcept (OSError, ImportError):\n    pass\n",
    "named handler": "errors = (ImportError,)\n" + TRY + "except errors:\n    pass\n",
    "raised sometimes": TRY + "except ImportError:\n    if not __name__:\n        raise\n",
    "outer handler": f"try:\n  try: {IMPORT}\n  except ImportError: raise\nexcept Exception: pass\n",
    "in a handler": f"try:\n    pass\nexcept ImportError:\n    {IMPORT}\n",
    "else": f"try:\n    import nothing\nexcept ImportError:\n    pass\nelse:\n    {IMPORT}\n",
    "one side": f"if not __name__:\n    {IMPORT}\nelse:\n    import os\n",
    "no else": f"if not __name__:\n    {IMPORT}\nelif not __package__:\n    {IMPORT}\n",
    "loop": f"for _ in ():\n    {IMPORT}\n",
    "function": f"def load():\n    if __name__:\n        {IMPORT}\n    else:\n        raise OSError\n",
    "suppressed": f"import contextlib\nwith contextlib.suppress(ImportError):\n    {IMPORT}\n",
}


@pytest.mark.parametrize("sources, expected", [(CERTAIN, "library-missing"), (OPTIONAL, "plugin-unmet")])
def test_a_missing_library(venv, sources, expected):
    modules = [venv.module("_ext"), venv.module("_core", USES_DEP, venv.library("libdep.so.1"))]
    venv.install("demo", {"demo/__init__.py": "", **{f"demo/{module.name}": module for module in modules}})
    for name, source in sources.items():
        (venv.site / "demo/__init__.py").write_text(source)
        assert codes(venv.agreed(env={"PYTHONDONTWRITEBYTECODE": "1"})) == {expected}, name


@pytest.mark.parametrize(
    "source, expected",
    [
        (CERTAIN["raised again"], "python-abi"),
        (CERTAIN["swig"], "python-abi"),
        (CERTAIN["another exception"], "module-unused"),
        (OPTIONAL["raised sometimes"], "module-unused"),
    ],
)
def test_a_module_for_another_python(venv, source, expected):
    sound = venv.module("_ext")
    members = {f"demo/{sound.name}": sound, "demo/_core.cpython-37m-x86_64-linux-gnu.so": venv.module("_core")}
    venv.install("demo", {"demo/__init__.py": source.replace(IMPORT, "import demo._core"), **members})
    assert codes(venv.agreed()) == {expected}


@pytest.mark.parametrize(
    "source, expected", [(CERTAIN["raised again"], "symbol-missing"), (OPTIONAL["bare handler"], "plugin-unmet")]
)
@pytest.mark.parametrize("lender", ["installed", "machine"])
def test_a_missing_symbol(venv, source, expected, lender):
    old = venv.library("libdep.so.1", "int other;")
    core = venv.module("_core", USES_DEP, venv.library("libdep.so.1"), "-Wl,-rpath,$ORIGIN/../lender")
    members = {f"demo/{module.name}": module for module in (venv.module("_ext"), core)}
    venv.install("demo", {"demo/__init__.py": source, **members})
    if lender == "installed":
        venv.install("lender", {"lender/libdep.so.1": old})
    report = venv.agreed(env={"LD_LIBRARY_PATH": old.parent if lender == "machine" else None})
    assert codes(report) - {"symbol-unproven"} == {expected}
