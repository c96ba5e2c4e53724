"""Five things that auditwheel 6.8 gets wrong. Each test shows the defect there, then the right result here."""

import pytest
from support import elf
from support.install import call, install
from support.repairs import (
    EXTENSION,
    TAG,
    auditwheel,
    bundled,
    installed_value,
    new_folder,
    platforms,
    refused,
    repair,
    wheel_with,
)
from support.wheels import make_wheel, members_of, only_wheel, read_member, with_members


def test_a_failed_repair_leaves_no_wheel(chain, tmp_path):
    wheel, output = wheel_with(tmp_path, "", chain.mid), new_folder(tmp_path)
    auditwheel("repair", "-w", output, wheel, status=1)
    assert only_wheel(output).name == wheel.name

    refused(wheel, tmp_path, naming=["libmid.so.1"])


def test_a_search_path_starts_where_the_file_is_installed(chain, tmp_path):
    wheel = make_wheel(tmp_path, {f"demo-1.0.data/platlib/{EXTENSION}": chain.ext}, tag=TAG)
    theirs = install(repair(wheel, tmp_path, tool=auditwheel), new_folder(tmp_path))
    with pytest.raises(AssertionError, match="libmid"):
        call(theirs / EXTENSION)

    for installer in ("pip", "uv"):
        assert installed_value(repair(wheel, tmp_path), tmp_path, chain.system, installer=installer) == 42


def test_an_elf_that_record_omits_is_repaired(chain, tmp_path):
    listed = make_wheel(tmp_path, {"demo/plain.so": elf.library(tmp_path / "plain.so", "")}, tag=TAG)
    wheel = with_members(listed, tmp_path / "unlisted", {EXTENSION: chain.ext.read_bytes()})
    assert EXTENSION in members_of(wheel)
    assert EXTENSION.encode() not in read_member(wheel, "demo-1.0.dist-info/RECORD")
    assert bundled(repair(wheel, tmp_path, tool=auditwheel)) == []

    assert installed_value(repair(wheel, tmp_path), tmp_path, chain.system) == 42


@pytest.mark.parametrize("flags", [[], ["--plat", "manylinux_2_17_x86_64"]])
def test_pyfpe_earns_no_tag(flags, tmp_path):
    wheel = wheel_with(tmp_path, "extern char PyFPE_jbuf[]; char* buffer(void) { return PyFPE_jbuf; }")
    assert "manylinux" in repair(wheel, tmp_path, *flags, tool=auditwheel).name

    refused(wheel, tmp_path, *flags, status=2, naming=[EXTENSION, "PyFPE_jbuf"])


def test_plat_may_name_another_architecture(tmp_path):
    wheel = wheel_with(tmp_path, "", tag="py3-none-linux_aarch64", cc=elf.AARCH64_CC)
    flags = ["--plat", "manylinux2014_aarch64"]
    auditwheel("repair", *flags, wheel, status=2, cwd=tmp_path)

    assert platforms(repair(wheel, tmp_path, *flags)) == ["manylinux2014_aarch64", "manylinux_2_17_aarch64"]
