"""The wheels of ci/release, judged by outsiders and run in roots that hold only a C library."""

import functools
import http.server
import json
import re
import shutil
import ssl
import threading

import pytest
from support import fatbins
from support.debug_files import assert_split, compiled
from support.declared import extracted
from support.elf import dynamic, library, program
from support.gpu_sdks import cuda_stand_ins, write
from support.guests import add_program, add_python, glibc_sysroot
from support.install import TOOLS
from support.paged_index import Anchors, pure_wheel, sha256
from support.releases import debian_files, emulating_aarch64, release_wheel
from support.rpms import create_repository, text_rpm
from support.s3 import Bucket, minio
from support.tool import run, truewheel
from support.wheels import assert_record_is_right, make_wheel, members_of, only_wheel, read_member

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("architecture", ["x86_64", "aarch64"])]


def test_the_wheels_pass_both_checkers(architecture):
    wheels = [release_wheel(platform, architecture) for platform in ["manylinux", "musllinux"]]
    truewheel("check", "--pypi", "--strict", *wheels)
    for wheel in wheels:
        assert_record_is_right(wheel)
    verdict = " ".join(run(TOOLS / "auditwheel", "show", wheels[0]).stdout.split())
    assert int(re.search(rf'platform tag: "manylinux_2_(\d+)_{architecture}"', verdict)[1]) <= 28


def test_the_licences_of_what_is_linked_are_shipped(architecture):
    wheel = release_wheel("manylinux", architecture)
    licences = {name.split("/licenses/")[1]: name for name in members_of(wheel) if "-info/licenses/" in name}
    sources = re.findall(r"apt-get source (\S+)=", read_member(wheel, licences["SOURCES"]).decode())
    assert {"openssl", "curl", "libzip", "libarchive", "libsolv", "bzip2", "xz-utils", "lz4", "nettle"} <= set(sources)
    assert {"LICENSE", "patchelf/COPYING", "patchelf/SOURCE", *(f"{name}/copyright" for name in sources)} <= set(
        licences
    )


def glibc_root(root, architecture):
    """Fills `root`, and returns the flags that link a program for it."""
    sysroot = glibc_sysroot(architecture)
    (root / "lib64").mkdir(parents=True)
    for soname in ["libc.so.6", *(path.name for path in (sysroot / "lib64").glob("ld-linux*"))]:
        shutil.copy(sysroot / "lib64" / soname, root / "lib64")
    (root / "lib").symlink_to("lib64")
    start = [sysroot / "usr/lib64" / name for name in ["Scrt1.o", "crti.o", "libc_nonshared.a", "crtn.o"]]
    return [*start, root / "lib64/libc.so.6"]


def musl_root(root, architecture):
    debian = {"x86_64": "amd64", "aarch64": "arm64"}[architecture]
    files = debian_files(f"musl:{debian}", f"musl-dev:{debian}")
    loader = f"/lib/ld-musl-{architecture}.so.1"
    (root / "lib").mkdir(parents=True)
    shutil.copy(files / f"lib/{architecture}-linux-musl/libc.so", f"{root}{loader}")
    # Alpine, on which the musllinux images are built, links programs to this name.
    alias = root / f"lib/libc.musl-{architecture}.so.1"
    alias.symlink_to(f"ld-musl-{architecture}.so.1")
    start = files / f"usr/lib/{architecture}-linux-musl/Scrt1.o"
    return [start, f"-L{alias.parent}", f"-l:{alias.name}", f"-Wl,--dynamic-linker={loader}"]


def install_in(root, platform, architecture):
    """Puts the executables in /bin, and returns the start of a command that sees only `root`: no /proc or /dev."""
    shutil.unpack_archive(release_wheel(platform, architecture), root.parent / "release", "zip")
    shutil.copytree(next((root.parent / "release").glob("*.data/scripts")), root / "bin")
    for script in (root / "bin").iterdir():
        script.chmod(0o755)
        assert dynamic(script)["NEEDED"] == []
    return [*(emulating_aarch64() if architecture == "aarch64" else []), "bwrap", "--clearenv", "--bind", root, "/"]


