"""Layouts in which a repair could quietly change, or lose, the library that a file gets."""

import hashlib
import json
import shutil

import pytest
from support import elf
from support.install import call
from support.repairs import EXTENSION, platforms, refused, repair
from support.tool import run
from support.wheels import read_member

CALLS_LEAF = "int leaf(void); int mid(void) { return leaf() + 2; }"


def test_a_helper_that_loses_its_build_path_still_loads_on_its_own(build):
    leaf = build.leaf()
    helper = build.library("libmid.so", CALLS_LEAF, leaf, build.search)
    module = build.extension("mid", helper, leaf, "-Wl,-rpath,$ORIGIN")
    site = build.ship(build.wheel({EXTENSION: module, "demo/libmid.so": helper, "demo/libleaf.so.1": leaf}))
    assert call(site / "demo/libmid.so", "mid") == 42


def test_an_added_folder_does_not_shadow_the_library_that_was_linked(build):
    first, leaf = build.library("libfirst.so", ""), build.leaf()
    other = elf.library(build.folder / "other/libleaf.so.1", "int leaf(void) { return 1; }")
    members = {"demo/a/libfirst.so": first, "demo/a/libleaf.so.1": other, "demo/b/libleaf.so.1": leaf}
    site = build.ship(build.wheel({EXTENSION: build.extension("leaf", first, leaf, build.search), **members}))
    assert call(site / EXTENSION) == 40


def test_folders_that_shadow_each_other_are_refused(build):
    def make(folder, name, value):
        return elf.library(build.folder / folder / f"lib{name}.so", f"int {name}(void) {{ return {value}; }}")

    x, y = make("system", "x", 1), make("system", "y", 2)
    members = {"demo/a/libx.so": x, "demo/a/liby.so": make("other", "y", 3)}
    members |= {"demo/b/liby.so": y, "demo/b/libx.so": make("other", "x", 4)}
    wheel = build.wheel({EXTENSION: build.extension("x", x, y, build.search), **members})
    assert "in place of" in refused(wheel, build.folder)


def test_a_wrapper_is_not_its_own_missing_library(build):
    wrapper = elf.library(build.folder / "libleaf.so.1", CALLS_LEAF, build.leaf(), soname=False)
    assert "could not be located" in refused(build.wheel({"demo/libleaf.so.1": wrapper}), build.folder)


def test_without_build_ids_a_namesake_must_have_the_same_bytes(build):
    leaf = build.library("libleaf.so.1", "int leaf(void) { return 40; }", "-Wl,--build-id=none")
    other = elf.library(build.folder / "libleaf.so.1", "int leaf(void) { return 41; }", "-Wl,--build-id=none")
    wheel = build.wheel({EXTENSION: build.extension("leaf", leaf, build.search), "demo/other/libleaf.so.1": other})
    assert call(build.ship(wheel) / EXTENSION) == 40


def test_a_copy_outside_site_packages_is_not_relied_on(build):
    leaf = build.leaf()
    members = {EXTENSION: build.extension("leaf", leaf, build.search), "demo-1.0.data/data/lib/libleaf.so.1": leaf}
    assert call(build.ship(build.wheel(members)) / EXTENSION) == 40


def test_a_library_among_the_scripts_gets_no_launcher(build):
    helper = build.library("libmid.so", CALLS_LEAF, build.leaf(), build.search)
    site = build.ship(build.wheel({"demo-1.0.data/scripts/libmid.so": helper}))
    assert call(site / "bin/libmid.so", "mid") == 42


@pytest.mark.parametrize("order", [list, reversed])
def test_a_tool_for_another_libc_does_not_decide_the_tag(build, order):
    tool = elf.program(build.folder / "tool", "int main(void) { return 0; }", cc="musl-gcc")
    members = [("demo/tool", tool), (EXTENSION, build.extension("leaf", build.leaf(), build.search))]
    wheel = build.wheel(dict(order(members)))
    assert "demo/tool" in build.warnings(wheel)
    assert all(tag.startswith("manylinux") for tag in platforms(repair(wheel, build.folder)))


def test_a_library_that_only_a_program_loads_keeps_its_libpython(build):
    python = elf.library(build.folder / "python/libpython3.11.so.1.0", "int leaf(void) { return 40; }")
    embedder = build.library("libmid.so", CALLS_LEAF, python)
    source = "int mid(void); int main(void) { return mid(); }"
    program = elf.program(build.folder / "tool", source, embedder, build.search, f"-Wl,-rpath-link,{python.parent}")
    run(
        build.ship(build.wheel({"demo/tool": program})) / "demo/tool", status=42, env={"LD_LIBRARY_PATH": python.parent}
    )


def test_a_libpython_with_symbol_versions_cannot_be_dropped(build):
    (build.folder / "versions").write_text("PY_1 { global: *; };")
    script = f"-Wl,--version-script={build.folder / 'versions'}"
    python = build.library("libpython3.11.so.1.0", "int leaf(void) { return 40; }", script)
    assert "versioned symbols of `libpython" in refused(build.wheel_calling("leaf", python), build.folder)


def test_a_filter_needs_its_library_under_the_same_name(build):
    build.leaf()
    front = build.library("libfront.so", "int leaf(void) { return 0; }", "-Wl,-F,libleaf.so.1", build.search)
    wheel = build.wheel_calling("leaf", front)
    assert "--include libleaf.so.1" in refused(wheel, build.folder)
    assert call(build.ship(wheel, "--include", build.system / "libleaf.so.1") / EXTENSION) == 40


def test_a_need_that_depends_on_the_loader_is_warned_of(build):
    leaves = [build.library(f"{n}/libleaf.so.1", f"int leaf(void) {{ return {n}; }}") for n in (1, 2)]
    helper = build.library("libmid.so", CALLS_LEAF, leaves[0])
    paths = [f"-Wl,--disable-new-dtags,-rpath,{build.system}:{leaf.parent}" for leaf in leaves]
    wheel = build.wheel({f"demo/{n}/_ext.so": build.extension("mid", helper, path) for n, path in enumerate(paths)})
    assert "depending on what loads it" in build.warnings(wheel)


def test_a_library_that_can_also_be_run_is_bundled(build):
    interpreter = 'const char start[] __attribute__((section(".interp"))) = "/lib64/ld-linux-x86-64.so.2";'
    build.library("libleaf.so", interpreter + "int leaf(void) { return 40; }", soname=False)
    assert call(build.ship(build.wheel_calling("leaf", f"-L{build.system}", "-lleaf")) / EXTENSION) == 40


def test_tokens_in_ld_library_path_are_expanded(build):
    module = build.extension("leaf", build.leaf())
    (build.system / "lib/x86_64-linux-gnu").mkdir(parents=True)
    shutil.move(build.system / "libleaf.so.1", build.system / "lib/x86_64-linux-gnu")
    variables = {"LD_LIBRARY_PATH": f"{build.system}/$LIB"}
    assert call(module, env=variables) == 40
    assert call(build.ship(build.wheel({EXTENSION: module}), env=variables) / EXTENSION) == 40


def test_the_sbom_follows_a_later_edit(build):
    stripped = repair(repair(build.wheel_calling("leaf", build.leaf()), build.folder), build.folder, "--strip")
    (component,) = json.loads(read_member(stripped, "demo-1.0.dist-info/sboms/truewheel.cdx.json"))["components"]
    assert component["hashes"][0]["content"] == hashlib.sha256(read_member(stripped, component["bom-ref"])).hexdigest()
