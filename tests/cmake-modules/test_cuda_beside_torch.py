"""What the CMake package makes of an installed torch, over stand-ins."""

import pytest
from support.cmake_project import CMAKE_VERSIONS, PROVIDER, Project
from support.gpu_sdks import cuda_stand_ins, toolkit_stand_in
from support.torch_cuda import torch_stand_in

REPORT = '\nmessage(STATUS "<${CUDAToolkit_VERSION}>")\n'
FUNCTION = "find_package(TrueWheel CONFIG REQUIRED)\ntruewheel_find_cuda(REQUIRED {})"
PACKAGE = "find_package(CUDAToolkit {} REQUIRED)"
PASSED_OVER = "is passed over, as torch"
DISAGREES = "would load a second CUDA runtime"


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path, CMAKE_VERSIONS[-1])


def configure(project, find, status=None, **options):
    """The search is made three times, in two directories."""
    project.write(f"add_subdirectory(inner)\n{find}\n{find}{REPORT}", {"inner/CMakeLists.txt": find}, package=False)
    return project.configure(status=status, **({} if "truewheel" in find else PROVIDER), **options)


@pytest.mark.parametrize("find", [FUNCTION, PACKAGE], ids=["function", "provider"])
def test_each_message_is_given_once_in_every_configure(project, site, tmp_path, find):
    torch_stand_in(cuda_stand_ins(site, 12), "12.8")
    toolkit = toolkit_stand_in(tmp_path / "toolkit", 13)
    for _ in range(2):
        output = configure(project, find.format(""), env={"CUDA_HOME": toolkit}, TRUEWHEEL_SITE_PACKAGES=site)
        assert "<12.2.7>" in output and (output.count(PASSED_OVER), output.count(DISAGREES)) == (1, 0), output
    output = configure(project, find.format(""), CUDAToolkit_ROOT=toolkit)
    assert "<13.4.0>" in output and (output.count(PASSED_OVER), output.count(DISAGREES)) == (0, 1), output


def test_a_miss_is_explained_once(project, site):
    output = configure(project, "find_package(CUDAToolkit)", 0, TRUEWHEEL_SITE_PACKAGES=torch_stand_in(site, "12.8"))
    assert output.count('pip install "cuda-toolkit[cudart,nvcc]==12.8.*"') == 1


@pytest.mark.parametrize(
    ("torch", "find", "setting", "major"),
    [
        ("12.8", FUNCTION.format(""), "13", 13),
        ("12.8", FUNCTION.format("VERSION 13"), "", 13),
        ("12.8", PACKAGE.format(""), "13", 13),
        ("12.8", PACKAGE.format("13"), "", 13),
        ("13.0", PACKAGE.format("11.0"), "", 13),
        ("13.0", PACKAGE.format("12.2 EXACT"), "", 12),
        ("13.0", PACKAGE.format("12...<13"), "", 12),
    ],
)
def test_a_version_wins_over_torch(project, site, torch, find, setting, major):
    torch_stand_in(cuda_stand_ins(cuda_stand_ins(site, 12), 13), torch)
    # With ON, the provider pins torch's wheels before it has seen the project's request.
    options = {"TRUEWHEEL_SITE_PACKAGES": site, "TRUEWHEEL_CUDA_VERSION": setting, "TRUEWHEEL_CUDA_FROM_WHEELS": "ON"}
    for _ in range(2):
        output = configure(project, find, **options)
        assert f"<{major}.2.7>" in output and "Generating done" in output, output
        assert output.count(DISAGREES) == (not torch.startswith(str(major)))


def test_the_hint_for_a_least_version_is_for_torchs_cuda(project, site):
    project.write(PACKAGE.format("11.0"), package=False)
    assert "==12.8.*" in project.fails(TRUEWHEEL_SITE_PACKAGES=torch_stand_in(site, "12.8"), **PROVIDER)
