"""A bundled ROCm library brings the archives that hold its kernels. The libraries and archives are stand-ins."""

import shutil
import sys
from pathlib import Path

import pytest
from support import elf
from support import hip_bundles as hip
from support.declared import added, extracted, findings, manifest, repacked
from support.install import hidden, install
from support.repairs import EXTENSION, new_folder, refused, repair
from support.tool import TRUEWHEEL, run, truewheel
from support.wheels import make_wheel, only_wheel, read_member

NAMES = ["lib/librocblas.so.5", "lib/librocsolver.so.0"]
TARGETS = ["gfx90a", "gfx90a:xnack+", "gfx942", "gfx11-generic"]
# As ROCm's run time does: take the reference from memory, and the library's folder from the process's map.
FIND_ARCHIVES = r"""
import ctypes, glob, os, re, sys
function = ctypes.CDLL(sys.argv[1]).kpack_reference
function.restype = ctypes.c_void_p
address = function()
for line in open("/proc/self/maps"):
    start, end = (int(word, 16) for word in line.split()[0].split("-"))
    if start <= address < end:
        folder = os.path.dirname(line.split()[-1])
for path in re.findall(rb"[./][\w./@]+\.kpack", ctypes.string_at(address)):
    for found in glob.glob(os.path.join(folder, path.decode().replace("@GFXARCH@", "*"))):
        print(os.path.realpath(found))
"""


