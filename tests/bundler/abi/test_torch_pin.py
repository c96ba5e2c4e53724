"""A wheel that binds to torch's C++ must say which torch."""

import shlex
import sys

import pytest
from support import elf
from support.abi import STABLE, UNSTABLE, binary, torch_site, unpacked, wheel_of
from support.cache import download
from support.declared import findings
from support.tool import REPO, run, truewheel
from support.wheels import only_wheel

from bench import inputs


@pytest.fixture(scope="module")
def torch(tmp_path_factory):
    return torch_site(tmp_path_factory.mktemp("torch"))


def extension(folder, torch, *requires, imports=(UNSTABLE,), members=("demo/_ext.so",)):
    file = binary(folder, torch[1], elf.rpath("$ORIGIN/../torch/lib"), imports=imports)
    return wheel_of(folder, "py3-none", dict.fromkeys(members, file), requires=requires)


def warnings(wheel, *flags):
    return [finding for finding in findings(wheel, *flags) if finding["code"] == "torch-unpinned"]


@pytest.mark.parametrize(
    "requires, is_pinned",
    [
        *(([one], True) for one in ("torch==2.8.0", "Torch (==2.8.*)", "torch~=2.8.1", "torch>=2.8,<2.9")),
        *(([one], True) for one in ("torch==2.9.0.dev20250101", "torch @ file:///torch.whl")),
        *(([one], False) for one in ("torch", "torch>=2.8", "torch~=2.8", "torch==2.*", "torch>=2.8,<2.10", "numpy")),
        (["torch>=2.8", "torch<2.9"], True),
        (["torch>=2.8.7,<2.10"], False),
        (["torch==2.8.0; python_version < '3.11'", "torch>=2.9; python_version >= '3.11'"], False),
        (["torch==2.8.0; python_version < '3.11'", "torch==2.9.0; python_version >= '3.11'"], True),
        (["torch==2.8.0; extra == 'torch'"], True),
        (["torch", "torch==2.8.0; extra == 'test'"], False),
        (["torch", "torch==2.8.0; sys_platform == 'win32'"], False),
    ],
)
def test_which_requirements_pin(tmp_path, torch, requires, is_pinned):
    assert len(warnings(extension(tmp_path, torch, *requires))) == (0 if is_pinned else 1)


@pytest.mark.parametrize(
    "symbol, is_unstable",
    [
        (STABLE, False),
        ("aoti_torch_get_dim", False),
        ("_ZN5torch6stable5emptyEv", False),
        ("_ZN4mine2at4callEv", False),
        ("_ZNK2at6Tensor4itemEv", True),
        ("_ZTVN5torch8autograd4NodeE", True),
        ("_Z16THPVariable_WrapRKN2at10TensorBaseE", True),
    ],
)
def test_which_imports_are_unstable(tmp_path, torch, symbol, is_unstable):
    assert bool(warnings(extension(tmp_path, torch, "torch", imports=[symbol]))) == is_unstable


@pytest.mark.parametrize("requires", [["torch>=2"], []])
def test_the_command_in_the_remedy_ends_the_warning(tmp_path, torch, requires):
    wheel, site = extension(tmp_path, torch, *requires), f"--site-packages={torch[0]}"
    (warning,) = warnings(wheel, site)
    assert "c10::cuda::device_count" in warning["message"] and "`torch==2.8.0`" in warning["remedy"]
    command = shlex.split(warning["remedy"].split("`")[-2])
    truewheel(*({"WHEEL": wheel, "DIR": tmp_path / "out"}.get(word, word) for word in command[1:]))
    truewheel("check", "--strict", site, only_wheel(tmp_path / "out"))


@pytest.mark.parametrize("requires", [["torch"], []])
def test_a_torch_that_lacks_the_imports_is_not_proposed(tmp_path, torch, requires):
    wheel = extension(tmp_path, torch, *requires, imports=["_ZN3c104goneEv"])
    (warning,) = warnings(wheel, f"--site-packages={torch[0]}")
    assert "2.8" not in warning["remedy"]


def test_a_pinned_requirement_may_pin_torch(tmp_path):
    torch = torch_site(tmp_path)
    unpacked(wheel_of(tmp_path, "py3-none", {}, name="vision", requires=["torch==2.8.0"]), torch[0])
    assert not warnings(extension(tmp_path, torch, "vision==1.0"), f"--site-packages={torch[0]}")
    assert warnings(extension(tmp_path, torch, "vision"), f"--site-packages={torch[0]}")


def test_one_build_for_each_torch_needs_no_pin(tmp_path, torch):
    assert not warnings(extension(tmp_path, torch, "torch", members=["demo/_C_torch28.so", "demo/_C_torch29.so"]))


def test_a_wheel_with_its_own_torch_needs_no_pin(tmp_path, torch):
    file = binary(tmp_path, torch[1], elf.rpath("$ORIGIN"), imports=[UNSTABLE])
    assert not warnings(wheel_of(tmp_path, "py3-none", {"demo/_ext.so": file, "demo/libc10.so": torch[1]}))


@pytest.mark.parametrize(
    "imports, words",
    [
        (["aoti_torch_get_dim"], "only torch's stable ABI, and its imports need torch 2.9 or later"),
        (["aoti_torch_get_dim", STABLE, "torch_from_blob"], "torch 2.11 or later"),
        (["torch_of_the_future"], "`torch_of_the_future` needs a torch newer than"),
        ([STABLE, UNSTABLE], "unstable"),
    ],
)
def test_show_says_which_abi_is_used(tmp_path, torch, imports, words):
    assert words in " ".join(truewheel("show", extension(tmp_path, torch, imports=imports), status=None).stdout.split())


@pytest.mark.slow
def test_the_table_is_what_the_script_makes_of_torchs_headers():
    made = run(sys.executable, REPO / "ci/abi_tables.py", "torch", inputs.published_torch()).stdout
    assert made == (REPO / "bundler/abi/torch.txt").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("version", ["0.23.0", "0.29.2"])
def test_torchvision_pins_torch_until_it_uses_the_stable_abi(tmp_path, version):
    pip = ["--only-binary=:all:", "--python-version=3.11", "--platform=manylinux_2_28_x86_64"]
    wheel = download(f"torchvision=={version}", *pip)
    assert not warnings(wheel)
    truewheel("edit", wheel, "-w", tmp_path, "--set-requirement=torch>=2.8")
    assert bool(warnings(only_wheel(tmp_path))) == (version == "0.23.0")