@pytest.mark.parametrize(("platform", "make_root"), [("manylinux", glibc_root), ("musllinux", musl_root)])
def test_a_wheel_is_repaired_in_a_bare_root(tmp_path, architecture, platform, make_root):
    root, cc = tmp_path / "root", f"{architecture}-linux-gnu-gcc"
    linking = make_root(root, architecture)
    inside = install_in(root, platform, architecture)
    answer = library(root / "lib/libanswer.so.1", "int answer(void) { return 42; }", "-nostdlib", cc=cc)
    source = "int answer(void); int main(void) { return answer(); }"
    tool = program(tmp_path / "tool", source, "-nostdlib", answer, *linking, cc=cc)
    wheel = make_wheel(root / "tmp", {"demo/tool": tool}, tag=f"py3-none-linux_{architecture}")

    run(*inside, "/bin/truewheel", "repair", "-w", "/out", f"/tmp/{wheel.name}")
    repaired = only_wheel(root / "out")
    assert platform in repaired.name
    answer.unlink()
    shutil.unpack_archive(repaired, root / "site", "zip")
    (root / "site/demo/tool").chmod(0o755)
    run(*inside, "--proc", "/proc", "/site/demo/tool", status=42)  # The loader reads $ORIGIN from /proc.


def test_https_works_with_the_name_service_and_certificates_of_another_distribution(tmp_path, architecture):
    root = tmp_path / "root"
    inside = install_in(root, "manylinux", architecture)
    certificate, key = root / "etc/pki/tls/certs/ca-bundle.crt", tmp_path / "key"
    certificate.parent.mkdir(parents=True)
    (root / "tmp").mkdir()
    (root / "etc/hosts").write_text("127.0.0.1 repository.test\n")
    (root / "etc/nsswitch.conf").write_text("hosts: myhostname\n")
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=repository.test"]
    run(*request, "-keyout", key, "-out", certificate)
    text_rpm(tmp_path / "repository", "notes", arch="noarch", payload="w1.zstdio")
    create_repository(tmp_path / "repository", "--general-compress-type=xz")

    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "repository")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"https://repository.test:{server.server_port}"
        result = run(*inside, "/bin/truewheel", "sysroot", "--repo", url, "-d", "/out", "notes", status=None)
        server.shutdown()
    assert result.returncode == 0, result.stderr
    assert (root / "out/opt/notes").read_text() == "1.0"


class Machine:
    """A root with glibc 2.28's loader and libc, the release's executables, and no /proc or /dev."""

    def __init__(self, folder, architecture):
        self.root, self.architecture, self.cc = folder / "root", architecture, f"{architecture}-linux-gnu-gcc"
        self.start_files = glibc_root(self.root, architecture)
        self.inside = [*install_in(self.root, "manylinux", architecture), "--chdir", "/"]
        self.linking = ["-nostdlib", "-Wl,--build-id", self.root / "lib64/libc.so.6"]
        (self.root / "tmp").mkdir()

    def __call__(self, *arguments, options=(), status=0):
        """Runs truewheel. `options` are bwrap's."""
        return run(*self.inside, *options, "/bin/truewheel", *arguments, status=status)

    def json(self, command, *arguments, **options):
        return json.loads(self(command, "--json", *arguments, **options).stdout)

    def wheel(self, members, version="1.0"):
        """Returns its path inside the root."""
        tag = f"py3-none-linux_{self.architecture}"
        return make_wheel(self.root / "dist", members, version=version, tag=tag).relative_to(self.root)

    def needy_wheel(self, targets=("sm_80", "sm_90"), version="1.0"):
        """Its module has code for those GPUs, and needs /lib/libanswer.so.1."""
        padded = "const char padding[8192] = {1};\nint answer(void) { return 42; }"
        answer = compiled(self.root.parent / "libanswer.so.1", padded, *self.linking, cc=self.cc)
        shutil.copy(answer, self.root / "lib")
        code, source = [fatbins.container(targets)], "int answer(void); int value(void) { return answer(); }"
        module = fatbins.library(self.root.parent / "_ext.so", code, answer, *self.linking, source=source, cc=self.cc)
        return self.wheel({"demo/__init__.py": "", "demo/_ext.so": module}, version)

    def repaired(self, wheel, folder="out", *flags):
        self("repair", *flags, "-w", folder, wheel)
        return only_wheel(self.root / folder).relative_to(self.root)

    def codes(self, *arguments, status):
        (report,) = self.json("check", *arguments, status=status)["wheels"]
        return {finding["code"] for finding in report["findings"] if finding["severity"] == "error"}


