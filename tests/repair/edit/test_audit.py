"""`inject` and `edit` end in the audit of `check`: they write no error that their input did not have."""

import hashlib
import json
from pathlib import Path

import pytest
from support.elf import AARCH64_CC, library, program
from support.install import call, install
from support.tool import run, truewheel
from support.wheels import make_wheel, members_of, only_wheel, read_member

TAG = "py3-none-manylinux_2_28_x86_64"
INFO = "demo-1.0.dist-info"
NUMA = "int numa(void) { return 7; }"
USER = "int numa(void); int value(void) { return numa(); }"
OPENER = """#include <dlfcn.h>
    int value(void) { int (*f)(void) = dlsym(dlopen("libnuma.so", RTLD_NOW), "numa"); return f ? f() : -1; }"""
# Makes a library too large for the audit to read without a reason.
BALLAST = '__asm__(".section .rodata\\n.zero 70 << 20\\n.text");'


def inject(folder, wheel, path, *flags, dest="demo/lib", **options):
    return truewheel("inject", wheel, "-w", folder / "out", "--library", path, "--dest", dest, *flags, **options)


def refused(folder, wheel, path, *flags, **options):
    """What the refusal says, which is the same for a dry run."""
    printed = inject(folder, wheel, path, *flags, status=2, **options).stderr
    assert inject(folder, wheel, path, "--dry-run", *flags, status=2, **options).stderr == printed
    assert list(folder.glob("out/*")) == []
    return printed


def codes(wheel, *flags):
    report = json.loads(truewheel("check", "--json", wheel, *flags, status=None).stdout)
    return [finding["code"] for finding in report["wheels"][0]["findings"]]


def versioned(folder, version):
    folder.mkdir()
    (folder / "map").write_text(version + " { numa; };")
    return library(folder / "libnuma.so.1", NUMA, f"-Wl,--version-script={folder}/map")


def test_an_aarch64_library_must_suit_64_kib_pages(tmp_path):
    wheel = make_wheel(tmp_path, {"demo/lib/a.py": ""}, tag="py3-none-manylinux_2_28_aarch64")
    small = library(tmp_path / "small/libnuma.so.1", NUMA, "-Wl,-z,max-page-size=4096", cc=AARCH64_CC)
    assert "[page-alignment]" in refused(tmp_path, wheel, small)
    inject(tmp_path, wheel, library(tmp_path / "large/libnuma.so.1", NUMA, cc=AARCH64_CC))
    truewheel("check", "--strict", only_wheel(tmp_path / "out"))


def test_a_library_with_a_misaligned_segment_is_refused(tmp_path):
    path = library(tmp_path / "libnuma.so.1", NUMA)
    content = bytearray(path.read_bytes())
    content[64 + 56 + 16] += 8  # The second segment's p_vaddr.
    path.write_bytes(content)
    assert "[elf-damaged]" in refused(tmp_path, make_wheel(tmp_path, {"demo/lib/a.py": ""}, tag=TAG), path)


def test_a_system_library_gets_its_sbom_entry_licence_and_declaration(tmp_path):
    path = Path(run("gcc", "-print-file-name=libyaml-0.so.2").stdout.strip())
    inject(tmp_path, make_wheel(tmp_path, {"demo/lib/a.py": ""}, tag=TAG), path, "--alias", "libyaml.so")
    result = only_wheel(tmp_path / "out")
    truewheel("check", "--strict", result)

    components = json.loads(read_member(result, f"{INFO}/sboms/truewheel.cdx.json"))["components"]
    assert {each["bom-ref"] for each in components} == {"demo/lib/libyaml-0.so.2", "demo/lib/libyaml.so"}
    for component in components:
        assert component["purl"].startswith("pkg:deb/debian/libyaml-0-2@")
        assert component["hashes"][0]["content"] == hashlib.sha256(path.read_bytes()).hexdigest()
    licence = read_member(result, f"{INFO}/licenses/bundled/libyaml-0-2/copyright")
    assert licence == Path("/usr/share/doc/libyaml-0-2/copyright").read_bytes()

    members = {name: read_member(result, name) for name in members_of(result) if not name.endswith("RECORD")}
    for lost in ("demo/lib/libyaml-0.so.2", "demo/lib/libyaml.so"):
        rest = {name: content for name, content in members.items() if name != lost}
        assert codes(make_wheel(tmp_path / Path(lost).name, rest, tag=TAG)) == ["declared-missing"]


