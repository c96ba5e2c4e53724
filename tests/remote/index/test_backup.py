"""`--backup`: what `--overwrite` replaces is kept."""

import random

import pytest
from support.paged_index import pure_wheel, sha256


def backups(index):
    return {name: index.bucket.read(name) for name in index.bucket.state() if name.startswith("old")}


def test_the_store_copies_a_large_wheel_in_parts(tmp_path, index):
    original = pure_wheel(tmp_path / "original", version="1.0+cpu", data=random.Random(1).randbytes(11 << 20))
    index.put(original)
    publish = ["publish", pure_wheel(tmp_path, version="1.0+cpu"), "--overwrite", "--backup", "old +", "--pages"]
    assert "would back up" in index.run(*publish, "--dry-run").stdout
    assert backups(index) == {}
    index.run(*publish, "--part-size", "5", "--acl", "public-read")
    assert backups(index) == {f"old +/{original.name}": original.read_bytes()}
    assert sha256(original.read_bytes()) in index.bucket.head(f"old +/{original.name}")["Metadata"].values()
    assert len([headers["x-amz-copy-source-range"] for headers in index.front.seen("PUT .*/old")]) == 3
    assert [headers["x-amz-acl"] for headers in index.front.seen("POST .*/old.*uploads")] == [None]
    assert sum(size for _, size in index.front.sent) < 1 << 20


def test_no_backup_is_replaced_or_listed(tmp_path, index):
    versions = [pure_wheel(tmp_path / text, text=text) for text in "abc"]
    for wheel in versions:
        for _ in range(2):
            index.run("publish", wheel, "--overwrite", "--backup", "old")
    kept = backups(index)
    assert kept.pop(f"old/{wheel.name}") == versions[0].read_bytes()
    assert list(kept.values()) == [versions[1].read_bytes()]
    index.run("pages")
    index.assert_complete([wheel.name])
    assert index.projects() == ["demo"]


@pytest.mark.parametrize("trouble", ["refused", "source changes"])
def test_a_wheel_is_not_replaced_without_its_backup(tmp_path, index, trouble):
    original = pure_wheel(tmp_path / "original")
    index.put(original)
    other = pure_wheel(tmp_path / "other", text="other")
    index.front.fail("PUT .*/old/", 403 if trouble == "refused" else lambda: index.put(other))
    index.run("publish", pure_wheel(tmp_path, text="new"), "--overwrite", "--backup", "old", status=1)
    assert index.bucket.get(original.name) == (original if trouble == "refused" else other).read_bytes()
    assert (backups(index), index.bucket.unfinished_uploads(f"old/{original.name}")) == ({}, [])


def test_a_lost_reply_is_survived(tmp_path, index):
    original = pure_wheel(tmp_path / "original")
    index.put(original)
    index.front.fail("POST .*/old/.*uploadId", "lose reply")
    index.run("publish", pure_wheel(tmp_path, text="new"), "--overwrite", "--backup", "old")
    assert backups(index) == {f"old/{original.name}": original.read_bytes()}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--backup", "old"], "needs `--overwrite`"),
        (["--overwrite", "--backup", "../whl/"], "another folder"),
        (["--overwrite", "--backup", "Demo"], "the folder of the project"),
        (["--overwrite", "--backup", "/old"], "a folder of the bucket"),
        (["--hash-missing"], "needs `--pages`"),
    ],
)
def test_bad_usage(tmp_path, index, flags, message):
    assert message in index.run("publish", pure_wheel(tmp_path), *flags, status=2).stderr
    assert index.bucket.state() == {}
