"""`doctor` has an error where the real import fails, and none where it works."""

import json
import os
import shutil

import pytest
from packaging.requirements import Requirement
from support import elf, musl
from support.environments import DEP, SUFFIX, USES_DEP, codes, only
from support.install import hidden
from support.tool import TRUEWHEEL, run, truewheel

OLD = "int other(void) { return 1; }"


def versioned(venv, name, version):
    script = venv.folder / f"{version}.map"
    script.write_text(f"{version} {{ global: *; }};")
    return venv.library(name, DEP, f"-Wl,--version-script={script}")


def install_demo(venv, *modules, code="from . import _ext\n", more=(), **options):
    members = {"demo/__init__.py": code, **{f"demo/{module.name}": module for module in modules}, **dict(more)}
    venv.install("demo", members, **options)


@pytest.mark.parametrize("installer", ["uv", "pip"])
def test_a_sound_environment_has_no_finding(venv, installer):
    venv.install_pair(elf.rpath("/build/tree"), installer=installer)
    assert not venv.import_error()
    report = venv.doctor()
    assert report["findings"] == []
    assert [(each["name"], each["binaries"]) for each in report["distributions"]] == [("demo", 1), ("lender", 1)]


def test_a_library_is_missing_unless_this_machine_has_it(venv):
    library = venv.library("libdep.so.1")
    install_demo(venv, venv.module("_ext", USES_DEP, library, "-lyaml"))
    finding = only(venv.agreed(), "library-missing")
    assert (finding["distribution"], finding["member"]) == ("demo", f"demo/_ext{SUFFIX}")
    assert "libdep.so.1" in finding["message"]
    assert venv.agreed(env={"LD_LIBRARY_PATH": library.parent})["findings"] == []
    assert venv.agreed(env={"LD_PRELOAD": library})["findings"] == []
    assert not venv.agreed(env={"AUDITWHEEL_LD_LIBRARY_PATH": library.parent})["passed"]


def test_a_library_that_the_tag_promises_may_be_absent_all_the_same(venv):
    stand_in = venv.library("libGL.so.1")
    install_demo(venv, venv.module("_ext", "", stand_in))
    real = [line.split()[-1] for line in run("/sbin/ldconfig", "-p").stdout.splitlines() if "libGL.so.1 " in line]
    assert "libGL.so.1" in run(*hidden(*real), venv.python, "-c", "import demo", status=1).stderr
    assert "libGL.so.1" in run(*hidden(*real), TRUEWHEEL, "doctor", "--python", venv.python, status=1).stdout


def test_a_library_of_the_machine_is_too_old(venv):
    install_demo(venv, venv.module("_ext", USES_DEP, versioned(venv, "libz.so.1", "ZLIB_99")))
    assert "`ZLIB_99`" in only(venv.agreed(), "library-version")["message"]


def test_a_library_of_the_machine_lacks_a_symbol(venv):
    library = venv.library("libdep.so.1")
    install_demo(venv, venv.module("_ext", USES_DEP, library))
    assert venv.agreed(env={"LD_LIBRARY_PATH": library.parent})["findings"] == []
    report = venv.agreed(env={"LD_LIBRARY_PATH": venv.library("libdep.so.1", OLD).parent})
    assert "`dep`" in only(report, "symbol-missing")["message"]


def test_this_python_lacks_a_symbol(venv):
    install_demo(venv, venv.module("_ext", USES_DEP.replace("dep", "PyFuture_New")))
    assert "`PyFuture_New`" in only(venv.agreed(), "symbol-missing")["message"]


def test_a_symbol_from_a_library_that_the_package_makes_global(venv):
    code = f"import ctypes\nctypes.CDLL({str(venv.library('libdep.so.1'))!r}, ctypes.RTLD_GLOBAL)\nfrom . import _ext\n"
    install_demo(venv, venv.module("_ext", USES_DEP, "-lyaml"), code=code)
    assert venv.agreed()["passed"]


def test_a_lender_was_replaced_by_one_without_the_symbol(venv):
    venv.install_pair()
    venv.install("lender", {"lender/lib/libdep.so.1": venv.library("libdep.so.1", OLD)}, version="2.0")
    assert "`dep`" in only(venv.agreed(), "symbol-missing")["message"]