def test_what_a_repair_left_survives_an_injection_and_a_new_version(tmp_path):
    module = library(tmp_path / "ext.so", "", library(tmp_path / "libdep.so.1", ""))
    built = make_wheel(tmp_path, {"demo/lib/ext.so": module})
    truewheel("repair", built, "-w", tmp_path / "repaired", "--exclude", "libx*", env={"LD_LIBRARY_PATH": tmp_path})
    repaired = only_wheel(tmp_path / "repaired")
    inject(tmp_path, repaired, library(tmp_path / "libnuma.so.1", NUMA), dest="demo-1.0.data/platlib/demo/lib")
    truewheel("edit", only_wheel(tmp_path / "out"), "-w", tmp_path / "edited", "--local-version", "fix")

    result, info = only_wheel(tmp_path / "edited"), "demo-1.0+fix.dist-info"
    truewheel("check", "--strict", result)
    assert json.loads(read_member(result, f"{info}/truewheel.json"))["exclude"] == ["libx*"]
    components = json.loads(read_member(result, f"{info}/sboms/truewheel.cdx.json"))["components"]
    assert len(components) == 2
    for component in components:
        shipped = hashlib.sha256(read_member(result, component["bom-ref"])).hexdigest()
        assert component["hashes"][0]["content"] == shipped


def test_an_exclusion_that_the_library_relies_on_is_kept(tmp_path):
    user = library(tmp_path / "libuser.so", USER, library(tmp_path / "libnuma.so.1", NUMA))
    inject(tmp_path, make_wheel(tmp_path, {"demo/lib/a.py": ""}, tag=TAG), user, "--exclude", "libnuma*")
    truewheel("check", "--strict", only_wheel(tmp_path / "out"))


def test_an_error_of_the_input_stops_nothing(tmp_path):
    broken = library(tmp_path / "libuser.so", "", library(tmp_path / "libgone.so", ""))
    wheel = make_wheel(tmp_path, {"demo/lib/libuser.so": broken}, tag=TAG)
    inject(tmp_path, wheel, library(tmp_path / "libnuma.so.1", NUMA))
    truewheel("edit", only_wheel(tmp_path / "out"), "-w", tmp_path / "edited", "--local-version", "fix")
    assert codes(only_wheel(tmp_path / "edited")) == codes(wheel) == ["library-missing"]


def test_the_binaries_that_need_it_must_be_served(tmp_path):
    old, new = versioned(tmp_path / "old", "NUMA_1"), versioned(tmp_path / "new", "NUMA_2")
    user = library(tmp_path / "libuser.so", USER, new, "-Wl,-rpath,$ORIGIN")
    wheel = make_wheel(tmp_path, {"demo/lib/libuser.so": user}, tag=TAG)
    assert "[library-version]" in refused(tmp_path, wheel, old)
    assert "[library-unreachable]" in refused(tmp_path, wheel, new, dest="demo")

    inject(tmp_path / "preloaded", wheel, new, "--exclude", "libnuma.so.1", dest="demo")
    truewheel("check", only_wheel(tmp_path / "preloaded/out"))
    inject(tmp_path, wheel, new)
    site = install(only_wheel(tmp_path / "out"), tmp_path / "site")
    assert call(site / "demo/lib/libuser.so", hide=[new.parent]) == 7


def test_a_large_binary_is_read_when_it_matters(tmp_path):
    old, new = versioned(tmp_path / "old", "NUMA_1"), versioned(tmp_path / "new", "NUMA_2")
    large = library(tmp_path / "liblarge.so", BALLAST + USER, new, "-Wl,-rpath,$ORIGIN")
    wheel = make_wheel(tmp_path, {"demo/lib/liblarge.so": large}, tag=TAG)
    assert "[library-version]" in refused(tmp_path, wheel, old, "--exclude", "libnuma.so.1")
    inject(tmp_path, wheel, library(tmp_path / "libabove.so", "", large, "-Wl,-rpath,$ORIGIN"))
    assert codes(only_wheel(tmp_path / "out"), "--exclude", "libnuma.so.1") == []


def test_an_opener_with_no_way_to_it_is_a_warning(tmp_path):
    tag = "py3-none-manylinux_2_34_x86_64"
    opener = library(tmp_path / "libuser.so", OPENER, "-Wl,-rpath,$ORIGIN")
    wheel = make_wheel(tmp_path, {"demo/lib/libuser.so": opener}, tag=tag)
    numa = library(tmp_path / "libnuma.so.1", NUMA)
    assert "calls `dlopen`" in inject(tmp_path / "far", wheel, numa, "--alias", "libnuma.so", dest="demo").stderr
    assert codes(only_wheel(tmp_path / "far/out")) == ["undeclared-dlopen"]
    assert "calls `dlopen`" not in inject(tmp_path, wheel, numa, "--alias", "libnuma.so").stderr
    truewheel("check", "--strict", only_wheel(tmp_path / "out"))


