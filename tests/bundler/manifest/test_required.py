"""Which distributions count as siblings: versions, markers, rival copies, and `--with`. `packaging` is the judge."""

import json
import shutil
import zipfile

import pytest
from packaging.markers import Marker
from packaging.specifiers import SpecifierSet
from support import elf
from support.declared import added, codes, findings, manifest, search_path
from support.install import call
from support.repairs import EXTENSION, bundled_stems, extension, refused, repair
from support.siblings import LIBRARY, runtime_library, site_with, user_wheel, vendor_wheel
from support.tool import truewheel
from support.wheels import make_wheel

TABLE = '[[sibling]]\ndistribution = "vendor"\ndir = "vendor/lib"\nlibraries = ["librun.so.1"]\n'
REACHES = [elf.rpath("$ORIGIN/../vendor/lib")]


def kit_wheel(folder, version, *requires, name="kit"):
    return make_wheel(folder, {f"{name}.py": ""}, name=name, version=version, requires=requires)


def codes_by_requirement(folder, requirements, *flags, tag="cp312-cp312-linux_x86_64"):
    """Checks, in one run, a wheel for each requirement."""
    built = extension(folder / "_ext.so", "", runtime_library(folder), *REACHES)
    wheels = [
        make_wheel(folder / f"w{i}", {EXTENSION: built}, requires=[text], tag=tag)
        for i, text in enumerate(requirements)
    ]
    report = json.loads(truewheel("check", "--json", *flags, *wheels, status=1).stdout)
    return [{finding["code"] for finding in wheel["findings"]} for wheel in report["wheels"]]


@pytest.mark.parametrize("version", ["2.1", "2.1.0+cu12", "2.1rc1", "2.1.post1", "2.2.dev3", "1!0.5"])
def test_versions_are_allowed_as_packaging_allows_them(tmp_path, version):
    operands = ["2", "2.1", "2.1.0", "2.2", "2.1rc1", "2.1.post1", "1!0.1"]
    specifiers = [sign + operand for sign in ("==", "!=", "<", "<=", ">", ">=") for operand in operands]
    specifiers += ["==2.*", "!=2.1.*", "~=2.0", "~=2.1.0", "==2.1+cu12", "==2.1+cpu", "===2.1", ">=2,<2.1", ""]
    given = vendor_wheel(tmp_path, version=version)
    found = codes_by_requirement(tmp_path, [f"vendor{text}" for text in specifiers], "--with", given)
    for text, each in zip(specifiers, found, strict=True):
        assert ("sibling-mismatch" not in each) == SpecifierSet(text).contains(version, prereleases=True), text


def test_markers_are_evaluated_as_packaging_evaluates_them(tmp_path):
    tests = [
        "platform_machine == 'x86_64'",
        "'aarch64' == platform_machine",
        "platform_machine in 'x86_64 AMD64'",
        "'linux' not in sys_platform",
        "platform_system != 'Windows'",
        "os.name == 'nt'",
        "python_version < '3.9'",
        "'3.9' <= python_version",
        "python_version ~= '3.10'",
        "python_version == '3.11.*'",
        "python_full_version >= '3.13.1'",
        "platform_python_implementation == 'PyPy'",
        "implementation_name == 'cpython'",
        "extra == 'gpu'",
    ]
    triples = list(zip(tests, tests[3:] + tests[:3], tests[7:] + tests[:7], strict=True))
    shapes = ["{} or {} and {}", "({} or {}) and {}", "{} and {} or {}"]
    markers = tests + [shape.format(*triple) for shape in shapes for triple in triples]
    target = {"platform_machine": "x86_64", "python_version": "3.12", "python_full_version": "3.12.4", "extra": ""}
    found = codes_by_requirement(tmp_path, [f"vendor; {text}" for text in markers], "--with", vendor_wheel(tmp_path))
    for text, each in zip(markers, found, strict=True):
        assert ("library-missing" not in each) == Marker(text).evaluate(target), text


