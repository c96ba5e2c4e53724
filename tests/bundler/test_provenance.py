"""The SBOM and the licence texts of bundled libraries."""

import hashlib
import json
import re
from pathlib import Path

import pytest
from support import cache, elf
from support.conda import conda
from support.declared import manifest
from support.install import install
from support.repairs import EXTENSION, TAG, bundled, repair, wheel_with
from support.tool import run, truewheel
from support.wheels import make_wheel, members_of, only_wheel, read_member

LICENCE = b"The Pick Licence: do as you like.\n"


def sbom_of(wheel):
    (name,) = (name for name in members_of(wheel) if re.fullmatch(r"[^/]+\.dist-info/sboms/.+\.cdx\.json", name))
    return json.loads(read_member(wheel, name))


def components(parent):
    for component in parent.get("components", []):
        yield component
        yield from components(component)


def purls(wheel):
    return [component["purl"] for component in components(sbom_of(wheel)) if "purl" in component]


def licence_texts(wheel):
    return [read_member(wheel, name) for name in members_of(wheel) if re.search(r"\.dist-info/licenses/.*[^/]$", name)]


def assert_owner(wheel, kind, name, version):
    assert any(re.match(rf"pkg:{kind}/(.+/)?{re.escape(name)}@{re.escape(version)}", purl) for purl in purls(wheel))


def test_a_debian_library_has_its_package_and_copyright_file(tmp_path):
    repaired = repair(wheel_with(tmp_path, "", "-lyaml"), tmp_path)
    sbom = sbom_of(repaired)
    assert sbom["bomFormat"] == "CycloneDX"
    assert sbom["metadata"]["component"]["purl"].startswith("pkg:pypi/demo@1.0")
    assert_owner(repaired, "deb", "libyaml-0-2", run("dpkg-query", "-Wf", "${Version}", "libyaml-0-2:amd64").stdout)
    assert purls(repaired)[0].endswith("?arch=amd64&distro=debian-12")
    assert Path("/usr/share/doc/libyaml-0-2/copyright").read_bytes() in licence_texts(repaired)


@pytest.mark.parametrize("package", ["libpick1", "unlike-its-file"])
@pytest.mark.parametrize("padding", [0, 256 * 1024 - 140])
def test_a_debian_package_is_found_whatever_its_name_and_its_place_in_the_status_file(tmp_path, package, padding):
    """With the padding, the package's `Version` line lies across two of the pieces in which the file is read."""
    root = tmp_path / "root"
    library = elf.library(root / "usr/lib/libpick.so.1", "")
    (root / "var/lib/dpkg/info").mkdir(parents=True)
    (root / f"var/lib/dpkg/info/{package}:amd64.list").write_text("/usr/lib\n/usr/lib/libpick.so.1\n")
    version = "2." + "0" * 200
    (root / "var/lib/dpkg/status").write_text(
        f"Package: first\nDescription: {'x' * padding}\n\n"
        f"Package: {package}\nArchitecture: amd64\nVersion: {version}\nDescription: new\n Version: 3\n\n"
        f"Package: {package}\nArchitecture: i386\nVersion: 1"
    )
    repaired = repair(wheel_with(tmp_path, "", library), tmp_path, "--sysroot", root)
    assert purls(repaired) == [f"pkg:deb/{package}@{version}?arch=amd64"]


def test_a_licence_behind_a_linked_doc_folder_is_found(tmp_path):
    assert Path("/usr/share/doc/libgomp1").is_symlink()
    repaired = repair(wheel_with(tmp_path, "", "-lgomp"), tmp_path)
    assert Path("/usr/share/doc/libgomp1/copyright").read_bytes() in licence_texts(repaired)


def test_unowned_libraries_are_listed_by_hash_and_reported_as_having_no_licence(chain, tmp_path):
    log = truewheel("repair", "-w", tmp_path, chain.wheel).stderr
    repaired = only_wheel(tmp_path)
    sbom = json.dumps(sbom_of(repaired))
    for name, source in zip(bundled(repaired), (chain.leaf, chain.mid)):
        shipped = read_member(repaired, f"demo.libs/{name}")
        assert any(hashlib.sha256(data).hexdigest() in sbom for data in (shipped, source.read_bytes()))
        assert re.search(rf"(?is)licen[cs]e.*{name[:6]}|{name[:6]}[^\n]*licen[cs]e", log)
    assert str(chain.system) not in sbom
    assert licence_texts(repaired) == []