@pytest.mark.parametrize(
    ("source", "loads"), [(NUMA, False), ("int getpid(void); int numa(void) { return getpid() ? 7 : 0; }", True)]
)
def test_a_library_without_versions_is_held_to_the_loaders_rule(tmp_path, source, loads):
    """glibc accepts it only if it has a version table, which its own imports give it."""
    linked = versioned(tmp_path / "linked", "NUMA_1")
    flags = [linked, "-Wl,-rpath,$ORIGIN"]
    plain = library(tmp_path / "libnuma.so.1", source, "-Wl,--as-needed")
    caller = program(tmp_path / "caller", "int numa(void); int main(void) { return numa(); }", *flags)
    assert (run(caller, status=None).returncode == 7) == loads

    user = library(tmp_path / "libuser.so", USER, *flags)
    whole = make_wheel(tmp_path / "whole", {"demo/lib/libuser.so": user, "demo/lib/libnuma.so.1": plain}, tag=TAG)
    assert codes(whole) == ([] if loads else ["library-version"])
    inject(tmp_path, make_wheel(tmp_path, {"demo/lib/libnuma.so.1": plain}, tag=TAG), user, status=0 if loads else 2)


def test_an_edit_may_not_drop_the_requirement_of_a_sibling(tmp_path):
    user = library(tmp_path / "libuser.so", USER, library(tmp_path / "libnuma.so.1", NUMA))
    manifest = tmp_path / "truewheel.toml"
    manifest.write_text(
        '[[sibling]]\ndistribution = "numa"\nvia = "kit[numa]"\ndir = "numa"\nlibraries = "libnuma*"\noptional = true\n'
    )
    built = make_wheel(tmp_path, {"demo/libuser.so": user}, requires=["kit[numa]==1"])
    truewheel("repair", built, "-w", tmp_path / "repaired", "--manifest", manifest)
    edit = ["edit", only_wheel(tmp_path / "repaired"), "-w", tmp_path / "out", "--set-requirement"]
    assert "[sibling-not-required]" in truewheel(*edit, "kit[]==2", status=2).stderr
    truewheel(*edit, "kit==2")


def test_a_patch_may_not_spoil_the_metadata(tmp_path):
    wheel = make_wheel(tmp_path, {}, requires=["kit"])
    path = f"{INFO}/METADATA"
    (tmp_path / "a.patch").write_text(
        f"--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n-Requires-Dist: kit\n+Requires-Dist: kit 2\n"
    )
    printed = truewheel("edit", wheel, "-w", tmp_path / "out", "--patch", tmp_path / "a.patch", status=2).stderr
    assert "[metadata-mismatch]" in printed


@pytest.mark.parametrize("platform", ["win_amd64", "android_24_arm64_v8a"])
def test_the_text_of_another_systems_wheel_can_be_edited(tmp_path, platform):
    wheel = make_wheel(tmp_path, {"demo/a.py": ""}, tag=f"py3-none-{platform}")
    truewheel("edit", wheel, "-w", tmp_path / "out", "--local-version", "fix")
    assert only_wheel(tmp_path / "out").name == f"demo-1.0+fix-py3-none-{platform}.whl"


def test_a_large_binary_that_the_library_needs_is_read_though_excluded(tmp_path):
    (tmp_path / "map").write_text("NUMA_1 { numa; };")
    large = library(tmp_path / "libnuma.so.1", BALLAST + NUMA, f"-Wl,--version-script={tmp_path}/map")
    wheel = make_wheel(tmp_path, {"demo/lib/libnuma.so.1": large}, tag=TAG)
    user = library(tmp_path / "libuser.so", USER, versioned(tmp_path / "new", "NUMA_2"), "-Wl,-rpath,$ORIGIN")
    assert "[library-version]" in refused(tmp_path, wheel, user, "--exclude", "libnuma.so.1")
    assert "were not read" in inject(tmp_path, wheel, library(tmp_path / "libalone.so", "")).stderr


def test_a_sibling_from_a_manifest_joins_the_wheels_own(tmp_path):
    def user_and_manifest(name):
        user = library(
            tmp_path / f"libuse{name}.so", "", library(tmp_path / f"lib{name}.so", ""), "-Wl,-rpath,$ORIGIN/../../kit"
        )
        (tmp_path / name).write_text(f'[[sibling]]\ndistribution = "kit"\ndir = "kit"\nlibraries = "lib{name}.so"\n')
        return user, "--manifest", tmp_path / name

    first, *flags = user_and_manifest("one")
    built = make_wheel(tmp_path / "built", {"demo/lib/libuseone.so": first}, requires=["kit"])
    truewheel("repair", built, "-w", tmp_path / "repaired", *flags)
    second = user_and_manifest("two")
    assert "[sibling-not-required]" in refused(tmp_path, make_wheel(tmp_path, {"demo/lib/a.py": ""}, tag=TAG), *second)
    inject(tmp_path, only_wheel(tmp_path / "repaired"), *second)
    truewheel("check", "--strict", only_wheel(tmp_path / "out"))
