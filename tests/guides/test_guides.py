"""The README and the guides, followed as they are written. tests/docker follows the commands that need an image."""

import sys

import pytest
from support.cache import environment
from support.declared import examples
from support.gpu_sdks import UNSET, without_toolkit
from support.install import hidden
from support.s3 import Bucket, minio
from support.tool import PREFIX, REPO, run, started
from support.transcripts import Step, assert_shows, clone, follow, steps_of
from support.web import free_port, wait_until_listening


def guide(name, *sections):
    return steps_of(f"docs/guides/{name}.md", *sections)


@pytest.fixture
def pypi(tmp_path):
    """pypiserver on loopback stands in for PyPI. Yields twine's settings, and the folder of the uploads."""
    port, uploads = free_port(), tmp_path / "uploads"
    uploads.mkdir()
    server = [environment("pypiserver==2.4.0") / "bin/pypi-server", "run", "--disable-fallback", "-a.", "-P."]
    with started([*server, "--interface=127.0.0.1", f"--port={port}", uploads]) as process:
        wait_until_listening(process, port)
        yield (
            {"TWINE_REPOSITORY_URL": f"http://127.0.0.1:{port}", "TWINE_USERNAME": "a", "TWINE_PASSWORD": "b"},
            uploads,
        )
        process.kill()


def test_the_readme(tmp_path):
    project = clone(tmp_path) / "examples/openblas"
    run(sys.executable, "-m", "pip", "wheel", "--quiet", "-w", "dist", ".", cwd=project)
    follow(steps_of("README.md"), project)


def test_repair_and_release(tmp_path, pypi):
    settings, uploads = pypi
    follow(guide("repair-and-release"), clone(tmp_path), env=settings | {"no_proxy": "127.0.0.1", "COLUMNS": 200})
    (wheel,) = uploads.iterdir()
    assert wheel.name.startswith("blasdot-1.0-") and "manylinux" in wheel.name


def test_a_wheel_that_fails_only_on_other_machines(tmp_path):
    follow(guide("failed-import", "If it fails only on other machines"), clone(tmp_path))


def test_the_manywheel_script(tmp_path):
    follow(guide("manywheel", "Run the script on this machine"), clone(tmp_path))


def test_mend_a_published_wheel(tmp_path):
    top = clone(tmp_path)
    with minio(tmp_path) as server:
        address = server.url + Bucket(server).folder
        variables = server.variables("AWS") | {"AWS_REGION": "us-east-1", "STORE": address, "INDEX": address}
        follow(guide("mend-a-published-wheel"), top, env=variables | {"no_proxy": "127.0.0.1"})
    without_libnuma = hidden("/usr/lib/x86_64-linux-gnu/libnuma.so.1")
    run(*without_libnuma, sys.executable, "-c", "import numainfo", cwd=top / "examples/numa/installed")


@pytest.mark.slow
@pytest.mark.parametrize("part", ["An extension of PyTorch", "A CMake project"])
def test_ship_a_cuda_extension_without_a_toolkit(tmp_path, part):
    follow(guide("cuda-extension", part), clone(tmp_path), env=UNSET, start=without_toolkit())


@pytest.mark.slow
def test_an_import_that_fails_on_this_machine(tmp_path):
    follow(guide("failed-import", "If it fails on this machine"), clone(tmp_path), env=UNSET, start=without_toolkit())


@pytest.mark.slow
def test_the_readmes_picture_is_made(tmp_path):
    run(REPO / "ci/screenshot", tmp_path / "report.png", env={"TRUEWHEEL_PREFIX": PREFIX})
    made, kept = ((folder / "report.png").read_bytes() for folder in (tmp_path, REPO / "docs"))
    assert made[:24] == kept[:24], "The format or the dimensions differ"
    assert len(made) > len(kept) / 2, "The picture is blank"


@pytest.mark.parametrize(("language", "file"), [("cmake", "CMakeLists.txt"), ("toml", "pyproject.toml")])
def test_the_guide_quotes_the_example(language, file):
    (block,) = examples("guides/cuda-extension.md", language)
    assert_shows((REPO / "examples/cuda" / file).read_text(), block.replace("# ...", ""))


@pytest.mark.parametrize(
    "step", [Step("echo one; echo two", "two\none"), Step("false"), Step("true  # exits with 1")], ids=repr
)
def test_a_guide_that_is_wrong_fails(tmp_path, step):
    with pytest.raises(AssertionError):
        follow([step], tmp_path)
