"""`[[file]]`: programs, data, and folders of kernels for several GPUs."""

import os

import pytest
from support import elf
from support.declared import VALUE, added, codes, manifest, repacked
from support.gpu_sdks import write
from support.install import hidden, install
from support.repairs import EXTENSION, bundled_stems, platforms, refused, repair
from support.tool import run, truewheel
from support.wheels import read_member

PROGRAM = '[[file]]\nsource = "tool"\ndest = "demo/bin/tool"\nexecutable = true'
KERNELS = '[[file]]\nsource = "kernels"\ndest = "demo/k"\ngpu-archs = "${ARCHS}"\n'
SHARED = {"TensileManifest.txt", "sub/shared.dat"}
# File names as rocBLAS, hipBLASLt, MIOpen (which appends a CU count) and AOTriton form them.
BY_TARGET = {
    "gfx90a": {"Kernels.so-000-gfx90a-xnack-.hsaco", "TensileLibrary_lazy_gfx90a.dat", "gfx90a68.db"},
    "gfx908": {"TensileLibrary_lazy_gfx908.dat", "gfx90878.HIP.fdb.txt"},
    "gfx942": {"gfx942130.db", "gfx942/kernel.co"},
    "gfx1100": {"TensileLibrary_lazy_gfx1100.dat", "amd-gfx110x/flash/a.aks2"},
    "gfx1101": {"amd-gfx110x/flash/a.aks2"},
    "gfx1030": {"gfx1030_36.db", "lib_gfx10-3-generic.co"},
}


@pytest.fixture
def kernels(tmp_path):
    for name in SHARED.union(*BY_TARGET.values()):
        write(tmp_path / "kernels" / name, name)
    return manifest(tmp_path, KERNELS)


@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_a_program_runs_with_its_own_dependencies(tmp_path, plain, system, installer):
    source = "int value(void); int main(void) { return value(); }"
    elf.program(tmp_path / "tool", source, system / "libplug.so.1", elf.rpath(system)).chmod(0o644)
    repaired = repair(plain, tmp_path, manifest(tmp_path, PROGRAM))
    assert bundled_stems(repaired) == ["libhelp", "libplug"]
    run(*hidden(system), install(repaired, tmp_path / "site", installer) / "demo/bin/tool", status=42)


def test_a_programs_symbol_versions_count_toward_the_tag(tmp_path, plain):
    elf.program(tmp_path / "tool", "#include <stdlib.h>\nint main(void) { return arc4random(); }")
    assert "manylinux_2_5_x86_64" in platforms(repair(plain, tmp_path))
    flag = manifest(tmp_path, PROGRAM)
    assert platforms(repair(plain, tmp_path, flag)) == ["manylinux_2_36_x86_64"]
    refused(plain, tmp_path, flag, "--plat=manylinux_2_28_x86_64", status=2, naming=["tool", "GLIBC_2.36"])


def test_a_program_for_another_machine_is_refused(tmp_path, plain):
    elf.program(tmp_path / "tool", "int main(void) {}", cc=elf.AARCH64_CC)
    refused(plain, tmp_path, manifest(tmp_path, PROGRAM), naming=["tool", "aarch64"])


def test_the_wheels_own_copy_is_kept_and_made_executable(tmp_path, plain):
    wheel = repacked(plain, tmp_path, {"demo/bin/tool": "#!/bin/sh\nexit 5\n"})
    repaired = repair(wheel, tmp_path, manifest(tmp_path, PROGRAM))
    run(install(repaired, tmp_path / "site") / "demo/bin/tool", status=5)
    assert codes(repacked(repaired, tmp_path, modes={"demo/bin/tool": 0o644})) == {"declared-missing"}


def test_a_folder_is_taken_whole_with_links_as_copies(tmp_path, plain):
    write(tmp_path / "data/naïve name/a.txt", "text")
    (tmp_path / "data/link").symlink_to("naïve name/a.txt")
    repaired = repair(plain, tmp_path, manifest(tmp_path, '[[file]]\nsource = "data"\ndest = "demo/share"'))
    assert added(repaired) == {EXTENSION, "demo/share/naïve name/a.txt", "demo/share/link"}
    assert read_member(repaired, "demo/share/link") == b"text"