@pytest.mark.parametrize("marker", ["platform_machine == 'aarch64'", "python_version < '3'", "os_name == 'nt'"])
def test_a_declared_sibling_behind_a_false_marker_is_not_required(tmp_path, marker):
    wheel = user_wheel(tmp_path, f"vendor; {marker}", flags=REACHES)
    refused(wheel, tmp_path, manifest(tmp_path, TABLE), naming=["marker", "vendor"])
    assert "sibling-not-required" in codes(wheel, manifest(tmp_path, TABLE))


@pytest.mark.parametrize(
    ("markers", "is_noted"),
    [
        (["python_version >= '3.11'"], True),
        (["python_version >= '3.11'", "python_version < '3.11'"], False),
        (["python_version < '4'"], False),
        (["platform_release >= '5'"], False),
        (["extra == 'gpu'"], False),
    ],
)
def test_what_the_tags_leave_open_is_never_an_error(tmp_path, markers, is_noted):
    wheel = user_wheel(tmp_path, *(f"vendor; {marker}" for marker in markers), tag="cp39-abi3-linux_x86_64")
    found = findings(repair(wheel, tmp_path, manifest(tmp_path, TABLE)))
    notes = [finding for finding in found if finding["code"].startswith("sibling")]
    assert [(note["code"], "3.9, 3.10" in note["message"]) for note in notes] == [("sibling-unproven", True)] * is_noted


def test_a_version_for_one_of_the_wheels_pythons_is_allowed(tmp_path):
    requires = ["vendor==12.*; python_version < '3.11'", "vendor==13.*; python_version >= '3.11'"]
    flags = ["--with", vendor_wheel(tmp_path)]
    assert added(repair(user_wheel(tmp_path, *requires), tmp_path, *flags)) == {EXTENSION}
    refused(user_wheel(tmp_path, *requires, tag="cp310-cp310-linux_x86_64"), tmp_path, *flags, naming=["==12.*"])


@pytest.mark.parametrize(
    ("requires", "facts"),
    [
        (["kit[run]==12.8.*"], ["kit==12.8.*", "`kit` 13.2.2"]),
        (["kit[old]"], ["`kit` 13.2.2 requires `vendor<13`"]),
        (["vendor", "kit[old]"], ["`kit` 13.2.2 requires `vendor<13`"]),
        (["kit[run]", "vendor<13"], ["the wheel requires `vendor<13`"]),
    ],
)
def test_a_version_on_the_way_counts_too(tmp_path, requires, facts):
    kit = kit_wheel(tmp_path, "13.2.2", "vendor==13.*; extra == 'run'", "vendor<13; extra == 'old'")
    flag = f"--site-packages={site_with(tmp_path / 'site', kit, vendor_wheel(tmp_path))}"
    wheel = user_wheel(tmp_path, *requires, flags=REACHES)
    refused(wheel, tmp_path, flag, naming=facts)
    assert "sibling-mismatch" in codes(wheel, flag)
    assert codes(repair(user_wheel(tmp_path, "kit[run]==13.*"), tmp_path, flag), flag) == set()


def test_a_way_without_a_conflict_wins(tmp_path):
    flags = ["--with", kit_wheel(tmp_path, "2", "vendor"), "--with", vendor_wheel(tmp_path)]
    assert added(repair(user_wheel(tmp_path, "kit==1", "vendor"), tmp_path, *flags)) == {EXTENSION}


@pytest.mark.parametrize("own_path", [True, False])
def test_a_copy_that_a_search_path_reaches_wins_over_a_nearer_private_one(tmp_path, own_path):
    private = vendor_wheel(tmp_path, "private", member="private/librun.so.1", value=7)
    core = elf.library(tmp_path / "libcore.so", "", *([] if own_path else REACHES))
    framework = make_wheel(tmp_path, {"framework/libcore.so": core}, name="framework", requires=["private", "vendor"])
    site = site_with(tmp_path / "site", private, framework, vendor_wheel(tmp_path))
    wheel = user_wheel(tmp_path, "framework", flags=REACHES if own_path else [])
    assert ("library-unreachable" in codes(wheel, "--site-packages", site)) != own_path
    repaired = repair(wheel, tmp_path, "--site-packages", site)
    assert call(site_with(tmp_path / "site", repaired) / EXTENSION) == 13


