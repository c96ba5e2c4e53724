"""The tag comes from the final contents, and a refusal says what stands in the way."""

import json
import struct

import pytest
from support import elf
from support.install import install
from support.repairs import (
    EXTENSION,
    TAG,
    auditwheel,
    bundled,
    bundled_stems,
    installed_value,
    platforms,
    refused,
    repair,
    wheel_with,
)
from support.tool import run, truewheel
from support.wheels import make_wheel, read_member

# getrandom came with glibc 2.25, and the first policy to have it is manylinux_2_26.
NEEDS_2_25 = "long getrandom(void*, long, int); int fresh(void) { char byte; return getrandom(&byte, 1, 0); }"


def test_a_too_new_symbol_is_named_with_its_file_version_and_the_best_tag(tmp_path):
    facts = [EXTENSION, "getrandom", "GLIBC_2.25", "manylinux_2_26_x86_64"]
    refused(wheel_with(tmp_path, NEEDS_2_25), tmp_path, "--plat", "manylinux2014_x86_64", status=2, naming=facts)


def test_bundled_libraries_count_towards_the_tag(tmp_path):
    library = elf.library(tmp_path / "system/libfresh.so.1", NEEDS_2_25)
    wheel = wheel_with(tmp_path, "", library, elf.rpath(library.parent))
    assert platforms(repair(wheel, tmp_path)) == ["manylinux_2_26_x86_64"]
    facts = ["libfresh", "getrandom", "GLIBC_2.25", "manylinux_2_26_x86_64"]
    refused(wheel, tmp_path, "--plat", "manylinux_2_17_x86_64", status=2, naming=facts)
    assert "manylinux_2_5_x86_64" in platforms(repair(wheel, tmp_path, "--exclude", "libfresh.so.1"))


@pytest.mark.parametrize("place", ["wheel", "bundled"])
def test_a_barred_symbol_is_named(place, tmp_path):
    source = "int uncompress2(); int unpack(void) { return uncompress2(); }"
    if place == "wheel":
        wheel, culprit = wheel_with(tmp_path, source, "-lz"), EXTENSION
    else:
        library = elf.library(tmp_path / "system/libunpack.so.1", source, "-lz")
        wheel, culprit = wheel_with(tmp_path, "", library, elf.rpath(library.parent)), "libunpack"
    facts = [culprit, "uncompress2", "manylinux_2_34_x86_64"]
    refused(wheel, tmp_path, "--plat", "manylinux_2_28_x86_64", status=2, naming=facts)
    assert platforms(repair(wheel, tmp_path)) == ["manylinux_2_34_x86_64"]


def test_a_version_that_no_policy_has_is_refused(tmp_path):
    (tmp_path / "future.map").write_text("GLIBC_2.99 { global: future; };")
    script = f"-Wl,--version-script={tmp_path / 'future.map'}"
    stub = elf.library(tmp_path / "stub/libm.so.6", "int future(void) { return 0; }", script)
    wheel = wheel_with(tmp_path, "int future(void); int value(void) { return future(); }", stub)
    refused(wheel, tmp_path, status=2, naming=[EXTENSION, "future", "GLIBC_2.99"])


def test_an_isa_level_above_the_baseline_is_refused_unless_the_check_is_off(tmp_path):
    wheel = wheel_with(tmp_path, "", "-Wl,-z,x86-64-v3")
    refused(wheel, tmp_path, status=2, naming=[EXTENSION, "v3"])
    flag = "--disable-isa-ext-check"
    assert repair(wheel, tmp_path, flag).name == repair(wheel, tmp_path, flag, tool=auditwheel).name


@pytest.mark.parametrize("name", ["libpython3.11.so.1.0", "libpython3.13t.so.1.0", "libpython3.so"])
def test_libpython_is_never_bundled_and_an_extension_stops_needing_it(name, tmp_path):
    stub = elf.library(tmp_path / "system" / name, "")
    repaired = repair(wheel_with(tmp_path, "int value(void) { return 1; }", stub, elf.rpath(stub.parent)), tmp_path)
    assert bundled(repaired) == []
    assert name not in elf.dynamic(install(repaired, tmp_path / "site") / EXTENSION)["NEEDED"]
    assert installed_value(repaired, tmp_path, stub.parent) == 1


@pytest.mark.parametrize("name", ["libcuda.so.1", "libnvidia-ml.so.1"])
def test_a_driver_library_is_an_error_until_excluded(name, tmp_path):
    """A stub stands in. The failure of CUDA or GL with a bundled driver is not reproduced, since it needs a driver."""
    driver = elf.library(tmp_path / "system" / name, "")
    runtime = elf.library(tmp_path / "system/libgpu.so.1", "", driver, "-Wl,-rpath,$ORIGIN")
    wheel = wheel_with(tmp_path, "", runtime, elf.rpath(runtime.parent))
    refused(wheel, tmp_path, naming=[name, "libgpu.so.1", "--exclude"])
    assert bundled_stems(repair(wheel, tmp_path, "--exclude", name)) == ["libgpu"]


def test_gpu_code_and_other_architectures_are_data(chain, tmp_path):
    def for_machine(number):
        return chain.ext.read_bytes()[:18] + struct.pack("<H", number) + chain.ext.read_bytes()[20:]

    run("gcc", "-c", "-o", tmp_path / "part.o", "-x", "c", "-", input=NEEDS_2_25)
    data = {
        "demo/kernel.cubin": for_machine(190),
        "demo/kernel.hsaco": for_machine(224),
        "demo/arm.so": elf.library(tmp_path / "arm.so", NEEDS_2_25, "-Wl,-rpath,/gone", cc=elf.AARCH64_CC).read_bytes(),
        "demo/part.o": (tmp_path / "part.o").read_bytes(),
    }
    repaired = repair(make_wheel(tmp_path, {EXTENSION: chain.ext, **data}, tag=TAG), tmp_path)
    assert "manylinux_2_5_x86_64" in platforms(repaired)
    assert {name: read_member(repaired, name) for name in data} == data


def test_auditwheel_agrees_that_our_output_earns_its_tag(tmp_path):
    repaired = repair(wheel_with(tmp_path, NEEDS_2_25, "-lyaml", "-lz"), tmp_path)
    assert bundled_stems(repaired) == ["libyaml-0"]
    for tool in (auditwheel, truewheel):
        assert [json.loads(tool("show", "--json", repaired).stdout)["overall_tag"]] == platforms(repaired)


def test_android_is_refused_by_name(chain, tmp_path):
    wheel = make_wheel(tmp_path, {EXTENSION: chain.ext}, tag="cp313-cp313-android_24_x86_64")
    assert "android" in refused(wheel, tmp_path, status=2).replace(wheel.name, "").lower()
