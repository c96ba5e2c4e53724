"""Tags that the symbol versions of a wheel's binaries would grant, and that it has not earned."""

import json
import struct

import pytest
from support import elf, musl
from support.declared import VALUE, codes, findings, manifest
from support.install import call, install
from support.repairs import EXTENSION, bundled_stems, extension, platforms, refused, repair, wheel_with
from support.tool import truewheel
from support.wheels import make_wheel

HAS_POINTER = "static int number = 42; int* volatile place = &number; int value(void) { return *place; }"
OLD_TAG = "py3-none-manylinux_2_17_x86_64"


@pytest.fixture
def own_cxx(build):
    """A stand-in for a newer compiler's library, under the system's name."""
    (build.folder / "versions").write_text("GLIBCXX_3.4.30 { global: newest; };")
    return build.library(
        "libstdc++.so.6", "int newest(void) { return 42; }", f"-Wl,--version-script={build.folder}/versions"
    )


def test_a_copy_under_the_systems_name_does_not_improve_the_tag(own_cxx, build):
    members = {EXTENSION: build.extension("newest", own_cxx, elf.rpath("$ORIGIN")), "demo/libstdc++.so.6": own_cxx}
    assert codes(build.wheel(members, tag=OLD_TAG)) == {"tag-unearned"}
    assert platforms(repair(build.wheel(members), build.folder)) == ["manylinux_2_35_x86_64"]


def test_an_included_copy_counts_unless_it_is_renamed(own_cxx, build):
    wheel = build.wheel_calling("newest", own_cxx)
    refused(
        wheel,
        build.folder,
        f"--include={own_cxx}",
        "--plat=manylinux_2_17",
        status=2,
        naming=["GLIBCXX_3.4.30", "rename = true"],
    )
    site = build.ship(
        wheel, manifest(build.folder, f'[[library]]\nname = "{own_cxx}"\nrename = true'), "--plat=manylinux_2_17"
    )
    assert call(site / EXTENSION, env={"LD_PRELOAD": "libstdc++.so.6"}) == 42


def test_a_program_may_rely_on_its_own_copy(own_cxx, build):
    source = "int newest(void); int main(void) { return newest(); }"
    program = elf.program(build.folder / "tool", source, own_cxx, elf.rpath("$ORIGIN"))
    wheel = build.wheel({"demo/tool": program, "demo/libstdc++.so.6": own_cxx}, tag="py3-none-manylinux_2_34_x86_64")
    assert codes(wheel) == set()


def test_packed_relocations_need_their_glibc_without_a_version_that_says_so(tmp_path):
    flags = ["-Wl,--as-needed,-z,pack-relative-relocs"]
    assert codes(wheel_with(tmp_path, HAS_POINTER, *flags, tag=OLD_TAG)) == {"tag-unearned"}
    assert platforms(repair(wheel_with(tmp_path, HAS_POINTER, *flags), tmp_path)) == ["manylinux_2_36_x86_64"]


def test_a_static_program_applies_its_own_packed_relocations(tmp_path):
    program = elf.program(tmp_path / "tool", "int main(void) {}", "-static-pie", "-Wl,-z,pack-relative-relocs")
    assert codes(make_wheel(tmp_path, {"demo/tool": program}, tag=OLD_TAG)) == set()


@pytest.mark.parametrize("packing", ["relr", "android"])
def test_relocations_that_no_glibc_applies_are_an_error(packing, tmp_path):
    flags = ["-fuse-ld=lld", "-B/usr/lib/llvm-22/bin", f"-Wl,--pack-dyn-relocs={packing}"]
    repaired = repair(wheel_with(tmp_path, HAS_POINTER, *flags), tmp_path)
    assert musl.load(tmp_path / "_ext.so", cc="gcc").stdout != "42"
    assert codes(repaired) == {"unloadable"}


@pytest.mark.parametrize(
    ("source", "flags", "fact", "left"),
    [
        (HAS_POINTER, ["-Wl,-z,pack-relative-relocs"], "DT_RELR", {"musl-release"}),
        ("int gettid(void); int value(void) { return gettid(); }", [], "gettid", set()),
        ("int statx(void); int value(void) { return statx(); }", [], "statx", {"musl-release"}),
    ],
    ids=["packed relocations", "1.2.2", "1.2.5"],
)
def test_what_came_with_musl_1_2(source, flags, fact, left, tmp_path):
    wheel = wheel_with(tmp_path, source, *flags, cc=musl.CC, tag="py3-none-musllinux_1_1_x86_64")
    assert "tag-unearned" in codes(wheel)
    refused(wheel, tmp_path, "--plat=musllinux_1_1", status=2, naming=[fact])
    repaired = repair(wheel, tmp_path)
    assert platforms(repaired) == ["musllinux_1_2_x86_64"]
    assert codes(repaired) == left
    assert (musl.load(tmp_path / "_ext.so").returncode == 0) == (not left), "Debian 12 has musl 1.2.3"


def test_a_function_that_only_glibc_has_is_an_error_on_musl(tmp_path):
    source = "int __cxa_thread_atexit_impl(void); int value(void) { return __cxa_thread_atexit_impl(); }"
    assert codes(wheel_with(tmp_path, source, cc=musl.CC, tag=musl.TAG)) == {"symbol-missing"}
    assert "symbol not found" in musl.load(tmp_path / "_ext.so").stdout


