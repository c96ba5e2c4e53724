"""Which environment `doctor` takes, and what its report says."""

import json
import os
import platform
import re
import shutil

import pytest
from support.environments import USES_DEP, Venv, codes
from support.tool import REPO, run, truewheel


def break_pair(venv):
    venv.install_pair()
    for folder in venv.site.glob("lender*"):
        shutil.rmtree(folder)


def test_every_way_to_name_the_environment(venv):
    break_pair(venv)
    inactive = {"VIRTUAL_ENV": None, "CONDA_PREFIX": None}
    for arguments, variables in [
        (["--python", venv.python], {}),
        (["--site-packages", venv.site, "--site-packages", f"{venv.site}/."], {}),
        ([], {"VIRTUAL_ENV": venv.prefix}),
        ([], {**inactive, "CONDA_PREFIX": venv.prefix}),
        ([], {**inactive, "PATH": f"{venv.python.parent}:{os.environ['PATH']}"}),
    ]:
        report = json.loads(truewheel("doctor", "--json", *arguments, env=variables, status=1).stdout)
        assert (report["python"]["sites"], codes(report)) == ([str(venv.site)], {"library-missing"})


def test_the_first_of_two_installs_counts(venv):
    break_pair(venv)
    (folder := venv.folder / "first").mkdir()
    first = Venv(folder)
    first.install("demo", {"demo/__init__.py": ""}, version="2.0")
    assert venv.agreed(env={"PYTHONPATH": first.site})["findings"] == []
    (first.site / "layer.pth").write_text(f"import site; site.addsitedir({str(venv.site)!r})\n")
    assert first.agreed()["python"]["sites"] == [str(first.site), str(venv.site)]


def test_the_site_of_the_user_counts_where_python_reads_it(venv, tmp_path):
    break_pair(venv)
    variables = {"PYTHONUSERBASE": venv.prefix, "PYTHONNOUSERSITE": None}
    assert Venv(tmp_path / "closed").doctor(env=variables)["distributions"] == []
    shared = Venv(tmp_path / "open", "--system-site-packages")
    assert "libdep.so.1" in shared.import_error(env=variables)
    assert codes(shared.doctor("demo", env=variables, status=1), "error") == {"library-missing"}


def test_named_distributions_bring_their_lenders(venv):
    venv.install_pair()
    module = venv.module("broken", USES_DEP, venv.library("libabsent.so.1"))
    venv.install("broken", {module.name: module})
    assert [each["name"] for each in venv.doctor("Demo")["distributions"]] == ["demo", "lender"]
    venv.doctor("broken", status=1)


def test_nothing_that_is_installed_runs(venv):
    mark = venv.folder / "ran"
    code = f"open({str(mark)!r}, 'w')\n"
    module = venv.module("loud", f'__attribute__((constructor)) static void start(void) {{ fopen("{mark}", "w"); }}')
    venv.install("loud", {module.name: module, "loud.pth": "import loud\n", "sitecustomize.py": code})
    (venv.folder / "site.py").write_text(code)
    venv.doctor(cwd=venv.folder)
    assert not mark.exists()
    run(venv.python, "-c", "")
    assert mark.exists()


def test_bad_usage(venv):
    venv.install_pair()
    for arguments, status, text in [
        (["--python", venv.python, "--site-packages", venv.site], 2, "not both"),
        (["--python", venv.python, "lendr"], 2, "`lendr` is not installed in the environment; did you mean `lender`?"),
        (["--site-packages", venv.folder / "nowhere"], 2, "is not a folder"),
        (["--site-packages", venv.prefix], 2, "is a virtual environment"),
        (["--site-packages", venv.prefix / "bin"], 2, "no distribution is installed in"),
        (["--site-packages", venv.prefix / "lib"], 2, f"did you mean `{venv.site}`?"),
        (["--python", venv.prefix], 2, "is a folder"),
        (["--python", venv.folder / "nowhere"], 1, "nowhere"),
        (["--python", "/bin/true"], 1, "is not a Python 3 interpreter"),
    ]:
        result = truewheel("doctor", *arguments, status=status)
        assert text in result.stderr and not result.stdout


def test_the_text_has_the_facts_and_the_verdict(venv):
    break_pair(venv)
    text = truewheel("doctor", "--python", venv.python, env={"LD_LIBRARY_PATH": "/opt/x"}, status=1).stdout
    for part in (
        platform.python_version(),
        " ".join(platform.libc_ver()),
        platform.machine(),
        "LD_LIBRARY_PATH=/opt/x",
    ):
        assert part in text
    assert "\ndemo 1.0\n  error [library-missing] " in text
    assert "Required, and not installed: `lender`." in text
    assert text.endswith("FAILED (1 error, 0 warnings): 1 binary in 1 distribution\n")


@pytest.mark.parametrize("abi", [0, 1])
def test_the_facts_of_torch(venv, abi):
    source = venv.folder / "c10.cpp"
    source.write_text("#include <string>\nnamespace c10 { void warn(const std::string&) {} }")
    c10 = venv.library("libc10.so", "", source, f"-D_GLIBCXX_USE_CXX11_ABI={abi}")
    version = "__version__ = '2.6.0+cu124'\ncuda: Optional[str] = '12.4'\nhip: Optional[str] = None\n"
    venv.install("torch", {"torch/lib/libc10.so": c10, "torch/version.py": version}, version="2.6.0")
    expected = {"version": "2.6.0+cu124", "cxx11_abi": bool(abi), "cuda": "12.4", "cuda_major": 12, "hip": None}
    assert venv.doctor()["torch"] == expected


def test_the_manual_has_every_code_and_field(venv):
    manual = "".join((REPO / "docs/reference" / page).read_text() for page in ("doctor.md", "json.md"))
    table = (REPO / "bundler/audit/finding_codes.h").read_text().partition("environment_finding_kinds[] =")[2]
    for code, severity in re.findall(r'"([a-z-]+)", Severity::(\w+)', table):
        assert f"| `{code}` | {severity} |" in manual
    break_pair(venv)
    report = venv.doctor(status=1)
    for part in (report, report["python"], report["machine"], *report["distributions"], *report["findings"]):
        assert all(f"`{field}`" in manual for field in part)
