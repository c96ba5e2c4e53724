"""`publish --pages` and `hotfix --pages`: the index works at every moment, with other writers and after a kill."""

import itertools
import random
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.paged_index import INSTALLERS, PagedIndex, pure_wheel
from support.s3 import Bucket
from support.tool import TRUEWHEEL, started

FIX = ["--set-requirement", "helper==2"]


def release(index, tags=("py3-none-any",)):
    """Publishes wheels of `demo` that pin the wrong `helper`."""
    wheels = [pure_wheel(index.folder, version="1.0+cpu", requires=["helper==1"], tag=tag) for tag in tags]
    helpers = [pure_wheel(index.folder, "helper", version, text=version) for version in "12"]
    index.run("publish", *wheels, *helpers, "--pages")
    return wheels


def helpers_installed(index):
    return [(index.install(installer, "demo")[0] / "helper.py").read_text() for installer in INSTALLERS]


def test_pip_and_uv_install_straight_after_a_publish_and_a_hotfix(index):
    (wheel,) = release(index)
    assert helpers_installed(index) == ["1", "1"]
    before = index.bucket.state()
    hotfix = ["hotfix", "demo", "-i", index.url, *FIX, "--overwrite", "--pages"]
    assert "would update" in index.run(*hotfix, "--dry-run").stdout
    assert index.bucket.state() == before
    assert "rebuilding" not in index.run(*hotfix).stderr
    assert helpers_installed(index) == ["2", "2"]
    index.assert_complete([wheel.name])
    before = index.bucket.state()
    index.run(*hotfix)
    index.run("pages")
    assert index.bucket.state() == before


def test_each_store_gets_its_own_pages(tmp_path, stores):
    wheel = pure_wheel(tmp_path)
    stores.run("publish", wheel, "--pages")
    for bucket in (stores.aws, stores.r2):
        assert f'href="../{wheel.name}#sha256='.encode() in bucket.read("demo/")


def test_hashes_are_missing_only_once_the_parts_are_sent(tmp_path, index):
    index.run("publish", pure_wheel(tmp_path), "--pages")
    large = pure_wheel(tmp_path, data=random.Random(1).randbytes(6 << 20))
    hashed = []
    for moment in ("PUT .*partNumber=2", "POST .*uploadId"):
        index.front.fail(moment, lambda: hashed.append(bool(index.files()[large.name]["hashes"])))
    index.run("publish", large, "--overwrite", "--pages", "--part-size", "5")
    assert hashed == [True, False]
    index.assert_complete([large.name])


@pytest.mark.parametrize("failing", ["PUT .*whl$", "PUT .*metadata$"])
def test_a_failed_upload_leaves_whole_pages(tmp_path, index, failing):
    index.run("publish", pure_wheel(tmp_path), "--pages")
    wheel = pure_wheel(tmp_path, python=">=3.9")
    index.front.fail(failing, 403)
    index.run("publish", wheel, "--overwrite", "--pages", status=1)
    index.assert_complete([wheel.name])


def test_nothing_is_replaced_when_the_page_cannot_be_written(tmp_path, index):
    index.run("publish", pure_wheel(tmp_path), "--pages")
    before = index.bucket.state()
    index.front.fail("PUT .*index.json", 403, times=9)
    index.run("publish", pure_wheel(tmp_path, text="new"), "--overwrite", "--pages", status=1)
    assert index.bucket.state() == before


def test_a_hotfix_mends_the_page_that_an_earlier_one_left_stale(index):
    (wheel,) = release(index)
    index.run("hotfix", "demo", "-i", index.url, *FIX, "--overwrite")
    with pytest.raises(AssertionError):
        index.files()
    assert "hash is out of date" in index.run("hotfix", "demo", "-i", index.url, *FIX, "--pages").stderr
    index.assert_complete([wheel.name])


def was_killed(index, command, pattern, count):
    """Kills the command as its request of that number arrives, among those that match."""
    numbers = itertools.count()

    def kill_on_cue():
        if next(numbers) < count:
            return None
        process.kill()
        return "drop"

    index.front.fail(pattern, kill_on_cue, times=10_000)
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    env = index.env | {"TMPDIR": str(index.folder)}
    with started([TRUEWHEEL, "index", *command, *index.flags], env=env, **quiet) as process:
        status = process.wait()
    index.front.faults.clear()
    assert status in (0, -signal.SIGKILL)
    return status != 0


OVERWRITE, TAG = ["--overwrite", "--backup", "old"], ["--build-tag", "1"]


