import json
import sys

import pytest
from support.elf import library
from support.install import TOOLS, call
from support.tool import run, truewheel
from support.wheels import assert_record_is_right, make_wheel, members_of, read_member

TAGS = ["py3-none-manylinux_2_28_x86_64", "py2-none-manylinux_2_28_x86_64"]


class Release:
    """Two published wheels that need libnuma and lack it, in both stores; the index serves them from the first."""

    def __init__(self, folder, stores):
        self.folder, self.stores = folder, stores
        self.numa = library(folder / "system" / "libnuma.so.1", "int numa(void) { return 7; }")
        source = "int numa(void); int value(void) { return numa(); }"
        members = {"demo/lib/libdemo.so": library(folder / "libdemo.so", source, self.numa, "-Wl,-rpath,$ORIGIN")}
        self.wheels = [
            make_wheel(folder, members, version="1.0+rocm", tag=tag, requires=["triton==3.5.0"]) for tag in TAGS
        ]
        for wheel in self.wheels:
            stores.aws.put(wheel.name, wheel.read_bytes())
            stores.r2.put(wheel.name, wheel.read_bytes(), checksum=False)
        self.index = f"{stores.front.url}/simple"
        self.rebuild_pages(self.wheels)

    def rebuild_pages(self, wheels):
        self.stores.front.list_files("demo", wheels, self.stores.aws.folder)

    def hotfix(self, *flags, **options):
        changes = [
            "--library",
            self.numa,
            "--dest",
            "demo/lib",
            "--alias",
            "libnuma.so",
            "--set-requirement",
            "triton==3.6.0",
        ]
        return self.stores.run("hotfix", "demo==1.0", "-i", self.index, *changes, "--retries", "1", *flags, **options)

    def edited(self, wheel):
        """The wheel as both stores now have it, which must be edited."""
        path = self.folder / "stored" / wheel.name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(self.stores.aws.get(wheel.name))
        assert self.stores.r2.get(wheel.name) == path.read_bytes()
        added = {
            name.removeprefix("demo-1.0+rocm.dist-info/") for name in set(members_of(path)) - set(members_of(wheel))
        }
        assert added == {"demo/lib/libnuma.so.1", "demo/lib/libnuma.so", "truewheel.json", "sboms/truewheel.cdx.json"}
        assert_record_is_right(path)
        metadata = read_member(path, "demo-1.0+rocm.dist-info/METADATA")
        assert b"triton==3.6.0" in metadata
        assert self.stores.aws.get(f"{wheel.name}.metadata") == self.stores.r2.get(f"{wheel.name}.metadata") == metadata
        return path

    def assert_finished(self):
        edited = [self.edited(wheel) for wheel in self.wheels]
        before, sent = self.stores.state(), len(self.stores.front.seen("PUT|POST"))
        assert "0 wheels published, 2 already in every store, 0 failed" in self.hotfix("--overwrite").stderr
        assert (self.stores.state(), len(self.stores.front.seen("PUT|POST"))) == (before, sent)
        return edited


@pytest.fixture
def release(tmp_path, stores):
    return Release(tmp_path, stores)


def test_the_whole_hotfix(tmp_path, stores, release):
    log = release.hotfix("--overwrite").stderr
    assert "2 wheels published" in log
    assert "pages need rebuilding" in log
    release.rebuild_pages(release.assert_finished())
    assert "need rebuilding" not in release.hotfix().stderr

    pip = [sys.executable, "-m", "pip", "--isolated", "--disable-pip-version-check", "install", "--no-cache-dir"]
    uv = [TOOLS / "uv", "pip", "install", "--no-config", "--no-cache", "--python", sys.executable]
    for name, installer in {"pip": pip, "uv": uv}.items():
        alone = {"PIP_CONFIG_FILE": "/dev/null"}
        run(*installer, "--no-deps", "--index-url", release.index, "--target", tmp_path / name, "demo", env=alone)
        assert call(tmp_path / name / "demo/lib/libdemo.so", hide=[release.numa.parent]) == 7


def test_a_dry_run_does_all_but_upload(tmp_path, stores, release):
    before = stores.state()
    result = release.hotfix("--overwrite", "--dry-run", "-w", tmp_path / "kept")
    assert result.stdout.count("would replace") == result.stdout.count("would upload") == 4
    assert stores.state() == before
    release.hotfix("--overwrite")
    kept = {path.name: path.read_bytes() for path in (tmp_path / "kept").iterdir()}
    assert kept == {wheel.name: stores.aws.get(wheel.name) for wheel in release.wheels}


def test_nothing_is_replaced_without_overwrite(stores, release):
    before = stores.state()
    assert "`--overwrite` replaces it" in release.hotfix(status=1).stderr
    assert stores.state() == before


@pytest.mark.parametrize(
    ("request_line", "fault"),
    [
        ("GET .*whl$", 500),
        ("GET .*whl$", "cut"),
        ("GET .*whl$", "damage"),
        ("PUT", 500),
        ("PUT", "drop"),
        ("PUT", "lose reply"),
    ],
)
def test_a_passing_fault_is_survived(stores, release, request_line, fault):
    stores.front.fail(request_line, fault)
    release.hotfix("--overwrite")
    assert stores.front.faults[0].times == 0
    release.assert_finished()


