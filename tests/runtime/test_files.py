"""What RECORD says, and what is on disk."""

import json
import shutil

import pytest
from support.environments import DEP, SUFFIX, codes, only
from support.install import install
from support.tool import truewheel

NCCL = "nvidia/nccl/lib/libnccl.so.2"


@pytest.mark.parametrize("order", [(12, 13), (13, 12)])
@pytest.mark.parametrize("padding", [0, 1], ids=["same size", "other size"])
def test_two_distributions_claim_one_file(venv, order, padding):
    for major in order:
        library = venv.library("libnccl.so.2", f"int major = {major};").read_bytes() + bytes(padding * major)
        venv.install(f"nccl_cu{major}", {NCCL: library, "nvidia/__init__.py": ""}, installer="pip")
    report = venv.doctor()
    assert codes(report) == {"file-conflict"}
    assert only(report, "file-conflict")["member"] == NCCL
    assert only(report, "file-conflict")["message"].endswith(f"on disk is from nccl-cu{order[1]} 1.0")


def test_files_that_are_shared_and_equal_are_no_fault(venv):
    library = venv.library("libnccl.so.2")
    for name in ("one", "two"):
        venv.install(name, {NCCL: library, "nvidia/__init__.py": "# A namespace.\n"})
    assert venv.doctor()["findings"] == []


def test_a_library_is_gone(venv):
    venv.install_pair()
    (venv.site / "lender/lib/libdep.so.1").unlink()
    assert codes(venv.agreed()) == {"file-missing", "library-missing"}


@pytest.mark.parametrize("size", [0, 20, 3000])
@pytest.mark.parametrize("file", ["lender/lib/libdep.so.1", f"demo/_ext{SUFFIX}"])
def test_a_binary_is_cut_short(venv, file, size):
    venv.install_pair()
    (venv.site / file).write_bytes((venv.site / file).read_bytes()[:size])
    assert only(venv.doctor(status=1), "elf-damaged")["member"] == file


def test_a_patched_library_is_a_note_unless_conda_installed_it(venv):
    venv.install_pair()
    shutil.copy(venv.library("libdep.so.1", DEP + "char more[9000] = {1};"), venv.site / "lender/lib")
    assert codes(venv.agreed()) == {"file-changed"}
    (venv.site / "lender-1.0.dist-info/INSTALLER").write_text("conda")
    assert venv.agreed()["findings"] == []


@pytest.mark.parametrize("record", [None, "", '"never closed,,\n'])
def test_a_lender_without_a_record_still_lends(venv, record):
    venv.install_pair()
    path = venv.site / "lender-1.0.dist-info/RECORD"
    path.unlink()
    if record is not None:
        path.write_text(record)
    assert codes(venv.agreed()) == {"distribution-unread"}


def test_editable_and_egg_installs_are_named_as_unread(venv):
    venv.install("mine", {"mine.pth": f"{venv.folder}\n"})
    address = {"url": venv.folder.as_uri(), "dir_info": {"editable": True}}
    (venv.site / "mine-1.0.dist-info/direct_url.json").write_text(json.dumps(address))
    (venv.site / "old_style-2.1-py3.11.egg-info").mkdir()
    (venv.site / "~alf_gone-1.0.dist-info").mkdir()
    messages = [finding["message"] for finding in venv.doctor()["findings"]]
    assert [message.split(",")[0] for message in messages] == [
        "`mine` is an editable install",
        "`old-style` is an `.egg-info` install",
    ]


@pytest.mark.parametrize("installer", ["uv", "pip"])
def test_a_target_folder(venv, installer):
    wheel = venv.wheel("lender", {"lender-1.0.data/data/share/libdep.so.1": venv.library("libdep.so.1")})
    target = install(wheel, venv.folder / "target", installer)
    assert json.loads(truewheel("doctor", "--json", "--site-packages", target).stdout)["findings"] == []


@pytest.mark.parametrize(
    "names, kind",
    [(("libgomp-a34b3233.so.1", "libiomp5.so"), "OpenMP"), (("libcudart.so.12", "libcudart.so.13"), "CUDA")],
)
def test_several_runtimes(venv, names, kind):
    venv.install("one", {f"one/{names[0]}": venv.library(names[0])})
    assert venv.doctor()["findings"] == []
    venv.install("two", {f"two/{names[1]}": venv.library(names[1])})
    message = only(venv.doctor(), "several-runtimes")["message"]
    assert all(text in message for text in (f"2 {kind} runtimes", *names))
