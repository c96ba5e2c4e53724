"""`check` binds every import. The real loader says which wheels are at fault."""

import pytest
from support import elf, musl
from support.conda import conda
from support.declared import codes, findings, manifest
from support.importing import calling, cxx_object, defining, import_failure, module, portable_wheel, unpacked
from support.repairs import EXTENSION, extension
from support.tool import run, truewheel

BESIDE = elf.rpath("$ORIGIN")


def only(wheel, code, *flags):
    (finding,) = findings(wheel, *flags)
    assert finding["code"] == code, finding
    return finding["message"]


def cxx_pair(folder, defined, used, *, library_flags=(), module_flags=(), more=(), name="libbase.so"):
    """A module and its library, from C++."""
    library = elf.library(folder / name, "", cxx_object(folder / "l.o", defined, *library_flags), "-lstdc++")
    user = cxx_object(folder / "m.o", used, *module_flags)
    ext = module(folder / "_ext.so", "", user, library, *more, "-lstdc++", BESIDE)
    return portable_wheel(folder, {EXTENSION: ext, f"demo/{name}": library})


def test_a_symbol_that_nothing_defines(tmp_path):
    wheel = portable_wheel(tmp_path, {EXTENSION: module(tmp_path / "_ext.so", calling("lost"))})
    assert "undefined symbol: lost" in import_failure(tmp_path, wheel)
    assert f"`{EXTENSION}` uses `lost`" in only(wheel, "symbol-missing")


@pytest.mark.parametrize(
    "source",
    [
        "__attribute__((weak)) int lost(void); int f(void) { return lost ? lost() : 0; }",
        "#include <math.h>\ndouble f(double x) { return fmod(x, 3); }",  # Python has loaded libm.
        'asm(".globl lost");',  # No relocation uses it.
    ],
)
def test_imports_that_the_loader_lets_pass(source, tmp_path):
    wheel = portable_wheel(tmp_path, {EXTENSION: module(tmp_path / "_ext.so", source)})
    assert import_failure(tmp_path, wheel) is None
    assert findings(wheel) == []


@pytest.mark.parametrize("symbol", ["PyArray_Missing", "PyInit_other", "_Znwm"])
def test_names_that_are_not_the_interpreters(symbol, tmp_path):
    wheel = portable_wheel(tmp_path, {EXTENSION: module(tmp_path / "_ext.so", calling(symbol))})
    assert f"undefined symbol: {symbol}" in import_failure(tmp_path, wheel)
    message = only(wheel, "symbol-missing")
    assert ("`operator new(unsigned long)`, which is in `libstdc++.so.6`" in message) == (symbol == "_Znwm")


@pytest.mark.parametrize(
    ("symbol", "said"),
    [
        ("PyDemo_Type", "is not in Python"),
        ("PyNode_New", "which CPython 3.11 lacks"),  # It left in 3.10.
        ("_PyParser_Grammar", "which CPython 3.11 lacks"),
        ("PyLong_AsInt", "which CPython 3.11 lacks"),  # It came in 3.13.
        ("PyUnicode_AsUnicode", None),
        ("_PyLong_AsInt", None),
    ],
)
def test_names_of_the_c_api_are_those_of_the_tags_python(symbol, said, tmp_path):
    ext = extension(tmp_path / "_ext.so", calling(symbol))
    wheel = portable_wheel(tmp_path, {EXTENSION: ext}, tag="cp311-cp311-manylinux_2_36_x86_64")
    python = conda("python ==3.11.17 *_cpython") / "bin/python3"
    assert (run(python, "-c", f"import ctypes; ctypes.CDLL('{ext}')", status=None).returncode == 0) == (said is None)
    assert findings(wheel) == [] if said is None else said in only(wheel, "symbol-missing")


def test_a_library_of_the_wheel_that_was_never_linked(tmp_path):
    members = {
        EXTENSION: module(tmp_path / "_ext.so", calling("helped")),
        "demo/libhelp.so": elf.library(tmp_path / "libhelp.so", defining("helped")),
    }
    wheel = portable_wheel(tmp_path, members)
    assert "undefined symbol: helped" in import_failure(tmp_path, wheel)
    assert "is in `demo/libhelp.so`, a library that it never linked" in only(wheel, "symbol-missing")


