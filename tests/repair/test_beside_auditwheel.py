"""The same command line, given to truewheel and to the real auditwheel."""

import json
import zipfile
from os.path import realpath

import pytest
from support import elf
from support.repairs import EXTENSION, TAG, auditwheel, bundled, extension, new_folder, refused, repair, wheel_with
from support.tool import TRUEWHEEL, run, truewheel
from support.wheels import make_wheel, members_of, only_wheel, read_member

NEEDS_2_28 = "int fcntl64(int, int); int value(void) { return fcntl64(0, 1); }"


def outline(wheel, folder):
    """What a user can tell of a repair: the name, the tags, the files, and the names that each ELF has and needs."""
    folder = new_folder(folder)
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder)
    (info,) = folder.glob("*.dist-info")
    files = {}
    for path in folder.rglob("*"):
        if path.is_file() and info not in path.parents:
            entries = elf.dynamic(path) if path.read_bytes().startswith(b"\x7fELF") else None
            files[path.relative_to(folder)] = entries and (entries["SONAME"], entries["NEEDED"])
    return wheel.name, sorted(filter(None, (info / "WHEEL").read_text().lower().splitlines())), files


def assert_same_repair(wheel, folder, *flags, **options):
    ours, theirs = (repair(wheel, folder, *flags, tool=tool, **options) for tool in (truewheel, auditwheel))
    assert outline(ours, folder) == outline(theirs, folder)
    return ours


@pytest.mark.parametrize(
    ("flags", "variables"),
    [
        ("", {}),
        ("--plat manylinux_2_28_x86_64", {}),
        ("--plat=manylinux2014_x86_64 --only-plat", {}),
        ("--only-plat", {"AUDITWHEEL_PLAT": "manylinux_2_28_x86_64"}),
        ("--plat manylinux_2_34_x86_64", {"AUDITWHEEL_PLAT": "manylinux2010_x86_64"}),
        ("--no-update-tags -L .deps", {}),
        ("--lib-sdir /vendor -z 9 --patcher patchelf", {}),
        ("--exclude libleaf.so.2", {}),
        ("--exclude libm?d.so* --exclude libnothing.so", {}),
        ("--exclude */system/libleaf*", {}),
        ("--strip --only --pl auto -z1", {}),
    ],
)
def test_flags_and_variables(flags, variables, chain, tmp_path):
    assert_same_repair(chain.wheel, tmp_path, *flags.split(), env=variables)


@pytest.mark.parametrize(
    ("name", "version", "tag"),
    [
        ("my_pkg", "1.0+cu12.local", "cp39-abi3-linux_x86_64"),
        ("demo", "2!1.0rc1", "py2.py3-none-linux_x86_64"),
        ("demo", "1.0", "py3-none-manylinux_2_34_x86_64"),
        ("demo", "1.0", "py3-none-any"),
    ],
)
def test_output_names(name, version, tag, chain, tmp_path):
    assert_same_repair(make_wheel(tmp_path, {EXTENSION: chain.ext}, name=name, version=version, tag=tag), tmp_path)


def test_a_wheel_that_claimed_to_be_pure_no_longer_does(chain, tmp_path):
    claim = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    wheel = make_wheel(tmp_path, {EXTENSION: chain.ext, "demo-1.0.dist-info/WHEEL": claim}, tag="py3-none-any")
    assert_same_repair(wheel, tmp_path)


def test_a_build_tag_is_kept(chain, tmp_path):
    wheel = tmp_path / f"demo-1.0-7x-{TAG}.whl"
    wheel.write_bytes(chain.wheel.read_bytes())
    assert assert_same_repair(wheel, tmp_path).name.startswith("demo-1.0-7x-py3-")


def test_hashed_names_of_system_libraries(tmp_path):
    ours = assert_same_repair(wheel_with(tmp_path, NEEDS_2_28, "-lyaml", "-lgomp", "-lstdc++", "-lz"), tmp_path)
    assert len(bundled(ours)) == 2


@pytest.mark.parametrize(
    ("arguments", "variables", "status"),
    [
        ("", {}, 0),
        ("--version", {}, 0),
        ("-V", {}, 0),
        ("repair --help", {}, 0),
        ("-v repair NEW", {}, 0),
        ("-vv show NEW", {}, 0),
        ("unknown NEW", {}, 2),
        ("repair", {}, 2),
        ("repair --no-such-flag NEW", {}, 2),
        ("repair absent-1.0-py3-none-linux_x86_64.whl", {}, 2),
        ("show absent-1.0-py3-none-linux_x86_64.whl", {}, 2),
        ("repair -z 10 NEW", {}, 2),
        ("repair --plat linux_x86_64 NEW", {}, 2),
        ("repair --plat manylinux_2_99_x86_64 NEW", {}, 2),
        ("repair --plat manylinux_2_28_aarch64 NEW", {}, 2),
        ("repair --plat musllinux_1_2_x86_64 NEW", {}, 2),
        ("repair --plat manylinux2014_x86_64 NEW", {}, 2),
        ("repair NEW", {"AUDITWHEEL_PLAT": "manylinux2014_x86_64"}, 2),
        ("repair --patcher none NEW", {}, 0),
        ("repair --patcher none CHAIN", {}, 1),
        ("repair CHAIN", {"AUDITWHEEL_PATCHER": "none"}, 1),
        ("repair PURE", {}, 1),
        ("show PURE", {}, 1),
        ("repair --allow-pure-python-wheel NO_ELF", {}, 1),
    ],
)
def test_exit_statuses(arguments, variables, status, chain, tmp_path):
    makers = {
        "CHAIN": lambda: chain.wheel,
        "NEW": lambda: wheel_with(tmp_path, NEEDS_2_28),
        "PURE": lambda: make_wheel(tmp_path, {"demo.py": ""}, tag="py3-none-any"),
        "NO_ELF": lambda: make_wheel(tmp_path, {"demo.py": ""}, tag=TAG),
    }
    words = [makers[word]() if word in makers else word for word in arguments.split()]
    for tool in (auditwheel, truewheel):
        tool(*words, env=variables, status=status, cwd=new_folder(tmp_path))


