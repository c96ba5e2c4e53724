"""`[[sibling]]` and `--site-packages`, over stand-ins for other wheels."""

import shutil

import pytest
from support import elf
from support.declared import added, codes, manifest, opener, search_path
from support.gpu_sdks import install_stand_in, write
from support.install import call, install
from support.repairs import EXTENSION, bundled_stems, extension, refused, repair
from support.wheels import make_wheel

RUNTIME = "vendor/cu13/lib/librun.so.13"
SIBLING = """
[[sibling]]
distribution = "vendor-runtime"
via = "tool-kit[run]"
dir = "vendor/cu13/lib"
libraries = ["librun.so.13"]
"""


def runtime(site, version):
    script = write(site.parent / "run.map", f"{version} {{ global: run_value; local: *; }};")
    return elf.library(site / RUNTIME, "int run_value(void) { return 13; }", f"-Wl,--version-script={script}")


@pytest.fixture
def site(tmp_path):
    """Has vendor-runtime, and tool-kit, whose extra `run` requires it."""
    site = tmp_path / "site"
    install_stand_in(site, "vendor-runtime", "13.2", {RUNTIME: None})
    install_stand_in(site, "tool-kit", "13.2", {})
    with open(site / "tool_kit-13.2.dist-info/METADATA", "a") as metadata:
        metadata.write("Requires-Dist: vendor-runtime==13.2.*; sys_platform == 'linux' and extra == 'run'\n")
    runtime(site, "RUN_2")
    return site


def user(site, *requires, members=(EXTENSION,)):
    source = "int run_value(void); int value(void) { return run_value(); }"
    built = extension(site.parent / "_ext.so", source, site / RUNTIME, elf.rpath((site / RUNTIME).parent))
    return make_wheel(site.parent, dict.fromkeys(members, built), requires=requires)


def beside_its_sibling(wheel, site):
    """Another site-packages, with the wheel and the sibling's files."""
    return shutil.copytree(site, install(wheel, site.parent / "user"), dirs_exist_ok=True)


def test_each_member_gets_the_path_from_its_own_depth(tmp_path, site):
    ways = {"top.so": "", EXTENSION: "../", "demo/a/b/c.so": "../../../", "demo-1.0.data/platlib/demo/d.so": "../"}
    repaired = repair(user(site, "vendor-runtime", members=ways), tmp_path, manifest(tmp_path, SIBLING))
    assert added(repaired) == set(ways)
    installed = beside_its_sibling(repaired, site)
    for member, way in ways.items():
        assert search_path(repaired, member, tmp_path) == [f"$ORIGIN/{way}vendor/cu13/lib"]
        assert call(installed / member.split("platlib/")[-1], hide=[site]) == 13
    assert codes(repaired) == set()


def test_a_bundled_library_reaches_the_sibling_too(tmp_path, site):
    source = "int run_value(void); int value(void) { return run_value(); }"
    middle = elf.library(tmp_path / "system/libmid.so", source, site / RUNTIME)
    wheel = make_wheel(tmp_path, {EXTENSION: extension(tmp_path / "_ext.so", "", middle)}, requires=["vendor-runtime"])
    repaired = repair(wheel, tmp_path, manifest(tmp_path, SIBLING), env={"LD_LIBRARY_PATH": middle.parent})
    assert bundled_stems(repaired) == ["libmid"]
    assert call(beside_its_sibling(repaired, site) / EXTENSION, hide=[site, middle]) == 13


def test_a_member_that_only_opens_the_sibling_gets_the_path(tmp_path, site):
    built = extension(tmp_path / "_ext.so", opener("librun.so.13", "run_value"))
    wheel = make_wheel(tmp_path, {EXTENSION: built}, requires=["vendor-runtime"])
    repaired = repair(wheel, tmp_path, manifest(tmp_path, SIBLING))
    assert call(beside_its_sibling(repaired, site) / EXTENSION, hide=[site]) == 13


@pytest.mark.parametrize(
    "requirement", ["Vendor_Runtime>=13", 'tool-kit[fft, RUN]==13.2; platform_system == "Linux"', "tool.kit[run] (>=1)"]
)
def test_the_distribution_or_its_via_may_be_required_in_any_spelling(tmp_path, site, requirement):
    assert added(repair(user(site, requirement), tmp_path, manifest(tmp_path, SIBLING))) == {EXTENSION}