@pytest.mark.parametrize(
    ("request_line", "fault", "message"),
    [
        ("GET .*py2.*whl$", "damage", "wrong hash"),
        ("GET .*py2.*whl$", "cut", "2 tries"),
        ("PUT .*py2.*whl$", 500, "status 500"),
        # From here on, the index is left serving an edited wheel under its old hash, and R2 with the original.
        ("PUT .*py2.*whl$", "lose reply", "2 tries"),
        ("PUT .*py2.*metadata", 500, "status 500"),
    ],
)
def test_a_rerun_finishes_the_job(tmp_path, stores, release, request_line, fault, message):
    stores.front.fail(request_line, fault, times=2)
    (tmp_path / "scratch").mkdir()
    before = stores.r2.state()[release.wheels[1].name]
    log = release.hotfix("--overwrite", status=1, env={"TMPDIR": tmp_path / "scratch"}).stderr
    assert message in log
    assert "1 wheel published, 0 already in every store, 1 failed" in log
    assert stores.r2.state()[release.wheels[1].name] == before
    assert list((tmp_path / "scratch").iterdir()) == []
    assert "1 wheel published, 1 already in every store" in release.hotfix("--overwrite").stderr
    release.assert_finished()


def test_an_edited_wheel_goes_to_the_store_that_lacks_it(stores, release):
    release.hotfix("--overwrite")
    stores.r2.client.delete_object(Bucket=stores.r2.name, Key=f"whl/{release.wheels[0].name}")
    result = release.hotfix()
    assert "hash is out of date" in result.stderr
    assert result.stdout.count("uploaded") == 1
    release.assert_finished()


def test_another_build_under_the_same_name_is_left_alone(tmp_path, stores, release):
    members = {"demo/lib/libdemo.so": tmp_path / "libdemo.so", "demo/newer.py": ""}
    other = make_wheel(tmp_path / "other", members, version="1.0+rocm", tag=TAGS[0], requires=["triton==3.5.0"])
    stores.r2.put(other.name, other.read_bytes())
    assert "store R2 has another wheel under this name" in release.hotfix("--overwrite", status=1).stderr
    assert stores.r2.get(other.name) == other.read_bytes()
    assert stores.aws.get(other.name) == release.wheels[0].read_bytes()


def test_a_new_local_version_is_published_beside_the_old(stores, release):
    stores.run("hotfix", "demo", "-i", release.index, "--only-python", "py3", "--local-version", "rocm2")
    name = f"demo-1.0+rocm2-{TAGS[0]}.whl"
    assert set(stores.r2.state()) == {name, f"{name}.metadata", *(wheel.name for wheel in release.wheels)}
    assert b"Version: 1.0+rocm2\n" in stores.r2.get(f"{name}.metadata")


def test_wrong_keys_stop_it_before_a_download(stores, release):
    assert "status 403" in release.hotfix("--overwrite", env={"R2_SECRET_ACCESS_KEY": "wrong"}, status=1).stderr
    assert stores.front.seen("GET .*whl$") == []


@pytest.mark.parametrize("flags", [[], ["--dry-run"]])
def test_another_file_in_the_wheel_folder_is_not_replaced(tmp_path, stores, release, flags):
    originals, before = [wheel.read_bytes() for wheel in release.wheels], stores.state()
    assert "exists, and is not the" in release.hotfix("--overwrite", "-w", tmp_path, *flags, status=1).stderr
    assert ([wheel.read_bytes() for wheel in release.wheels], stores.state()) == (originals, before)
    for _ in range(2):
        release.hotfix("--overwrite", "-w", tmp_path / "kept", *flags)


def test_the_wrong_store_is_pointed_out(stores, release):
    def log(folder, *command, status):
        store = ["--store", stores.front.url + folder, "--dry-run"]
        return truewheel("index", *command, *store, env=stores.env, status=status).stderr

    hotfix = ["hotfix", "demo", "-i", release.index, "--set-requirement", "triton==3.6.0"]
    assert "does not exist" in log("/no-bucket/whl", *hotfix, status=1)
    assert "does not exist" in log("/no-bucket/whl", "publish", release.wheels[0], status=1)
    assert stores.front.seen("GET .*whl$") == []
    mistyped = log(f"/{stores.aws.name}/wlh", *hotfix, status=0)
    assert f"no store holds `{release.wheels[0].name}`" in mistyped
    assert "no store held 2 wheels" in mistyped
    assert "no store" not in log(stores.aws.folder, *hotfix, "--overwrite", status=0)


def test_an_injection_with_a_new_version_keeps_the_sbom_true(stores, release, tmp_path):
    first = release.wheels[0]
    other = library(tmp_path / "libother.so", "")
    truewheel("inject", first, "-w", tmp_path / "injected", "--library", other, "--dest", "demo/lib")
    stores.aws.put(first.name, (tmp_path / "injected" / first.name).read_bytes())
    release.rebuild_pages([tmp_path / "injected" / first.name])

    release.hotfix("--local-version", "fix", "-w", tmp_path / "kept")
    (result,) = (tmp_path / "kept").iterdir()
    truewheel("check", "--strict", result)
    sbom = json.loads(read_member(result, "demo-1.0+fix.dist-info/sboms/truewheel.cdx.json"))
    assert sbom["metadata"]["component"]["version"] == "1.0+fix"
    assert [each["name"] for each in sbom["components"]] == ["libnuma.so", "libnuma.so.1", "libother.so"]


def test_a_library_that_check_would_fail_is_not_published(stores, release, tmp_path):
    before = stores.state()
    release.numa = library(tmp_path / "libnuma.so.1", "", library(tmp_path / "libgone.so", ""))
    assert "[library-missing]" in release.hotfix("--overwrite", status=1).stderr
    assert stores.state() == before
