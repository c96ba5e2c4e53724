import shutil
import sys

import pytest
from support.changes import changed_members, stored_members
from support.elf import library
from support.install import hidden, install
from support.tool import run, truewheel
from support.wheels import assert_record_is_right, make_wheel, only_wheel, read_member

LOADER = """import ctypes
import os


def find_library():
    places = []
    if "ROCM_PATH" in os.environ:
        places.append(os.path.join(os.environ["ROCM_PATH"], "lib"))
    for place in places:
        if os.path.exists(path := os.path.join(place, "libamd_smi.so.26")):
            return ctypes.CDLL(path)
    raise OSError("libamd_smi.so.26 not found")
"""
TAUGHT = LOADER.replace("import os\n", "import os\n\nfrom .sibling import LIB\n").replace(
    "places = []", "places = [LIB]"
)
SIBLING = "import pathlib\n\nLIB = pathlib.Path(__file__).parents[1] / '_rocm_sdk_core' / 'lib'\n"


@pytest.fixture
def patch(tmp_path):
    """What git writes for the change, with the old tree left in `old` and the new one in `new`."""
    (tmp_path / "old/amdsmi").mkdir(parents=True)
    (tmp_path / "old/amdsmi/loader.py").write_text(LOADER)
    new = shutil.copytree(tmp_path / "old", tmp_path / "new")
    (new / "amdsmi/loader.py").write_text(TAUGHT)
    (new / "amdsmi/sibling.py").write_text(SIBLING)
    git = ["git", "diff", "--no-index", "--no-prefix", "old", "new"]
    text = run(*git, cwd=tmp_path, status=1, env={"GIT_CONFIG_GLOBAL": "/dev/null"}).stdout
    (tmp_path / "sibling.patch").write_text(text)
    return tmp_path / "sibling.patch"


def edit(tmp_path, source, patch, **options):
    return truewheel("edit", source, "-w", tmp_path / "out", "--patch", patch, **options)


def test_a_loader_learns_to_find_its_library_in_a_sibling_package(tmp_path, patch):
    smi = library(tmp_path / "build/libamd_smi.so.26", "int value(void) { return 26; }")
    core = make_wheel(tmp_path, {f"_rocm_sdk_core/lib/{smi.name}": smi}, name="rocm_sdk_core")
    members = {"amdsmi/__init__.py": "", "amdsmi/loader.py": "# A line that moves the rest.\n" + LOADER}
    wheel = make_wheel(tmp_path, members, name="amdsmi", tag="py3-none-any", modes={"amdsmi/loader.py": 0o755})
    edit(tmp_path, wheel, patch)
    result = only_wheel(tmp_path / "out")
    assert changed_members(wheel, result) == {"amdsmi/loader.py", "amdsmi/sibling.py", "amdsmi-1.0.dist-info/RECORD"}
    assert stored_members(result)["amdsmi/loader.py"][0] == 0o755
    assert_record_is_right(result)

    def load(bindings, site):
        install(core, install(bindings, site))
        code = "from amdsmi.loader import find_library; print(find_library().value())"
        return run(*hidden(smi.parent), sys.executable, "-c", code, cwd=site, status=None, env={"ROCM_PATH": None})

    assert "not found" in load(wheel, tmp_path / "before").stderr
    assert load(result, tmp_path / "after").stdout == "26\n"
    assert "already applied" in edit(tmp_path, result, patch).stderr


def test_line_endings_of_patch_and_member_need_not_agree(tmp_path, patch):
    patch.write_bytes(b"\xef\xbb\xbf" + patch.read_bytes().replace(b"\n", b"\r\n").rstrip())
    for newline in ("\n", "\r\n"):
        edit(tmp_path, make_wheel(tmp_path, {"amdsmi/loader.py": LOADER.replace("\n", newline)}), patch)
        assert read_member(only_wheel(tmp_path / "out"), "amdsmi/loader.py").decode() == TAUGHT.replace("\n", newline)


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({}, "there is no `amdsmi/loader.py`"),
        ({"amdsmi/loader.py": LOADER.replace("ctypes", "cffi")}, "matches nowhere"),
        ({"amdsmi/loader.py": LOADER * 2}, "at both line 1 and line 13"),
        ({"amdsmi/loader.py": TAUGHT}, "already patched"),
        ({"amdsmi/loader.py": LOADER, "amdsmi/sibling.py": "mine\n"}, "which exists"),
    ],
)
def test_a_patch_that_does_not_fit(tmp_path, patch, members, message):
    assert message in edit(tmp_path, make_wheel(tmp_path, members), patch, status=1).stderr
    assert list(tmp_path.glob("out/*")) == []


