"""What a repair does to the files: search paths, names, programs and stripping."""

import hashlib
import sys

import pytest
from support import elf, repairs
from support.install import TOOLS, call, hidden, install
from support.repairs import EXTENSION, TAG, auditwheel, bundled, extension, installed_value, repair, wheel_with
from support.tool import run, truewheel
from support.wheels import make_wheel, members_of, read_member

CALLS_MID = "int mid(void); int value(void) { return mid(); }"


def short_hash(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()[:8]


def search_paths(path):
    entries = elf.dynamic(path)
    return entries["RPATH"], entries["RUNPATH"]


@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_the_repaired_wheel_works_without_the_builds_libraries(installer, chain, tmp_path):
    with pytest.raises(AssertionError, match="libmid"):
        installed_value(chain.wheel, tmp_path, chain.system)
    assert installed_value(repair(chain.wheel, tmp_path), tmp_path, chain.system, installer=installer) == 42


def test_names_and_search_paths(chain, tmp_path):
    site = install(repair(chain.wheel, tmp_path), tmp_path / "site")
    leaf = site / f"demo.libs/libleaf-{short_hash(chain.leaf)}.so.2.0.1"
    mid = site / f"demo.libs/libmid-{short_hash(chain.mid)}.so.1"
    assert sorted((site / "demo.libs").iterdir()) == [leaf, mid]
    assert search_paths(site / EXTENSION) == (["$ORIGIN/../demo.libs"], [])
    assert search_paths(mid) == (["$ORIGIN"], [])
    assert search_paths(leaf) == ([], [])
    assert f"File: {leaf.name}" in run("readelf", "-VW", mid).stdout


def test_build_paths_leave_every_elf_and_origin_paths_stay_in_order(chain, tmp_path):
    mixed = f"-Wl,-rpath,$ORIGIN/../torch/lib:{chain.system}:$ORIGIN:build/lib"
    members = {
        EXTENSION: extension(tmp_path / "_ext.so", CALLS_MID, chain.mid, mixed),
        "demo/alone.so": elf.library(tmp_path / "alone.so", "", "-Wl,-rpath,/home/builder/lib"),
        "demo/tool": elf.program(tmp_path / "tool", "int main(void) {}", "-Wl,-rpath,/home/builder/lib:$ORIGIN"),
    }
    site = install(repair(make_wheel(tmp_path, members, tag=TAG), tmp_path), tmp_path / "site")
    assert search_paths(site / EXTENSION) == (["$ORIGIN/../torch/lib:$ORIGIN:$ORIGIN/../demo.libs"], [])
    assert search_paths(site / "demo/alone.so") == ([], [])
    assert search_paths(site / "demo/tool") in ((["$ORIGIN"], []), ([], ["$ORIGIN"]))
    run(site / "demo/tool")


def test_extensions_at_any_depth_share_one_copy(chain, tmp_path):
    names = ["_top.so", "demo/a/b/c/_deep.so", "démo space/_odd.so"]
    repaired = repair(make_wheel(tmp_path, dict.fromkeys(names, chain.ext), tag=TAG), tmp_path, env={"LC_ALL": "C"})
    assert len(bundled(repaired)) == 2
    site = install(repaired, tmp_path / "site")
    assert [call(site / name, hide=[chain.system]) for name in names] == [42, 42, 42]


def test_a_library_whose_name_has_no_dot(tmp_path):
    library = elf.library(tmp_path / "system/libplain", "int mid(void) { return 3; }")
    repaired = repair(wheel_with(tmp_path, CALLS_MID, library, elf.rpath(library.parent)), tmp_path)
    assert bundled(repaired) == [f"libplain-{short_hash(library)}"]
    assert installed_value(repaired, tmp_path, library.parent) == 3


@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_a_program_among_the_scripts_gets_a_launcher(installer, chain, tmp_path):
    source = '#include <stdio.h>\nint mid(void); int main(int n, char** v) { printf("%d %s", mid(), v[1]); return 3; }'
    members = {
        "demo-1.0.data/scripts/demo-tool": elf.program(tmp_path / "tool", source, chain.mid, elf.rpath(chain.system)),
        "demo-1.0.data/scripts/plain": elf.program(tmp_path / "plain", "int main(void) {}"),
    }
    wheel = make_wheel(tmp_path, members, tag=TAG)
    ours, theirs = repair(wheel, tmp_path), repair(wheel, tmp_path, tool=auditwheel)
    assert {name for name in members_of(theirs) if "scripts/" in name and name[-1] != "/"} <= set(members_of(ours))
    assert read_member(ours, "demo-1.0.data/scripts/plain") == (tmp_path / "plain").read_bytes()

    python = tmp_path / "env/bin/python"
    run(TOOLS / "uv", "venv", "--python", sys.executable, tmp_path / "env")
    uv, pip = (
        [TOOLS / "uv", "pip", "install", "--no-cache", "--python", python],
        [TOOLS / "pip", "--python", python, "install"],
    )
    run(*(uv if installer == "uv" else pip), "--no-index", ours)
    assert run(*hidden(chain.system), python.with_name("demo-tool"), "two words", status=3).stdout == "40 two words"


def test_an_excluded_library_keeps_its_name_and_takes_its_needs_with_it(chain, tmp_path):
    repaired = repair(chain.wheel, tmp_path, "--exclude", "libmid.so.1")
    assert bundled(repaired) == []
    assert call(install(repaired, tmp_path / "site") / EXTENSION, env={"LD_LIBRARY_PATH": chain.system}) == 42


def test_an_exclude_that_matches_nothing_is_a_warning(chain, tmp_path):
    result = truewheel("repair", "--exclude", "libmid.so", "-w", tmp_path, chain.wheel)
    assert any("libmid.so" in line and "warning" in line.lower() for line in result.stderr.splitlines())


def test_strip_reaches_members_and_bundled_libraries(tmp_path):
    chain = repairs.chain(tmp_path, "-g")
    for flags, has_symbols in (([], True), (["--strip"], False)):
        site = install(repair(chain.wheel, tmp_path, *flags), repairs.new_folder(tmp_path))
        for path in [site / EXTENSION, *(site / "demo.libs").iterdir()]:
            sections = run("readelf", "-SW", path).stdout
            assert (".symtab" in sections) == (".debug_info" in sections) == has_symbols
        assert call(site / EXTENSION, hide=[chain.system]) == 42