def test_an_unowned_library_has_a_version_and_an_identifier(chain, tmp_path):
    leaf, _ = components(sbom_of(repair(chain.wheel, tmp_path)))
    digest = hashlib.sha256(chain.leaf.read_bytes()).hexdigest()
    assert (leaf["version"], leaf["purl"]) == ("2.0.1", f"pkg:generic/libleaf.so.2.0.1@2.0.1?checksum=sha256:{digest}")


@pytest.mark.parametrize(("epoch", "time"), [(None, "2024-05-06T07:08:10Z"), (1_700_000_001, "2023-11-14T22:13:21Z")])
def test_the_timestamp_is_not_the_clocks(epoch, time, chain, tmp_path):
    variables = {"SOURCE_DATE_EPOCH": epoch, "TZ": "FAR-13:45"}
    repaired = repair(chain.wheel, tmp_path, env=variables)
    assert sbom_of(repaired)["metadata"]["timestamp"] == time
    assert repair(repaired, tmp_path, env=variables).read_bytes() == repaired.read_bytes()


@pytest.mark.parametrize("more", [[], ["--local-version", "x"]])
def test_a_patch_of_a_bundled_file_brings_its_hash_up_to_date(more, tmp_path):
    (tmp_path / "table.txt").write_text("old\n")
    declared = manifest(tmp_path, '[[file]]\nsource = "table.txt"\ndest = "demo/table.txt"')
    repaired = repair(wheel_with(tmp_path, "", "-lyaml"), tmp_path, declared)
    (tmp_path / "a.patch").write_text("--- a/demo/table.txt\n+++ b/demo/table.txt\n@@ -1 +1 @@\n-old\n+new\n")
    truewheel("edit", "--patch", tmp_path / "a.patch", *more, "-w", tmp_path / "edited", repaired)
    edited = only_wheel(tmp_path / "edited")
    hashes = {component["bom-ref"]: component["hashes"][0]["content"] for component in components(sbom_of(edited))}
    assert len(hashes) == 2 and read_member(edited, "demo/table.txt") == b"new\n"
    assert hashes == {member: hashlib.sha256(read_member(edited, member)).hexdigest() for member in hashes}


def test_the_wheels_own_licence_and_sboms_stay(tmp_path):
    own = {"demo-1.0.dist-info/licenses/LICENSE": LICENCE, "demo-1.0.dist-info/sboms/rust.json": b"{}"}
    wheel = make_wheel(tmp_path, {EXTENSION: elf.library(tmp_path / "_ext.so", "", "-lyaml"), **own}, tag=TAG)
    repaired = repair(wheel, tmp_path)
    assert {name: read_member(repaired, name) for name in own} == own
    assert len(licence_texts(repaired)) > 1


def test_a_library_of_a_python_distribution(tmp_path):
    library = elf.library(tmp_path / "libpick.so.1", "")
    members = {"pick/lib/libpick.so.1": library, "pick_lib-3.1.dist-info/licenses/LICENSE": LICENCE}
    site = install(make_wheel(tmp_path, members, name="pick_lib", version="3.1"), tmp_path / "site-packages")
    repaired = repair(wheel_with(tmp_path, "", library, f"-Wl,-rpath,{site}/pick/lib"), tmp_path)
    assert_owner(repaired, "pypi", "pick-lib", "3.1")
    assert licence_texts(repaired) == [LICENCE]


