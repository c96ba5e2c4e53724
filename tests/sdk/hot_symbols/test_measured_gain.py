"""The benchmark of docs/reference/performance.md, shortened. Only counts are judged, never times."""

import json
import sys

import pytest
from support.tool import CACHE, PREFIX, REPO, run


@pytest.mark.slow
def test_a_list_from_x86_64_saves_pages_of_a_real_library_on_both_architectures(tmp_path):
    variables = {"PYTHONPATH": f"{REPO}:{REPO / 'tests'}", "TRUEWHEEL_PREFIX": PREFIX, "TRUEWHEEL_TEST_CACHE": CACHE}
    options = ["--rounds=3", "--passes=1", "--runs=3", "--json", tmp_path / "figures.json"]
    run(sys.executable, "-m", "bench.prioritized_text", *options, env=variables)
    figures = json.loads((tmp_path / "figures.json").read_text())
    for arch in ("x86_64", "aarch64"):
        assert figures["code_bytes"][arch] > 20e6
        for pages in figures["pages"][arch].values():
            assert all(
                pages["refined"][size] < pages["sampled"][size] < pages["none"][size] for size in ("4 KiB", "64 KiB")
            )
    for workload in figures["runs"].values():
        assert workload["warm"]["refined"][0]["resident_code"] < 0.9 * workload["warm"]["none"][0]["resident_code"]