@pytest.fixture
def machine(tmp_path, architecture):
    return Machine(tmp_path, architecture)


def test_show_gives_the_tree_the_sizes_and_the_page(machine):
    wheel = machine.repaired(machine.needy_wheel())
    assert re.search(r"demo/_ext\.so.*\n .*demo\.libs/libanswer-\w+\.so\.1", machine("show", "--tree", wheel).stdout)
    shown = machine.json("show", "--size", wheel)
    assert shown["size"]["download"] == (machine.root / wheel).stat().st_size
    assert {kind["target"] for kind in shown["size"]["kinds"]} == {None, "sm_80", "sm_90"}
    machine("show", "--html", "page.html", wheel)
    page = (machine.root / "page.html").read_text()
    assert all(fact in page for fact in [wheel.name, "libanswer-", "sm_90", "</html>"])


def test_check_holds_a_wheel_to_gpus_a_budget_the_last_release_and_pypi(machine):
    last = machine.repaired(machine.needy_wheel(), "last")
    built = machine.needy_wheel(["sm_90"], "2.0")
    wheel = machine.repaired(built)
    assert machine.codes("--gpu-archs=9.0", "--max-size=1MB", "--pypi", wheel, status=0) == set()
    assert machine.codes("--gpu-archs=8.0", wheel, status=1) == {"gpu-arch-missing"}
    assert machine.codes("--max-size=1kB", wheel, status=1) == {"too-large"}
    assert machine.codes("--baseline", last, wheel, status=1) == {"regression"}
    assert machine.codes("--pypi", "--exclude=libanswer.so.1", built, status=1) == {"pypi-refusal"}


def test_reuse_gives_the_same_bytes(machine):
    wheel = machine.needy_wheel()
    first = machine.repaired(wheel)
    assert "Reused 1 of 1" in machine("repair", "--reuse", "out", "-w", "again", wheel).stderr
    assert only_wheel(machine.root / "again").read_bytes() == (machine.root / first).read_bytes()


def test_debug_files_need_only_objcopy(machine, tmp_path):
    wheel = machine.needy_wheel()
    refusal = machine("repair", "--debug-dir", "debug", "-w", "out", wheel, status=1).stderr
    assert "objcopy" in refusal and "--debug-dir" in refusal

    add_program(machine.root, f"{machine.architecture}-linux-gnu-objcopy", "objcopy")
    repaired = machine.root / machine.repaired(wheel, "out", "--debug-dir", "debug")
    (member,) = (name for name in members_of(repaired) if "libanswer" in name)
    debug_file = assert_split(extracted(repaired, member, tmp_path), machine.root / "debug")
    assert re.search(r"libanswer\.c +2 ", run("readelf", "--debug-dump=decodedline", debug_file).stdout)


def test_edit_adds_a_requirement_and_a_build_tag(machine):
    wheel = machine.repaired(machine.needy_wheel())
    machine("edit", "--add-requirement", "numpy>=2", "--build-tag", "1", "-w", "edited", wheel)
    edited = only_wheel(machine.root / "edited")
    assert edited.name == wheel.name.replace("-1.0-", "-1.0-1-")
    assert b"Requires-Dist: numpy>=2\n" in read_member(edited, "demo-1.0.dist-info/METADATA")
    assert b"Build: 1\n" in read_member(edited, "demo-1.0.dist-info/WHEEL")
    assert_record_is_right(edited)


