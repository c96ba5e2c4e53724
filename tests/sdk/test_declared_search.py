"""Configure (`sdk library`, `sdk file`) and repair make one search, so they find the same file or none."""

import json
from pathlib import Path

import pytest
from support.elf import library
from support.tool import run, truewheel
from support.wheels import make_wheel, only_wheel, read_member


@pytest.fixture
def repair(tmp_path):
    wheel = make_wheel(tmp_path, {"demo/ext.so": library(tmp_path / "ext.so", "")})

    def with_manifest(text, *flags, **options):
        (tmp_path / "truewheel.toml").write_text(text)
        arguments = ["-w", tmp_path / "out", "--manifest", tmp_path / "truewheel.toml", *flags]
        return truewheel("repair", wheel, *arguments, **options)

    return with_manifest


@pytest.mark.parametrize(
    "path", ["/usr/share/common-licenses/GPL-3", "/etc/passwd", "/usr/bin/env", "/usr/include/elf.h"]
)
def test_the_hosts_file_never_stands_in_for_a_sysroots(tmp_path, repair, path):
    sysroot = tmp_path / "root"
    sysroot.mkdir()
    (tmp_path / "link").symlink_to(path)
    for source in (path, tmp_path / "link"):
        manifest = f'[[file]]\nsource = "{source}"\ndest = "demo/x"\n'
        assert "was not found" in truewheel("sdk", "file", source, "--sysroot", sysroot, status=1).stderr
        assert "not there" in repair(manifest, "--sysroot", sysroot, status=1).stderr

    inside = sysroot / path[1:]
    inside.parent.mkdir(parents=True)
    inside.write_text("the target's")
    assert json.loads(truewheel("sdk", "file", path, "--sysroot", sysroot).stdout)["real_path"] == str(inside)
    repair(f'[[file]]\nsource = "{path}"\ndest = "demo/x"\n', "--sysroot", sysroot)
    assert read_member(only_wheel(tmp_path / "out"), "demo/x") == b"the target's"


def test_a_bare_name_takes_a_versioned_file(tmp_path, repair):
    plugin = library(tmp_path / "lib/libplug.so.3", "")
    found = json.loads(truewheel("sdk", "library", "libplug.so", "--search", plugin.parent).stdout)
    assert found["real_path"] == str(plugin)
    repair('[[library]]\nname = "libplug.so"\nsearch = "lib"\n')
    assert read_member(only_wheel(tmp_path / "out"), "demo.libs/libplug.so") == plugin.read_bytes()


def test_a_part_of_glibc_is_refused_by_both(repair):
    assert "cannot be bundled" in truewheel("sdk", "library", "libm.so.6", status=1).stderr
    assert "cannot be bundled" in repair('[[library]]\nname = "libm.so.6"\n', status=1).stderr


def test_no_link_leads_past_a_sysroot_to_the_hosts_library(tmp_path, repair):
    host = Path(run("gcc", "-print-file-name=libyaml-0.so.2").stdout.strip()).resolve()
    sysroot = tmp_path / "root"
    (tmp_path / "to-root").symlink_to(sysroot)
    for folder in (tmp_path / "beside", sysroot / "inside"):
        folder.mkdir(parents=True)
        (folder / "libq.so.1").symlink_to(host)
    for folder in (tmp_path / "beside", tmp_path / "to-root/inside"):
        truewheel("sdk", "library", "libq.so.1", "--search", folder)
        truewheel("sdk", "library", "libq.so.1", "--search", folder, "--sysroot", sysroot, status=1)
        manifest = f'[[library]]\nname = "libq.so.1"\nsearch = "{folder}"\n'
        assert "was not found" in repair(manifest, "--sysroot", sysroot, status=1).stderr
        manifest = f'[[file]]\nsource = "{folder}"\ndest = "demo/x"\n'
        assert "symlink to nothing" in repair(manifest, "--sysroot", sysroot, status=1).stderr
