"""PyPI's torch with NVIDIA's wheels, beside a torchvision that was built for it and one that was not."""

import json
import sys

import pytest
from support.cache import download, environment
from support.environments import codes
from support.install import install
from support.tool import run, truewheel

from bench import inputs

pytestmark = pytest.mark.slow


def verdicts(*sites):
    """Of the real import, and of `doctor`."""
    python = environment(inputs.TORCH, "torchvision==0.29.2") / "bin" / "python"
    options = {"env": {"PYTHONPATH": ":".join(map(str, sites))}, "status": None}
    imported = run(python, "-c", "import torchvision; assert torchvision.extension._has_ops()", **options)
    return imported.returncode == 0, json.loads(truewheel("doctor", "--json", "--python", python, **options).stdout)


def test_the_pair_that_works_has_only_notes():
    works, report = verdicts()
    assert works
    assert codes(report) == codes(report, "note") >= {"import-order", "plugin-unmet"}
    assert report["torch"] == {
        "version": "2.16.0+cu132",
        "cxx11_abi": True,
        "cuda": "13.2",
        "cuda_major": 13,
        "hip": None,
    }


def test_torchao_imports_torch_first_without_requiring_it(tmp_path):
    python = environment(inputs.TORCH, "torchvision==0.29.2") / "bin" / "python"
    variables = {"PYTHONPATH": install(download("torchao==0.18.0"), tmp_path)}
    run(python, "-c", "import torchao", env=variables)
    report = json.loads(truewheel("doctor", "torchao", "--json", "--python", python, env=variables).stdout)
    assert codes(report) == codes(report, "note")
    assert ("torchao", "import-order") in {(each["distribution"], each["code"]) for each in report["findings"]}


@pytest.mark.skipif(sys.version_info >= (3, 14), reason="torchvision 0.23.0 has no wheel for this Python")
def test_an_older_torchvision_fails_on_a_named_symbol(tmp_path):
    works, report = verdicts(install(download("torchvision==0.23.0"), tmp_path))
    assert not works
    errors = [finding for finding in report["findings"] if finding["severity"] == "error"]
    assert {finding["distribution"] for finding in errors} == {"torchvision"}
    assert any("c10::cuda::c10_cuda_check_implementation" in finding["message"] for finding in errors)
    assert "requirement-unmet" in codes(report)
