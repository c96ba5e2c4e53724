"""A stand-in for a library of 2.2 GiB, such as a GPU library with kernels for every architecture."""

import base64
import hashlib
import random
import zipfile
from pathlib import Path

from support import cache, elf, wheels
from support.tool import run

from bench import inputs

MEBIBYTES = 2253
NAME = "liblarge.so.1"
TAG = f"py3-none-{inputs.PLATFORM}"


def mebibyte() -> bytes:
    """An eighth is noise, so that a tool that held even the compressed library in memory would miss the target."""
    noise = random.Random(0)
    return b"".join(noise.randbytes(8 << 10) + bytes(56 << 10) for _ in range(16))


def library(section: str, mebibytes: int = MEBIBYTES) -> Path:
    """It needs libyaml, and has its bulk in `section`: `.rodata` is before the dynamic table, and `.data` is last."""

    def make(folder: Path) -> None:
        (folder / "block").write_bytes(mebibyte())
        bulk = f'.pushsection {section}\\n.rept {mebibytes}\\n.incbin \\"{folder / "block"}\\"\\n.endr\\n.popsection'
        # Start files and unwind tables hold 32-bit distances, which cannot reach across the bulk.
        flags = ["-nostartfiles", "-fno-asynchronous-unwind-tables", "-fno-unwind-tables", "-lyaml"]
        elf.library(folder / NAME, f'__asm__("{bulk}"); int value(void) {{ return 42; }}', *flags)
        run("fallocate", "--dig-holes", folder / NAME, status=None)  # Only to keep the cache small.

    return Path(cache.cached(f"bench large library {section} {mebibytes} {inputs.system_library('yaml')}", make), NAME)


def wheel_that_needs(large: Path) -> Path:
    def make(folder: Path) -> None:
        user = elf.library(folder / "user.so", "int value(void); int twice(void) { return 2 * value(); }", large)
        wheels.make_wheel(folder, {"large/user.so": user}, name="large", tag=TAG)

    return Path(cache.cached(f"bench needs {large.parent.name}", make), f"large-1.0-{TAG}.whl")


def wheel_that_holds(large: Path) -> Path:
    member, record = f"large/{NAME}", "large-1.0.dist-info/RECORD"
    name = f"large-1.0-{TAG}.whl"

    def make(folder: Path) -> None:
        empty = wheels.make_wheel(folder / "empty", {}, name="large", tag=TAG)
        with (
            zipfile.ZipFile(empty) as metadata,
            zipfile.ZipFile(folder / name, "w", zipfile.ZIP_DEFLATED) as archive,
            large.open("rb") as source,
        ):
            digest = hashlib.sha256()
            with archive.open(member, "w", force_zip64=True) as target:
                while block := source.read(1 << 20):
                    digest.update(block)
                    target.write(block)
            encoded = base64.urlsafe_b64encode(digest.digest()).rstrip(b"=").decode()
            row = f"{member},sha256={encoded},{large.stat().st_size}\r\n".encode()
            for other in metadata.namelist():
                archive.writestr(other, (row if other == record else b"") + metadata.read(other))

    return Path(cache.cached(f"bench holds {large.parent.name}", make), name)
