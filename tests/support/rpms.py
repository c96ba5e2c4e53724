"""Makes RPM repositories with the real rpmbuild and createrepo_c."""

import gzip
import hashlib
import re
import tempfile
from pathlib import Path

from support.tool import run


def build_rpm(repository, name, version="1.0", *, tags="", script="", files="", arch="x86_64", payload="w1.gzdio"):
    """`script` runs in the build root; `tags` and `files` are lines of the spec file. Returns the package's path."""
    with tempfile.TemporaryDirectory() as top:
        spec = Path(top, "package.spec")
        spec.write_text(
            f"Name: {name}\nVersion: {version}\nRelease: 1\nSummary: -\nLicense: MIT\n{tags}\n%description\n-\n"
            f"%install\nmkdir -p %{{buildroot}}\ncd %{{buildroot}}\n{script}\n%files\n{files}\n"
        )
        macros = {
            "_topdir": top,
            "_rpmdir": Path(repository, "Packages"),
            "_build_name_fmt": "%%{NAME}-%%{VERSION}.%%{ARCH}.rpm",
            "_binary_payload": payload,
            "_build_id_links": "none",
            "__os_install_post": "%{nil}",
            "__requires_exclude": r"^(libc\\.so|rtld)",
        }
        defines = [f"--define={macro} {value}" for macro, value in macros.items()]
        run("rpmbuild", "--quiet", "-bb", "--target", arch, *defines, spec)
    return Path(repository, "Packages", f"{name}-{version}.{arch}.rpm")


def text_rpm(repository, name, version="1.0", *, path=None, **options):
    """A package of one file, by default /opt/NAME, that holds the version."""
    path = path or f"/opt/{name}"
    script = f"mkdir -p .{Path(path).parent}; printf {version} > .{path}"
    return build_rpm(repository, name, version, script=script, files=path, **options)


def create_repository(repository, *options):
    run("createrepo_c", "--quiet", "--no-database", *options, repository)
    return Path(repository)


def edit_primary(repository, edit, compress=gzip.compress):
    """Passes the primary XML through `edit`, and lists the result in repomd.xml with a true checksum and size."""
    (primary,) = Path(repository, "repodata").glob("*primary.xml.gz")
    old = primary.read_bytes()
    new = compress(edit(gzip.decompress(old).decode()).encode())
    primary.write_bytes(new)
    index = Path(repository, "repodata", "repomd.xml")
    text = index.read_text().replace(f">{hashlib.sha256(old).hexdigest()}<", f">{hashlib.sha256(new).hexdigest()}<")
    index.write_text(re.sub(rf"<size>{len(old)}<", f"<size>{len(new)}<", text))


def edit_payload(package, edit):
    """Passes a package's gzip payload through `edit`, for what rpmbuild refuses to write. Do it before createrepo_c."""
    data = package.read_bytes()
    start = 96
    for padded in (True, False):  # The signature header, then the main one.
        count, size = (int.from_bytes(data[at : at + 4], "big") for at in (start + 8, start + 12))
        start += 16 + 16 * count + size + (-size % 8 if padded else 0)
    package.write_bytes(data[:start] + gzip.compress(edit(gzip.decompress(data[start:]))))