SHOWN = {
    "nothing external": ("", []),
    "new glibc": (NEEDS_2_28, []),
    "system library": ("", ["-lyaml"]),
    "barred symbol": ("int uncompress2(); int value(void) { return uncompress2(); }", ["-lz"]),
    "allowed later": ("", ["-lmvec"]),
    "isa": ("", ["-Wl,-z,x86-64-v2"]),
    "pyfpe": ("extern char PyFPE_jbuf[]; char* buffer(void) { return PyFPE_jbuf; }", []),
    "ucs2": (
        'asm(".type PyUnicodeUCS2_New, @function"); int PyUnicodeUCS2_New(); void init_ext() { PyUnicodeUCS2_New(); }',
        [],
    ),
}


def assert_same_json(*arguments, status=0):
    ours, theirs = (json.loads(t("show", "--json", *arguments, status=status).stdout) for t in (truewheel, auditwheel))
    if "error" in theirs:
        assert ours.pop("error")
        del theirs["error"]
    if "external_libs" in theirs:  # auditwheel leaves linked folders, such as /lib, unresolved.
        theirs["external_libs"] = {name: path and realpath(path) for name, path in theirs["external_libs"].items()}
    assert {field: ours.get(field) for field in theirs} == theirs


@pytest.mark.parametrize("case", SHOWN)
def test_show_json(case, tmp_path):
    source, flags = SHOWN[case]
    build = elf.library if case == "ucs2" else extension
    assert_same_json(make_wheel(tmp_path, {EXTENSION: build(tmp_path / "_ext.so", source, *flags)}, tag=TAG))


def test_show_json_of_found_and_missing_libraries(chain, tmp_path):
    assert_same_json(chain.wheel)
    assert_same_json(wheel_with(tmp_path, "", chain.mid))


def test_a_pure_wheel_passes_only_when_allowed(tmp_path):
    wheel = make_wheel(tmp_path, {"demo.py": ""}, tag="py3-none-any")
    assert_same_json(wheel, status=1)
    assert_same_json(wheel, "--allow-pure-python-wheel")
    assert repair(wheel, tmp_path, "--allow-pure-python-wheel").read_bytes() == wheel.read_bytes()


def test_the_default_folder_is_wheelhouse_and_an_old_output_is_replaced(chain, tmp_path):
    auditwheel("repair", chain.wheel, cwd=tmp_path)
    theirs = only_wheel(tmp_path / "wheelhouse")
    theirs.write_text("an earlier output")
    truewheel("repair", chain.wheel, cwd=tmp_path)
    assert only_wheel(tmp_path / "wheelhouse") == theirs
    assert EXTENSION in members_of(theirs)


def test_a_link_named_auditwheel_serves_as_cibuildwheels_default_command(chain, tmp_path):
    (tmp_path / "auditwheel").symlink_to(TRUEWHEEL)
    destination = new_folder(tmp_path)
    variables = {"PATH": f"{tmp_path}:/usr/bin:/bin", "AUDITWHEEL_PLAT": "manylinux_2_28_x86_64"}
    run("sh", "-c", 'auditwheel repair -w "$0" "$1"', destination, chain.wheel, env=variables)
    expected = repair(chain.wheel, tmp_path, "--plat", "manylinux_2_28_x86_64")
    assert read_member(only_wheel(destination), EXTENSION) == read_member(expected, EXTENSION)
    assert only_wheel(destination).name == expected.name


def test_the_lief_patcher_is_refused_by_name(chain, tmp_path):
    refused(chain.wheel, tmp_path, "--patcher", "lief-patchelf", status=2, naming=["lief-patchelf"])
    refused(chain.wheel, tmp_path, env={"AUDITWHEEL_PATCHER": "lief-patchelf"}, status=2, naming=["lief-patchelf"])


@pytest.mark.parametrize("variable", ["AUDITWHEEL_PLAT", "AUDITWHEEL_ZIP_COMPRESSION_LEVEL", "AUDITWHEEL_PATCHER"])
def test_a_bad_variable_is_named_and_harms_only_a_repair(variable, chain, tmp_path):
    refused(chain.wheel, tmp_path, env={variable: "nonsense"}, status=2, naming=["nonsense"])
    truewheel("--version", env={variable: "nonsense"})