@pytest.mark.parametrize(
    "requires",
    [
        ["lender>=2"],
        ["lender>=2", "lender<3"],
        ["lender>=2; sys_platform == 'win32'"],
        ["lender>=2; sys_platform == 'linux'", "lender; sys_platform == 'win32'"],
        ["lender>=2; python_version < '3.8'", "lender; python_version >= '3.8'"],
        ["lender>=2; python_full_version >= '3.8.1' and platform_machine == 'x86_64'"],
        ["lender>=2; extra == 'new'"],
    ],
)
def test_a_lender_of_a_version_that_is_not_allowed(venv, requires):
    library = venv.library("libdep.so.1")
    venv.install("lender", {"lender/libdep.so.1": library})
    install_demo(venv, venv.module("_ext", USES_DEP, library, elf.rpath("$ORIGIN/../lender")), requires=requires)
    applying = [each for each in map(Requirement, requires) if not each.marker or each.marker.evaluate({"extra": ""})]
    is_allowed = all("1.0" in each.specifier for each in applying)
    assert codes(venv.agreed()) == (set() if is_allowed else {"requirement-unmet"})


def test_a_record_with_absolute_paths(venv):
    venv.install_pair()
    for record in venv.site.glob("*.dist-info/RECORD"):
        record.write_text("".join(f"{venv.site}/{row}\n" for row in record.read_text().splitlines()))
    report = venv.agreed()
    assert (report["findings"], [each["binaries"] for each in report["distributions"]]) == ([], [1, 1])
    shutil.copy(venv.library("libdep.so.1", OLD), venv.site / "lender/lib/old")
    (venv.site / "lender/lib/old").replace(venv.site / "lender/lib/libdep.so.1")
    assert only(venv.agreed(), "symbol-missing")["member"] == f"demo/_ext{SUFFIX}"


@pytest.mark.parametrize("requires", [[], ["lender"]])
@pytest.mark.parametrize("code", ["", "import lender\n"])
def test_a_library_that_only_an_earlier_import_loads(venv, code, requires):
    library = venv.library("libdep.so.1")
    core = venv.module("_core", USES_DEP, library, elf.rpath("$ORIGIN"))
    members = {"lender/libdep.so.1": library, f"lender/{core.name}": core}
    venv.install("lender", {**members, "lender/__init__.py": "from . import _core\n"})
    install_demo(venv, venv.module("_ext", USES_DEP, library), code=code + "from . import _ext\n", requires=requires)
    assert codes(venv.agreed()) == {"import-order" if code else "library-unreachable"}


def test_a_library_that_an_earlier_import_loads_is_too_old(venv):
    old, new = (versioned(venv, "libdep.so.1", version) for version in ("DEP_1", "DEP_2"))
    core = venv.module("_core", USES_DEP, old, elf.rpath("$ORIGIN"))
    members = {"lender/libdep.so.1": old, f"lender/{core.name}": core, "lender/__init__.py": "from . import _core\n"}
    venv.install("lender", members)
    install_demo(venv, venv.module("_ext", USES_DEP, new), code="import lender\nfrom . import _ext\n")
    assert "`DEP_2`" in only(venv.agreed(), "library-version")["message"]


def test_a_library_that_the_package_opens_first(venv):
    library = venv.library("libdep.so.1")
    venv.install("lender", {"lender/libdep.so.1": library})
    code = "import ctypes, glob\nctypes.CDLL(*glob.glob(__path__[0] + '/../lender/*.1'))\nfrom . import _ext\n"
    install_demo(venv, venv.module("_ext", USES_DEP, library), code=code, requires=["lender"])
    assert codes(venv.agreed()) == {"import-order"}


def test_a_lender_in_another_site_is_out_of_reach(venv):
    venv.install_pair()
    (other := venv.folder / "other").mkdir()
    for folder in venv.site.glob("lender*"):
        shutil.move(folder, other)
    assert codes(venv.agreed(env={"PYTHONPATH": other})) == {"library-unreachable"}


def test_a_library_in_the_prefix(venv):
    library = venv.library("libdep.so.1")
    venv.install("lender", {"lender-1.0.data/data/lib/libdep.so.1": library})
    install_demo(venv, venv.module("_ext", USES_DEP, library, elf.rpath("$ORIGIN/../../..")), requires=["lender"])
    assert venv.agreed()["findings"] == []


