"""truewheel as pip installs it, far from the checkout."""

import os
import sys
import zipfile

import pytest
from support.elf import library
from support.install import TOOLS, call, install
from support.releases import release_wheel
from support.tool import REPO, run
from support.wheels import make_wheel, members_of, only_wheel

pytestmark = pytest.mark.slow

PROJECT = """cmake_minimum_required(VERSION 3.25)
project(user C)
find_package(TrueWheel 0.1 CONFIG REQUIRED)
truewheel_declare_library(yaml SONAME libyaml-0.so.2)
truewheel_write_manifest(${CMAKE_BINARY_DIR}/truewheel.toml)
file(WRITE ${CMAKE_BINARY_DIR}/found.txt "${TrueWheel_EXECUTABLE}")
install(FILES ${CMAKE_BINARY_DIR}/truewheel.toml ${CMAKE_BINARY_DIR}/found.txt DESTINATION user)
"""


@pytest.fixture(scope="module", params=["release wheel", "git"])
def prefix(request, tmp_path_factory):
    top = tmp_path_factory.mktemp("installed")
    run(sys.executable, "-m", "venv", top / "env")
    source = f"git+file://{REPO}" if request.param == "git" else release_wheel("manylinux")
    # These make the compiler's command lines those of the developer build, so that ccache has the objects.
    cached = {"TMPDIR": top, "CCACHE_BASEDIR": top, "CXX": "c++", "SKBUILD_CMAKE_DEFINE": "TRUEWHEEL_FATAL_WARNINGS=ON"}
    run(top / "env/bin/pip", "install", "--no-cache-dir", source, env=cached, cwd=top)
    return top / "env"


@pytest.fixture(scope="module")
def real_wheel(tmp_path_factory):
    """PyYAML, built against the machine's libyaml."""
    folder = tmp_path_factory.mktemp("pyyaml")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-binary", "pyyaml", "-w", folder, "pyyaml==6.0.2")
    return only_wheel(folder)


def test_a_real_wheel_is_repaired(prefix, real_wheel, tmp_path):
    run(prefix / "bin/truewheel", "repair", "-w", tmp_path / "out", real_wheel, cwd=tmp_path, env={"PATH": ""})
    site = install(only_wheel(tmp_path / "out"), tmp_path / "site")
    code = "import yaml; print(yaml.load('[7]', yaml.CLoader), open('/proc/self/maps').read())"
    output = run(sys.executable, "-S", "-c", code, cwd=site).stdout
    assert output.startswith("[7]")
    assert {line.split()[-1].startswith(str(site)) for line in output.splitlines() if "libyaml" in line} == {True}


def test_the_commands_are_native_and_the_module_is_the_same_program(prefix, tmp_path):
    assert {(prefix / "bin" / name).read_bytes()[:4] for name in ["truewheel", "repair_wheel"]} == {b"\x7fELF"}
    assert "IN_DIR" in run(prefix / "bin/repair_wheel", "--help").stdout
    assert "no command `shwo`" in run(prefix / "bin/python", "-m", "truewheel", "shwo", cwd=tmp_path, status=2).stderr
    assert not (prefix / "bin/patchelf").exists()


def test_the_man_pages_are_installed(prefix):
    assert (prefix / "share/man/man1/truewheel.1").read_text() == run(prefix / "bin/truewheel", "man").stdout
    assert (prefix / "share/man/man1/repair_wheel.1").is_file()


def test_a_cross_compiled_wheel_has_the_same_man_page():
    pages = []
    for architecture in ["x86_64", "aarch64"]:
        with zipfile.ZipFile(release_wheel("manylinux", architecture)) as wheel:
            pages += [wheel.read(name) for name in wheel.namelist() if name.endswith("/share/man/man1/truewheel.1")]
    native, cross = pages
    assert native == cross


def test_cmake_finds_the_package_of_an_active_environment(prefix, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(PROJECT)
    run("cmake", "-S", tmp_path, "-B", tmp_path / "build", env={"PATH": f"{prefix}/bin:{os.environ['PATH']}"})
    assert (tmp_path / "build/found.txt").read_text() == str(prefix / "bin/truewheel")
    assert "libyaml-0.so.2" in (tmp_path / "build/truewheel.toml").read_text()


@pytest.mark.parametrize("frontend", ["pip", "uv", "pip without isolation"])
def test_cmake_finds_the_package_of_a_build_requirement(tmp_path, frontend):
    (tmp_path / "CMakeLists.txt").write_text(PROJECT)
    requirements = ["scikit-build-core==1.2.1", f"truewheel @ {release_wheel('manylinux').as_uri()}"]
    (tmp_path / "pyproject.toml").write_text(
        f'[build-system]\nrequires = {requirements}\nbuild-backend = "scikit_build_core.build"\n'
        '[project]\nname = "user"\nversion = "1"\n'
    )
    command = [sys.executable, "-m", "pip", "wheel", "-w"]
    if frontend == "uv":
        command = [TOOLS / "uv", "build", "--python", sys.executable, "--wheel", "-o"]
    elif frontend == "pip without isolation":  # The environment is not on PATH, so only the entry point leads to it.
        run(sys.executable, "-m", "venv", tmp_path / "env")
        run(tmp_path / "env/bin/pip", "install", *requirements)
        command = [tmp_path / "env/bin/pip", "wheel", "--no-build-isolation", "-w"]
    run(*command, tmp_path / "out", tmp_path)
    (wheel,) = (tmp_path / "out").glob("*.whl")
    assert "user/truewheel.toml" in members_of(wheel)


def test_an_install_into_a_plain_folder_works(tmp_path):
    site = install(release_wheel("manylinux"), tmp_path / "site", "pip")
    answer = library(tmp_path / "lib/libanswer.so", "int answer(void) { return 42; }")
    source = "int answer(void); int value(void) { return answer(); }"
    wheel = make_wheel(tmp_path, {"demo/ext.so": library(tmp_path / "ext.so", source, answer)})
    variables = {"PYTHONPATH": site, "LD_LIBRARY_PATH": answer.parent}
    run(sys.executable, "-m", "truewheel", "repair", "-w", tmp_path / "out", wheel, env=variables)
    assert call(install(only_wheel(tmp_path / "out"), tmp_path / "demo") / "demo/ext.so", hide=[answer.parent]) == 42
