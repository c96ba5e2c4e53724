"""Our policies against those of the installed auditwheel."""

import json
from importlib.resources import files

import pytest
from auditwheel.architecture import Architecture
from auditwheel.libc import Libc
from auditwheel.policy import WheelPolicies
from support.tool import truewheel


@pytest.fixture(scope="module")
def theirs():
    """auditwheel's own reading of each policy, on each architecture that it is defined for."""
    table = {}
    for family, libc in (("manylinux", Libc.GLIBC), ("musllinux", Libc.MUSL)):
        listed = json.loads((files("auditwheel.policy") / f"{family}-policy.json").read_text())
        for architecture in {name for entry in listed for name in entry["symbol_versions"]}:
            musl_names = [entry["name"] for entry in listed if architecture in entry["symbol_versions"]]
            for musl in musl_names if libc == Libc.MUSL else [None]:
                for policy in WheelPolicies(libc=libc, arch=Architecture(architecture), musl_policy=musl):
                    if policy.name.startswith(family):
                        table[policy.name] = policy
    assert len(table) > 100
    return table


@pytest.fixture(scope="module")
def ours():
    listed = json.loads(truewheel("policies", "--json").stdout)
    table = {policy["name"]: policy for policy in listed}
    assert len(table) == len(listed)
    return table


def test_the_same_policies_on_the_same_architectures(ours, theirs):
    assert ours.keys() == theirs.keys()
    for name, policy in ours.items():
        assert name.endswith(f"_{policy['architecture']}")
        assert policy["libc"] == ("musl" if name.startswith("musllinux") else "glibc")
        assert policy["aliases"] == list(theirs[name].aliases)


def test_the_same_allowed_libraries(ours, theirs):
    for name, policy in theirs.items():
        assert set(ours[name]["libraries"]) == policy.whitelist, name


def test_the_same_symbol_versions(ours, theirs):
    # An empty group matters: it bars every version, where an absent group allows them all.
    for name, policy in theirs.items():
        expected = {group: {f"{group}_{v}" for v in versions} for group, versions in policy.symbol_versions.items()}
        assert {group: set(versions) for group, versions in ours[name]["versions"].items()} == expected, name


def test_the_same_barred_symbols(ours, theirs):
    for name, policy in theirs.items():
        assert {library: set(s) for library, s in ours[name]["barred_symbols"].items()} == policy.blacklist, name