class TestOtherInterpreters:
    """A program that opens a library stands in for Python. `--site-packages` finds it by its place."""

    @staticmethod
    def replace_python(venv, *flags, **options):
        python = venv.prefix / "bin" / venv.site.parent.name
        python.unlink()
        elf.program(python, musl.LOAD_AND_CALL, *flags, **options)

    @staticmethod
    def agreed(venv, **options):
        loaded = run(venv.prefix / "bin" / venv.site.parent.name, venv.site / "demo/_ext.so", status=None, **options)
        result = truewheel(
            "doctor", "--json", "--site-packages", venv.site, status=min(loaded.returncode, 1), **options
        )
        return json.loads(result.stdout)

    def test_its_rpath_is_inherited_as_in_conda(self, venv):
        library = elf.library(venv.prefix / "lib" / "libdep.so.1", DEP)
        install_demo(venv, venv.library("_ext.so", USES_DEP, library), code="")
        self.replace_python(venv, "-Wl,--disable-new-dtags", elf.rpath("$ORIGIN/../lib"))
        assert self.agreed(venv)["findings"] == []
        self.replace_python(venv, "-Wl,--enable-new-dtags", elf.rpath("$ORIGIN/../lib"))
        assert codes(self.agreed(venv)) == {"library-missing"}

    def test_on_musl_the_variable_precedes_an_rpath_too(self, venv):
        library, old = (venv.library("libdep.so.1", source, cc=musl.CC) for source in (DEP, OLD))
        user = venv.library("_ext.so", USES_DEP, library, "-Wl,--disable-new-dtags", elf.rpath("$ORIGIN"), cc=musl.CC)
        install_demo(venv, user, library, code="")
        assert codes(venv.doctor(status=1)) == {"wrong-architecture"}
        self.replace_python(venv, cc=musl.CC)
        report = self.agreed(venv)
        assert (report["machine"]["libc"], report["findings"]) == ("musl", [])
        assert codes(self.agreed(venv, env={"LD_LIBRARY_PATH": old.parent})) == {"library-shadowed", "symbol-missing"}


class TestOptional:
    def test_a_plugin(self, venv):
        plugin = venv.library("libbackend.so", USES_DEP, venv.library("libdep.so.1"))
        install_demo(venv, venv.module("_ext"), more={"demo/libbackend.so": plugin})
        assert codes(venv.agreed()) == {"plugin-unmet"}

    @pytest.mark.parametrize(
        "code, expected",
        [
            ("try:\n    from . import _fast2\nexcept ImportError:\n    pass\n", "plugin-unmet"),
            ("def load(n):\n    return __import__(f'demo._fast{n}')\n", "plugin-unmet"),
            ("from . import _fast2\n", "library-missing"),
            ("\ufefffrom demo import (\r\n    _ext,\r\n    _fast2,\r\n)\r\n", "library-missing"),
        ],
    )
    def test_a_module(self, venv, code, expected):
        backend = venv.module("_fast2", USES_DEP, venv.library("libdep.so.1"))
        install_demo(venv, venv.module("_ext"), backend, code=code)
        assert codes(venv.agreed()) == {expected}

    def test_a_library_that_ctypes_opens_is_no_plugin(self, venv):
        core = venv.library("libcore.so", USES_DEP, venv.library("libdep.so.1"))
        more = {"demo/libcore.so": core, "demo/libextra.so": venv.library("libextra.so")}
        install_demo(venv, code="import ctypes\nctypes.CDLL(__path__[0] + '/libcore.so')\n", more=more)
        assert codes(venv.agreed()) == {"library-missing"}

    def test_the_driver(self, venv):
        driver = venv.library("libcuda.so.580.65.06", DEP.replace("dep", "cuInit"), soname="libcuda.so.1")
        driver.with_name("libcuda.so.1").symlink_to(driver.name)
        install_demo(venv, venv.module("_ext", USES_DEP.replace("dep", "cuInit"), driver))
        if venv.doctor(status=None)["machine"]["nvidia_driver"] is None:
            assert codes(venv.doctor()) == {"driver-absent"}
        report = venv.agreed(env={"LD_LIBRARY_PATH": driver.parent})
        assert (report["findings"], report["machine"]["nvidia_driver"]) == ([], "580.65.06")


