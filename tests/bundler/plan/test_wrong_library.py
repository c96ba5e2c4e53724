"""After the repair each call reaches the library that it reached before."""

import shutil

import pytest
from support import elf
from support.install import call, install
from support.repairs import EXTENSION, bundled, platforms, refused, repair
from support.soundness import section
from support.tool import run, truewheel

CALLS_LEAF = "int leaf(void); int mid(void) { return leaf() + 2; }"


def test_a_runpath_does_not_hide_the_needs_of_a_need(build):
    """pypa/auditwheel#29"""
    runpath = f"-Wl,--enable-new-dtags,-rpath,{build.system}"
    module = build.extension("mid", build.library("libmid.so", CALLS_LEAF, build.leaf(), runpath), runpath)
    site = build.ship(build.wheel({EXTENSION: module}))
    assert call(site / EXTENSION) == 42
    assert elf.dynamic(site / EXTENSION)["RUNPATH"] == []


@pytest.mark.parametrize("flags", [[], ["--include", "libleaf.so.1"]], ids=["renamed", "name-kept"])
def test_ld_library_path_cannot_replace_a_bundled_library(flags, build):
    """ROCm/TheRock#1011"""
    site = build.ship(build.wheel_calling("leaf", build.leaf()), *flags, env={"LD_LIBRARY_PATH": build.system})
    for name in {"libleaf.so.1", *bundled(build.repaired)}:
        older = elf.library(build.folder / "older" / name, "int leaf(void) { return 1; }")
    assert call(site / EXTENSION, env={"LD_LIBRARY_PATH": older.parent}) == 40


def test_libraries_of_the_wheel_find_each_other_despite_a_dead_build_path(build):
    """pypa/auditwheel#562"""
    dead, leaf = "-Wl,--enable-new-dtags,-rpath,/gone/build", build.leaf()
    mid = build.library("libmid.so", CALLS_LEAF, leaf, dead)
    module = build.extension("mid", mid, elf.rpath("$ORIGIN/lib"))
    wheel = build.wheel({EXTENSION: module, "demo/lib/libmid.so": mid, "demo/lib/libleaf.so.1": leaf})
    elf.library(build.folder / "libleaf.so.1", "int leaf(void) { return 1; }")
    assert call(build.ship(wheel, cwd=build.folder) / EXTENSION) == 42
    assert bundled(build.repaired) == []


def test_a_path_into_another_package_keeps_working(build):
    """pypa/auditwheel#404"""
    other = elf.library(build.folder / "other/libother.so", "int leaf(void); int other(void) { return leaf() + 1; }")
    search = elf.rpath(f"$ORIGIN:{build.system}:$ORIGIN/../other")
    wheel = build.wheel({EXTENSION: build.extension("other", other, build.leaf(), search)})
    site = build.ship(wheel, "--exclude", "libother.so")
    shutil.move(other.parent, site)
    assert call(site / EXTENSION) == 41


def test_folders_behind_symlinks(build):
    """pypa/auditwheel#565"""
    wheel = build.wheel_calling("leaf", build.leaf())
    (build.folder / "deep/er").mkdir(parents=True)
    link = build.folder / "link"
    link.symlink_to("deep/er")
    linked = shutil.copy(wheel, link)
    assert repair(linked, link, env={"TMPDIR": link}).read_bytes() == repair(wheel, build.folder).read_bytes()


def test_the_baseline_build_is_bundled_and_not_one_for_this_processor(build):
    """oc-inject#12"""
    build.library("glibc-hwcaps/x86-64-v2/libleaf.so.1", "int leaf(void) { return 2; }")
    module = build.extension("leaf", build.leaf(), build.search)
    assert call(module) == 2
    assert call(build.ship(build.wheel({EXTENSION: module})) / EXTENSION) == 40


def test_builds_for_newer_processors_in_the_wheel_are_kept_and_repaired(build):
    """proximafusion/vmecpp#695"""
    leaf = build.leaf()
    baseline = elf.library(build.folder / "libmid.so", CALLS_LEAF, leaf, build.search)
    tuned = elf.library(build.folder / "v2/libmid.so", CALLS_LEAF.replace("2", "3"), leaf, build.search)
    members = {"demo/libmid.so": baseline, "demo/glibc-hwcaps/x86-64-v2/libmid.so": tuned}
    site = build.ship(build.wheel({EXTENSION: build.extension("mid", baseline, elf.rpath("$ORIGIN")), **members}))
    assert call(site / EXTENSION) == 43
    shutil.rmtree(site / "demo/glibc-hwcaps")
    assert call(site / EXTENSION) == 42


def test_a_library_that_is_opened_by_name_is_warned_of_and_can_be_included(build):
    """pypa/auditwheel#594"""
    plugin = build.library("libplug.so", CALLS_LEAF, build.leaf(), build.search)
    source = """
        #include <dlfcn.h>
        int host(void) {
          void* plugin = dlopen("libplug.so", RTLD_NOW);
          return plugin ? ((int (*)(void))dlsym(plugin, "mid"))() : -1;
        }"""
    wheel = build.wheel_calling("host", build.library("libhost.so", source, build.search))
    assert "libplug.so" in build.warnings(wheel)
    assert call(build.ship(wheel, "--include", plugin) / EXTENSION) == 42


def test_a_second_openmp_runtime_is_warned_of_and_can_be_avoided(build):
    """pytorch/pytorch#149422"""
    gomp = run("gcc", "-print-file-name=libgomp.so.1").stdout.strip()
    wheel = build.wheel({EXTENSION: build.extension("omp_get_max_threads", "-fopenmp", gomp)})
    assert "OpenMP" in build.warnings(wheel)
    assert bundled(repair(wheel, build.folder, "--exclude", "libgomp.so.1")) == []
    site = build.ship(wheel, "--include", "libgomp.so.1")
    variables = {"LD_PRELOAD": gomp, "LD_TRACE_LOADED_OBJECTS": 1}
    assert run("/lib64/ld-linux-x86-64.so.2", site / EXTENSION, env=variables).stdout.count("libgomp") == 1


