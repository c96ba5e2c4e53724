"""Generated wheels with symbols removed, versions changed and weak imports get the real loader's verdict."""

import re

import pytest
from support.declared import findings
from support.symbol_generator import SymbolCase, compile_loaders
from support.tool import run

QUICK, ALL = 60, 2000


@pytest.fixture(scope="module")
def loaders(tmp_path_factory):
    return compile_loaders(tmp_path_factory.mktemp("loaders"))


@pytest.mark.parametrize(
    "seed", [pytest.param(seed, marks=[pytest.mark.slow] if seed >= QUICK else []) for seed in range(QUICK + ALL)]
)
def test_the_verdict_is_the_loaders(seed, loaders, tmp_path):
    case = SymbolCase(seed, tmp_path, loaders)
    complaints = case.complaints()
    errors = [finding for finding in findings(case.wheel) if finding["severity"] == "error"]
    assert bool(errors) == bool(complaints), (errors, complaints)
    assert {error["code"] for error in errors} <= {"symbol-missing", "library-version"}

    said = " ".join(error["message"] for error in errors)
    for match in filter(None, (re.search(r"undefined symbol: (\w+)|(\w+): symbol not found", c) for c in complaints)):
        name = run("c++filt", match[1] or match[2]).stdout.strip()
        assert f"`{name}" in said or "needs the symbol version" in said


def test_the_quick_cases_have_every_feature_and_both_verdicts(loaders, tmp_path):
    wanted = {"glibc", "musl", "bfd", "gold", "lld", "mold", "call", "address", "weak", "loads", "fails"}
    wanted |= {"removed", "local", "moved", "other version", "hidden", "versions changed"}
    for seed in range(QUICK):
        case = SymbolCase(seed, tmp_path / str(seed), loaders)
        wanted -= case.features | {"fails" if case.complaints() else "loads"}
        if not wanted:
            break
    assert wanted == set()