@pytest.mark.parametrize("way", ["RUNPATH", "link", "LD_LIBRARY_PATH", "inherited", "gone", "with"])
def test_the_copy_that_the_build_reaches_wins(tmp_path, way):
    wheels = [vendor_wheel(tmp_path, "private", member="private/librun.so.1", value=7), vendor_wheel(tmp_path)]
    site = site_with(tmp_path / "site", *wheels)
    (tmp_path / "link").symlink_to(site / "vendor/lib")
    folder = {"link": tmp_path / "link", "gone": tmp_path / "gone/site-packages/vendor/lib"}.get(
        way, site / "vendor/lib"
    )
    wheel = user_wheel(tmp_path, "private", "vendor", flags=[] if way == "LD_LIBRARY_PATH" else [elf.rpath(folder)])
    if way == "inherited":
        source = "int run_value(void); int value(void) { return run_value(); }"
        helper = elf.library(tmp_path / "libhelp.so", source, runtime_library(tmp_path))
        path = f"-Wl,--disable-new-dtags,-rpath,$ORIGIN:{tmp_path / 'link'}"
        members = {EXTENSION: extension(tmp_path / "_ext.so", "", helper, path), "demo/libhelp.so": helper}
        wheel = make_wheel(tmp_path, members, requires=["private", "vendor"])
    flags = [f"--with={each}" for each in wheels] if way == "with" else ["--site-packages", site]
    repaired = repair(wheel, tmp_path, *flags, env={"LD_LIBRARY_PATH": folder} if way == "LD_LIBRARY_PATH" else {})
    assert call(site_with(tmp_path / "elsewhere", repaired, *wheels) / EXTENSION) == 13


def test_a_reached_copy_of_a_ruled_out_version_is_not_replaced_by_a_private_one(tmp_path):
    private = vendor_wheel(tmp_path, "private", member="private/librun.so.1", value=7)
    site = site_with(tmp_path / "site", private, vendor_wheel(tmp_path))
    flag = f"--site-packages={site}"
    wheel = user_wheel(tmp_path, "private", "vendor<13", flags=[elf.rpath(site / "vendor/lib")])
    refused(wheel, tmp_path, flag, naming=["vendor<13"])
    repaired = repair(user_wheel(tmp_path, "vendor<13", "private"), tmp_path, flag)
    assert call(site_with(tmp_path / "site", repaired) / EXTENSION) == 7


def test_where_nothing_reaches_a_copy_the_one_with_the_symbols_wins(tmp_path):
    namesake = elf.library(tmp_path / "namesake/librun.so.1", "int unrelated;")
    other = make_wheel(tmp_path, {"other/librun.so.1": namesake}, name="other")
    site = site_with(tmp_path / "site", other, vendor_wheel(tmp_path))
    repaired = repair(user_wheel(tmp_path, "other", "vendor"), tmp_path, "--site-packages", site)
    assert call(site_with(tmp_path / "site", repaired) / EXTENSION) == 13


@pytest.mark.parametrize("member", [f"vendor-13.2.data/platlib/{LIBRARY}", "vendor-13.2.data/data/lib/librun.so.1"])
def test_an_unzipped_wheel_counts_as_installed(tmp_path, member):
    given = vendor_wheel(tmp_path, member=member)
    with zipfile.ZipFile(given) as archive:
        archive.extractall(tmp_path / "unzipped")
    repaired = repair(user_wheel(tmp_path, "vendor"), tmp_path, "--site-packages", tmp_path / "unzipped")
    assert call(site_with(tmp_path / "site", repaired, given) / EXTENSION) == 13
    assert codes(repaired, "--site-packages", tmp_path / "unzipped") == set()


