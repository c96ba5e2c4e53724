"""A small wheel that needs repair, and the ways to repair it: ours, auditwheel's, and expecting a refusal."""

import os
import re
import tempfile
from pathlib import Path
from types import SimpleNamespace

from support import elf
from support.install import TOOLS, call, install
from support.tool import PATCHELF, TRUEWHEEL, run, truewheel
from support.wheels import assert_record_is_right, make_wheel, members_of, only_wheel

TAG = "py3-none-linux_x86_64"
EXTENSION = "demo/_ext.so"


def extension(path, source, *flags, **options):
    """A library that counts as an extension module, because it defines PyInit_<its name>."""
    init = f"void* PyInit_{Path(path).name.split('.')[0]}(void) {{ return 0; }}"
    return elf.library(path, f"{source}\n{init}", *flags, soname=False, **options)


def wheel_with(folder, source, *flags, tag=TAG, **options):
    """A wheel whose one member is an extension made from `source`."""
    return make_wheel(folder, {EXTENSION: extension(Path(folder, "_ext.so"), source, *flags, **options)}, tag=tag)


def chain(folder, *flags, tag=TAG, **options):
    """A wheel whose extension needs libmid.so.1, which needs libleaf.so.2, both in `.system`. `value()` gives 42."""
    system = Path(folder, "system")
    system.mkdir(parents=True)
    (system / "leaf.map").write_text("LEAF_1 { global: leaf; local: *; };")
    versions = f"-Wl,--version-script={system / 'leaf.map'}"
    source = "int leaf(void) { return 30; }"
    leaf = elf.library(system / "libleaf.so.2.0.1", source, versions, *flags, soname="libleaf.so.2", **options)
    (system / "libleaf.so.2").symlink_to(leaf.name)
    search = f"-Wl,--enable-new-dtags,-rpath,{system}"
    source = "int leaf(void); int in_data = 4; const int in_rodata = 6; int mid(void) { return leaf() + in_data + 6; }"
    mid = elf.library(system / "libmid.so.1", source, leaf, search, *flags, **options)
    source = "int mid(void); int value(void) { return mid() + 2; }"
    ext = extension(Path(folder, "_ext.so"), source, mid, search, *flags, **options)
    wheel = make_wheel(Path(folder, "dist"), {"demo/__init__.py": "", EXTENSION: ext}, tag=tag)
    return SimpleNamespace(system=system, leaf=leaf, mid=mid, ext=ext, wheel=wheel)


def new_folder(parent):
    return Path(tempfile.mkdtemp(dir=parent))


def auditwheel(*arguments, env=None, **options):
    """The real auditwheel, with our build of patchelf."""
    path = f"{PATCHELF.parent}:{os.environ['PATH']}"
    return run(TOOLS / "auditwheel", *arguments, env={"PATH": path, **(env or {})}, **options)


def repair(wheel, folder, *flags, tool=truewheel, **options):
    """Repairs into a new folder under `folder`, and returns the one wheel that is there."""
    output = new_folder(folder)
    tool("repair", *flags, "-w", output, wheel, **options)
    assert_record_is_right(only_wheel(output))
    return only_wheel(output)


def refused(wheel, folder, *flags, status=1, naming=(), command=(TRUEWHEEL,), env=None):
    """Asserts that a repair fails, names each fact, leaves nothing behind and spares its input. Returns stderr."""
    output, scratch, before = new_folder(folder), new_folder(folder), wheel.read_bytes()
    result = run(*command, "repair", *flags, "-w", output, wheel, status=status, env={"TMPDIR": scratch, **(env or {})})
    for fact in naming:
        assert str(fact) in result.stderr
    assert result.stdout == ""
    assert list(output.iterdir()) == list(scratch.iterdir()) == []
    assert wheel.read_bytes() == before
    return result.stderr


def bundled(wheel):
    """The file names in <name>.libs."""
    return sorted(match[1] for member in members_of(wheel) if (match := re.fullmatch(r"[^/]+\.libs/(.+)", member)))


def bundled_stems(wheel):
    """Those names without hash or version, such as `libleaf`."""
    return sorted(re.sub(r"(-[0-9a-f]{8})?\..*", "", name) for name in bundled(wheel))


def platforms(wheel):
    return wheel.stem.split("-")[-1].split(".")


def installed_value(wheel, folder, *hide, member=EXTENSION, installer="uv"):
    """Installs the wheel and calls the extension's `value()`, with the paths `hide` out of sight."""
    return call(install(wheel, new_folder(folder), installer) / member, hide=hide)
