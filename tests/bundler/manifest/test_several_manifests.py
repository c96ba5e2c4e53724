"""A pipeline may have one manifest from CMake and another from the project."""

from support.elf import library
from support.repairs import bundled, repair
from support.wheels import make_wheel


def test_the_declarations_of_each_apply(tmp_path):
    flags = []
    for name in ("first", "second"):
        library(tmp_path / name / f"lib{name}.so", "")
        (tmp_path / name / "truewheel.toml").write_text(f'[[library]]\nname = "lib{name}.so"\nsearch = "."\n')
        flags += ["--manifest", tmp_path / name / "truewheel.toml"]
    wheel = make_wheel(tmp_path, {"demo/_ext.so": library(tmp_path / "_ext.so", "")})
    assert sorted(bundled(repair(wheel, tmp_path, *flags))) == ["libfirst.so", "libsecond.so"]
