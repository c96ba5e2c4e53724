"""What is in the process before a module, from an import, `ctypes` or `LD_PRELOAD`, decides what the module gets."""

import json
import shutil

import pytest
from support import elf
from support.environments import DEP, USES_DEP, codes, only
from support.tool import truewheel

OLD = "int other(void) { return 1; }"
RUNPATH, RPATH = "-Wl,--enable-new-dtags", "-Wl,--disable-new-dtags"


def install_demo(venv, library, code, *flags, **options):
    module = venv.module("_ext", USES_DEP, library, *flags)
    venv.install("demo", {"demo/__init__.py": code + "from . import _ext\n", f"demo/{module.name}": module}, **options)


def install_lender(venv, *flags):
    """Importing it loads the library that is returned."""
    library = venv.library("libdep.so.1", DEP + OLD)
    core = venv.module("_core", USES_DEP.replace("dep", "other"), library, elf.rpath("$ORIGIN"), *flags)
    members = {"lender/libdep.so.1": library, f"lender/{core.name}": core}
    venv.install("lender", {**members, "lender/__init__.py": "from . import _core\n"})
    return library


@pytest.fixture
def old(venv):
    return venv.library("libdep.so.1", OLD)


@pytest.fixture
def shadowing(old):
    return {"env": {"LD_LIBRARY_PATH": old.parent}}


@pytest.mark.parametrize("kind, errors", [(RUNPATH, {"symbol-missing"}), (RPATH, set())])
@pytest.mark.parametrize("path", [[], [RUNPATH, elf.rpath("$ORIGIN/../lender")]])
def test_a_module_gets_what_the_earlier_import_got(venv, shadowing, kind, errors, path):
    install_demo(venv, install_lender(venv, kind), "import lender\n", *path, requires=["lender"])
    report = venv.agreed(**shadowing)
    assert codes(report, "error") == errors
    assert bool(codes(report, "warning")) == bool(errors)


@pytest.mark.parametrize("code", ["", "import lender\n"])
def test_a_preloaded_library_comes_before_all(venv, old, code):
    install_demo(venv, install_lender(venv, RPATH), code, elf.rpath("$ORIGIN/../lender"), requires=["lender"])
    assert "`dep`" in only(venv.agreed(env={"LD_PRELOAD": old}), "symbol-missing")["message"]


@pytest.mark.parametrize("path", ["__path__[0] + '/../lender/libdep.so.1'", "*glob(__path__[0] + '/../lender/*.1')"])
def test_a_library_that_is_opened_by_its_path_is_not_shadowed(venv, shadowing, path):
    library = venv.library("libdep.so.1")
    venv.install("lender", {"lender/libdep.so.1": library})
    code = f"import ctypes\nfrom glob import glob\nctypes.CDLL({path})\n"
    install_demo(venv, library, code, RUNPATH, elf.rpath("$ORIGIN/../lender"), requires=["lender"])
    assert codes(venv.agreed(**shadowing)) - {"symbol-unproven"} == {"import-order"}


class TestOldLibraryOfTheMachine:
    def test_a_stranger_that_has_the_symbol_is_no_help(self, venv, shadowing):
        venv.install("stranger", {"stranger/libother.so": venv.library("libother.so")})
        install_demo(venv, venv.library("libdep.so.1"), "import os\nflags = os.RTLD_NOW  # RTLD_GLOBAL\n")
        assert codes(venv.agreed(**shadowing), "error") == {"symbol-missing"}

    def test_in_a_plain_folder(self, venv, shadowing):
        library = venv.library("libdep.so.1")
        install_demo(venv, library, "")
        folder = shutil.copytree(venv.site, venv.folder / "vendor")
        assert "undefined symbol: dep" in venv.import_error(**shadowing)
        result = truewheel("doctor", "--json", "--site-packages", folder, status=1, **shadowing)
        assert codes(json.loads(result.stdout), "error") == {"symbol-missing"}
        truewheel("doctor", "--site-packages", folder, env={"LD_LIBRARY_PATH": library.parent})

    @pytest.mark.parametrize("name, mode", [("libother.so", ", ctypes.RTLD_GLOBAL"), ("libdep.so.1", "")])
    def test_the_package_opens_a_file_that_is_not_installed(self, venv, shadowing, name, mode):
        code = f"import ctypes\nctypes.CDLL({str(venv.library(name))!r}{mode})\n"
        install_demo(venv, venv.library("libdep.so.1"), code)
        assert codes(venv.agreed(**shadowing)) == {"symbol-unproven"}

    @pytest.mark.parametrize("mode, errors", [("GLOBAL", set()), ("LOCAL", {"symbol-missing"})])
    def test_an_earlier_import_opens_a_library(self, venv, shadowing, mode, errors):
        code = f"import ctypes\nctypes.CDLL(__path__[0] + '/libother.so', ctypes.RTLD_{mode})\n"
        venv.install("host", {"host/__init__.py": code, "host/libother.so": venv.library("libother.so")})
        install_demo(venv, venv.library("libdep.so.1"), "import host\n")
        report = venv.agreed(**shadowing)
        assert report["findings"] and codes(report, "error") == errors


class TestUnreadLender:
    @staticmethod
    def make_egg(venv):
        shutil.rmtree(venv.site / "lender-1.0.dist-info")
        (venv.site / "lender-1.0.egg-info").mkdir()

    @pytest.mark.parametrize("requires", [[], ["lender"]])
    def test_an_editable_one(self, venv, requires):
        install_demo(venv, install_lender(venv), "import lender\n", requires=requires)
        (tree := venv.folder / "tree").mkdir()
        shutil.move(venv.site / "lender", tree)
        (venv.site / "lender.pth").write_text(f"{tree}\n")
        (venv.site / "lender-1.0.dist-info/RECORD").write_text("lender.pth,,\n")
        (venv.site / "lender-1.0.dist-info/direct_url.json").write_text('{"dir_info": {"editable": true}}')
        assert codes(venv.agreed()) == {"distribution-unread"}

    def test_an_egg_excuses_only_a_library_that_it_has(self, venv):
        install_demo(venv, install_lender(venv), "import lender\n", requires=["lender"])
        self.make_egg(venv)
        assert codes(venv.agreed()) == {"distribution-unread"}
        (venv.site / "lender/libdep.so.1").unlink()
        assert codes(venv.agreed(), "error") == {"library-missing"}

    def test_one_that_is_not_used_excuses_nothing(self, venv):
        install_demo(venv, install_lender(venv), "")
        self.make_egg(venv)
        assert codes(venv.agreed(), "error") == {"library-missing"}