@pytest.mark.parametrize(
    ("way", "pattern", "tags"),
    [
        pytest.param(OVERWRITE, "PUT .*(whl|metadata|json)$", ["py3-none-any"], id="overwrite, at the main writes"),
        pytest.param(OVERWRITE, ".", ["py3-none-any", "py2-none-any"], id="overwrite", marks=pytest.mark.slow),
        pytest.param(TAG, ".", ["py3-none-any", "py2-none-any"], id="tag", marks=pytest.mark.slow),
    ],
)
def test_a_killed_hotfix_lists_nothing_false_and_a_rerun_finishes_it(tmp_path, index, way, pattern, tags):
    wheels = [pure_wheel(tmp_path, version="1.0+cpu", requires=["helper==1"], tag=tag) for tag in tags]
    mended = [wheel.name.replace("+cpu", "+cpu-1") if "--build-tag" in way else wheel.name for wheel in wheels]
    for count in itertools.count():
        fresh = PagedIndex(tmp_path, Bucket(index.bucket.server), index.front)
        fresh.run("publish", *wheels, "--pages")
        hotfix = ["hotfix", "demo", "-i", fresh.front.url + fresh.bucket.folder, *FIX, *way, "--pages"]
        if not was_killed(fresh, hotfix, pattern, count):
            break
        fresh.assert_nothing_false("demo")
        if count % 2:  # Someone else may come first.
            fresh.run("pages")
            fresh.files()
        fresh.run(*hotfix)
        fresh.assert_complete([*mended, *(wheel.name for wheel in wheels)])
        assert all(b"helper==2" in fresh.bucket.read(f"{name}.metadata") for name in mended)
        folder = "old/" if "--backup" in way else ""
        assert all(fresh.bucket.read(folder + wheel.name) == wheel.read_bytes() for wheel in wheels)
        assert len([name for name in fresh.bucket.state() if name.endswith(".whl")]) == 2 * len(wheels)
    print(count, "kills")
    assert count >= 4 * len(wheels)


@pytest.mark.parametrize("way", [OVERWRITE, TAG], ids=["overwrite", "tag"])
def test_a_rerun_finishes_the_second_store_when_the_index_lists_the_fix_already(tmp_path, index, way):
    first, second = PagedIndex(tmp_path, Bucket(index.bucket.server), index.front), index
    second.flags = [*first.flags, *second.flags]
    (wheel,) = release(second)
    hotfix = ["hotfix", "demo", "-i", first.url, *FIX, *way, "--pages"]
    assert was_killed(second, hotfix, f"PUT {second.bucket.folder}", 0)
    mended = {name: file["hashes"] for name, file in first.files().items()}
    assert mended != {name: file["hashes"] for name, file in second.files().items()}
    second.run(*hotfix)
    for each in (first, second):
        assert {name: file["hashes"] for name, file in each.files().items()} == mended
        assert each.bucket.read(f"old/{wheel.name}" if way == OVERWRITE else wheel.name) == wheel.read_bytes()


@pytest.mark.parametrize(
    "moment", ["GET .*/demo/$", "PUT .*demo/index.json", "PUT .*demo/index.html", "PUT .*whl/index.json"]
)
def test_what_another_writer_does_meanwhile_is_kept(tmp_path, index, moment):
    ours, theirs = pure_wheel(tmp_path), pure_wheel(tmp_path, version="2.0")
    index.put(ours)

    def write():
        index.run("publish", theirs, pure_wheel(tmp_path, "other"), "--pages")
        index.run("pages", "demo", "--yank", theirs.name)

    index.front.fail(moment, write)
    index.run("pages")
    index.assert_complete([ours.name, theirs.name])
    assert index.files()[theirs.name]["yanked"]
    assert index.projects() == ["demo", "other"]


def test_a_late_write_does_not_outlive_a_newer_page(tmp_path, index):
    """The second writer finds the HTML as it wants it, so no conditional write stops the first."""
    wheel = pure_wheel(tmp_path)
    index.run("publish", wheel, "--pages")
    index.front.fail("PUT .*demo/$", lambda: index.run("pages", "--unyank", wheel.name) and None)
    index.run("pages", "--yank", wheel.name)
    index.assert_complete([wheel.name])


def test_a_wheel_that_is_replaced_while_it_is_read(tmp_path, index):
    wheel = pure_wheel(tmp_path)
    index.put(wheel)
    index.front.fail("GET .*whl$", lambda: index.put(pure_wheel(tmp_path, python=">=3.9")))
    index.run("pages")
    index.assert_complete([wheel.name])
    assert index.files()[wheel.name]["requires-python"] == ">=3.9"


def test_many_publishers_at_once(tmp_path, index):
    wheels = [pure_wheel(tmp_path, version=str(number)) for number in range(8)]
    with ThreadPoolExecutor(len(wheels)) as pool:
        list(pool.map(lambda wheel: index.run("publish", wheel, "--pages", timeout=300), wheels))
    index.assert_complete([wheel.name for wheel in wheels])
