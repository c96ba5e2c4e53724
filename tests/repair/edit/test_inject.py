import zipfile

import pytest
from support.changes import changed_members, stored_members
from support.elf import AARCH64_CC, library, program
from support.install import call, install
from support.tool import truewheel
from support.wheels import assert_record_is_right, make_wheel, only_wheel, read_member

TAG = "py3-none-manylinux_2_28_x86_64"
WRITTEN = [f"demo-1.0.dist-info/{name}" for name in ("RECORD", "truewheel.json", "sboms/truewheel.cdx.json")]
NUMA = "int numa(void) { return 7; }"


@pytest.fixture
def numa(tmp_path):
    return library(tmp_path / "system" / "libnuma.so.1.0.0", NUMA, soname="libnuma.so.1")


def inject(tmp_path, wheel, path, *flags, **options):
    return truewheel(
        "inject", wheel, "-w", tmp_path / "out", "--library", path, "--dest", "demo/lib", *flags, **options
    )


def refusal(tmp_path, wheel, path, *flags):
    result = inject(tmp_path, wheel, path, *flags, status=None)
    assert result.returncode in (1, 2)
    assert list(tmp_path.glob("out/*")) == []
    return result.stderr


@pytest.mark.parametrize("installer", ["uv", "pip"])
def test_a_library_that_is_opened_by_its_bare_name(tmp_path, numa, installer):
    source = """#include <dlfcn.h>
        int value(void) { int (*f)(void) = dlsym(dlopen("libnuma.so", RTLD_NOW), "numa"); return f ? f() : -1; }"""
    user = library(tmp_path / "libuser.so", source, "-Wl,-rpath,$ORIGIN")
    wheel = make_wheel(tmp_path, {"demo/z.py": "", "demo/lib/libuser.so": user, "demo/a.py": ""}, tag=TAG)
    printed = inject(tmp_path, wheel, numa, "--soname", "libnuma.so.1", "--alias", "libnuma.so").stdout
    result = only_wheel(tmp_path / "out")
    assert (printed, result.name) == (f"{result}\n", wheel.name)
    assert changed_members(wheel, result) == {"demo/lib/libnuma.so.1", "demo/lib/libnuma.so", *WRITTEN}
    assert (
        read_member(result, "demo/lib/libnuma.so") == read_member(result, "demo/lib/libnuma.so.1") == numa.read_bytes()
    )
    assert stored_members(result)["demo/lib/libnuma.so"][0] == 0o755
    assert_record_is_right(result)
    assert call(install(result, tmp_path / "site", installer) / "demo/lib/libuser.so", hide=[numa.parent]) == 7


def test_a_rerun_skips_and_only_missing_names_are_added(tmp_path, numa):
    wheel = make_wheel(tmp_path, {"demo/lib/libnuma.so.1": numa}, tag=TAG)
    assert "skipped" in inject(tmp_path, wheel, numa).stderr
    assert list(tmp_path.glob("out/*")) == []
    inject(tmp_path, wheel, numa, "--alias", "libnuma.so")
    result = only_wheel(tmp_path / "out")
    assert changed_members(wheel, result) == {"demo/lib/libnuma.so", *WRITTEN}
    first = result.read_bytes()
    assert "skipped" in inject(tmp_path, result, numa, "--alias", "libnuma.so").stderr
    numa.touch()
    inject(tmp_path, wheel, numa, "--alias", "libnuma.so", env={"TZ": "Asia/Tokyo"})
    assert result.read_bytes() == first


def test_other_members_are_copied_even_when_damaged(tmp_path, numa):
    wheel = make_wheel(tmp_path, {"demo/lib/libbig.so": numa}, tag=TAG)
    compressed = stored_members(wheel)["demo/lib/libbig.so"][2]
    wheel.write_bytes(wheel.read_bytes().replace(compressed, b"\xff" * len(compressed)))
    inject(tmp_path, wheel, numa)
    assert changed_members(wheel, only_wheel(tmp_path / "out")) == {"demo/lib/libnuma.so.1", *WRITTEN}


def test_stored_members_and_folders_stay_as_they_are(tmp_path, numa):
    plain = make_wheel(tmp_path / "plain", {"demo/a.py": "a = 1\n" * 999}, tag=TAG)
    wheel = tmp_path / plain.name
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(wheel, "w") as archive:
        archive.mkdir("demo")
        for name in reversed(source.namelist()):
            archive.writestr(name, source.read(name))
    inject(tmp_path, wheel, numa)
    assert changed_members(wheel, only_wheel(tmp_path / "out")) == {"demo/lib/libnuma.so.1", *WRITTEN}


@pytest.mark.parametrize(
    ("member", "message"),
    [
        ("demo/lib/libnuma.so.1", "a different file"),
        ("demo-1.0.data/platlib/demo/lib/libnuma.so.1", "a different file"),
        ("demo/lib", "demo/lib"),
        ("demo/lib/libnuma.so.1/x", "demo/lib/libnuma.so.1"),
    ],
)
def test_something_else_has_the_name(tmp_path, numa, member, message):
    assert message in refusal(tmp_path, make_wheel(tmp_path, {member: "other"}, tag=TAG), numa)