@pytest.mark.parametrize("defines_them", [False, True])
def test_a_bundled_library_excuses_only_the_functions_that_it_defines(defines_them, build):
    functions = ["qsort_r", "__cxa_thread_atexit_impl"]
    library = build.library(
        "libhelp.so", "".join(f"int {name}(void) {{ return 21; }}" for name in functions * defines_them), cc=musl.CC
    )
    source = "int {0}(void), {1}(void); void* used[] = {{{0}, {1}}}; int value(void) {{ return 42; }}".format(
        *functions
    )
    wheel = wheel_with(build.folder, source, library, build.search, cc=musl.CC, tag="py3-none-musllinux_1_1_x86_64")
    repaired = repair(wheel, build.folder)
    assert ("musllinux_1_1_x86_64" in platforms(repaired)) == defines_them
    assert codes(repaired) == (set() if defines_them else {"symbol-missing"})
    assert (musl.load(build.folder / "_ext.so").stdout == "42") == defines_them


def test_the_libc_of_a_plain_library_is_not_guessed(tmp_path):
    library = elf.library(tmp_path / "libcore.so", VALUE, "-Wl,--as-needed", cc=musl.CC)
    refused(make_wheel(tmp_path, {"demo/libcore.so": library}), tmp_path, status=2, naming=["glibc or musl"])


def without_libc(folder, suffix, cc=musl.CC, more=(), **options):
    module = extension(folder / f"_ext{suffix}", VALUE, "-Wl,--as-needed", cc=cc)
    assert elf.dynamic(module)["NEEDED"] == []
    return make_wheel(folder, {f"demo/{module.name}": module, **dict(more)}, **options)


def test_a_module_that_links_no_libc_takes_it_from_what_else_tells(tmp_path):
    program = elf.program(tmp_path / "tool", "int main(void) {}", cc=musl.CC)
    (tmp_path / "root/lib").mkdir(parents=True)
    (tmp_path / "root/lib/ld-musl-x86_64.so.1").touch()
    for number, (suffix, options, flags) in enumerate(
        [
            (".cpython-312-x86_64-linux-musl.so", {}, []),
            (".abi3.so", {"more": {"demo/tool": program}}, []),
            (".abi3.so", {"tag": musl.TAG}, []),
            (".cpython-310-x86_64-linux-gnu.so", {}, ["--plat=musllinux_1_2"]),
            (".so", {}, [f"--sysroot={tmp_path / 'root'}"]),
        ]
    ):
        wheel = without_libc(tmp_path / str(number), suffix, **options)
        assert platforms(repair(wheel, tmp_path, *flags)) == ["musllinux_1_2_x86_64"]
    assert "manylinux_2_5_x86_64" in platforms(repair(without_libc(tmp_path, ".so", cc="gcc"), tmp_path))


@pytest.mark.parametrize("suffix", [".abi3.so", ".cpython-310-x86_64-linux-gnu.so"])
def test_the_libc_is_not_guessed(suffix, tmp_path):
    wheel = without_libc(tmp_path, suffix)
    refused(wheel, tmp_path, status=2, naming=["glibc or musl", "--plat"])
    assert "glibc or musl" in json.loads(truewheel("show", "--json", wheel, status=1).stdout)["error"]


def test_a_suffix_for_musl_earns_no_manylinux_tag(tmp_path):
    suffix = ".cpython-312-x86_64-linux-musl.so"
    refused(without_libc(tmp_path, suffix), tmp_path, "--plat=manylinux_2_17", status=2, naming=["musl"])
    truewheel("edit", "--plat=manylinux_2_17", "-w", tmp_path / "out", without_libc(tmp_path, suffix), status=2)
    assert codes(without_libc(tmp_path, suffix, tag=OLD_TAG)) == {"wrong-architecture"}


def test_armv6l_is_known_and_kept(tmp_path):
    header = b"\x7fELF\1\1\1".ljust(16, b"\0") + struct.pack(
        "<HHIIIIIHHHHHH", 2, 40, 1, 0x10054, 52, 0, 0x5000400, 52, 32, 1, 40, 0, 0
    )
    static_program = header + struct.pack("<8I", 1, 0, 0x10000, 0x10000, 84, 84, 5, 0x1000)
    wheel = make_wheel(tmp_path, {"demo/tool": static_program}, modes={"demo/tool": 0o755}, tag="py3-none-linux_armv6l")
    assert findings(wheel, "--pypi") == []
    assert {"linux_armv6l", "manylinux_2_17_armv7l"} <= set(platforms(repair(wheel, tmp_path)))


def test_only_the_loaders_own_name_is_the_loader(build):
    library = build.library("libworld-linux.so", "int world(void) { return 42; }")
    assert call(build.ship(build.wheel_calling("world", library)) / EXTENSION) == 42
    assert bundled_stems(build.repaired) == ["libworld-linux"]


@pytest.mark.parametrize(
    ("name", "is_driver"),
    [("libEGL.so.1", True), ("libGLdispatch.so.0", True), ("libEGL.so", False), ("libGLU.so.1", False)],
)
def test_the_front_of_a_graphics_driver_is_bundled_with_a_warning(name, is_driver, build):
    wheel = build.wheel_calling("front", build.library(name, "int front(void) { return 42; }"))
    assert ("graphics driver" in build.warnings(wheel)) == is_driver
    assert codes(repair(wheel, build.folder)) == ({"driver-bundled"} if is_driver else set())
    assert (
        call(
            install(repair(wheel, build.folder, f"--exclude={name}"), build.folder / "site") / EXTENSION,
            env={"LD_LIBRARY_PATH": build.system},
        )
        == 42
    )
