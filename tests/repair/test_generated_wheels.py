"""Generated wheels: a valid one is never refused, and behaves afterwards as it did before.

A seed draws a graph of libraries, their linkers and layouts, and how each need is found. Every function reports the
file that it is in. With the build out of reach, the repaired wheel must give the same reports, pass `check`, and come
out of a second repair byte for byte. The real loader decides which builds are valid.

To run one seed: `ci/test --slow 'tests/repair/test_generated_wheels.py::test_a_generated_wheel[1234]'`. Leave out
`--slow` for a seed below `QUICK`.
"""

import os
import re
import zipfile

import pytest
from support.generator import traces, valid_case
from support.generator_parts import compile_parts
from support.install import install_apart
from support.repairs import repair
from support.tool import truewheel

QUICK, ALL = 48, 2000


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    return compile_parts(tmp_path_factory.mktemp("parts"))


def unpack_apart(prefix, wheel):
    """A stand-in for `install_apart`, which would cost more than the rest of the case."""
    sites = {"purelib": prefix / "lib/site", "platlib": prefix / "lib64/site"}
    with zipfile.ZipFile(wheel) as archive:
        (info,) = (name for name in archive.namelist() if name.endswith(".dist-info/WHEEL"))
        root = "purelib" if b"Root-Is-Purelib: true" in archive.read(info) else "platlib"
        for entry in archive.infolist():
            scheme, rest = re.fullmatch(r"(?:[^/]+\.data/(platlib|purelib)/)?(.*)", entry.filename).groups()
            entry.filename = rest
            os.chmod(archive.extract(entry, sites[scheme or root]), entry.external_attr >> 16 & 0o777)
    return sites.values()


@pytest.mark.parametrize(
    "seed", [pytest.param(seed, marks=[pytest.mark.slow] if seed >= QUICK else []) for seed in range(QUICK + ALL)]
)
def test_a_generated_wheel(seed, parts, tmp_path):
    case, before = valid_case(seed, tmp_path, parts)
    repaired = repair(case.wheel, tmp_path, *case.flags, env=case.environment)
    case.top.rename(tmp_path / "out-of-reach")

    installer = install_apart if seed % 16 == 0 and case.libc == "glibc" else unpack_apart
    assert traces(case, *installer(tmp_path / "installed", repaired)) == before
    assert not re.search("build-path|scheme-crossing", truewheel("check", repaired).stdout)
    assert repair(repaired, tmp_path, *case.flags).read_bytes() == repaired.read_bytes()


def test_the_quick_cases_have_every_feature(parts, tmp_path):
    wanted = {"bfd", "gold", "lld", "mold", "relr", "pie", "no_pie", "cycle", "namesake", "already patched", "--strip"}
    wanted |= {"no soname", "symbol versions", "inherited_path", "ld_library_path", "runpath", "platlib", "purelib"}
    wanted |= {"musl", "suffix", "plat", "excluded", "root is purelib"}
    for seed in range(QUICK):
        wanted -= valid_case(seed, tmp_path / str(seed), parts)[0].features
        if not wanted:
            break
    assert wanted == set()