def test_unfit_files(tmp_path, numa):
    wheel = make_wheel(tmp_path, {"demo/a.py": ""}, tag=TAG)
    (tmp_path / "script.so").write_text("GROUP ( libnuma.so.1 )\n")
    assert "not an ELF library" in refusal(tmp_path, wheel, tmp_path / "script.so")
    assert "not an ELF library" in refusal(tmp_path, wheel, program(tmp_path / "tool", "int main() {}", "-pie"))
    assert "aarch64" in refusal(tmp_path, wheel, library(tmp_path / "libarm.so", NUMA, cc=AARCH64_CC))
    assert "is `libnuma.so.1`, not `libnuma.so.2`" in refusal(tmp_path, wheel, numa, "--soname", "libnuma.so.2")
    assert "no soname" in refusal(tmp_path, wheel, library(tmp_path / "libbare.so", NUMA, soname=False))
    assert "file name" in refusal(tmp_path, wheel, library(tmp_path / "libodd.so", NUMA, soname="../libodd.so"))
    assert "file name" in refusal(tmp_path, wheel, numa, "--alias", "../libnuma.so")
    outside = truewheel("inject", wheel, "-w", tmp_path / "out", "--library", numa, "--dest", "../lib", status=2)
    assert "inside the wheel" in outside.stderr
    assert "`any`" in refusal(tmp_path, make_wheel(tmp_path, {"demo/a.py": ""}, tag="py3-none-any"), numa)


def test_the_oldest_tag_sets_the_glibc(tmp_path):
    newer = library(tmp_path / "libnew.so", "#include <sys/random.h>\nint f(char* p) { return getrandom(p, 1, 0); }")
    old = make_wheel(tmp_path, {"demo/a.py": ""}, tag=f"{TAG}.manylinux2014_x86_64")
    assert "GLIBC_2.25" in refusal(tmp_path, old, newer)
    inject(tmp_path, make_wheel(tmp_path, {"demo/a.py": ""}, tag=TAG), newer)


def test_dependencies_must_be_reachable_in_the_wheel(tmp_path, numa):
    source = "int numa(void); int value(void) { return numa(); }"
    lost = library(tmp_path / "liblost.so", source, numa)
    guided = library(tmp_path / "libguided.so", source, numa, "-Wl,-rpath,$ORIGIN/../other")
    without = make_wheel(tmp_path / "without", {"demo/a.py": ""}, tag=TAG)
    having = make_wheel(tmp_path, {"demo/other/libnuma.so.1": numa}, tag=TAG)
    assert "libnuma.so.1" in refusal(tmp_path, without, guided)
    assert "demo/other/libnuma.so.1" in refusal(tmp_path, having, lost)
    inject(tmp_path, without, lost, "--exclude", "libnuma.so.*")
    inject(tmp_path, having, guided)
    assert (
        call(install(only_wheel(tmp_path / "out"), tmp_path / "site") / "demo/lib/libguided.so", hide=[numa.parent])
        == 7
    )


def test_all_or_nothing_and_inputs_stay(tmp_path, numa):
    good = make_wheel(tmp_path, {"demo/a.py": ""}, tag=TAG)
    bad = make_wheel(tmp_path, {"demo/a.py": ""}, tag="py3-none-manylinux_2_28_aarch64")
    before = good.read_bytes()
    flags = ["--library", numa, "--dest", "demo/lib"]
    assert truewheel("inject", good, bad, "-w", tmp_path / "out", *flags, status=None).returncode != 0
    assert "demo/lib/libnuma.so.1" in inject(tmp_path, good, numa, "--dry-run").stdout
    assert list(tmp_path.glob("out/*")) == []
    assert truewheel("inject", good, "-w", tmp_path, *flags, status=None).returncode != 0
    assert good.read_bytes() == before


def test_a_dependency_in_the_wheel_must_have_the_symbol_versions(tmp_path):
    builds = []
    for version in ("NUMA_1", "NUMA_2"):
        (tmp_path / "map").write_text(version + " { numa; };")
        builds.append(library(tmp_path / version / "libnuma.so.1", NUMA, f"-Wl,--version-script={tmp_path}/map"))
    user = library(tmp_path / "libuser.so", "int numa(); int f() { return numa(); }", builds[1], "-Wl,-rpath,$ORIGIN")
    assert "`NUMA_2`" in refusal(tmp_path, make_wheel(tmp_path, {"demo/lib/libnuma.so.1": builds[0]}, tag=TAG), user)


@pytest.mark.parametrize("member", ["demo/lib/a/b.py", "demo-1.0.data/platlib/demo/lib/b.py"])
def test_a_folder_that_the_wheel_lacks_gets_a_warning(tmp_path, numa, member):
    wheel = make_wheel(tmp_path, {member: ""}, tag=TAG)
    assert "new folder" not in inject(tmp_path, wheel, numa).stderr
    log = truewheel("inject", wheel, "-w", tmp_path / "slip", "--library", numa, "--dest", "demo/lbi").stderr
    assert "has no `demo/lbi`" in log
