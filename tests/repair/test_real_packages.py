"""Real packages, built from their source distributions against the system's libraries."""

import re
import sys

import pytest
from auditwheel.architecture import Architecture
from auditwheel.libc import Libc
from auditwheel.policy import WheelPolicies
from support import cache
from support.install import hidden, install
from support.repairs import auditwheel, bundled, repair
from support.tool import run
from support.wheels import only_wheel

pytestmark = pytest.mark.slow

# Each program does work in the library that its package links.
PACKAGES = {
    "psycopg2==2.9.13": (
        "from psycopg2.extensions import parse_dsn; print(parse_dsn('postgresql:///shop')['dbname'])",
        "shop",
    ),
    "lxml==6.2.1": (
        """
from lxml import etree
sheet = '''<stylesheet version="1.0" xmlns="http://www.w3.org/1999/XSL/Transform"><output method="text"/>
<template match="/"><value-of select="sum(//n)"/></template></stylesheet>'''
print(etree.XSLT(etree.XML(sheet))(etree.XML('<a><n>40</n><n>2</n></a>')))""",
        "42",
    ),
    "PyYAML==6.0.5": ("import yaml; print(yaml.load('a: [1, 2]', yaml.CSafeLoader))", "{'a': [1, 2]}"),
    "cffi==2.1.1": (
        """
import _cffi_backend as b
int_type = b.new_primitive_type('int')
print(b.load_library(None).load_function(b.new_function_type((int_type,), int_type), 'abs')(-42))""",
        "42",
    ),
    "Pillow==13.0.0": (
        """
import io
from PIL import Image, ImageFont
file = io.BytesIO()
Image.new('L', (8, 8), 42).save(file, 'JPEG', quality=100)
print(Image.open(file).getpixel((3, 3)), type(ImageFont.load_default(12)).__name__)""",
        "42 FreeTypeFont",
    ),
}


def built_from_source(requirement):
    name = requirement.split("==")[0]
    pip = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--no-binary", name, requirement]
    # Optimising lxml's generated code takes minutes, and changes nothing that a repair sees.
    variables = {"CFLAGS": "-O0 -g0"}
    key = f"built {requirement} {sys.version}"
    return only_wheel(cache.cached(key, lambda folder: run(*pip, "--wheel-dir", folder, env=variables)))


def libraries_users_may_lack(site):
    """What the real loader takes from this machine, less what manylinux promises."""
    promised = WheelPolicies(libc=Libc.GLIBC, arch=Architecture.detect()).lowest.whitelist
    found = re.findall(r"(\S+) => (/\S+)", run("ldd", *site.rglob("*.so")).stdout)
    return {path for name, path in found if name not in promised}


@pytest.mark.parametrize("requirement", PACKAGES)
def test_repairs_as_auditwheel_does_and_runs_without_the_system_libraries(requirement, tmp_path):
    program, expected = PACKAGES[requirement]
    wheel = built_from_source(requirement)
    unrepaired = install(wheel, tmp_path / "unrepaired")
    python = [*hidden(*libraries_users_may_lack(unrepaired)), sys.executable, "-S", "-c", program]
    run(*python, env={"PYTHONPATH": unrepaired}, status=1)

    ours = repair(wheel, tmp_path)
    for installer in ("pip", "uv"):
        site = install(ours, tmp_path / installer, installer)
        assert run(*python, env={"PYTHONPATH": site}).stdout.strip() == expected

    theirs = repair(wheel, tmp_path, tool=auditwheel)
    assert ours.name == theirs.name
    assert bundled(ours) == bundled(theirs) != []
    assert repair(ours, tmp_path).read_bytes() == ours.read_bytes()