@pytest.mark.parametrize("module_abi", [0, 1])
@pytest.mark.parametrize("signature", ["int length(std::string)", "std::string length(int)"])
def test_the_other_string_abi(signature, module_abi, tmp_path):
    wheel = cxx_pair(
        tmp_path,
        f"namespace base {{ {signature} {{ return {{}}; }} }}",
        f"namespace base {{ {signature}; }} auto* use = &base::length;",
        library_flags=[f"-D_GLIBCXX_USE_CXX11_ABI={1 - module_abi}"],
        module_flags=[f"-D_GLIBCXX_USE_CXX11_ABI={module_abi}"],
    )
    assert "undefined symbol: _ZN4base6length" in import_failure(tmp_path, wheel)
    message = only(wheel, "symbol-missing")
    assert (
        f"`base::{signature.split()[1]}`, which `demo/libbase.so` has only for the other `std::string` ABI" in message
    )
    assert f"-D_GLIBCXX_USE_CXX11_ABI={1 - module_abi}" in truewheel("check", wheel, status=1).stdout


def test_the_other_string_abi_in_a_template(tmp_path):
    defined = "template <class T> void f(T) {} template void f(std::string);"
    used = "template <class T> void f(T); auto* use = &f<std::string>;"
    wheel = cxx_pair(tmp_path, defined, used, module_flags=["-D_GLIBCXX_USE_CXX11_ABI=0"])
    assert "the other `std::string` ABI" in only(wheel, "symbol-missing")


@pytest.mark.parametrize(
    ("defined", "used", "said"),
    [
        (
            "namespace base { void f(char*) {} void f(int, long, bool) {} }",
            "namespace base { void f(int, int, bool); } auto* use = &base::f;",
            "`base::f(int, int, bool)`, which `demo/libbase.so` has only with another signature; "
            "the nearest is `base::f(int, long, bool)`",
        ),
        (
            "struct T { T(long); }; T::T(long) {}",
            "struct T { T(int); }; T use(1);",
            "the nearest is `T::T(long)`",
        ),
        ('extern "C" void f() {}', "void f(); auto* use = &f;", "has only with C linkage, as `f`"),
        ("void f() {}", 'extern "C" void f(); auto* use = &f;', "has only with C++ linkage, as `f()`"),
        (
            "namespace base::io { void g() {} }",
            "namespace base::io { void f(); } auto* use = &base::io::f;",
            "`demo/libbase.so` lacks, though it has the rest of `base::io`",
        ),
    ],
)
def test_the_cause_is_named(defined, used, said, tmp_path):
    wheel = cxx_pair(tmp_path, defined, used)
    assert "undefined symbol" in import_failure(tmp_path, wheel)
    assert said in only(wheel, "symbol-missing")


def versioned(folder, script, source):
    (folder / "x.map").write_text(script)
    return elf.library(folder / "libx.so", source, f"-Wl,--version-script={folder / 'x.map'}")


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("V1 { g; }; V2 { f; };", "has only in the version `V2`"),
        ("V1 { global: g; local: *; };", "`demo/libx.so` lacks"),
    ],
)
def test_a_library_that_has_the_version_and_not_the_symbol(script, said, tmp_path):
    ext = module(tmp_path / "_ext.so", calling("f"), versioned(tmp_path, "V1 { f; g; };", defining("f", "g")), BESIDE)
    wheel = portable_wheel(tmp_path, {EXTENSION: ext, "demo/libx.so": versioned(tmp_path, script, defining("f", "g"))})
    assert "undefined symbol: f, version V1" in import_failure(tmp_path, wheel)
    assert "`f@V1`" in only(wheel, "symbol-missing")
    assert said in only(wheel, "symbol-missing")


def test_mold_defines_a_version_in_every_library(tmp_path):
    ext = module(tmp_path / "_ext.so", calling("f"), versioned(tmp_path, "V1 { f; };", defining("f")), BESIDE)
    plain = elf.library(tmp_path / "libx.so", defining("f") + calling("getpid"), "-fuse-ld=mold")
    wheel = portable_wheel(tmp_path, {EXTENSION: ext, "demo/libx.so": plain})
    assert codes(wheel) == (set() if import_failure(tmp_path, wheel) is None else {"library-version"})


def test_a_sibling_that_lacks_a_version(tmp_path):
    library = versioned(tmp_path, "V2 { f; };", defining("f"))
    ext = module(tmp_path / "_ext.so", calling("f"), library, elf.rpath("$ORIGIN/../base"))
    wheel = portable_wheel(tmp_path, {EXTENSION: ext}, requires=["base"])
    base = portable_wheel(tmp_path, {"base/libx.so": versioned(tmp_path, "V1 { f; };", defining("f"))}, name="base")
    assert "version `V2' not found" in import_failure(tmp_path, wheel, base)
    assert "`V2` of `libx.so`, which `base` 1.0 lacks" in only(wheel, "sibling-mismatch", "--with", base)


