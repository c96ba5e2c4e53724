"""`hotfix --build-tag`: the mended wheel goes beside the original, and wins."""

import sys

import pytest
from support.paged_index import ALONE, INSTALLERS, UV, pure_wheel, sha256
from support.tool import run, truewheel
from support.wheels import assert_record_is_right, only_wheel, read_member

MENDED = "demo-1.0+cpu-{}-py3-none-any.whl"


@pytest.fixture
def wheel(tmp_path, index):
    wheel = pure_wheel(tmp_path, version="1.0+cpu", text="0\n")
    index.run("publish", wheel, "--pages")
    return wheel


def hotfix(index, tag, old, new, *flags, **options):
    patch = index.folder / "fix.patch"
    patch.write_text(f"--- a/demo.py\n+++ b/demo.py\n@@ -1 +1 @@\n-{old}\n+{new}\n")
    arguments = ["demo", "-i", index.url, "--patch", patch, "--build-tag", tag, "--pages", *flags]
    return index.run("hotfix", *arguments, **options)


def installed(index, *arguments):
    return [(index.install(installer, *arguments)[0] / "demo.py").read_text().strip() for installer in INSTALLERS]


def test_old_lock_files_still_install_and_new_installs_are_mended(tmp_path, index, wheel):
    (tmp_path / "pinned.txt").write_text(f"demo==1.0+cpu --hash=sha256:{sha256(wheel.read_bytes())}\n")
    project = '[project]\nname = "user"\nversion = "1"\nrequires-python = ">=3.9"\ndependencies = ["demo"]\n'
    (tmp_path / "pyproject.toml").write_text(project)
    in_project = ["--project", tmp_path, "--python", sys.executable, "--default-index", index.url]
    run(*UV, "lock", *in_project, env=ALONE)

    hotfix(index, "1", 0, 1)
    index.assert_complete([wheel.name, MENDED.format(1)])
    assert installed(index, "demo") == ["1", "1"]
    assert installed(index, "--require-hashes", "-r", tmp_path / "pinned.txt") == ["0", "0"]
    run(*UV, "sync", "--locked", *in_project, env=ALONE)
    assert [path.read_text() for path in tmp_path.glob(".venv/lib/*/site-packages/demo.py")] == ["0\n"]


def test_a_rerun_changes_nothing_and_a_second_fix_builds_on_the_first(index, wheel):
    hotfix(index, "9", 0, 1)
    before = index.bucket.state()
    assert "0 wheels published, 1 already" in hotfix(index, "9", 0, 1).stderr
    assert "already as asked" in hotfix(index, "10", 0, 1).stderr
    assert "choose a higher `--build-tag`" in hotfix(index, "9", 0, 2, status=1).stderr
    for tag in ("8z", "09"):
        assert "would not prefer" in hotfix(index, tag, 1, 2, status=2).stderr
    assert index.bucket.state() == before

    hotfix(index, "10", 1, 2)
    index.assert_complete([wheel.name, MENDED.format(9), MENDED.format(10)])
    assert installed(index, "demo") == ["2", "2"]


def test_a_rerun_after_the_original_was_yanked(index, wheel):
    hotfix(index, "1", 0, 1)
    index.run("pages", "--yank", wheel.name)
    before = index.bucket.state()
    hotfix(index, "1", 0, 1)
    assert "choose a higher `--build-tag`" in hotfix(index, "1", 1, 2, status=1).stderr
    assert index.bucket.state() == before


def test_the_fix_of_a_yanked_wheel_is_yanked(index, wheel):
    index.run("pages", "--yank", wheel.name, "--reason", "why")
    hotfix(index, "1", 0, 1, "--yanked")
    assert [file["yanked"] for file in index.files().values()] == ["why", "why"]
    index.run("pages", "--unyank", MENDED.format(1))
    hotfix(index, "1", 0, 1, "--yanked")
    assert not index.files()[MENDED.format(1)].get("yanked")


@pytest.mark.parametrize("new_name", [["--build-tag", "1"], ["--local-version", "fixed"]])
def test_the_fix_of_a_yanked_wheel_is_yanked_by_whichever_run_lists_it(index, wheel, new_name):
    index.run("pages", "--yank", wheel.name, "--reason", "x\n" + "€" * 1000)
    index.run("hotfix", "demo", "-i", index.url, "--add-requirement", "helper", *new_name, "--yanked")
    index.run("pages")
    assert sorted(file["yanked"] for file in index.files().values()) == ["x\n" + "€" * n for n in (132, 1000)]


@pytest.mark.parametrize("page_is_newer", [True, False])
def test_an_old_lock_file_installs_an_original_that_has_no_recorded_hash(tmp_path, index, page_is_newer):
    wheel = pure_wheel(tmp_path, version="1.0+cpu", text="0\n")
    digest = sha256(wheel.read_bytes())
    index.put(wheel, checksum=False)
    link = f'<a href="../{wheel.name}#sha256={digest}">x</a>'
    index.bucket.client.put_object(Bucket=index.bucket.name, Key="whl/demo/", Body=link, ContentType="text/html")
    if not page_is_newer:
        index.put(wheel, checksum=False)
    assert ("for its hash" in hotfix(index, "1", 0, 1).stderr) != page_is_newer
    index.assert_complete([wheel.name, MENDED.format(1)])
    (tmp_path / "pinned.txt").write_text(f"demo==1.0+cpu --hash=sha256:{digest}\n")
    target, _ = index.install("pip", "--require-hashes", "-r", tmp_path / "pinned.txt")
    assert (target / "demo.py").read_text() == "0\n"


@pytest.mark.parametrize(
    ("tag", "flags", "message"),
    [
        ("fix1", [], "not a build tag"),
        ("1-a", [], "not a build tag"),
        ("9" * 20, [], "not a build tag"),
        ("", [], "do not prefer"),
        ("1", ["--plat", "manylinux_2_28_x86_64"], "compare versions and platforms first"),
    ],
)
def test_a_tag_that_would_not_win_is_refused(index, tag, flags, message):
    assert message in hotfix(index, tag, 0, 1, *flags, status=2).stderr
    assert index.front.requests == []


def test_edit_sets_and_removes_a_build_tag(tmp_path):
    def edit(wheel, folder, *flags):
        log = truewheel("edit", wheel, "-w", tmp_path / folder, *flags).stderr
        result = only_wheel(tmp_path / folder)
        assert_record_is_right(result)
        truewheel("check", "--strict", result)
        return result, read_member(result, "demo-1.0+cpu.dist-info/WHEEL"), log

    tagged, info, _ = edit(pure_wheel(tmp_path), "tagged", "--build-tag", "2fix", "--local-version", "cpu")
    assert (tagged.name, info.count(b"Build: 2fix\n")) == (MENDED.format("2fix"), 1)
    assert edit(tagged, "same", "--build-tag", "2fix")[0].read_bytes() == tagged.read_bytes()
    assert "do not prefer" in edit(tagged, "lower", "--build-tag", "2")[2]
    bare, info, _ = edit(tagged, "bare", "--build-tag", "")
    assert (bare.name, b"Build" in info) == ("demo-1.0+cpu-py3-none-any.whl", False)
