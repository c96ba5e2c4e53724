from support.elf import library
from support.tool import truewheel
from support.wheels import make_wheel, only_wheel


def test_a_repaired_wheel_still_passes_after_each_kind_of_edit(tmp_path):
    extension = library(tmp_path / "ext.so", "", library(tmp_path / "libdep.so.1", ""))
    members = {"demo/ext.so": extension, "demo/a.py": "old\n"}
    built = make_wheel(tmp_path, members, version="1.0+old", requires=["triton==1"])
    truewheel("repair", built, "-w", tmp_path / "repaired", env={"LD_LIBRARY_PATH": tmp_path})
    wheel = only_wheel(tmp_path / "repaired")
    (tmp_path / "a.patch").write_text("--- a/demo/a.py\n+++ b/demo/a.py\n@@ -1 +1 @@\n-old\n+new\n")
    commands = [
        ["inject", "--library", library(tmp_path / "libnuma.so.1", ""), "--dest", "demo", "--alias", "libnuma.so"],
        ["edit", "--set-requirement", "triton==2"],
        ["edit", "--local-version", "new"],
        ["edit", "--local-version", ""],
        ["edit", "--plat", "manylinux_2_34_x86_64"],
        ["edit", "--patch", tmp_path / "a.patch"],
    ]
    for step, command in enumerate(commands):
        truewheel(*command, wheel, "-w", tmp_path / str(step))
        before, wheel = wheel, only_wheel(tmp_path / str(step))
        assert wheel.read_bytes() != before.read_bytes()
        truewheel("check", wheel)