def test_a_helper_is_bound_for_each_module_that_loads_it(tmp_path):
    helper = elf.library(tmp_path / "libhelp.so", calling("f"))
    provider = elf.library(tmp_path / "libf.so", defining("f"))
    members = {"demo/libhelp.so": helper, "demo/libf.so": provider}
    members["demo/_both.so"] = module(tmp_path / "_both.so", "", helper, provider, BESIDE)
    assert findings(portable_wheel(tmp_path, members)) == []

    members[EXTENSION] = module(tmp_path / "_ext.so", "", helper, BESIDE)
    wheel = portable_wheel(tmp_path, members)
    assert "undefined symbol: f" in import_failure(tmp_path, wheel)
    assert f"`demo/libhelp.so`, which `{EXTENSION}` loads, uses `f`" in only(wheel, "symbol-missing")

    wheel = portable_wheel(tmp_path, {**members, "demo/__init__.py": "from . import _both"})
    assert import_failure(tmp_path, wheel) is None
    assert "importing `demo._both`" in only(wheel, "symbol-unproven")


@pytest.mark.parametrize(
    ("excluded", "symbol", "expected"),
    [
        ("libcuda.so.1", "cuInit", set()),
        ("libcuda.so.1", "lost", {"symbol-missing"}),
        ("libcuda.so.1", "cutlass_scaled_mm", {"symbol-missing"}),
        ("libcuda.so.1", "cublasCreate_v2", {"symbol-missing"}),
        ("libcudart.so.13", "cuTensorMapEncodeTiled", {"symbol-missing"}),
        ("libvendor.so.1", "lost", {"symbol-unproven"}),
    ],
)
def test_an_excluded_library_excuses_what_it_could_define(excluded, symbol, expected, tmp_path):
    ext = module(tmp_path / "_ext.so", calling(symbol), elf.library(tmp_path / excluded, ""))
    assert codes(portable_wheel(tmp_path, {EXTENSION: ext}), "--exclude", excluded) == expected


@pytest.mark.parametrize(
    ("excluded", "expected"),
    [("libcuda.so.1", "symbol-missing"), ("libvendor.so", "symbol-missing"), ("libtorch_cuda.so", "symbol-unproven")],
)
def test_torchs_symbols_come_from_torch_alone(excluded, expected, tmp_path):
    used = "namespace c10::cuda { void gone(); } auto* use = &c10::cuda::gone;"
    more = [elf.library(tmp_path / excluded, "")]
    wheel = cxx_pair(tmp_path, "namespace c10 { void kept() {} }", used, more=more, name="libc10.so")
    assert "`c10::cuda::gone()`" in only(wheel, expected, "--exclude", excluded, "--ignore=torch-unpinned")


def test_a_missing_library_is_reported_once(tmp_path):
    ext = module(tmp_path / "_ext.so", calling("f"), elf.library(tmp_path / "libx.so", defining("f")))
    only(portable_wheel(tmp_path, {EXTENSION: ext}), "library-missing")


OPEN = "import ctypes, os, sys\nhere = os.path.dirname(__file__)\n"


@pytest.mark.parametrize(
    ("init", "works"),
    [
        ("ctypes.CDLL(here + '/libf.so', mode=ctypes.RTLD_GLOBAL)", True),
        ("ctypes.CDLL(here + '/libf.so', os.RTLD_NOW | os.RTLD_GLOBAL)\nfrom . import _ext", True),
        ("ctypes.CDLL(os.path.join(here, ''.join('l i b f . s o'.split())), ctypes.RTLD_GLOBAL)", True),
        ("sys.setdlopenflags(os.RTLD_LAZY)", True),
        ("__all__ = ['_ext']\nctypes.CDLL(here + '/l' + 'ibf.s' + 'o', 256)", True),
        ("class A:\n  def __init__(a): ctypes.CDLL(here + '/libf.so', 256)\nA()", True),
        ("def f(): ctypes.CDLL(here + '/libf.so', 256)\nglobals()['f']()", True),
        ("ctypes.CDLL(os.path.join(here, 'libf.so'))", False),
        ("from . import _ext\nctypes.CDLL(here + '/libf.so', mode=ctypes.RTLD_GLOBAL)", False),
        ("ctypes.CDLL('libc.so.6', use_errno=True)", False),
        ("if os.getenv('DEMO_LAZY'):\n    sys.setdlopenflags(os.RTLD_LAZY)", False),
    ],
)
def test_symbols_that_the_package_makes_global(init, works, tmp_path):
    members = {
        "demo/__init__.py": OPEN + init,
        EXTENSION: module(tmp_path / "_ext.so", calling("f")),
        "demo/libf.so": elf.library(tmp_path / "libf.so", defining("f")),
    }
    wheel = portable_wheel(tmp_path, members)
    assert (import_failure(tmp_path, wheel) is None) == works
    only(wheel, "symbol-unproven" if works else "symbol-missing")


