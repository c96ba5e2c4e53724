"""`repair --debug-dir`: what becomes of each kind of binary, as gdb, readelf and the loader see it."""

import hashlib
import json
import re
import shutil
import struct
import sys
import sysconfig

import pytest
from support import elf, fatbins
from support.builders import MODULE
from support.builds import binaries_in
from support.debug_files import assert_split, compiled, debug_file, files_in, gdb, line_of, section, section_names
from support.install import call, install
from support.repairs import EXTENSION, new_folder, refused, repair
from support.soundness import LINKERS
from support.tool import PATCHELF, run, truewheel
from support.wheels import read_member

LEAF = "\n\nint leaf(void) {\n  return 40;\n}\n"
CALLER = "int leaf(void);\nint value(void) {\n  return leaf() + 2;\n}\nvoid* PyInit__ext(void) { return 0; }\n"


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "debug"


def two_binaries(build, *flags, tag="py3-none-linux_x86_64", **options):
    leaf = compiled(build.system / "libleaf.so.1", LEAF, *flags, **options)
    module = compiled(build.folder / "_ext.so", CALLER, leaf, build.search, *flags, **options)
    return build.wheel({EXTENSION: module}, tag=tag)


def assert_lines_are_found(site, folder):
    (leaf,) = site.glob("demo.libs/libleaf*")
    assert_split(leaf, folder)
    assert_split(site / EXTENSION, folder)
    assert line_of("value", site / EXTENSION, folder) == ("_ext.c", 2)
    assert line_of("leaf", leaf, folder) == ("libleaf.c", 3)
    assert call(site / EXTENSION) == 42


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_gdb_stops_python_at_a_line_of_an_installed_extension_only_with_the_folder(build_id, build, folder):
    flags = [f"-Wl,--build-id={build_id}", f"-I{sysconfig.get_paths()['include']}"]
    leaf = compiled(build.system / "libleaf.so.1", LEAF, *flags)
    source = MODULE % "int leaf(void);\nint value(void) {\n  return leaf() + 2;\n}"
    wheel = build.wheel({"demo/_C.so": compiled(build.folder / "_C.so", source, leaf, build.search, *flags)})
    assert ("has no build ID" in build.warnings(wheel, "--debug-dir", folder)) == (build_id == "none")
    site = install(repair(wheel, build.folder, "--debug-dir", folder), build.folder / "site", "pip")
    leaf.unlink()

    def session(debug_folder):
        python = ["--args", sys.executable, "-S", "-c", "from demo import _C; print('value', _C.value)"]
        steps = ["set breakpoint pending on", "break leaf", "run", "backtrace 2", "continue"]
        return gdb(debug_folder, steps, *python, cwd=site)

    found, lacking = session(folder), session(new_folder(build.folder))
    assert re.search(r"#0 +leaf \(\) at \S*libleaf\.c:4\n#1 .* in value \(\) at \S*_C\.c:4\n", found)
    assert "return 40;" in found
    assert not re.search(r"warning.*(demo|\.debug)", found)
    assert re.search(r"#0 .* leaf \(\) from \S*demo\.libs/libleaf", lacking)
    assert ".c:" not in lacking
    assert "value 42" in found
    assert "value 42" in lacking


def test_an_aarch64_wheel_has_its_build_ids_links_and_line_tables(build, folder):
    wheel = two_binaries(build, tag="py3-none-linux_aarch64", cc=elf.AARCH64_CC)
    site = install(
        repair(wheel, build.folder, "--debug-dir", folder), build.folder / "site", platform="aarch64-manylinux_2_40"
    )
    (leaf,) = site.glob("demo.libs/*")
    originals = {site / EXTENSION: build.folder / "_ext.so", leaf: build.system / "libleaf.so.1"}
    for (binary, original), row in zip(originals.items(), [r"_ext\.c +3 +0x", r"libleaf\.c +4 +0x"], strict=True):
        file = assert_split(binary, folder)
        assert file == debug_file(folder, original)
        assert re.search(row, run("readelf", "--debug-dump=decodedline", file).stdout)
        # readelf follows a link only if the CRC fits.
        lines = ["readelf", "--debug-dump=decodedline,follow-links", binary]
        assert not re.search(row, run(*lines).stdout)
        shutil.copy(file, binary.parent)
        assert re.search(row, run(*lines).stdout)


