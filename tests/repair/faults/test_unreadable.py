"""What the user named and we cannot read is an error that names it. What is only probed is passed over."""

import shutil

import pytest
from support import repairs
from support.gpu_sdks import install_stand_in, write
from support.repairs import EXTENSION, bundled_stems, refused, repair
from support.tool import TRUEWHEEL, run
from support.unprivileged import BOUND_BY_MODES, bound_truewheel, with_mode
from support.wheels import make_wheel

DATA = '[[file]]\nsource = "top/data"\ndest = "demo/data"\noptional = true'
LIBRARY = '[[library]]\nname = "libleaf.so.2"\nsearch = ["top/lib"]\noptional = true'
CONDITION = '[[file]]\nsource = "top/data"\ndest = "demo/data"\nwhen = { file = "top/version", matches = ["7"] }'


def assert_refused_for(path, wheel, folder, *flags, mode=0):
    with with_mode(path, mode):
        refused(wheel, folder, *flags, command=[*BOUND_BY_MODES, TRUEWHEEL], naming=[path, "Permission denied"])


@pytest.mark.parametrize(
    ("manifest", "unreadable", "mode"),
    [
        (DATA, "top/data/kernels", 0),
        (DATA, "top/data/kernels", 0o111),
        (DATA, "top/data/kernels", 0o444),
        (DATA, "top", 0),
        (LIBRARY, "top/lib", 0),
        (LIBRARY, "top/lib/libleaf.so.2", 0),
        ('search = ["top/lib"]', "top/lib", 0),
        (CONDITION, "top/version", 0),
    ],
)
def test_a_place_in_a_manifest(manifest, unreadable, mode, job, tmp_path):
    for name in ("data/index", "data/kernels/k.dat", "version", "lib/other"):
        write(tmp_path / "top" / name, "7")
    shutil.copy(job.leaf, tmp_path / "top/lib/libleaf.so.2")
    flags = ["--manifest", write(tmp_path / "truewheel.toml", manifest)]
    assert_refused_for(tmp_path / unreadable, job.wheel, tmp_path, *flags, mode=mode)


@pytest.mark.parametrize("flag", ["--ldpaths", "--sysroot", "--site-packages"])
def test_a_folder_in_a_flag(flag, job, tmp_path):
    (tmp_path / "named").mkdir()
    assert_refused_for(tmp_path / "named", job.wheel, tmp_path, flag, tmp_path / "named")


@pytest.mark.parametrize("part", ["", "RECORD", "METADATA"])
def test_the_records_of_a_requirement(part, job, tmp_path):
    """Taken for empty, they would have the requirement's libraries bundled."""
    install_stand_in(tmp_path / "site", "base", "1.0", {"base/libmid.so.1": None})
    wheel = make_wheel(tmp_path, {EXTENSION: job.ext}, requires=["base"])
    unreadable = tmp_path / "site/base-1.0.dist-info" / part
    assert_refused_for(unreadable, wheel, tmp_path, "--site-packages", tmp_path / "site")


def test_the_input_folder_of_repair_wheel(tmp_path):
    folder = make_wheel(tmp_path / "in", {}).parent
    with with_mode(folder):
        result = run(*BOUND_BY_MODES, TRUEWHEEL.with_name("repair_wheel"), folder, tmp_path / "out", status=1)
    assert f"{folder}`: Permission denied" in result.stderr


def test_a_folder_of_sources_to_patch(tmp_path):
    write(tmp_path / "source/a.py", "old\n")
    inner = write(tmp_path / "source/inner/b.py").parent
    patch = write(tmp_path / "fix.patch", "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-old\n+new\n")
    with with_mode(inner):
        result = bound_truewheel("edit", tmp_path / "source", "--patch", patch, "-w", tmp_path / "out", status=1)
    assert f"{inner}`: Permission denied" in result.stderr
    assert list((tmp_path / "out").iterdir()) == []


def test_places_that_are_only_probed(tmp_path):
    chain = repairs.chain(tmp_path / "home")
    install_stand_in(chain.system, "other", "1.0", {})
    closed = write(tmp_path / "closed/file").parent
    with with_mode(closed), with_mode(tmp_path / "home", 0o111), with_mode(chain.system / "other-1.0.dist-info/RECORD"):
        repaired = repair(chain.wheel, tmp_path, tool=bound_truewheel, env={"LD_LIBRARY_PATH": closed})
    assert bundled_stems(repaired) == ["libleaf", "libmid"]