def test_a_record_may_have_absolute_paths(tmp_path):
    site = site_with(tmp_path / "site", vendor_wheel(tmp_path))
    record = site / "vendor-13.2.dist-info/RECORD"
    record.write_text("".join(f"{site}/{row}\n" for row in record.read_text().splitlines()))
    (tmp_path / "link").symlink_to(site)
    repaired = repair(user_wheel(tmp_path, "vendor"), tmp_path, "--site-packages", tmp_path / "link")
    assert call(site_with(tmp_path / "site", repaired) / EXTENSION) == 13


@pytest.mark.parametrize("stale", ["9.0", "12.0", "13.2rc1"])
def test_the_newest_of_two_records_counts(tmp_path, stale):
    site = site_with(tmp_path / "site", vendor_wheel(tmp_path))
    shutil.copytree(site / "vendor-13.2.dist-info", site / f"vendor-{stale}.dist-info")
    repaired = repair(user_wheel(tmp_path, "vendor>=13.2"), tmp_path, "--site-packages", site)
    assert call(site_with(tmp_path / "site", repaired) / EXTENSION) == 13


@pytest.mark.parametrize("other_way", [[], ["vendor; python_version < '3.11'"]])
def test_a_marker_further_down_is_noted_too(tmp_path, other_way):
    flags = ["--with", kit_wheel(tmp_path, "1", "vendor; python_version >= '3.11'"), "--with", vendor_wheel(tmp_path)]
    wheel = user_wheel(tmp_path, "kit", *other_way, flags=REACHES, tag="cp39-abi3-linux_x86_64")
    notes = [finding["message"] for finding in findings(wheel, *flags) if finding["code"] == "sibling-unproven"]
    assert ["on Python 3.9, 3.10" in note for note in notes] == ([] if other_way else [True])


@pytest.mark.parametrize(
    ("own", "absent", "may_bring_it"),
    [
        ("framework", "colorama; sys_platform == 'win32'", False),
        ("framework", "vendor; sys_platform == 'linux'", True),
        ("framework", "vendor; extra == 'gpu'", False),
        ("framework[gpu]", "vendor; extra == 'gpu'", True),
        ("framework", "demo", False),
    ],
)
def test_only_a_requirement_that_applies_may_bring_a_missing_library(tmp_path, own, absent, may_bring_it):
    core = elf.library(tmp_path / "libcore.so", "", runtime_library(tmp_path))
    framework = make_wheel(tmp_path, {"framework/libcore.so": core}, name="framework", requires=[absent])
    assert ("library-missing" not in codes(user_wheel(tmp_path, own), "--with", framework)) == may_bring_it


@pytest.mark.parametrize(
    ("tag", "is_taken"),
    [
        ("cp38-cp38-manylinux2014_x86_64", True),
        ("py3-none-any", True),
        ("py3-none-musllinux_1_2_x86_64.manylinux_2_17_x86_64", True),
        ("py3-none-musllinux_1_2_x86_64", False),
        ("py3-none-manylinux_2_17_aarch64", False),
        ("py3-none-win_amd64", False),
    ],
)
def test_a_given_wheel_must_be_for_the_wheels_platform(tmp_path, tag, is_taken):
    given, wheel = vendor_wheel(tmp_path, tag=tag), user_wheel(tmp_path, "vendor", tag="cp312-cp312-linux_x86_64")
    if is_taken:
        assert added(repair(wheel, tmp_path, "--with", given)) == {EXTENSION}
        return
    refused(wheel, tmp_path, "--with", given, status=2, naming=[given.name, wheel.name])
    for command in ("check", "show"):
        assert given.name in truewheel(command, "--with", given, wheel, status=2).stderr


