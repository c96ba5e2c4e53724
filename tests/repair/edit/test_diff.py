import json
import zipfile

from support.elf import library
from support.tool import truewheel
from support.wheels import make_wheel


def test_members_dynamic_entries_and_metadata(tmp_path):
    dependency = library(tmp_path / "libdep.so.1", "")
    before = {"gone.py": "", "tool": "", "same.py": "", "lib.so": library(tmp_path / "a/lib.so", "")}
    after = {"tool": "", "same.py": "", "lib.so": library(tmp_path / "b/lib.so", "", dependency, "-Wl,-rpath,$ORIGIN")}
    old = make_wheel(tmp_path, before, version="1.0+a", requires=["numpy", "triton==3.5"])
    new = make_wheel(tmp_path, after | {"new.py": "x"}, requires=["numpy", "triton==3.6"], modes={"tool": 0o755})

    report = json.loads(truewheel("diff", old, new, "--json", status=1).stdout)
    assert [[entry["name"] for entry in report[kind]] for kind in ("removed", "added")] == [["gone.py"], ["new.py"]]
    assert {change["new"]["name"]: change["fields"] for change in report["changed"]} == {
        "tool": {},
        "lib.so": {
            "NEEDED": {"old": ["libc.so.6"], "new": ["libdep.so.1", "libc.so.6"]},
            "RUNPATH": {"old": [], "new": ["$ORIGIN"]},
        },
        "demo-1.0.dist-info/METADATA": {
            "Requires-Dist": {"old": ["numpy", "triton==3.5"], "new": ["numpy", "triton==3.6"]},
            "Version": {"old": ["1.0+a"], "new": ["1.0"]},
        },
        "demo-1.0.dist-info/RECORD": {},
    }
    text = truewheel("diff", old, new, status=1).stdout
    assert "changed  tool (mode 644 -> 755)\n" in text
    assert "    + NEEDED: libdep.so.1\n    + RUNPATH: $ORIGIN\n" in text
    assert "    - Requires-Dist: triton==3.5\n    + Requires-Dist: triton==3.6\n" in text


def test_compression_does_not_count_but_order_does(tmp_path):
    old = make_wheel(tmp_path / "old", {"a.py": "a" * 99, "b.py": "b"})
    new = tmp_path / old.name
    for step, status, printed in [(1, 0, ""), (-1, 1, "the members are in another order\n")]:
        with zipfile.ZipFile(old) as source, zipfile.ZipFile(new, "w") as archive:
            for entry in source.infolist()[::step]:
                archive.writestr(entry, source.read(entry), zipfile.ZIP_STORED)
        assert truewheel("diff", old, new, status=status).stdout == printed


def test_a_damaged_binary_is_described(tmp_path):
    binary = library(tmp_path / "lib.so", "").read_bytes()
    old, new = (make_wheel(tmp_path / str(size), {"lib.so": binary[:size]}) for size in (len(binary), 100))
    assert "+ unreadable: " in truewheel("diff", old, new, status=1).stdout
