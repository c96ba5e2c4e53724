"""Manifests, the wheels that they describe, and what `check` says of them."""

import json
import re
import zipfile
from pathlib import Path
from textwrap import dedent

from support import elf
from support.repairs import new_folder
from support.tool import REPO, truewheel
from support.wheels import make_wheel, read_member

RECORD = "demo-1.0.dist-info/truewheel.json"
PORTABLE = "py3-none-manylinux_2_36_x86_64"
VALUE = "int value(void) { return 7; }"


def manifest(folder, text, name="truewheel.toml"):
    """Writes a manifest, whose line 1 is the first line of `text` that is not blank, and returns the flag for it."""
    path = Path(folder, name)
    path.write_text(dedent(text).lstrip("\n"))
    return f"--manifest={path}"


def opener(name, function="value"):
    """C source whose constructor opens the library `name`. `value()` calls its `function`, or gives -1."""
    return f"""
    #include <dlfcn.h>
    static void* opened;
    __attribute__((constructor)) static void start(void) {{ opened = dlopen("{name}", RTLD_NOW); }}
    int value(void) {{ return opened ? ((int (*)(void))dlsym(opened, "{function}"))() : -1; }}
    """


def added(wheel):
    """The files outside .dist-info."""
    with zipfile.ZipFile(wheel) as archive:
        return {name for name in archive.namelist() if ".dist-info/" not in name and not name.endswith("/")}


def extracted(wheel, member, folder):
    path = new_folder(folder) / Path(member).name
    path.write_bytes(read_member(wheel, member))
    return path


def search_path(wheel, member, folder, tag="RPATH"):
    """The member's entries under `tag`, as readelf reads them. It must not have the other tag."""
    entries = elf.dynamic(extracted(wheel, member, folder))
    assert entries[{"RPATH": "RUNPATH", "RUNPATH": "RPATH"}[tag]] == [], member
    return [entry for value in entries[tag] for entry in value.split(":")]


def repacked(wheel, folder, changes=(), modes=()):
    """A copy with members added, replaced or (None) removed, and a RECORD that agrees."""
    name, version, tag = wheel.stem.split("-", 2)
    with zipfile.ZipFile(wheel) as archive:
        files = [entry for entry in archive.infolist() if not entry.filename.endswith(("/", "-info/RECORD"))]
        members = {entry.filename: archive.read(entry) for entry in files} | dict(changes)
        modes = {entry.filename: entry.external_attr >> 16 for entry in files} | dict(modes)
    members = {member: data for member, data in members.items() if data is not None}
    return make_wheel(new_folder(folder), members, name=name, version=version, tag=tag, modes=modes)


def findings(wheel, *flags, **options):
    """What `check --json` finds. The exit status must be 1 exactly when one of them is an error."""
    result = truewheel("check", "--json", *flags, wheel, status=None, **options)
    assert result.stdout, result.stderr
    (report,) = json.loads(result.stdout)["wheels"]
    assert result.returncode == int(any(finding["severity"] == "error" for finding in report["findings"]))
    return report["findings"]


def codes(wheel, *flags, **options):
    return {finding["code"] for finding in findings(wheel, *flags, **options)}


def examples(page, language):
    """The code blocks of a page under docs/. Call it inside a test, so that a changed page fails only that test."""
    blocks = re.findall(rf"```{language}\n(.*?)```", (REPO / "docs" / page).read_text(), re.DOTALL)
    assert blocks, f"docs/{page} has no {language} example"
    return blocks
