"""What the last release wrote opens whole today, and what it reported is still reported."""

import json
from types import SimpleNamespace

import pytest
from support import elf
from support.declared import RECORD, VALUE, codes, manifest, opener, repacked
from support.gpu_sdks import install_stand_in, write
from support.install import call, install
from support.last_release import TODAY, last_release, lost
from support.repairs import EXTENSION, extension, new_folder, repair
from support.rpms import create_repository, text_rpm
from support.wheels import make_wheel, members_of, only_wheel, read_member

pytestmark = pytest.mark.slow

MANIFEST = """
    lib-dir = "demo/lib"
    rename = true
    runpath = false
    exclude = ["libusers.so.1"]
    optional-members = ["demo/_extra*"]
    optional-plugins = ["libmaybe.so*"]
    search = ["machine"]

    [[library]]
    name = "libplug.so.1"
    aliases = ["libplug.so"]
    needed-by = ["demo/_ext.so"]
    when = { arch = "x86_64", libc = "glibc", needs = "libmid.so*", requires = "vendor-kit", on = "${UNSET:-yes}" }

    [[library]]
    name = "libversioned.so"
    search = ["machine/more"]
    dest = "demo/more"
    use-soname = true
    when = { value = "7.14", at-least = "7.2", below = "8", not = { file = "absent", matches = "x*" } }

    [[library]]
    name = "libabsent.so.1"
    rename = true
    optional = true

    [[file]]
    source = "machine/tool"
    dest = "demo/bin/tool"
    executable = true

    [[file]]
    source = "machine/kernels"
    dest = "demo/kernels"
    gpu-archs = "gfx90a;gfx1100"
    every-arch = false
    optional = true

    [[sibling]]
    distribution = "vendor-runtime"
    via = "vendor-kit[run]"
    dir = "vendor/lib"
    libraries = ["librun.so.13"]
    needed-by = ["demo/_extra.so"]
    optional = true

    [[search-path]]
    in = ["demo"]
    dirs = ["vendor/lib"]

    [[refuse]]
    reason = "This is for no wheel here"
    when = { any = [{ arch = "s390x" }, { libc = "musl" }] }
"""
WORDING = {"message", "remedy", "reason"}


@pytest.fixture(scope="module")
def old():
    return last_release()


@pytest.fixture(scope="module")
def made(old, chain, tmp_path_factory):
    """A wheel that needs each kind of declaration, as it was `built` and as the old release `repaired` it."""
    folder = tmp_path_factory.mktemp("made")
    machine = folder / "machine"
    elf.library(machine / "libplug.so.1", VALUE)
    elf.library(machine / "more/libversioned.so", VALUE, soname="libversioned.so.3")
    for name in ["tool", "kernels/gfx90a.dat", "kernels/gfx942.dat", "kernels/shared.dat"]:
        write(machine / name, name)
    install_stand_in(folder / "site", "vendor-runtime", "13.0", {"vendor/lib/librun.so.13": None})
    linked = [chain.mid, folder / "site/vendor/lib/librun.so.13", elf.rpath(chain.system)]
    members = {
        "demo/__init__.py": "",
        EXTENSION: extension(folder / "_ext.so", opener("libplug.so"), *linked),
        "demo/_extra.so": extension(folder / "_extra.so", "", elf.library(folder / "libgone.so.1", "")),
        "demo/_users.so": extension(
            folder / "_users.so", opener("libmaybe.so"), elf.library(folder / "libusers.so.1", "")
        ),
    }
    built, flag = make_wheel(folder, members, requires=["vendor-kit[run]"]), manifest(folder, MANIFEST)
    repaired = repair(built, folder, flag, "--report", folder / "report.json", tool=old)
    return SimpleNamespace(folder=folder, built=built, flag=flag, repaired=repaired, chain=chain)


def record(wheel):
    (member,) = (name for name in members_of(wheel) if name.endswith("-info/truewheel.json"))
    fields = json.loads(read_member(wheel, member))
    return fields | {"libraries": {library["name"]: library for library in fields["libraries"]}}


def assert_whole(wheel, made, folder):
    """It has all that the old release recorded, passes `check`, and loads with the machine's libraries hidden."""
    assert lost(record(made.repaired), record(wheel)) == []
    TODAY("check", wheel)
    site = install(wheel, new_folder(folder))
    (site / "vendor").symlink_to(made.folder / "site/vendor")
    assert call(site / EXTENSION, hide=[made.folder / "machine", made.chain.system]) == 7