def test_show_promises_a_tag_only_where_a_repair_gives_one(tmp_path):
    flag = f"--with={vendor_wheel(tmp_path)}"
    wheel = user_wheel(tmp_path, "vendor<13")
    refused(wheel, tmp_path, flag, naming=["vendor<13"])
    shown = truewheel("show", flag, wheel).stdout
    assert "A repair would fail" in shown and "vendor<13" in shown and "can give it" not in shown
    assert "A repair can give it" in truewheel("show", flag, user_wheel(tmp_path, "vendor>=13")).stdout


@pytest.mark.parametrize(("command", "status"), [("show", 0), ("check", 1)])
def test_a_needed_name_cannot_start_a_line(tmp_path, command, status):
    odd = elf.library(tmp_path / "odd.so", "", soname="libodd\nPASSED.so")
    wheel = make_wheel(tmp_path, {EXTENSION: extension(tmp_path / "_ext.so", "", odd)})
    text = truewheel(command, wheel, status=status).stdout
    assert r"libodd\x0aPASSED.so" in text and "libodd\n" not in text


@pytest.mark.parametrize(
    "member", [LIBRARY, f"vendor-13.2.data/platlib/{LIBRARY}", "vendor-13.2.data/data/lib/librun.so.1"]
)
def test_a_wheel_gives_the_same_repair_as_installing_it(tmp_path, member):
    given, wheel = vendor_wheel(tmp_path, member=member), user_wheel(tmp_path, "vendor")
    site = site_with(tmp_path / "site", given)
    repaired = repair(wheel, tmp_path, "--with", given)
    installed = repair(wheel, tmp_path, "--site-packages", site)
    assert search_path(repaired, EXTENSION, tmp_path) == search_path(installed, EXTENSION, tmp_path)
    assert call(site_with(tmp_path / "site", repaired) / EXTENSION) == 13
    assert codes(repaired, "--with", given) == set()


def test_a_folder_outside_site_packages_is_named(tmp_path):
    table = TABLE.replace("vendor/lib", "../..") + f'needed-by = ["{EXTENSION}"]'
    found = findings(user_wheel(tmp_path, "vendor"), manifest(tmp_path, table))
    (message,) = [finding["message"] for finding in found if finding["code"] == "declared-unreachable"]
    assert "the environment's `lib`, where `vendor` is installed" in message


def test_a_wheel_wins_over_site_packages(tmp_path):
    site = site_with(tmp_path / "site", vendor_wheel(tmp_path, version="12.0"))
    flags = ["--site-packages", site, "--with", vendor_wheel(tmp_path)]
    assert added(repair(user_wheel(tmp_path, "vendor>=13"), tmp_path, *flags)) == {EXTENSION}


def test_the_absent_requirements_of_a_given_wheel_are_no_error(tmp_path):
    core = elf.library(tmp_path / "libcore.so", "", runtime_library(tmp_path), *REACHES)
    framework = make_wheel(tmp_path, {"framework/libcore.so": core}, name="framework", requires=["vendor"])
    wheel = user_wheel(tmp_path, "framework", flags=REACHES)
    refused(wheel, tmp_path, "--with", framework, naming=["a requirement of `framework` that was not given"])
    repaired = repair(wheel, tmp_path, "--with", framework, "--with", vendor_wheel(tmp_path))
    for each in (wheel, repaired):
        found = findings(each, "--with", framework)
        assert "sibling-unproven" in {finding["code"] for finding in found}
        assert "error" not in {finding["severity"] for finding in found}
    assert "library-missing" in codes(wheel, "--with", kit_wheel(tmp_path, "1", "vendor", name="framework"))


def test_a_given_wheel_that_is_not_required_supplies_nothing(tmp_path):
    wheel, flags = user_wheel(tmp_path, flags=REACHES), ["--with", vendor_wheel(tmp_path)]
    assert {"library-missing", "sibling-unproven"} <= codes(wheel, *flags)
    refused(wheel, tmp_path, *flags, naming=["--add-requirement vendor"])