@pytest.mark.parametrize(
    ("name", "expected"), [("paddle", "symbol-unproven"), ("numpy", "symbol-missing"), ("json", "symbol-missing")]
)
def test_a_requirement_that_was_not_given_may_share_symbols(name, expected, tmp_path):
    members = {"demo/__init__.py": f"import {name}", EXTENSION: module(tmp_path / "_ext.so", calling("f"))}
    only(portable_wheel(tmp_path, members, requires=["paddlepaddle", "numpy"]), expected)


@pytest.mark.parametrize(
    ("init", "expected"), [("", "symbol-unproven"), ("ctypes.CDLL(here + '/plug.so')", "symbol-missing")]
)
def test_a_plugin_may_take_symbols_from_its_host(init, expected, tmp_path):
    members = {"demo/__init__.py": OPEN + init, EXTENSION: module(tmp_path / "_ext.so", "")}
    wheel = portable_wheel(tmp_path, {**members, "demo/plug.so": elf.library(tmp_path / "plug.so", calling("host"))})
    assert (import_failure(tmp_path, wheel) is None) == (expected == "symbol-unproven")
    only(wheel, expected)


@pytest.mark.parametrize(("binding", "expected"), [("lazy", "symbol-unproven"), ("now", "symbol-missing")])
def test_a_program_binds_calls_when_it_makes_them(binding, expected, tmp_path):
    library = elf.library(tmp_path / "libx.so", defining("f"))
    tool = elf.program(tmp_path / "tool", calling("f") + "int main() {}", library, BESIDE, f"-Wl,-z,{binding}")
    wheel = portable_wheel(tmp_path, {"demo/tool": tool, "demo/libx.so": elf.library(library, "")})
    assert (run(tool, status=None).returncode == 0) == (expected == "symbol-unproven")
    only(wheel, expected)


def test_a_wheel_of_one_plugin_may_have_its_host_elsewhere(tmp_path):
    only(
        portable_wheel(tmp_path, {"demo/plug.so": elf.library(tmp_path / "plug.so", calling("host"))}),
        "symbol-unproven",
    )


def test_a_name_that_glibc_now_hides_needs_its_version(tmp_path):
    wheel = portable_wheel(tmp_path, {EXTENSION: module(tmp_path / "_ext.so", calling("__pow_finite"))})
    assert "undefined symbol: __pow_finite" in import_failure(tmp_path, wheel)
    only(wheel, "symbol-missing")


@pytest.mark.parametrize("name", ["lib_ext.so", "_ext.so.1.0", "_extd.so", "_ext.pyd"])
def test_a_module_under_a_name_that_python_does_not_look_for(name, tmp_path):
    members = {f"demo/{name}": module(tmp_path / "_ext.so", "")}
    assert findings(portable_wheel(tmp_path, {**members, "demo/__init__.py": ""})) == []
    wheel = portable_wheel(tmp_path, {**members, "demo/__init__.py": "from . import _ext"})
    assert "cannot import name '_ext'" in import_failure(tmp_path, wheel)
    assert f"does not look for it in `demo/{name}`" in only(wheel, "python-abi")


def test_a_name_in_all_is_no_path_to_a_module(tmp_path):
    init = "import ctypes\nctypes.CDLL(None)\nfrom . import _ext\n__all__ = ['_ext']"
    members = {"demo/__init__.py": init, "demo/_ext.cpython-39-x86_64-linux-gnu.so": module(tmp_path / "_ext.so", "")}
    only(portable_wheel(tmp_path, members, tag="cp311-cp311-manylinux_2_36_x86_64"), "python-abi")


def test_an_optional_member_gets_a_note(tmp_path):
    wheel = portable_wheel(tmp_path, {EXTENSION: module(tmp_path / "_ext.so", calling("lost"))})
    only(wheel, "symbol-unproven", manifest(tmp_path, f'optional-members = ["{EXTENSION}"]'))


@pytest.mark.parametrize(("symbol", "said"), [("backtrace", "glibc has and musl lacks"), ("lost", "is not in Python")])
def test_musl(symbol, said, tmp_path):
    ext = extension(tmp_path / "_ext.so", calling(symbol), cc=musl.CC)
    wheel = portable_wheel(tmp_path, {EXTENSION: ext}, tag=musl.TAG)
    assert f"{symbol}: symbol not found" in musl.load(unpacked(tmp_path, wheel) / EXTENSION).stdout
    assert said in only(wheel, "symbol-missing")


@pytest.mark.parametrize(("symbol", "expected"), [("strlen", set()), ("lost", {"symbol-missing"})])
def test_aarch64(symbol, expected, tmp_path):
    ext = extension(tmp_path / "_ext.so", calling(symbol), "-fno-builtin", cc=elf.AARCH64_CC)
    assert codes(portable_wheel(tmp_path, {EXTENSION: ext}, tag="py3-none-manylinux_2_36_aarch64")) == expected