class TestShadowing:
    def test_a_library_that_lacks_the_symbol(self, venv):
        venv.install_pair()
        old = venv.library("libdep.so.1", OLD)
        variables = {"LD_LIBRARY_PATH": old.parent}
        assert "undefined symbol: dep" in venv.import_error(env=variables)
        report = venv.doctor(env=variables, status=1)
        assert "`lender/lib/libdep.so.1` of lender 1.0" in only(report, "library-shadowed")["message"]
        assert f"`dep`, which `{old}`" in only(report, "symbol-missing")["message"]

    def test_a_library_that_lacks_the_version(self, venv):
        venv.install_pair(library=versioned(venv, "libdep.so.1", "DEP_2"))
        report = venv.agreed(env={"LD_LIBRARY_PATH": versioned(venv, "libdep.so.1", "DEP_1").parent})
        assert codes(report, "error") == {"library-version"}

    def test_another_build_that_works_is_a_warning(self, venv):
        venv.install_pair()
        report = venv.agreed(env={"LD_LIBRARY_PATH": venv.library("libdep.so.1", DEP + OLD).parent})
        assert codes(report) == codes(report, "warning") == {"library-shadowed"}

    def test_the_same_file_or_a_copy_is_no_fault(self, venv):
        library = venv.library("libdep.so.1")
        venv.install_pair(library=library)
        for folder in (library.parent, venv.site / "lender/lib"):
            assert venv.agreed(env={"LD_LIBRARY_PATH": folder})["findings"] == []

    def test_an_rpath_comes_first(self, venv):
        venv.install_pair("-Wl,--disable-new-dtags")
        assert venv.agreed(env={"LD_LIBRARY_PATH": venv.library("libdep.so.1", OLD).parent})["findings"] == []

    def test_another_architecture_is_passed_over_and_text_is_not(self, venv):
        venv.install_pair()
        other = venv.library("libdep.so.1", cc=elf.AARCH64_CC)
        assert venv.agreed(env={"LD_LIBRARY_PATH": other.parent})["findings"] == []
        other.write_text("INPUT(libdep.so.1.2)\n" * 10)
        assert codes(venv.agreed(env={"LD_LIBRARY_PATH": other.parent})) == {"unloadable"}

    def test_a_newer_library_can_also_mend(self, venv):
        new = venv.library("libdep.so.1")
        venv.install_pair(library=new)
        venv.install("lender", {"lender/lib/libdep.so.1": venv.library("libdep.so.1", OLD)}, version="0.5")
        assert codes(venv.agreed(env={"LD_LIBRARY_PATH": new.parent})) == {"library-shadowed"}


def test_a_module_for_another_python(venv):
    install_demo(venv, more={"demo/_ext.cpython-37m-x86_64-linux-gnu.so": venv.module("_ext")})
    assert codes(venv.agreed()) == {"python-abi"}


def test_a_spare_module_for_a_newer_python_is_no_error(venv):
    module = venv.module("_ext", USES_DEP.replace("dep", "PyFuture_New"))
    install_demo(venv, more={"demo/_ext.cpython-399-x86_64-linux-gnu.so": module, "demo/_ext.py": ""})
    assert codes(venv.agreed()) == {"module-unused"}


def test_a_missing_library_names_the_absent_requirement_behind_an_extra(venv):
    module = venv.module("_ext", USES_DEP, venv.library("libdep.so.1"))
    venv.install("demo", {"demo/__init__.py": "from . import _ext", f"demo/{module.name}": module}, requires=["kit[a]"])
    brought = ["demo", "middle; extra == 'a'", "unwanted; extra == 'b'", "other; os_name == 'nt' and extra == 'a'"]
    venv.install("kit", {}, requires=brought)
    venv.install("middle", {}, requires=["lender"])
    assert only(venv.agreed(), "library-missing")["remedy"].endswith("Required, and not installed: `lender`.")


@pytest.mark.parametrize("fault", ["egg", "unreadable metadata"])
def test_a_requirement_that_cannot_be_read_hides_no_absent_one(venv, fault):
    module = venv.module("_ext", USES_DEP, venv.library("libdep.so.1"))
    files = {"demo/__init__.py": "from . import _ext", f"demo/{module.name}": module}
    venv.install("demo", files, requires=["kit", "lender"])
    venv.install("kit", {"kit/__init__.py": ""})
    if fault == "egg":
        (venv.site / "kit-1.0.dist-info").rename(venv.site / "kit-1.0.egg-info")
    else:
        os.truncate(venv.site / "kit-1.0.dist-info/METADATA", 1 << 30)
    assert only(venv.agreed(), "library-missing")["remedy"].endswith("Required, and not installed: `lender`.")
