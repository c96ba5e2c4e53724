import pytest
from support.changes import changed_members
from support.elf import library
from support.install import install
from support.tool import truewheel
from support.wheels import assert_record_is_right, make_wheel, members_of, only_wheel, read_member

INFO = "demo-1.0.dist-info"


def edit(tmp_path, *arguments, **options):
    return truewheel("edit", "-w", tmp_path / "out", *arguments, **options)


def test_one_requirement_changes_and_nothing_else(tmp_path):
    metadata = (
        "Metadata-Version: 2.1\r\nName: demo\r\nVersion: 1.0\r\nRequires-Dist: triton-rocm-extras==1\r\n"
        'requires-dist: Triton_ROCm (==3.5.0) ; platform_system == "Linux"\r\n\r\nRequires-Dist: triton-rocm==0\r\n'
    )
    wheel = make_wheel(tmp_path, {"demo/a.py": "", f"{INFO}/METADATA": metadata})
    edit(tmp_path, wheel, "--set-requirement", " triton-rocm==3.6.0 ")
    result = only_wheel(tmp_path / "out")
    assert result.name == wheel.name
    assert changed_members(wheel, result) == {f"{INFO}/METADATA", f"{INFO}/RECORD"}
    expected = metadata.replace("requires-dist: Triton_ROCm (==3.5.0) ;", "Requires-Dist: triton-rocm==3.6.0;")
    assert read_member(result, f"{INFO}/METADATA").decode() == expected
    assert_record_is_right(result)


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        (["--set-requirement", "tritn==1"], 1, "did you mean `triton`?"),
        (["--set-requirement", "numpy==1"], 1, "2 requirements"),
        (["--set-requirement", "triton=1"], 2, "not a version specifier"),
        (["--set-requirement", "triton==1", "--set-requirement", "Triton==2"], 2, "twice"),
        (["--set-requirement", "triton==1; os_name == 'nt'"], 1, "marker"),
        (["--local-version", "a/b"], 2, "not a local version"),
        (["--plat", "manylinux_2_28_x86-64"], 2, "manylinux_2_28_x86-64"),
        ([], 2, "say what to edit"),
    ],
)
def test_refusals(tmp_path, flags, status, message):
    wheel = make_wheel(tmp_path, {}, requires=["triton", "numpy<2; os_name == 'nt'", "numpy; os_name != 'nt'"])
    assert message in edit(tmp_path, wheel, *flags, status=status).stderr
    assert list(tmp_path.glob("out/*")) == []


def test_a_marker_picks_one_of_several(tmp_path):
    wheel = make_wheel(tmp_path, {}, requires=["numpy<2; os_name == 'nt'", "numpy[x]; os_name != 'nt'"])
    edit(tmp_path, wheel, "--set-requirement", 'numpy>=2;os_name!="nt"')
    metadata = read_member(only_wheel(tmp_path / "out"), f"{INFO}/METADATA").decode()
    assert metadata.endswith("numpy<2; os_name == 'nt'\nRequires-Dist: numpy[x]>=2; os_name != 'nt'\n")


@pytest.mark.parametrize("installer", ["uv", "pip"])
@pytest.mark.parametrize(("old", "label", "new"), [("1.0+cu130", "", "1.0"), ("1.0+a", "ROCm-7.14", "1.0+rocm.7.14")])
def test_local_version(tmp_path, installer, old, label, new):
    members = {"demo/a.py": old, f"demo-{old}.data/purelib/b.py": "", f"demo-{old}.dist-info/licenses/L": ""}
    wheel = make_wheel(tmp_path, members, version=old)
    edit(tmp_path, wheel, "--local-version", label)
    result = only_wheel(tmp_path / "out")
    assert result.name == wheel.name.replace(old, new)
    assert members_of(result) == [name.replace(old, new) for name in members_of(wheel)]
    assert_record_is_right(result)
    site = install(result, tmp_path / "site", installer)
    assert f"Version: {new}\n" in (site / f"demo-{new}.dist-info/METADATA").read_text()
    assert (site / "b.py").exists()
    assert (site / "demo/a.py").read_text() == old


