"""Members in the folders of `.data`, which installers put at no fixed distance from each other."""

import shutil
import sys

import pytest
from support import elf
from support.declared import PORTABLE, codes, findings
from support.install import call, install, install_apart
from support.repairs import EXTENSION, repair
from support.tool import run, truewheel
from support.wheels import make_wheel, members_of

MAIN = "int leaf(void); int main(void) { return leaf() + 2; }"


@pytest.mark.parametrize(("scheme", "purelib"), [("purelib", False), ("platlib", True)])
def test_a_module_finds_its_libraries_where_lib_and_lib64_differ(scheme, purelib, build):
    module = build.extension("leaf", build.leaf(), build.search)
    wheel = build.wheel(
        {
            f"demo-1.0.data/{scheme}/{name}": content
            for name, content in [(EXTENSION, module), ("demo/__init__.py", "")]
        },
        purelib=purelib,
    )
    repaired = repair(wheel, build.folder)
    shutil.rmtree(build.system)
    _, site = install_apart(build.folder / "usr", repaired)
    assert call(site / EXTENSION) == 40
    assert (site / "demo/__init__.py").exists()
    assert codes(repaired) == set()


def test_a_module_stays_beside_its_sibling_in_purelib(build):
    library = elf.library(build.folder / "libbase.so.1", "int base(void) { return 2; }")
    base = make_wheel(build.folder / "base", {"base/libbase.so.1": library}, name="base", tag=PORTABLE, purelib=True)
    module = build.extension("base", library, build.leaf(), elf.rpath(f"$ORIGIN/../base:{build.system}"))
    repaired = repair(
        build.wheel({f"demo-1.0.data/purelib/{EXTENSION}": module}), build.folder, "--exclude=libbase.so.1"
    )
    purelib, _ = install_apart(build.folder / "usr", repaired, base)
    assert call(purelib / EXTENSION, hide=[build.system]) == 2


def test_binaries_in_both_sites_meet_in_platlib(build):
    members = {
        EXTENSION: build.extension("leaf", build.leaf(), elf.rpath("$ORIGIN")),
        "demo-1.0.data/purelib/demo/libleaf.so.1": build.leaf(),
    }
    members |= {f"demo-1.0.data/{scheme}/demo/__init__.py": "" for scheme in ("purelib", "platlib")}
    _, platlib = install_apart(build.folder / "usr", repair(build.wheel(members), build.folder))
    assert call(platlib / EXTENSION) == 40


def test_purelib_stays_where_nothing_relies_on_platlib(build):
    module = build.extension("leaf", build.leaf(), build.search)
    pure = "demo-1.0.data/purelib/other/__init__.py"
    assert pure in members_of(repair(build.wheel({EXTENSION: module, pure: ""}), build.folder))


@pytest.mark.parametrize(
    ("library", "entry"),
    [
        ("demo-1.0.data/data/lib/libleaf.so.1", "$ORIGIN/../../.."),
        ("demo-1.0.data/purelib/other/libleaf.so.1", "$ORIGIN/../other"),
        ("other/libleaf.so.1", "$ORIGIN/../../site-packages/other"),
    ],
)
def test_a_path_that_holds_in_some_layouts_only_is_reported(library, entry, build):
    wheel = build.wheel(
        {EXTENSION: build.extension("leaf", build.leaf(), elf.rpath(entry)), library: build.leaf()}, tag=PORTABLE
    )
    assert [(found["code"], found["member"]) for found in findings(wheel)] == [("scheme-crossing", library)]


def test_a_sibling_in_the_other_site_gets_a_note(build):
    base = make_wheel(
        build.folder / "base", {"base/libleaf.so.1": build.leaf()}, name="base", tag=PORTABLE, purelib=True
    )
    site = f"--site-packages={install(base, build.folder / 'site')}"
    wheel = build.wheel({EXTENSION: build.extension("leaf", build.leaf())}, requires=["base"])
    assert "lib64" in build.warnings(wheel, site)
    printed = truewheel("check", "--strict", site, repair(wheel, build.folder, site)).stdout
    assert "note [sibling-scheme]" in printed


@pytest.mark.parametrize("installer", ["pip", "uv"])
@pytest.mark.parametrize("with_module", [False, True], ids=["alone", "shared with a module"])
def test_programs_in_the_data_folder_get_their_libraries(with_module, installer, build):
    program = elf.program(build.folder / "tool", MAIN, build.leaf(), build.search)
    members = {f"demo-1.0.data/data/{place}": program for place in ("bin/tool", "libexec/demo/tool")}
    members |= {EXTENSION: build.extension("leaf", build.leaf(), build.search)} if with_module else {}
    build.ship(build.wheel(members))
    site = install(build.repaired, build.folder / "site", installer)
    for place in ("bin/tool", "libexec/demo/tool"):
        run(site / place, status=42)
    assert not with_module or call(site / EXTENSION) == 40
    assert codes(build.repaired) == set()
    assert repair(build.repaired, build.folder).read_bytes() == build.repaired.read_bytes()


def test_a_launcher_in_the_data_folder_gets_its_interpreter(build):
    mid = build.library("libmid.so", "int leaf(void); int mid(void) { return leaf(); }", build.leaf())
    program = elf.program(build.folder / "tool", MAIN.replace("leaf", "mid"), mid, build.search)
    site = build.ship(build.wheel({"demo-1.0.data/data/bin/tool": program, "demo/libleaf.so.1": build.leaf()}))
    assert (site / "bin/tool").read_text().startswith(f"#!{sys.executable}")
    run(site / "bin/tool", env={"PYTHONPATH": site}, status=42)