def write(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def demo(folder, *libraries):
    """A wheel with kernels of its own for every target, so that a promise concerns only the libraries."""
    bundles = [hip.bundle(["gfx90a", "gfx942", "gfx950", "gfx1100"])]
    module = hip.library(folder / "_ext.so", bundles, *libraries, *(elf.rpath(each.parent) for each in libraries))
    return make_wheel(folder / "dist", {EXTENSION: module})


@pytest.fixture
def rocm(tmp_path):
    for target in TARGETS:
        write(tmp_path / f"rocm/.kpack/blas_lib_{target}.kpack", hip.kpack_archive([target], NAMES))
    write(tmp_path / "rocm/.kpack/fft_lib_gfx942.kpack", hip.kpack_archive(["gfx942"], ["fft"]))
    hip.split_library(tmp_path / "rocm/lib/librocblas.so.5")
    return tmp_path / "rocm"


@pytest.fixture
def wheel(tmp_path, rocm):
    return demo(tmp_path, rocm / "lib/librocblas.so.5")


def archives(folder, targets=TARGETS):
    return {f"{folder}/.kpack/blas_lib_{target}.kpack" for target in targets}


def assert_finds(wheel, rocm, expected, member=EXTENSION, installer="uv"):
    """The wheel has just these archives, and the installed library, loaded for real, leads to each."""
    assert {name for name in added(wheel) if name.endswith(".kpack")} == expected
    site = install(wheel, new_folder(rocm.parent), installer)
    found = run(*hidden(rocm), sys.executable, "-S", "-c", FIND_ARCHIVES, site / member).stdout.split()
    assert {str(Path(path).relative_to(site.resolve())) for path in found} == expected
    assert kpack_findings(wheel) == []


def kpack_findings(wheel, *flags):
    return [(each["severity"], each["member"]) for each in findings(wheel, *flags) if each["code"] == "kpack-missing"]


@pytest.mark.parametrize(("flags", "installer"), [([], "uv"), (["--strip"], "pip")])
def test_without_a_promise_all_come_and_stay_in_the_folder_of_libraries(tmp_path, rocm, wheel, flags, installer):
    repaired = repair(wheel, tmp_path, *flags)
    assert_finds(repaired, rocm, archives("demo.libs"), installer=installer)
    name = "blas_lib_gfx942.kpack"
    assert read_member(repaired, f"demo.libs/.kpack/{name}") == (rocm / ".kpack" / name).read_bytes()
    assert added(repair(repaired, tmp_path)) == added(repaired)


@pytest.mark.parametrize(
    ("promise", "targets"),
    [
        ("gfx942", ["gfx942"]),
        ("gfx90a:xnack-", ["gfx90a"]),
        ("gfx90a;gfx1100", ["gfx90a", "gfx90a:xnack+", "gfx11-generic"]),
    ],
)
def test_a_promise_chooses_the_archives(tmp_path, rocm, wheel, promise, targets):
    repaired = repair(wheel, tmp_path, f"--gpu-archs={promise}")
    assert_finds(repaired, rocm, archives("demo.libs", targets))
    assert findings(repaired) == []


def test_inside_a_package_the_reference_is_left_alone(tmp_path, rocm, wheel):
    repaired = repair(wheel, tmp_path, manifest(tmp_path, 'lib-dir = "demo/lib"'))
    assert_finds(repaired, rocm, archives("demo"))


def test_the_plan_gives_the_reasons_and_libraries_share_an_archive(tmp_path, rocm):
    solver = hip.split_library(rocm / "lib/librocsolver.so.0", kernel_name=NAMES[1])
    wheel = demo(tmp_path, rocm / "lib/librocblas.so.5", solver)
    plan = truewheel("repair", "--dry-run", "--gpu-archs=gfx942", wheel).stdout
    assert plan.count("demo.libs/.kpack/blas_lib_gfx942.kpack") == 1
    assert "the kernels of librocblas-" in plan and ", librocsolver-" in plan
    assert plan.count(f"{hip.BLAS_ARCHIVES} -> .//.kpack/blas_lib_@GFXARCH@.kpack") == 2


def test_links_are_followed(tmp_path, rocm):
    (tmp_path / "devel/lib").mkdir(parents=True)
    (tmp_path / "devel/lib/librocblas.so.5").symlink_to(rocm / "lib/librocblas.so.5")
    (rocm / ".kpack/blas_lib_gfx942.kpack").rename(rocm / "elsewhere")
    (rocm / ".kpack/blas_lib_gfx942.kpack").symlink_to("../elsewhere")
    repaired = repair(demo(tmp_path, tmp_path / "devel/lib/librocblas.so.5"), tmp_path)
    assert_finds(repaired, rocm, archives("demo.libs"))


def test_a_sysroot_supplies_them_also_by_absolute_paths(tmp_path, rocm):
    root = tmp_path / "root"
    shutil.copytree(rocm / ".kpack", root / "opt/kernels")
    (root / "opt/.kpack").symlink_to("/opt/kernels")
    blas = hip.split_library(root / "usr/lib64/librocblas.so.5", search_paths=["/opt" + hip.BLAS_ARCHIVES[2:]])
    wheel = make_wheel(tmp_path, {EXTENSION: hip.library(tmp_path / "_ext.so", [], blas)})
    assert_finds(repair(wheel, tmp_path, f"--sysroot={root}"), rocm, archives("demo.libs"))


def test_paths_that_name_one_archive_each(tmp_path, rocm):
    paths = [f"../../.kpack/blas_lib_{target}.kpack" for target in ("gfx90a", "gfx942")]
    wheel = demo(tmp_path, hip.split_library(rocm / "lib/deep/librocblas.so.5", search_paths=paths))
    assert_finds(repair(wheel, tmp_path, "--gpu-archs=gfx942"), rocm, archives("demo.libs", ["gfx942"]))
    refused(wheel, tmp_path, "--gpu-archs=gfx950", naming=["none for `gfx950`"])


def test_a_reference_that_is_not_loaded_is_changed_too(tmp_path, rocm):
    blas = elf.library(rocm / "lib/librocblas.so.5", "int blas;")
    reference = {"kpack_search_paths": [hip.BLAS_ARCHIVES], "kernel_name": NAMES[0]}
    write(tmp_path / "reference", hip.message_pack(reference))
    run("objcopy", f"--add-section=.rocm_kpack_ref={tmp_path / 'reference'}", blas)
    repaired = repair(demo(tmp_path), tmp_path, "--include", blas)
    assert archives("demo.libs") < added(repaired)
    copy = extracted(repaired, "demo.libs/librocblas.so.5", tmp_path)
    assert ".//.kpack/blas_lib_" in run("readelf", "-p", ".rocm_kpack_ref", copy).stdout


def test_a_large_library(tmp_path, rocm):
    source = "const char tables[4 << 20] = {1};"
    wheel = demo(tmp_path, hip.split_library(rocm / "lib/librocblas.so.5", source=source))
    assert_finds(repair(wheel, tmp_path), rocm, archives("demo.libs"))


def test_an_included_library_brings_them(tmp_path, rocm):
    repaired = repair(demo(tmp_path), tmp_path, "--include", rocm / "lib/librocblas.so.5")
    assert_finds(repaired, rocm, archives("demo.libs"), "demo.libs/librocblas.so.5")


def test_an_injected_library_brings_them_or_is_refused(tmp_path, rocm):
    command = ["inject", demo(tmp_path), "-w", tmp_path / "out", "--library", rocm / "lib/librocblas.so.5", "--dest"]
    assert "Put it in a deeper folder" in truewheel(*command, "demo", status=1).stderr
    truewheel(*command, "demo/lib", "--alias=librocblas.so")
    assert_finds(only_wheel(tmp_path / "out"), rocm, archives("demo"), "demo/lib/librocblas.so.5")


def test_a_promised_gpu_without_an_archive_fails_unless_the_gap_is_declared(tmp_path, rocm, wheel):
    facts = ["librocblas.so.5", "none for `gfx950`", rocm / ".kpack", "`gfx942`", "rocm-sdk-device-gfx950"]
    refused(wheel, tmp_path, "--gpu-archs=gfx942,gfx950", naming=facts)
    gap = manifest(tmp_path, '[[gpu-gap]]\nmembers = ["*/librocblas*"]\ngpu-archs = ["gfx950"]')
    assert_finds(repair(wheel, tmp_path, "--gpu-archs=gfx942,gfx950", gap), rocm, archives("demo.libs", ["gfx942"]))


def test_with_no_archive_the_repair_fails_unless_the_library_is_optional(tmp_path, rocm, wheel):
    shutil.rmtree(rocm / ".kpack")
    refused(wheel, tmp_path, naming=["keeps its kernels in archives", "blas_lib_@GFXARCH@.kpack", "--exclude"])
    repaired = repair(wheel, tmp_path, manifest(tmp_path, 'optional-members = ["*/librocblas*"]'))
    assert [severity for severity, _ in kpack_findings(repaired)] == ["note"]


def test_two_different_archives_cannot_have_one_name(tmp_path, rocm, wheel):
    name = ".kpack/blas_lib_gfx942.kpack"
    write(tmp_path / "other" / name, hip.kpack_archive(["gfx942"], NAMES[1:]))
    solver = hip.split_library(tmp_path / "other/lib/librocsolver.so.0", kernel_name=NAMES[1])
    taken = repacked(wheel, tmp_path, {f"demo.libs/{name}": "other"})
    refused(taken, tmp_path, naming=["the wheel has another file there"])
    refused(demo(tmp_path, rocm / "lib/librocblas.so.5", solver), tmp_path, naming=["differ, and both would become"])


def test_an_archive_that_lacks_the_library_or_cannot_be_read_is_warned_of(tmp_path, rocm, wheel):
    write(rocm / ".kpack/blas_lib_gfx942.kpack", hip.kpack_archive(["gfx942"], ["lib/librocblas.so.50"]))
    write(rocm / ".kpack/blas_lib_gfx90a.kpack", b"")
    log = truewheel("repair", "--gpu-archs=gfx90a,gfx942", "-w", tmp_path / "out", wheel).stderr
    assert log.count("hold no kernels of `demo.libs/librocblas-") == 1 and "` for `gfx942`" in log
    assert "blas_lib_gfx90a.kpack` is bundled as it is, though it cannot be read" in log


def test_check_fails_a_bundled_library_without_archives(tmp_path, wheel):
    assert kpack_findings(hip.wheel_without_archives(tmp_path)) == [("error", "demo.libs/librocblas.so.5")]
    repaired = repair(wheel, tmp_path, manifest(tmp_path, 'lib-dir = "demo/lib"'))
    assert [severity for severity, _ in kpack_findings(repaired, "--gpu-archs=gfx950")] == ["warning"]
    emptied = repacked(repaired, tmp_path, dict.fromkeys(archives("demo")))
    assert [severity for severity, _ in kpack_findings(emptied)] == ["error"]


def test_rocms_own_wheels_get_only_a_note(tmp_path, rocm):
    member = "_rocm_sdk_libraries/lib/librocblas.so.5"
    host = make_wheel(tmp_path, {member: rocm / "lib/librocblas.so.5"}, name="rocm_sdk_libraries")
    archive = {name: hip.kpack_archive(["gfx942"]) for name in archives("_rocm_sdk_libraries", ["gfx942"])}
    device = make_wheel(tmp_path, archive, name="rocm_sdk_device_gfx942")
    assert kpack_findings(host) == [("note", member)]
    assert kpack_findings(host, "--with", device) == []

    split = {"demo.libs/librocblas.so.5": rocm / "lib/librocblas.so.5"}
    wheel = make_wheel(tmp_path, split, requires=['amd-demo-device-gfx942; extra == "gfx942"'])
    assert kpack_findings(wheel) == [("note", "demo.libs/librocblas.so.5")]


def test_a_promise_is_not_kept_by_a_library_that_was_bundled_without_archives(tmp_path):
    wheel = hip.wheel_without_archives(tmp_path)
    for flags in ([], ["--dry-run"]):
        refused(wheel, tmp_path, "--gpu-archs=gfx942", *flags, naming=["kpack-missing", "repair the original wheel"])
    assert [severity for severity, _ in kpack_findings(repair(wheel, tmp_path))] == ["error"]


def test_a_wider_promise_for_a_repaired_wheel_is_one_gap_of_the_library(tmp_path, wheel):
    repaired = repair(wheel, tmp_path, "--gpu-archs=gfx942")
    wider = "--gpu-archs=gfx942,gfx1100"
    log = truewheel("repair", wider, "-w", tmp_path / "again", repaired).stderr
    assert log.count("warning:") == 1 and "repair the original wheel" in log
    assert [(each["code"], each["severity"]) for each in findings(repaired, wider)] == [("kpack-missing", "warning")]
    gap = manifest(tmp_path, '[[gpu-gap]]\nmembers = ["*/librocblas*"]\ngpu-archs = ["gfx1100"]')
    assert findings(repair(repaired, tmp_path, wider, gap)) == []


def test_a_huge_index_takes_little_memory(tmp_path):
    count = 160_000
    toc = b"".join(hip.message_pack(f"k{i}") + hip.message_pack({"gfx942": {}}) for i in range(count))
    archive = b"KPAK\1\0\0\0\x40".ljust(64, b"\0") + b"\x81\xa3toc\xdf" + count.to_bytes(4, "big") + toc
    wheel = make_wheel(tmp_path, {f"demo/{i}.kpack": archive for i in range(2)}, tag="py3-none-any")
    measure = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:]); print(r.getrusage(-1).ru_maxrss)"
    *report, kilobytes = run(sys.executable, "-c", measure, TRUEWHEEL, "check", "--json", wheel).stdout.splitlines()
    assert report and (int(kilobytes) < 100_000 or b"__asan_init" in Path(TRUEWHEEL).read_bytes())


def test_an_archive_of_other_libraries_is_a_gap_and_keeps_no_promise(tmp_path, rocm, wheel):
    write(rocm / ".kpack/blas_lib_gfx942.kpack", hip.kpack_archive(["gfx942"], ["lib/libother.so"]))
    repaired = repair(wheel, tmp_path, "--gpu-archs=gfx942")
    assert [severity for severity, _ in kpack_findings(repaired)] == ["warning"]
    module = hip.library(tmp_path / "host/_ext.so", [], rocm / "lib/librocblas.so.5", elf.rpath(rocm / "lib"))
    only_host = make_wheel(tmp_path / "host", {EXTENSION: module})
    refused(only_host, tmp_path, "--gpu-archs=gfx942", naming=["hold no kernels of", "`gfx942`"])