@pytest.mark.parametrize("fault", ["absent", "empty", "dead link", "cycle"])
def test_a_source_that_gives_nothing_or_never_ends_is_an_error(tmp_path, plain, fault):
    if fault != "absent":
        (tmp_path / "data").mkdir()
    if fault in ("dead link", "cycle"):
        (tmp_path / "data/link").symlink_to("." if fault == "cycle" else "nowhere")
    refused(
        plain, tmp_path, manifest(tmp_path, '[[file]]\nsource = "data"\ndest = "demo/d"'), naming=[tmp_path / "data"]
    )


def test_a_pipe_among_the_files_is_refused_and_not_waited_for(tmp_path, plain):
    os.mkfifo(write(tmp_path / "data/a.txt").with_name("pipe"))
    flag = manifest(tmp_path, '[[file]]\nsource = "data"\ndest = "demo/d"')
    refused(plain, tmp_path, flag, naming=["data/pipe"])


def test_a_destination_below_a_file_is_refused(tmp_path, plain):
    write(tmp_path / "data", "text")
    refused(
        plain, tmp_path, manifest(tmp_path, f'[[file]]\nsource = "data"\ndest = "{EXTENSION}/d"'), naming=[EXTENSION]
    )


def test_an_optional_source_that_is_absent_is_reported(tmp_path, plain):
    flag = manifest(tmp_path, PROGRAM + "\noptional = true")
    assert "demo/bin/tool" in truewheel("repair", flag, "-w", tmp_path / "out", plain).stderr


@pytest.mark.parametrize(
    ("given", "targets"),
    [
        *((target, [target]) for target in BY_TARGET),
        ("gfx90a;gfx942;", ["gfx90a", "gfx942"]),
        (" GFX90A:xnack+, gfx908:sramecc+:xnack- ", ["gfx90a", "gfx908"]),
        ("gfx110x", ["gfx1100"]),
    ],
)
def test_only_whole_targets_and_shared_files_are_kept(tmp_path, plain, kernels, given, targets):
    wanted = SHARED.union(*(BY_TARGET[target] for target in targets))
    repaired = repair(plain, tmp_path, kernels, env={"ARCHS": given})
    assert added(repaired) == {EXTENSION, *(f"demo/k/{name}" for name in wanted)}


@pytest.mark.parametrize(
    ("given", "fact"),
    [("gfx90a;gfx950", "`gfx950`"), ("gfx90c", "`gfx90c`"), ("gfx90", "`gfx90`"), ("sm_90", "sm_90"), (";", "empty")],
)
def test_a_target_without_kernels_is_an_error(tmp_path, plain, kernels, given, fact):
    refused(plain, tmp_path, kernels, env={"ARCHS": given}, naming=[fact, "truewheel.toml:"])


@pytest.mark.parametrize("value", ['""', "[]"])
def test_an_empty_list_of_targets_is_an_error(tmp_path, plain, kernels, value):
    refused(plain, tmp_path, manifest(tmp_path, KERNELS.replace('"${ARCHS}"', value)), naming=["truewheel.toml:4"])


def test_every_arch_off_turns_a_target_without_kernels_into_a_warning(tmp_path, plain, kernels):
    flag = manifest(tmp_path, KERNELS + "every-arch = false")
    assert "gfx950" in truewheel("repair", flag, "-w", tmp_path / "out", plain, env={"ARCHS": "gfx90a;gfx950"}).stderr


def test_check_misses_a_kernel_that_was_taken_out_or_never_put_in(tmp_path, plain, kernels):
    repaired = repair(plain, tmp_path, kernels, env={"ARCHS": "gfx90a"})
    assert codes(repaired) == codes(repaired, kernels) == set()
    assert codes(repacked(repaired, tmp_path, {"demo/k/gfx90a68.db": None})) == {"declared-missing"}
    assert codes(repaired, kernels, env={"ARCHS": "gfx90a;gfx942"}) == {"declared-missing"}


def test_gpu_code_objects_are_data(tmp_path, plain, kernels):
    code = bytearray(elf.library(tmp_path / "code", VALUE, "-lm", elf.rpath("/build")).read_bytes())
    code[18:20] = (224).to_bytes(2, "little")  # EM_AMDGPU
    (tmp_path / "kernels/gfx942/kernel.co").write_bytes(code)
    repaired = repair(plain, tmp_path, kernels, env={"ARCHS": "gfx942"})
    assert read_member(repaired, "demo/k/gfx942/kernel.co") == code
    assert codes(repaired) == set()