def test_its_manifest_gives_the_same_wheel_record_and_report(made, tmp_path):
    wheel = repair(made.built, tmp_path, made.flag, "--report", tmp_path / "report.json")
    assert (wheel.name, sorted(members_of(wheel))) == (made.repaired.name, sorted(members_of(made.repaired)))
    assert_whole(wheel, made, tmp_path)
    before, now = (json.loads((folder / "report.json").read_text()) for folder in (made.folder, tmp_path))
    # An edited file's size is its editor's affair, and the warnings are text.
    assert lost(before, now, free={*WORDING, "size", "warnings"}) == []


def test_its_profiles_are_read_as_manifests(old, made, tmp_path):
    names = [line.split()[0] for line in old("profile", "list").stdout.splitlines()]
    variables = {"GPU_ARCH_VERSION": "13.0", "PYTORCH_ROCM_ARCH": "gfx90a"}
    assert names
    for name in names:
        flag = manifest(tmp_path, old("profile", "show", name).stdout)
        before = old("check", "--json", flag, made.repaired, env=variables, status=None)
        now = TODAY("check", "--json", flag, made.repaired, env=variables, status=before.returncode)
        assert bool(now.stdout) == bool(before.stdout), (name, now.stderr)


def test_its_wheel_passes_check_and_a_second_repair_changes_nothing(made, tmp_path):
    assert_whole(made.repaired, made, tmp_path)
    again = repair(made.repaired, tmp_path)
    assert_whole(again, made, tmp_path)
    TODAY("diff", made.repaired, again)


@pytest.mark.parametrize(
    "member", ["demo/lib/libplug.so", "demo/more/libversioned.so.3", "demo/bin/tool", "demo/kernels/gfx90a.dat"]
)
def test_its_record_is_still_enforced(old, made, tmp_path, member):
    assert {RECORD, member} <= set(members_of(made.repaired))
    damaged = repacked(made.repaired, tmp_path, {member: None})
    assert "declared-missing" in codes(damaged)
    before = old("repair", "-w", tmp_path / "old", damaged, status=None)
    TODAY("repair", "-w", tmp_path / "new", damaged, status=before.returncode)


def test_its_wheel_can_be_edited(made, tmp_path):
    flags = ["--local-version", "cpu", "--set-requirement", "vendor-kit==13.0", "--plat", "manylinux_2_34_x86_64"]
    TODAY("edit", "-w", tmp_path / "out", *flags, made.repaired)
    edited = only_wheel(tmp_path / "out")
    assert edited.name == "demo-1.0+cpu-py3-none-manylinux_2_34_x86_64.whl"
    assert b"vendor-kit[run]==13.0" in read_member(edited, "demo-1.0+cpu.dist-info/METADATA")
    assert_whole(edited, made, tmp_path)


def test_a_library_can_be_injected_beside_one_that_it_injected(old, made, tmp_path):
    wheel = made.repaired
    for release, name in [(old, "libfirst.so"), (TODAY, "libsecond.so")]:
        library, output = elf.library(tmp_path / f"{name}.1", VALUE), new_folder(tmp_path)
        release("inject", "-w", output, "--library", library, "--dest", "demo/lib", "--alias", name, wheel)
        wheel = only_wheel(output)
    assert {"demo/lib/libfirst.so", "demo/lib/libsecond.so", *members_of(made.repaired)} <= set(members_of(wheel))
    assert_whole(wheel, made, tmp_path)


@pytest.mark.parametrize("command", ["check", "show"])
def test_its_json_is_a_part_of_todays(old, made, command):
    for wheel in [made.chain.wheel, repair(made.chain.wheel, made.folder, tool=old), made.repaired]:
        before = old(command, "--json", wheel, status=None)
        now = TODAY(command, "--json", wheel, status=before.returncode)
        assert lost(json.loads(before.stdout), json.loads(now.stdout), free=WORDING) == [], wheel


def test_its_lock_file_gives_the_same_sysroot(old, tmp_path):
    repository, lock = tmp_path / "repository", tmp_path / "sysroot.lock"
    text_rpm(repository, "top", tags="Requires: below\nRequires: unwanted")
    text_rpm(repository, "below", arch="noarch")
    flags = ["sysroot", "--repo", create_repository(repository), "--lock", lock]
    request = ["--exclude", "unwanted", "top"]
    taken = old(*flags, "--dest", tmp_path / "old", *request).stdout
    written = lock.read_text()
    text_rpm(repository, "top", "2.0")
    create_repository(repository)

    for words in [[], request]:
        root = new_folder(tmp_path)
        assert TODAY(*flags, "--dest", root, *words).stdout == taken
        assert {path.name: path.read_text() for path in root.glob("opt/*")} == {"top": "1.0", "below": "1.0"}
    assert lock.read_text() == written
    TODAY(*flags, "--dest", tmp_path / "updated", "--update-lock", *request)
    assert (tmp_path / "updated/opt/top").read_text() == "2.0"