def test_one_library_over_different_needs_keeps_auditwheels_name(build):
    """pypa/auditwheel#389. The name is the hash of the unedited file, so that it is the one that auditwheel gives."""
    mid, results = build.library("libmid.so", CALLS_LEAF, build.leaf(), build.search), []
    for number in (10, 20):
        build.library("libleaf.so.1", f"int leaf(void) {{ return {number}; }}")
        repaired = repair(build.wheel_calling("mid", mid), build.folder)
        assert call(install(repaired, build.folder / str(number)) / EXTENSION, hide=[build.system]) == number + 2
        results.append(bundled(repaired))
    (first_leaf, first_mid), (second_leaf, second_mid) = results
    assert first_leaf != second_leaf
    assert first_mid == second_mid == f"libmid-{run('sha256sum', mid).stdout[:8]}.so"


@pytest.mark.parametrize("name", [".libleaf.so.1.hmac", "libleaf.so.1.hmac"])
def test_a_library_that_checks_itself_against_a_side_file_is_warned_of(name, build):
    """bloomberg/memray#783

    The abort is not reproduced, since it needs a system in FIPS mode. Only the warning is checked.
    """
    wheel = build.wheel_calling("leaf", build.leaf())
    assert "FIPS" not in build.warnings(wheel)
    (build.system / name).write_text("0" * 64)
    assert "FIPS" in build.warnings(wheel)


def test_an_executable_stack_is_reported_and_cleared_only_on_request(build):
    """pypa/auditwheel#634

    The refusal is not reproduced, since it needs glibc 2.41 and Debian 12 has 2.36. Only the flag is checked.
    """
    run("as", "-o", build.folder / "no-note.o", input="")
    library = build.library("libleaf.so.1", "int leaf(void) { return 40; }", build.folder / "no-note.o")
    wheel = build.wheel_calling("leaf", library)
    assert "executable stack" in build.warnings(wheel)
    assert "executable-stack" in truewheel("check", "--strict", repair(wheel, build.folder), status=1).stdout
    site = build.ship(wheel, "--clear-execstack")
    assert call(site / EXTENSION) == 40
    assert "RWE" not in run("readelf", "-lW", *site.glob("demo.libs/*")).stdout
    truewheel("check", "--strict", build.repaired)


def test_a_missing_stack_header_counts_as_an_executable_stack(build):
    run("as", "-o", build.folder / "bare.o", input=".globl leaf; .type leaf, @function; leaf: mov $40, %eax; ret")
    run("ld", "-shared", "-soname", "libbare.so", "-o", build.system / "libbare.so", build.folder / "bare.o")
    assert "GNU_STACK" not in run("readelf", "-lW", build.system / "libbare.so").stdout
    wheel = build.wheel_calling("leaf", build.system / "libbare.so")
    assert "executable stack" in build.warnings(wheel)
    assert call(build.ship(wheel, "--clear-execstack") / EXTENSION) == 40
    truewheel("check", "--strict", build.repaired)


def test_an_allowed_library_can_be_bundled_on_request(build):
    """pypa/manylinux#305"""
    wheel = build.wheel({EXTENSION: build.extension("zlibCompileFlags", "-lz")})
    assert bundled(repair(wheel, build.folder)) == []
    site = build.ship(wheel, "--include", "libz.so.1")
    assert f"{site}/demo/../demo.libs/libz.so.1" in run("ldd", site / EXTENSION).stdout


def test_private_parts_of_glibc_are_never_bundled(build):
    """pypa/auditwheel#80"""
    private = run("gcc", "-print-file-name=libnss_compat.so.2").stdout.strip()
    assert "GLIBC_PRIVATE" in run("readelf", "-V", private).stdout
    refused(build.wheel_calling("getpid", private), build.folder, status=2, naming=["libnss_compat", "GLIBC_PRIVATE"])


def test_a_weak_need_of_a_newer_glibc_costs_no_tag(build):
    """pypa/auditwheel#665, with a stand-in for libc. The loader goes by the flag on the version, not on the symbol."""
    (build.folder / "map").write_text("GLIBC_2.34 { global: fresh; };")
    libc = build.library("libc.so.6", "void fresh(void) {}", "-nostdlib", f"-Wl,--version-script={build.folder}/map")
    source = "void fresh(void) __attribute__((weak)); int value(void) { return fresh != 0; }"
    module = elf.library(build.folder / "_ext.so", source, libc, "-nostdlib")
    assert platforms(repair(build.wheel({EXTENSION: module}), build.folder)) == ["manylinux_2_34_x86_64"]
    with module.open("r+b") as file:
        file.seek(section(module, ".gnu.version_r")[0].sh_offset + 16 + 4)
        file.write(b"\2")
    assert "Flags: WEAK" in run("readelf", "-V", module).stdout
    assert "manylinux_2_5_x86_64" in repair(build.wheel({EXTENSION: module}), build.folder).name


def test_a_program_that_needs_libpython_is_reported_and_keeps_the_need(build):
    """pypa/auditwheel#589"""
    python = build.library("libpython3.12.so.1.0", "int Py_Main(void) { return 0; }")
    program = elf.program(build.folder / "tool", "int Py_Main(void); int main(void) { return Py_Main(); }", python)
    wheel = build.wheel({"demo/tool": program})
    assert python.name in build.warnings(wheel)
    assert python.name in elf.dynamic(build.ship(wheel) / "demo/tool")["NEEDED"]
    assert bundled(build.repaired) == []
