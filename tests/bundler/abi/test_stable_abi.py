"""The stable ABI of `abi3` wheels. abi3audit is the judge."""

import random
import sys

import abi3info
import pytest
from abi3audit._audit import audit
from abi3audit._extract import WheelExtractor, WheelSpec
from support import elf
from support.abi import binary, own_suffix, wheel_of
from support.cache import download
from support.declared import findings
from support.tool import REPO, run

MODULE = "demo/_ext.abi3.so"
UNSTABLE = ["PyMethod_New", "PyRun_StringFlags", "_PyUnicode_Ready", "PyCode_Type", "_PyLong_AsByteArray"]


def abi3audit_passes(wheel):
    return all(audit(file) for file in WheelExtractor(WheelSpec(wheel)))


def verdict(wheel):
    found = findings(wheel)
    if any(finding["code"] == "python-abi" for finding in found):
        return "error"
    return "note" if any("stable ABI" in finding["message"] for finding in found) else "sound"


def test_the_table_is_what_the_script_makes():
    made = run(sys.executable, REPO / "ci/abi_tables.py", "cpython").stdout
    assert made == (REPO / "bundler/abi/cpython.txt").read_text()


def test_drawn_imports_get_abi3audits_verdict(tmp_path):
    draw = random.Random(14)
    stable = sorted(symbol.name for symbol in [*abi3info.FUNCTIONS, *abi3info.DATAS])
    # A library that calls one of these runs a Python of its own.
    stable = [name for name in stable if not name.startswith(("Py_Finalize", "Py_Main", "Py_BytesMain", "Py_RunMain"))]
    passed = []
    for _ in range(100):
        imports = draw.sample(stable, 4) + draw.sample(UNSTABLE, draw.random() < 0.2)
        file = binary(tmp_path, imports=imports)
        members = draw.choice([{MODULE: file}, {MODULE: binary(tmp_path), "demo/libhelper.so": file}])
        wheel = wheel_of(tmp_path, f"cp3{draw.randint(2, 15)}-abi3", members)
        passed.append(abi3audit_passes(wheel))
        assert verdict(wheel) == ("sound" if passed[-1] else "error"), (wheel.name, imports)
    assert 20 < sum(passed) < 80


def test_the_error_names_the_symbol_and_the_tag_that_would_do(tmp_path):
    wheel = wheel_of(tmp_path, "cp39-abi3", {MODULE: binary(tmp_path, imports=["PyUnicode_AsUTF8AndSize"])})
    (finding,) = findings(wheel)
    assert "`PyUnicode_AsUTF8AndSize` (stable since 3.10)" in finding["message"] and "`cp310`" in finding["remedy"]


def test_bundled_libraries_and_abi3t_count_too(tmp_path):
    helper = binary(tmp_path, name="libhelper.so.1", defines=(), imports=UNSTABLE)
    module = binary(tmp_path, helper, elf.rpath("$ORIGIN"), defines=["PyModExport__ext"])
    (finding,) = findings(
        wheel_of(tmp_path, "cp315-abi3t", {"demo/_ext.abi3t.so": module, "demo/libhelper.so.1": helper})
    )
    assert (finding["code"], finding["member"]) == ("python-abi", "demo/libhelper.so.1")


def test_other_tags_may_use_all_of_python(tmp_path):
    assert findings(wheel_of(tmp_path, "cp311-cp311", {MODULE: binary(tmp_path, imports=UNSTABLE)})) == []


def test_what_abi3audit_refuses_and_yet_loads_is_a_note(tmp_path):
    full, newer = binary(tmp_path, imports=UNSTABLE), binary(tmp_path, imports=["PyUnicode_AsUTF8AndSize"])
    shim = binary(tmp_path, name="libshim.abi3.so", defines=UNSTABLE)
    shimmed = binary(tmp_path, shim, elf.rpath("$ORIGIN"), imports=UNSTABLE)
    for members, python in [
        ({MODULE: binary(tmp_path, defines=["PyInit__ext", "PyErr_OfOurOwn"])}, None),
        ({MODULE: binary(tmp_path, weak=UNSTABLE)}, None),
        ({MODULE: newer}, ">=3.10"),
        ({f"demo/_ext{own_suffix(one)}": full for one in (39, 310, 311)}, None),
        ({MODULE: shimmed, "demo/libshim.abi3.so": shim}, None),
        ({MODULE: shimmed}, None),
        ({f"demo/libshim_3.{minor}.so": full for minor in (9, 10)}, None),
    ]:
        wheel = wheel_of(tmp_path, "cp39-abi3", members, python)
        assert (abi3audit_passes(wheel), verdict(wheel)) == (False, "note"), members


PLATFORMS = ["manylinux_2_34", "manylinux_2_28", "manylinux_2_24", "manylinux2014", "manylinux2010", "manylinux1"]
PIP = ["--only-binary=:all:", "--python-version=3.12", *(f"--platform={name}_x86_64" for name in PLATFORMS)]
PUBLISHED = {
    "sound": [
        *("argon2-cffi-bindings==21.2.0", "bcrypt==3.2.0", "cryptography==3.3.2", "cryptography==51.0.1", "nh3==0.3.8"),
        *("protobuf==7.37.1", "pycryptodome==3.15.0", "pyzmq==27.3.0", "safetensors==0.8.0", "torchao==0.18.0"),
    ],
    "error": ["procmaps==0.5.0", "sip==6.5.1"],
    # They define functions of their own that begin with `Py`.
    "note": ["awscrt==0.38.3", "psutil==5.9.8"],
}


@pytest.mark.slow
@pytest.mark.parametrize("expected, requirement", [(kind, one) for kind, some in PUBLISHED.items() for one in some])
def test_published_wheels(expected, requirement):
    wheel = download(requirement, *PIP)
    assert (abi3audit_passes(wheel), verdict(wheel)) == (expected == "sound", expected)