def test_doctor_sees_what_the_machine_lacks(machine):
    shutil.unpack_archive(machine.root / machine.needy_wheel(), machine.root / "site", "zip")
    machine("doctor", "--site-packages", "site")
    (machine.root / "lib/libanswer.so.1").unlink()
    report = machine("doctor", "--site-packages", "site", status=1).stdout
    assert f"glibc 2.28, {machine.architecture}" in report
    assert re.search(r"error \[library-missing\].*libanswer\.so\.1", report)


MODULE = """
#include <Python.h>
int answer(void);
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_ext"};
PyMODINIT_FUNC PyInit__ext(void) { return answer() == 42 ? PyModule_Create(&definition) : NULL; }
"""


def test_try_needs_only_a_python(machine, tmp_path):
    """There is no bubblewrap to hide the machine, and no ptrace under qemu. The loader's log still tells."""
    kernel = ["--proc", "/proc", "--dev", "/dev"]
    assert "--python" in machine("try", machine.needy_wheel(), options=kernel, status=2).stderr

    python, headers = add_python(machine.root, machine.architecture)
    flags = [f"-I{headers}", machine.root / "lib/libanswer.so.1", *machine.linking]
    module = library(tmp_path / "_ext.so", MODULE, *flags, soname=False, cc=machine.cc)
    wheel = machine.wheel({"demo/__init__.py": "from . import _ext", "demo/_ext.so": module})
    report = machine.json("try", "--python", python, wheel, options=kernel, status=1)
    assert report["verdict"] == "outside"
    assert 'name = "libanswer.so.1"' in report["manifest"]

    repaired = machine.repaired(wheel)
    (machine.root / "lib/libanswer.so.1").unlink()
    report = machine.json("try", "--python", python, repaired, options=kernel)
    assert report["verdict"] == "passed"
    assert {each["module"] for each in report["imports"]} == {"demo", "demo._ext"}


def test_hot_symbols_lists_the_functions_of_a_text_profile(machine):
    source = "namespace work { int hot(int) { return 1; } int warm() { return 2; } int cold() { return 3; } }"
    flags = ["-shared", "-fPIC", "-nostdlib", "-o", machine.root / "libwork.so", "-x", "c++", "-"]
    run(f"{machine.architecture}-linux-gnu-g++", *flags, input=source)
    write(machine.root / "stacks", "main;work::warm() 10\nmain;work::hot(int) 90\n")
    listed = machine("sdk", "hot-symbols", "stacks", "--library", "libwork.so").stdout
    assert [line for line in listed.splitlines() if line[:1] != "#"] == ["_ZN4work3hotEi", "_ZN4work4warmEv"]


BUILD = """
char* getenv(const char*);
int chdir(const char*), access(const char*, int);
int main(void) {
  return chdir(getenv("CUDA_HOME")) || access("include/cuda_runtime.h", 4) || access("lib/libcudart.so", 4) ? 1 : 42;
}"""


def test_sdk_cuda_runs_a_command_with_a_home_made_of_wheels(machine):
    cuda_stand_ins(machine.root / "site", 13, cc=machine.cc)
    program(machine.root / "bin/build", BUILD, "-nostdlib", *machine.start_files, cc=machine.cc)
    machine("sdk", "cuda", "--site-packages", "/site", "--components", "cudart", "--", "/bin/build", status=42)


def test_index_pages_are_written_to_a_real_store(machine, tmp_path):
    wheel = pure_wheel(tmp_path)
    (tmp_path / "store").mkdir()
    with minio(tmp_path / "store") as server:
        bucket = Bucket(server)
        bucket.put(wheel.name, wheel.read_bytes())
        keys = [word for setting in server.variables("AWS").items() for word in ("--setenv", *setting)]
        machine("index", "pages", "--store", server.url + bucket.folder, options=keys)
        link = Anchors(bucket.read("demo/index.html")).found[wheel.name]
        assert link["href"].endswith(f"#sha256={sha256(wheel.read_bytes())}")
        assert bucket.read(f"{wheel.name}.metadata") == read_member(wheel, "demo-1.0.dist-info/METADATA")