@pytest.mark.parametrize("flag", ["--strip", "--debug-dir=debug"])
def test_an_aarch64_library_whose_symbol_table_patchelf_moved_can_be_stripped(flag, build):
    """As in h5py's wheel. GNU's programs then renumber the sections, but not the symbols that label sections."""
    library = compiled(build.folder / "libleaf.so", LEAF, cc=elf.AARCH64_CC)
    for length in (100, 200, 300):
        run(PATCHELF, "--page-size", "65536", "--set-rpath", "/tmp/build", "--set-soname", "x" * length, library)
    assert section_names(library).index(".dynsym") > section_names(library).index(".text")
    labels = re.findall(r"(\w+) +0 SECTION .* (\S+)\n", run("readelf", "-W", "--dyn-syms", library).stdout)
    wheel = build.wheel({"demo/libleaf.so": library}, tag="py3-none-linux_aarch64")
    library.write_bytes(read_member(repair(wheel, build.folder, flag, cwd=build.folder), "demo/libleaf.so"))
    assert ".symtab" not in section_names(library)
    assert (
        labels == re.findall(r"(\w+) +0 SECTION .* (\S+)\n", run("readelf", "-W", "--dyn-syms", library).stdout) != []
    )


def with_program_headers_at_the_end(library):
    """A stand-in for what some versions of patchelf leave, as in anuga's wheels: a last segment with the table."""
    data = bytearray(library.read_bytes())
    (start,), (count,) = struct.unpack_from("<Q", data, 0x20), struct.unpack_from("<H", data, 0x38)
    offset, size = -(-len(data) // 4096) * 4096, 56 * (count + 1)
    table = data[start : start + 56 * count] + struct.pack(
        "<IIQQQQQQ", 1, 6, offset, 1 << 20, 1 << 20, size, size, 4096
    )
    struct.pack_into("<Q", data, 0x20, offset)
    struct.pack_into("<H", data, 0x38, count + 1)
    library.write_bytes(data.ljust(offset, b"\0") + table)
    return library


def test_a_binary_whose_program_headers_were_moved_is_left_unstripped(build, folder):
    moved = with_program_headers_at_the_end(compiled(build.folder / "libmoved.so", LEAF))
    wheel = build.wheel({"demo/libmoved.so": moved, "demo/libleaf.so": compiled(build.folder / "libleaf.so", LEAF)})
    refused(wheel, build.folder, "--strip", naming=["libmoved.so"])
    site = build.ship(wheel, "--debug-dir", folder)
    assert (site / "demo/libmoved.so").read_bytes() == moved.read_bytes()
    assert call(site / "demo/libmoved.so", "leaf") == 40
    assert_split(site / "demo/libleaf.so", folder)
    assert re.search(r"libmoved.*as it was built", build.warnings(wheel, "--debug-dir", folder))


def test_the_output_of_a_crashed_objcopy_is_cut_short(build, folder):
    stand_in = build.folder / "objcopy"
    stand_in.write_text("#!/bin/sh\nseq -f 'frame %g' 50 >&2\nkill -KILL $$\n")
    stand_in.chmod(0o755)
    wheel = build.wheel({"demo/libleaf.so": compiled(build.folder / "libleaf.so", LEAF)})
    naming = ["signal 9", "frame 3", "47 more lines"]
    assert "frame 4" not in refused(
        wheel, build.folder, "--debug-dir", folder, naming=naming, env={"OBJCOPY": stand_in}
    )


def test_a_missing_objcopy_is_named_with_its_package(build, folder):
    wheel = two_binaries(build, tag="py3-none-linux_aarch64", cc=elf.AARCH64_CC)
    programs = new_folder(build.folder)
    (programs / "objcopy").symlink_to(shutil.which("objcopy"))
    naming = ["binutils-aarch64-linux-gnu", "OBJCOPY"]
    refused(wheel, build.folder, "--debug-dir", folder, naming=naming, env={"PATH": programs})
    assert not folder.exists()
    (programs / "llvm-objcopy").symlink_to(shutil.which("llvm-objcopy-22"))
    repair(wheel, build.folder, "--debug-dir", folder, env={"PATH": programs})
    assert len(files_in(folder)) == 2


@pytest.mark.parametrize(
    ("flags", "objcopy"),
    [
        *((LINKERS[linker], None) for linker in LINKERS if linker != "bfd"),
        (["-gz"], None),
        (["-Wl,--compress-debug-sections=zlib-gnu"], None),
        (["-gz"], "llvm-objcopy-22"),
        (["-Wl,--build-id=none"], "llvm-objcopy-22"),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else value or "gnu",
)
def test_other_linkers_compression_and_llvm(flags, objcopy, build, folder):
    site = build.ship(two_binaries(build, *flags), "--debug-dir", folder, env={"OBJCOPY": objcopy})
    assert_lines_are_found(site, folder)


def test_a_wheel_that_was_repaired_before_is_split_and_its_sbom_follows(build, folder):
    site = build.ship(repair(two_binaries(build), build.folder), "--debug-dir", folder)
    assert_lines_are_found(site, folder)
    (component,) = json.loads(read_member(build.repaired, "demo-1.0.dist-info/sboms/truewheel.cdx.json"))["components"]
    assert component["hashes"][0]["content"] == hashlib.sha256((site / component["bom-ref"]).read_bytes()).hexdigest()


def test_programs_of_each_kind_still_run(build, folder):
    leaf = compiled(build.system / "libleaf.so.1", LEAF)
    main = "int leaf(void);\nint main(void) {\n  return leaf();\n}\n"
    kinds = {
        "demo/static": [main + LEAF, "-static"],
        "demo/unnamed": [main, leaf, build.search, "-no-pie", "-Wl,--build-id=none"],
        "demo-1.0.data/scripts/moved": [main, leaf, build.search],
    }
    members = {name: compiled(build.folder / name, *how, shared=False) for name, how in kinds.items()}
    site = build.ship(build.wheel(members), "--debug-dir", folder)
    for program in (site / "demo/static", site / "demo/unnamed", site / "demo.scripts/moved"):
        run(program, status=40)
        assert_split(program, folder)
        assert line_of("main", program, folder) == (f"{program.name}.c", 2)


def test_symbols_alone_make_a_debug_file_and_gpu_code_keeps_its_bytes(build, folder):
    source = "static int hidden_away(void) { return 7; } int value(void) { return hidden_away(); }"
    module = fatbins.library(build.folder / "_ext.so", [fatbins.container(["sm_80", "compute_90"])], source=source)
    site = build.ship(build.wheel({EXTENSION: module}), "--debug-dir", folder, "--patcher", "none")
    assert ".debug_info" not in section_names(assert_split(site / EXTENSION, folder))
    assert "hidden_away" in gdb(folder, ["info functions hidden"], site / EXTENSION)
    assert "hidden_away" not in gdb(build.folder, ["info functions hidden"], site / EXTENSION)
    for name in (".nv_fatbin", ".text"):
        assert section(site / EXTENSION, name) == section(module, name)


def test_binaries_with_nothing_to_split_keep_their_bytes(build, folder):
    files = {name: compiled(build.folder / f"lib{name}.so", LEAF) for name in ("stripped", "linked", "trailing")}
    run("strip", files["stripped"])
    run("objcopy", "--only-keep-debug", files["linked"], build.folder / "own.dbg")
    run("objcopy", "--strip-debug", f"--add-gnu-debuglink={build.folder / 'own.dbg'}", files["linked"])
    files["trailing"].write_bytes(files["trailing"].read_bytes() + b"payload")
    members = {f"demo/{path.name}": path for path in files.values()}
    wheel = build.wheel({**members, "demo/own.dbg": build.folder / "own.dbg"})
    assert repair(wheel, build.folder, "--debug-dir", folder).read_bytes() == repair(wheel, build.folder).read_bytes()
    assert list(folder.iterdir()) == []
    warnings = build.warnings(wheel, "--debug-dir", folder)
    assert re.search(r"liblinked.*own\.dbg", warnings)
    assert re.search(r"libtrailing.*trailing data", warnings)
    assert "libstripped" not in warnings


@pytest.mark.parametrize("objcopy", ["objcopy", "llvm-objcopy-22"])
def test_a_file_with_a_link_and_its_dwarf_keeps_the_link(objcopy, build, folder):
    library = compiled(build.folder / "libleaf.so", LEAF)
    run("objcopy", f"--add-gnu-debuglink={shutil.copy(library, build.folder / 'own.dbg')}", library)
    site = build.ship(build.wheel({"demo/libleaf.so": library}), "--debug-dir", folder, env={"OBJCOPY": objcopy})
    assert section(site / "demo/libleaf.so", ".gnu_debuglink") == section(library, ".gnu_debuglink")
    assert line_of("leaf", site / "demo/libleaf.so", folder) == ("libleaf.c", 3)
    assert line_of("leaf", site / "demo/libleaf.so", build.folder) is None


def test_dwarf_that_lies_in_other_files_is_named(build, folder):
    source = "#include <stdio.h>\nFILE %s;\n" + LEAF
    shared = [compiled(build.folder / f"lib{name}.so", source % name, "-gdwarf-4") for name in ("a", "b")]
    run("dwz", "-m", build.folder / "common.dwz", *shared)
    split = [
        compiled(build.folder / f"libsplit{i}.so", LEAF, "-gsplit-dwarf", flag)
        for i, flag in enumerate(["-gdwarf-4", "-gdwarf-5", "-gz"])
    ]
    whole = compiled(build.folder / "libwhole.so", LEAF, "-ggnu-pubnames", "-gdwarf-5", cc="clang-22")
    wheel = build.wheel({f"demo/{path.name}": path for path in [*shared, *split, whole]})
    warnings = build.warnings(wheel, "--debug-dir", folder)
    assert re.findall(r"demo/(\w+).*common\.dwz", warnings) == ["liba", "libb"]
    assert re.findall(r"demo/(\w+).*-gsplit-dwarf", warnings) == ["libsplit0", "libsplit1", "libsplit2"]
    site = build.ship(wheel, "--debug-dir", folder)
    assert line_of("leaf", site / "demo/liba.so", folder) == ("liba.c", 5)


@pytest.mark.parametrize(
    ("option", "more", "message"),
    [
        ("--only-keep-debug", "--remove-section=.debug_*", "lacks the DWARF"),
        ("--strip-all", "--remove-section=.eh_frame_hdr", "objcopy damaged the file"),
        ("--strip-all", "--keep-section=.debug_info", "still has its DWARF"),
    ],
)
def test_a_faulty_objcopy_is_caught(option, more, message, build, folder):
    stand_in = build.folder / "faulty-objcopy"
    stand_in.write_text(f'#!/bin/sh\ncase "$*" in *{option}*) set -- "{more}" "$@";; esac\nexec objcopy "$@"\n')
    stand_in.chmod(0o755)
    refused(two_binaries(build), build.folder, "--debug-dir", folder, naming=[message], env={"OBJCOPY": stand_in})
    assert not folder.exists()


def test_a_dry_run_and_the_report_name_the_files_that_a_repair_writes(build, folder):
    wheel, reports = two_binaries(build), [build.folder / "dry.json", build.folder / "real.json"]
    dry = truewheel("repair", "--dry-run", "--debug-dir", folder, "--report", reports[0], wheel, cwd=build.folder)
    assert f"2 debug files would go to {folder}" in dry.stderr
    assert not folder.exists()
    site = build.ship(wheel, "--debug-dir", folder, "--report", reports[1])
    assert set(re.findall(r"debug file (\S+)", dry.stdout)) == set(files_in(folder))
    assert reports[0].read_bytes() == reports[1].read_bytes()
    listed = json.loads(reports[1].read_text())["wheels"][0]["debug_files"]
    assert {site / each["member"]: folder / each["file"] for each in listed} == {
        binary: debug_file(folder, binary) for binary in binaries_in(site)
    }


def test_repair_wheel_takes_the_flag(build, folder):
    wheel = build.wheel({"torch/lib/libleaf.so": compiled(build.folder / "libleaf.so", LEAF)}, name="torch")
    truewheel("repair_wheel", "--plat", "manylinux_2_39", "--debug-dir", folder, wheel.parent, build.folder / "out")
    assert debug_file(folder, build.folder / "libleaf.so").is_file()
