"""How a promise is spelt, recorded and enforced. The code is a stand-in."""

import json

import pytest
from support import elf
from support.declared import examples, findings, manifest, repacked
from support.gpu_promises import EXTENSION, bundling_wheel, gpu_library, gpu_wheel, verdict
from support.repairs import new_folder, refused, repair
from support.tool import truewheel
from support.wheels import only_wheel, read_member

RECORD = "demo-1.0.dist-info/truewheel.json"


def record_of(wheel):
    return json.loads(read_member(wheel, RECORD))


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("promise")
    return gpu_wheel(folder, "sm_80 compute_80", more={"demo/_hip.so": gpu_library(folder, "gfx90a")})


@pytest.fixture(scope="module")
def promised(wheel, tmp_path_factory):
    return repair(wheel, tmp_path_factory.mktemp("promised"), "--gpu-archs=8.0;9.0")


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        ("8.6 86,SM_86; 86-real\r\n", "sm_86"),
        ("12.0+PTX;9.0a,10.0F", "sm_90a sm_100f sm_120 compute_120"),
        ("90-virtual compute_100 90a-real", "compute_90 sm_90a compute_100"),
        ("Ampere;hopper", "sm_80 sm_86 compute_86 sm_90 compute_90"),
        ("GFX90A:xnack+:sramecc-", "gfx90a:sramecc-:xnack+"),
    ],
)
def test_spellings(wheel, tmp_path, typed, names):
    assert record_of(repair(wheel, tmp_path, "--gpu-archs", typed))["gpu_archs"] == names.split()


@pytest.mark.parametrize(
    "word", ["", "8", "8.10", "860", "8.6a", "9.0f", "sm_", "native", "H100", "gfx90", "gfx90a:xnack", "gfx90a+PTX"]
)
def test_nonsense_is_bad_usage_before_any_wheel_is_read(word):
    error = truewheel("check", "--gpu-archs", word, "absent.whl", status=2).stderr
    assert "--gpu-archs" in error and (f"`{word}`" if word else "empty") in error


def test_a_bad_size_is_bad_usage():
    assert "--max-size" in truewheel("repair", "--max-size=lots", "absent.whl", status=2).stderr


def test_a_manifests_mistakes_have_their_lines(wheel, tmp_path):
    flag = manifest(tmp_path, 'gpu-archs = "hoper"\nmax-size = -1\n[[gpu-gap]]\ngpu-archs = true')
    refused(wheel, tmp_path, flag, naming=[":1: `hoper`", ":2: ", ":3: this table needs `members`", ":4: "])


def test_flags_outrank_the_manifest_and_that_the_record(promised, tmp_path):
    flag = manifest(tmp_path, "gpu-archs = [7.5, 80]")
    assert (verdict(promised), verdict(promised, None, flag), verdict(promised, "8.6", flag)) == ("", "error", "")


@pytest.mark.parametrize("size", ["2_000_000", '"2MB"'])
def test_a_manifest_sets_the_size(wheel, tmp_path, size):
    flag = manifest(tmp_path, f"max-size = {size}")
    assert record_of(repair(wheel, tmp_path, flag))["max_size"] == 2_000_000
    assert record_of(repair(wheel, tmp_path, flag, "--max-size=1MB"))["max_size"] == 1_000_000


def test_check_needs_the_builds_variable_only_without_a_record(wheel, promised, tmp_path):
    flag = manifest(tmp_path, 'gpu-archs = "${PROMISED_GPUS}"')
    assert verdict(promised, None, flag) == ""
    assert verdict(promised, None, flag, env={"PROMISED_GPUS": "7.5 8.0"}) == "error"
    assert "PROMISED_GPUS" in truewheel("check", flag, wheel, status=1).stderr


def test_a_plain_check_and_a_plain_repair_enforce_the_record(promised, tmp_path):
    broken = repacked(promised, new_folder(tmp_path), {EXTENSION: gpu_library(tmp_path, "sm_80")})
    assert verdict(broken) == "error"
    refused(broken, tmp_path, naming=["gpu-arch-missing", "`sm_90`"])


def test_the_record_outlives_a_repair_an_edit_and_an_injection(promised, tmp_path):
    wheel = repair(promised, tmp_path)
    library = elf.library(tmp_path / "libmore.so.1", "int more;")
    for command in (["edit", "--local-version=cu130"], ["inject", "--library", library, "--dest=demo/lib"]):
        output = new_folder(tmp_path)
        assert "sm_90" not in truewheel(*command, "-w", output, wheel).stderr
        wheel = only_wheel(output)
    assert json.loads(read_member(wheel, RECORD.replace("1.0", "1.0+cu130")))["gpu_archs"] == ["sm_80", "sm_90"]


def test_a_promise_can_be_added_to_a_repaired_wheel_and_withdrawn(wheel, promised, tmp_path):
    assert record_of(repair(repair(wheel, tmp_path), tmp_path, "--gpu-archs=86"))["gpu_archs"] == ["sm_86"]
    for flag in ("--gpu-archs=none", manifest(tmp_path, "gpu-archs = []")):
        assert "gpu_archs" not in record_of(repair(promised, tmp_path, flag))


def test_a_damaged_promise_is_a_damaged_record(promised, tmp_path):
    text = json.dumps(record_of(promised) | {"gpu_archs": ["sm_"]})
    found = findings(repacked(promised, new_folder(tmp_path), {RECORD: text}))
    assert [each["code"] for each in found] == ["declarations-unreadable"]


def test_bundled_libraries_count(tmp_path):
    wheel = bundling_wheel(tmp_path, "sm_90")
    assert verdict(repair(wheel, tmp_path, "--gpu-archs=9.0")) == ""
    refused(wheel, tmp_path, "--gpu-archs=8.0", naming=["`sm_80`", "libkernels"])


def test_optional_gpu_code_binds_only_the_makes_that_the_wheel_has(tmp_path):
    wheel = gpu_wheel(tmp_path, "sm_80")
    optional = "\noptional-gpu-code = true"
    repaired = repair(wheel, tmp_path, manifest(tmp_path, 'gpu-archs = "80 gfx942"' + optional))
    assert (verdict(repaired), verdict(repaired, "gfx942")) == ("", "error")
    assert verdict(wheel, None, manifest(tmp_path, 'gpu-archs = "90"' + optional)) == "error"
    assert "It promises sm_80." in truewheel("show", repaired).stdout
    unbound = repair(gpu_wheel(tmp_path, "gfx942"), tmp_path, manifest(tmp_path, "gpu-archs = 80" + optional))
    assert "It promises" not in truewheel("show", unbound).stdout


def test_the_manuals_example(tmp_path):
    wheel = gpu_wheel(tmp_path, "sm_80 sm_90 sm_120 compute_120", ("sm_90a", ["_ZN5flash3fwdEv"]))
    (text,) = examples("reference/gpus.md", "toml")
    assert (verdict(wheel, "8.0"), verdict(wheel, None, manifest(tmp_path, text))) == ("warning", "")