@pytest.mark.parametrize("requirement", ["numpy", "vendor-runtime-cu12", "tool-kit", "tool-kit[fft]"])
def test_a_sibling_that_is_not_required_is_an_error(tmp_path, site, requirement):
    facts = ["vendor-runtime", "tool-kit[run]", "Requires-Dist", "truewheel.toml:1"]
    refused(user(site, requirement), tmp_path, manifest(tmp_path, SIBLING), naming=facts)


def test_an_optional_sibling_must_be_required_only_if_it_is_used(tmp_path, plain, site):
    flag = manifest(tmp_path, SIBLING + "optional = true")
    assert codes(repair(plain, tmp_path, flag)) == set()
    refused(user(site), tmp_path, flag, naming=["Requires-Dist"])


@pytest.mark.parametrize(("fault", "fact"), [("old", "RUN_2"), ("no file", RUNTIME), ("absent", "not installed")])
def test_site_packages_confirms_the_library_and_its_versions(tmp_path, site, fault, fact):
    wheel, flags = user(site, "vendor-runtime"), [manifest(tmp_path, SIBLING), f"--site-packages={site}"]
    repaired = repair(wheel, tmp_path, *flags)
    assert codes(repaired, flags[1]) == set()
    if fault == "old":
        runtime(site, "RUN_1")
    elif fault == "no file":
        (site / RUNTIME).unlink()
    else:
        shutil.rmtree(site / "vendor_runtime-13.2.dist-info")
    refused(wheel, tmp_path, *flags, naming=["vendor-runtime", fact])
    assert codes(repaired, flags[1]) == {"sibling-mismatch"}


@pytest.mark.parametrize("requirement", ["vendor-runtime", "tool-kit[run]"])
def test_a_required_installed_distribution_becomes_a_sibling_undeclared(tmp_path, site, requirement):
    repaired = repair(user(site, requirement), tmp_path, "--site-packages", site)
    assert added(repaired) == {EXTENSION}
    assert call(beside_its_sibling(repaired, site) / EXTENSION, hide=[site]) == 13
    assert codes(repaired) == set()


@pytest.mark.parametrize("requirement", ["tool-kit", "vendor-runtime; extra == 'gpu'"])
def test_a_distribution_that_is_installed_but_not_required_is_bundled(tmp_path, site, requirement):
    assert bundled_stems(repair(user(site, requirement), tmp_path, "--site-packages", site)) == ["librun"]


def test_a_sibling_that_only_a_bundled_library_needs_is_inferred(tmp_path, site):
    middle = elf.library(tmp_path / "system/libmid.so", "", site / RUNTIME, elf.rpath((site / RUNTIME).parent))
    built = extension(tmp_path / "_ext.so", "", middle, elf.rpath(middle.parent))
    wheel = make_wheel(tmp_path, {EXTENSION: built}, requires=["vendor-runtime"])
    assert bundled_stems(repair(wheel, tmp_path, "--site-packages", site)) == ["libmid"]


def test_a_via_that_does_not_bring_the_distribution_is_caught_by_site_packages(tmp_path, site):
    flag = manifest(tmp_path, SIBLING.replace("tool-kit[run]", "tool-kit"))
    refused(user(site, "tool-kit"), tmp_path, flag, "--site-packages", site, naming=["vendor-runtime", "tool-kit"])


def test_search_path_tables_replace_the_paths_in_their_folders(tmp_path, site):
    for target in ("b-linux", "a-linux"):
        write(tmp_path / "llvm" / target / "libomp.so")
    (tmp_path / "llvm/other").mkdir()
    tables = """
    [[search-path]]
    in = ["demo"]
    dirs = ["first", "vendor/cu13/lib"]
    [[search-path]]
    in = ["demo"]
    each = "llvm/*/libomp.so"
    dirs = ["sdk/*"]
    """
    wheel = user(site, "vendor-runtime", members=[EXTENSION, "demo/sub/b.so"])
    repaired = repair(wheel, tmp_path, manifest(tmp_path, SIBLING + tables))
    folders = ["/../first", "/../vendor/cu13/lib", "/../sdk/a-linux", "/../sdk/b-linux", "", "/../demo.libs"]
    assert search_path(repaired, EXTENSION, tmp_path) == [f"$ORIGIN{folder}" for folder in folders]
    assert search_path(repaired, "demo/sub/b.so", tmp_path) == ["$ORIGIN/../../vendor/cu13/lib"]
