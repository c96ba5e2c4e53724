"""The release wheels, and the Debian pieces with which they are tried on other systems."""

import hashlib
import os
import sys

from support.cache import cached
from support.tool import CACHE, REPO, run


def release_wheel(platform, architecture="x86_64"):
    """`platform` is manylinux or musllinux. TRUEWHEEL_RELEASE_WHEELS names a folder that ci/release filled earlier."""
    folder = os.environ.get("TRUEWHEEL_RELEASE_WHEELS") or _build_release()
    (wheel,) = (REPO / folder).glob(f"truewheel-*{platform}_*_{architecture}.whl")
    return wheel


def _build_release():
    # Naming what cannot change the wheels, and not what can, keeps a new source folder from being overlooked.
    sources = [f":!{folder}" for folder in ("bench", "docker", "docs", "examples", "tests", ".github")]
    names = run("git", "ls-files", "--cached", "--others", "--exclude-standard", *sources, cwd=REPO).stdout.splitlines()
    digest = hashlib.sha256(b"".join(path.read_bytes() for name in names if (path := REPO / name).exists())).hexdigest()
    variables = {"PYTHON": sys.executable, "TRUEWHEEL_RELEASE_CACHE": CACHE}
    return cached(f"release {digest}", lambda folder: run(REPO / "ci/release", "-w", folder, env=variables))


def debian_files(*packages):
    """A folder with the files of these packages, which are not installed."""

    def make(folder):
        run(REPO / "ci/release-apt", CACHE / "apt", "download", *packages, cwd=folder)
        for package in folder.glob("*.deb"):
            run("dpkg-deb", "--extract", package, folder / "root")

    return cached("deb " + " ".join(packages), make) / "root"


def debian_source(name, release="bookworm"):
    """The upstream archive of a Debian source package."""

    def make(folder):
        apt = [REPO / "ci/release-apt", CACHE / f"apt-{release}"]
        run(*apt, "source", "--tar-only", "--only-source", name, cwd=folder, env={"DEBIAN_RELEASE": release})

    (archive,) = cached(f"source {name} {release}", make).glob("*.orig.tar.*")
    return archive


def emulating_aarch64():
    """The start of a command whose processes can run aarch64 programs.

    qemu is registered in a user namespace of the command's own, so the machine is not changed. That needs Linux 6.7.
    """
    qemu = debian_files("qemu-user-static") / "usr/bin/qemu-aarch64-static"
    magic = r"\x7fELF\x02\x01\x01" + r"\x00" * 9 + r"\x02\x00\xb7\x00"
    mask = r"\xff" * 7 + r"\x00" * 9 + r"\xfe\xff\xff\xff"
    mount = "/proc/sys/fs/binfmt_misc"
    script = f'mount -t binfmt_misc none {mount} && printf %s "$0" >{mount}/register && exec "$@"'
    return ["unshare", "--map-root-user", "--mount", "sh", "-c", script, f":aarch64:M::{magic}:{mask}:{qemu}:F"]