def test_bad_wheels_are_named(tmp_path):
    wheel, given = user_wheel(tmp_path, "vendor"), vendor_wheel(tmp_path)
    other = vendor_wheel(tmp_path, version="12")
    refused(wheel, tmp_path, "--with", tmp_path / "gone.whl", status=2, naming=["--with", "gone.whl"])
    refused(wheel, tmp_path, "--with", tmp_path, status=2, naming=["is a folder"])
    refused(wheel, tmp_path, "--with", given, "--with", other, status=2, naming=[given.name, other.name])
    refused(wheel, tmp_path, "--with", given, "--report", given, status=2, naming=["would replace"])
    other.write_text("no archive")
    refused(wheel, tmp_path, "--with", other, naming=["--with", other.name])
    cut = make_wheel(tmp_path / "cut", {LIBRARY: runtime_library(tmp_path).read_bytes()[:200]}, name="vendor")
    refused(wheel, tmp_path, "--with", cut, naming=["cannot be read", LIBRARY])


@pytest.mark.parametrize("variable", ["VIRTUAL_ENV", "CONDA_PREFIX", "PATH"])
def test_a_plain_repair_names_the_active_environment(tmp_path, variable):
    prefix = tmp_path / "env"
    site = site_with(prefix, vendor_wheel(tmp_path))
    (prefix / "bin").mkdir(exist_ok=True)
    (prefix / "bin/python").symlink_to("/bin/false")
    env = {variable: prefix / "bin" if variable == "PATH" else prefix}
    said = refused(user_wheel(tmp_path, "vendor"), tmp_path, env=env, naming=[f"--site-packages {site}", "--with"])
    assert "LD_LIBRARY_PATH" not in said


def test_a_plain_repair_knows_torchs_libraries_without_an_environment(tmp_path):
    libraries = [elf.library(tmp_path / "build" / name, "") for name in ("libc10.so", "libtorch_cpu.so")]
    wheel = make_wheel(tmp_path, {EXTENSION: extension(tmp_path / "_ext.so", "", *libraries)}, requires=["torch"])
    said = refused(wheel, tmp_path, naming=["`libc10.so`, `libtorch_cpu.so`", "--site-packages", "--with"])
    assert "LD_LIBRARY_PATH" not in said
    result = truewheel("repair", "--dry-run", wheel, env={"LD_LIBRARY_PATH": tmp_path / "build"})
    assert result.stderr.count("--site-packages") == 1


@pytest.mark.parametrize("requires", [["vendor"], ["other"]])
def test_bundling_a_required_distributions_library_is_warned_of(tmp_path, requires):
    site = site_with(tmp_path / "site", vendor_wheel(tmp_path))
    wheel = user_wheel(tmp_path, *requires, flags=[elf.rpath(site / "vendor/lib")])
    said = truewheel("repair", "-w", tmp_path / "out", wheel).stderr
    assert (f"--site-packages {site}" in said) == (requires == ["vendor"])
    assert bundled_stems(next((tmp_path / "out").iterdir())) == ["librun"]


def test_a_failed_repair_lists_each_folder_and_each_user_once(tmp_path):
    gone = [elf.library(tmp_path / f"build/libgone{i}.so", "") for i in range(5)]
    members = {
        "demo/a.so": extension(tmp_path / "a.so", "", *gone[:3]),
        "demo/b.so": extension(tmp_path / "b.so", "", *gone[3:], elf.rpath(tmp_path / "only-b")),
    }
    flag = manifest(tmp_path, "".join(f'[[library]]\nname = "libdeclared{i}.so"\n' for i in range(3)))
    names = [library.name for library in gone] + [f"libdeclared{i}.so" for i in range(3)]
    said = refused(make_wheel(tmp_path, members), tmp_path, flag, naming=names, env={"LD_LIBRARY_PATH": tmp_path})
    folders = [line.strip() for line in said.splitlines() if line.strip().startswith("/")]
    assert {str(tmp_path), str(tmp_path / "only-b")} <= set(folders)
    assert len(folders) == len(set(folders))
    assert said.count("demo/a.so") == said.count("demo/b.so") == 1