@pytest.mark.parametrize(("member", "line"), [("METADATA", "Version: 1.0"), ("WHEEL", "Tag: py3-none-linux_x86_64")])
def test_a_patch_cannot_contradict_the_file_name(tmp_path, member, line):
    name = f"demo-1.0.dist-info/{member}"
    (tmp_path / "p").write_text(f"--- a/{name}\n+++ b/{name}\n@@ -1 +1 @@\n-{line}\n+{line}1\n")
    assert "a patch cannot change" in edit(tmp_path, make_wheel(tmp_path, {}), tmp_path / "p", status=1).stderr


def test_a_source_folder_gets_a_patched_copy(tmp_path, patch):
    for tree in ("old", "new"):
        (tmp_path / tree / "link").symlink_to("amdsmi")
        (tmp_path / tree / "empty").mkdir()
    (tmp_path / "old/amdsmi/loader.py").chmod(0o555)
    assert edit(tmp_path, f"{tmp_path}/old/", patch).stdout == f"{tmp_path}/out/old\n"
    run("diff", "-r", "--no-dereference", tmp_path / "new", tmp_path / "out/old")
    assert (tmp_path / "out/old/amdsmi/loader.py").stat().st_mode == 0o100555
    assert (tmp_path / "old/amdsmi/loader.py").read_text() == LOADER
    assert "exists" in edit(tmp_path, tmp_path / "old", patch, status=1).stderr


def test_a_source_folder_is_never_changed(tmp_path, patch):
    assert "is inside" in edit(tmp_path / "old", tmp_path / "old", patch, status=2).stderr
    (tmp_path / "linked").mkdir()
    (tmp_path / "linked/amdsmi").symlink_to(tmp_path / "old/amdsmi")
    assert "symbolic link" in edit(tmp_path, tmp_path / "linked", patch, status=1).stderr
    assert [path.name for path in (tmp_path / "old").rglob("*")] == ["amdsmi", "loader.py"]
    assert list(tmp_path.glob("out/*")) == []


@pytest.mark.parametrize("zone", ["UTC0", "PST8"])
def test_diff_can_empty_a_file_but_not_delete_it(tmp_path, patch, zone):
    wheel = make_wheel(tmp_path, {"amdsmi/loader.py": LOADER})
    diff = ["diff", "-ruN", "old", "new"]
    (tmp_path / "new/amdsmi/loader.py").unlink()
    patch.write_text(run(*diff, cwd=tmp_path, status=1, env={"TZ": zone}).stdout)
    assert "cannot delete a file" in edit(tmp_path, wheel, patch, status=1).stderr
    (tmp_path / "new/amdsmi/loader.py").touch()
    patch.write_text(run(*diff, cwd=tmp_path, status=1, env={"TZ": zone}).stdout)
    edit(tmp_path, wheel, patch)
    assert read_member(only_wheel(tmp_path / "out"), "amdsmi/loader.py") == b""


def test_stacked_patches_go_on_from_where_a_wheel_is(tmp_path):
    flags = []
    for step in range(3):
        hunk = f"@@ -1 +1 @@\n-x = {step}\n+x = {step + 1}\n" if step else "@@ -0,0 +1 @@\n+x = 1\n"
        (tmp_path / f"{step}.patch").write_text(f"--- a/x.py\n+++ b/x.py\n{hunk}")
        flags += ["--patch", tmp_path / f"{step}.patch"]
    for done in range(4):
        wheel = make_wheel(tmp_path, {"x.py": f"x = {done}\n"} if done else {})
        assert truewheel("edit", wheel, "-w", tmp_path / "out", *flags).stderr.count("already applied") == done
        assert read_member(only_wheel(tmp_path / "out"), "x.py") == b"x = 3\n"