def test_a_wheel_that_needs_no_edit_is_still_delivered(tmp_path):
    wheel = make_wheel(tmp_path, {"demo/a.py": ""})
    edit(tmp_path, wheel, "--local-version", "")
    assert only_wheel(tmp_path / "out").read_bytes() == wheel.read_bytes()


def test_wheels_that_would_share_a_name(tmp_path):
    wheels = [make_wheel(tmp_path, {}, version=version) for version in ("1.0+a", "1.0+b")]
    assert "demo-1.0-py3" in edit(tmp_path, *wheels, "--local-version", "", status=None).stderr
    assert list(tmp_path.glob("out/*")) == []


def test_a_tag_must_be_earned(tmp_path):
    binary = library(tmp_path / "lib.so", "#include <sys/random.h>\nint f(char* p) { return getrandom(p, 1, 0); }")
    wheel = make_wheel(tmp_path, {"demo/no_suffix": binary})
    assert "GLIBC_2.25" in edit(tmp_path, wheel, "--plat", "manylinux2014_x86_64", status=2).stderr
    assert "x86_64" in edit(tmp_path, wheel, "--plat", "manylinux_2_28_aarch64", status=2).stderr
    assert "demo/no_suffix" in edit(tmp_path, wheel, "--plat", "any", status=2).stderr
    assert "libc" in edit(tmp_path, wheel, "--plat", "musllinux_1_2_x86_64", status=2).stderr
    edit(tmp_path, wheel, "--plat", "manylinux_2_28_x86_64")
    result = only_wheel(tmp_path / "out")
    assert result.name == "demo-1.0-py3-none-manylinux_2_28_x86_64.whl"
    assert changed_members(wheel, result) == {f"{INFO}/WHEEL", f"{INFO}/RECORD"}
    assert read_member(result, f"{INFO}/WHEEL").endswith(b"false\nTag: py3-none-manylinux_2_28_x86_64\n")


def test_a_library_from_outside_forfeits_the_tag(tmp_path):
    driver = library(tmp_path / "libcuda.so.1", "")
    wheel = make_wheel(tmp_path, {"demo/lib.so": library(tmp_path / "lib.so", "", driver)})
    flags = ["--plat", "manylinux_2_28_x86_64"]
    assert "libcuda.so.1" in edit(tmp_path, wheel, *flags, status=2, env={"LD_LIBRARY_PATH": tmp_path}).stderr
    edit(tmp_path, wheel, *flags, "--exclude", "libcuda.so.1")


def test_a_repaired_wheel_forgets_its_old_version_everywhere(tmp_path):
    extension = library(tmp_path / "ext.so", "", library(tmp_path / "libdep.so.1", ""))
    requires = ["demo[b]==1.0+old; extra == 'a'", "other==1.0+old"]
    wheel = make_wheel(tmp_path, {"demo/ext.so": extension}, version="1.0+old", requires=requires)
    truewheel("repair", wheel, "-w", tmp_path / "repaired", env={"LD_LIBRARY_PATH": tmp_path})
    edit(tmp_path, only_wheel(tmp_path / "repaired"), "--local-version", "new", "--set-requirement", "other==2")
    result = only_wheel(tmp_path / "out")
    texts = [read_member(result, name).decode() for name in members_of(result) if ".dist-info/" in name]
    assert len(texts) == 4
    assert [text for text in texts if "+old" in text or "%2Bold" in text] == []


def test_a_symlink_is_not_silently_made_a_file(tmp_path):
    wheel = make_wheel(tmp_path, {"demo/a": "", "demo/b": "a"}, modes={"demo/b": 0o120777})
    assert "`demo/b` is a symlink" in edit(tmp_path, wheel, "--local-version", "x", status=1).stderr
