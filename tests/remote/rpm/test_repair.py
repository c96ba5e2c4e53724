"""A repair that takes its libraries from a sysroot, and the manual's examples."""

import os

from support.declared import examples
from support.elf import library
from support.install import call, install
from support.rpms import build_rpm, create_repository, text_rpm
from support.tool import TRUEWHEEL, run, truewheel
from support.wheels import make_wheel, only_wheel


def wheel_needing(folder, dependency, function):
    source = f"int {function}(void); int value(void) {{ return {function}(); }}"
    return make_wheel(folder / "dist", {"demo/ext.so": library(folder / "ext.so", source, dependency)})


def test_the_chosen_release_is_bundled(vendor, tmp_path):
    root = tmp_path / "root"
    truewheel("sysroot", "--repo", vendor, "-d", root, "sdk-blas", "sdk-core=6.2")
    wheel = wheel_needing(tmp_path, root / "opt/sdk-6.2/lib/libblas.so", "blas")
    truewheel("repair", "--sysroot", root, "--ldpaths", "/opt/sdk-6.2/lib", "-w", tmp_path / "out", wheel)
    assert call(install(only_wheel(tmp_path / "out"), tmp_path / "site") / "demo/ext.so", hide=[root]) == 60200


def test_a_missing_library_is_traced_to_its_package(vendor, tmp_path):
    wheel = wheel_needing(tmp_path, library(tmp_path / "libblas.so.4", "int blas(void) { return 0; }"), "blas")
    assert "sdk-blas" in truewheel("repair", "--repo", vendor, wheel, cwd=tmp_path, status=1).stderr
    errors = truewheel("repair", "--repo", tmp_path / "absent", wheel, cwd=tmp_path, status=1).stderr
    assert "is not an RPM repository" in errors
    assert "libblas.so.4" in errors


def test_the_manuals_examples_run_on_stand_in_repositories(tmp_path):
    def library_rpm(repository, name, version, path, tags=""):
        built = library(tmp_path / "built" / os.path.basename(path), "int answer(void) { return 42; }")
        script = f"install -D {built} .{path}; touch {name}.h"
        build_rpm(repository, name, version, script=script, files=f"{path}\n/{name}.h", tags=tags)
        return built

    baseos, rocm = tmp_path / "baseos", tmp_path / "vendor"
    wheel_needing(tmp_path, library_rpm(baseos, "numactl-libs", "2.0", "/usr/lib64/libnuma.so.1"), "answer")
    library_rpm(rocm, "rocblas", "4.4.0.60401", "/opt/rocm-6.4.1/lib/librocblas.so.4", "Requires: numactl-libs")
    text_rpm(rocm, "rocm-core", "6.4.1.60401")
    variables = {"BASEOS": create_repository(baseos), "ROCM": create_repository(rocm)}
    variables["PATH"] = f"{TRUEWHEEL.parent}:{os.environ['PATH']}"

    output = run("bash", "-ec", "".join(examples("reference/sysroot.md", "sh")), cwd=tmp_path, env=variables).stdout
    assert "/rocblas.h\trocblas-4.4.0.60401-1.x86_64" in output
    assert (tmp_path / "again/usr/lib64/libnuma.so.1").is_file()
    assert call(install(only_wheel(tmp_path / "wheelhouse"), tmp_path / "site") / "demo/ext.so") == 42