def test_a_library_of_an_rpm_in_a_sysroot(tmp_path):
    library, root = elf.library(tmp_path / "libpick.so.1", ""), tmp_path / "root"
    (tmp_path / "COPYING").write_bytes(LICENCE)
    (tmp_path / "pick.spec").write_text(f"""
Name: pick-libs
Version: 3.1
Release: 2
Epoch: 4
Summary: A library
License: GPLv2+ and BSD
AutoReqProv: no
%description
%install
install -D {library} %{{buildroot}}/usr/lib64/libpick.so.1
install -D {tmp_path}/COPYING %{{buildroot}}/usr/share/licenses/pick-libs/COPYING
%files
/usr/lib64/libpick.so.1
%license /usr/share/licenses/pick-libs/COPYING
""")
    run("rpmbuild", "-bb", "--define", f"_topdir {tmp_path}/rpm", tmp_path / "pick.spec")
    (package,) = tmp_path.glob("rpm/RPMS/*/pick-libs-3*.rpm")
    run("rpm", "--root", root, "--dbpath", "/var/lib/rpm", "--install", "--nodeps", package)
    (root / "etc").mkdir()
    (root / "etc/os-release").write_text('ID="almalinux"\nVERSION_ID="8.10"\n')
    repaired = repair(wheel_with(tmp_path, "", library), tmp_path, "--sysroot", root)
    (component,) = components(sbom_of(repaired))
    assert component["purl"] == "pkg:rpm/almalinux/pick-libs@3.1-2?arch=x86_64&distro=almalinux-8.10&epoch=4"
    assert component["version"] == "4:3.1-2"
    assert component["licenses"] == [{"license": {"name": "GPLv2+ and BSD"}}]
    assert licence_texts(repaired) == [LICENCE]


def test_a_library_of_an_apk_in_a_sysroot(tmp_path):
    """The database is a stand-in, in the format of apk 2."""
    root = tmp_path / "root"
    library = elf.library(root / "usr/lib/libpick.so.1", "")
    files = {
        "lib/apk/db/installed": b"P:other\nV:1-r0\nF:opt\nR:libpick.so.1\n\n"
        b"P:pick\nV:3.1-r2\nA:x86_64\nL:mit or Zlib\no:pick\n"
        b"F:usr/lib\nR:libpick.so.1\nF:usr/share/licenses/pick\nR:COPYING\n\n",
        "usr/share/licenses/pick/COPYING": LICENCE,
    }
    for name, data in files.items():
        (root / name).parent.mkdir(parents=True)
        (root / name).write_bytes(data)
    repaired = repair(wheel_with(tmp_path, "", library), tmp_path, "--sysroot", root)
    (component,) = components(sbom_of(repaired))
    assert component["purl"] == "pkg:apk/pick@3.1-r2?arch=x86_64"
    assert component["licenses"] == [{"expression": "MIT OR Zlib"}]
    assert licence_texts(repaired) == [LICENCE]


@pytest.mark.slow
def test_a_library_of_a_conda_package(tmp_path):
    folder = conda("yaml=0.2.5") / "lib"
    repaired = repair(wheel_with(tmp_path, "", folder / "libyaml.so", elf.rpath(folder)), tmp_path)
    assert_owner(repaired, "conda", "yaml", "0.2.5")
    assert any(b"Kirill Simonov" in text for text in licence_texts(repaired))


@pytest.mark.slow
def test_the_sbom_is_valid_cyclonedx(chain, tmp_path):
    metadata = "Metadata-Version: 2.4\nName: pick\nVersion: 3.1\nLicense-Expression: MIT OR LicenseRef-Pick\n"
    library = elf.library(tmp_path / "libpick.so.1", "")
    members = {"libpick.so.1": library, "pick-3.1.dist-info/METADATA": metadata}
    site = install(make_wheel(tmp_path, members, name="pick", version="3.1"), tmp_path / "site-packages")
    flags = [chain.mid, library, "-lyaml", "-lgomp", elf.rpath(chain.system), elf.rpath(site)]
    sbom = sbom_of(repair(wheel_with(tmp_path, "", *flags), tmp_path))
    assert [{"expression": "MIT OR LicenseRef-Pick"}] in [component.get("licenses") for component in components(sbom)]
    validate = """
import sys
from cyclonedx.schema import SchemaVersion
from cyclonedx.validation.json import JsonStrictValidator
print(JsonStrictValidator(SchemaVersion.from_version(sys.argv[1])).validate_str(sys.stdin.read()))"""
    python = cache.environment("cyclonedx-python-lib[json-validation]==11.14.0") / "bin/python"
    assert run(python, "-c", validate, sbom["specVersion"], input=json.dumps(sbom)).stdout == "None\n"
    references = [component["bom-ref"] for component in components(sbom)]
    assert len(set(references)) == len(references) >= 4
