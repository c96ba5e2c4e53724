"""usage: seeds.py FOLDER

Writes a few sound inputs for each fuzz target into FOLDER/<target>/.
"""

import difflib
import io
import json
import random
import struct
import subprocess
import sys
import tempfile
import zipfile
import zlib
from pathlib import Path
from unittest import mock

from support import fatbins, hip_bundles
from support.cuobjdump import nvcc

TEXT = b"".join(b"line %d of a text that repeats\n" % (number * number % 17) for number in range(60))
SOURCE = """
    void* dlopen(const char*, int); __thread int counter; void* self = &self;
    void* PyInit_demo(void) { return ++counter ? dlopen("libplug.so.1", 2) : 0; }
    __attribute__((section(".note.dlopen"), aligned(4), used)) const struct { int head[3]; char owner[4], text[64]; }
    note = {{4, 64, 0x407c0c0a}, "FDO",
            "[{\\"soname\\":[\\"liba.so.2\\",\\"liba.so.1\\"],\\"priority\\":\\"required\\"}]"};
    int main(void) {}"""


def elf():
    common = ["clang-22", "-x", "c", "-", "-Os", "-s", "-fPIC", "-fuse-ld=lld", "-Wl,-rpath,$ORIGIN/lib,--build-id"]
    library = ["-shared", "-Wl,-soname,libdemo.so.1"]
    variants = [[], ["-no-pie"], library, [*library, "-Wl,--hash-style=sysv,-z,pack-relative-relocs"]]
    for target in ("aarch64-linux-gnu", "i686-linux-gnu", "powerpc64-linux-gnu", "armv7-linux-gnueabihf"):
        variants.append([*library, "-w", "-nostdlib", f"--target={target}"])
    with tempfile.TemporaryDirectory() as folder:
        for flags in variants:
            subprocess.run([*common, *flags, "-o", f"{folder}/file"], input=SOURCE, text=True, check=True)
            yield Path(folder, "file").read_bytes() + bytes(16)


def editor():
    """The last bytes choose the edit. Each file also comes without section headers."""
    for number, file in enumerate(elf()):
        choices = random.Random(number)
        yield from (file + choices.randbytes(16) for _ in range(2))
        offset, count = (0x28, 0x3C) if file[4] == 2 else (0x20, 0x30)
        bare = bytearray(file)
        bare[offset : offset + 4 * file[4]], bare[count : count + 4] = bytes(4 * file[4]), bytes(4)
        yield bytes(bare) + choices.randbytes(16)


def debug_info():
    common = ["clang-22", "-x", "c", "-", "-shared", "-nostdlib", "-fPIC", "-fuse-ld=lld", "-Wl,--build-id"]
    with tempfile.TemporaryDirectory() as folder:
        for flags in (["-g"], ["-gdwarf-4"], ["-g", "-gz"], ["-g", "-gsplit-dwarf"]):
            subprocess.run([*common, *flags, "-o", "file"], input=SOURCE, text=True, check=True, cwd=folder)
            yield Path(folder, "file").read_bytes()
        subprocess.run(["objcopy", "--only-keep-debug", "file", "debug"], check=True, cwd=folder)
        subprocess.run(["objcopy", "--strip-all", "--add-gnu-debuglink=debug", "file"], check=True, cwd=folder)
        yield from (Path(folder, name).read_bytes() for name in ("file", "debug"))


def instructions():
    yield from elf()
    yield struct.pack("<8I", 0x90000010, 0x39400210, 0x34000070, 0xB8E00020, 0xD65F03C0, 0x88E0FC41, 0x2598E3E0, 0)


def fatbin():
    plain = fatbins.container(["sm_80", "sm_90a", "compute_100f", "lto_90"])
    yield from (plain + bytes(24) + fatbins.container(["sm_52"], []), fatbins.cubin("sm_90a"), fatbins.ptx("sm_86"))
    forms = [["-cubin", "-arch=sm_100f"], ["-fatbin", "--concat", "-gencode=arch=compute_80,code=[sm_80,sm_86]"]]
    forms += [["-fatbin", "-arch=sm_90", f"--compress-mode={mode}"] for mode in ("speed", "size")]
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "k.cu"), Path(folder, "output")
        source.write_text("__global__ void add(int *a) { ++*a; }")
        for flags in forms:
            subprocess.run([nvcc(), "-Xfatbin=-compress-all", *flags, "-o", output, source], check=True)
            yield output.read_bytes()
        yield fatbins.library(output, [plain], "-s", "-nostdlib", "-Wl,-z,noseparate-code,-z,norelro").read_bytes()


def amd():
    plain = hip_bundles.bundle(["gfx942", "gfx90a:xnack+"])
    yield from (plain, hip_bundles.code_object("gfx90a:xnack+"), hip_bundles.kpack_archive(["gfx942"]))
    yield from (hip_bundles.compressed(plain, version, method) for version in (1, 2, 3) for method in ("zstd", "zlib"))
    yield hip_bundles.message_pack({"kpack_search_paths": [hip_bundles.BLAS_ARCHIVES], "kernel_name": "x"})


def promises():
    yield from (
        "8.6;9.0a 12.0+PTX,86-real sm_100f compute_90 Hopper",
        "gfx90a:xnack+;gfx11-generic",
        "1.5 GiB",
        "100MB",
    )


def inflate():
    for level, strategy in ((0, 0), (6, 0), (6, zlib.Z_FIXED), (6, zlib.Z_HUFFMAN_ONLY), (6, zlib.Z_RLE)):
        stream = zlib.compressobj(level, wbits=-15, strategy=strategy)
        yield stream.compress(TEXT[:700]) + stream.flush(zlib.Z_BLOCK) + stream.compress(TEXT * 3) + stream.flush()


def block_reuse():
    return (random.Random(seed).randbytes(300) for seed in range(16))


class Pipe(io.BytesIO):
    """What zipfile cannot seek in, it writes with data descriptors."""

    def seek(self, *_):
        raise OSError


def archives():
    for output, zip64_limit in ((io.BytesIO(), 1 << 31), (Pipe(), 1 << 31), (io.BytesIO(), 1)):
        with mock.patch("zipfile.ZIP64_LIMIT", zip64_limit), zipfile.ZipFile(output, "w") as archive:
            archive.writestr("demo/", "")
            archive.writestr("demo/é.txt", TEXT, zipfile.ZIP_DEFLATED)
            archive.writestr("demo/bzip2", TEXT[:99], zipfile.ZIP_BZIP2)
            archive.writestr("demo/lzma", TEXT[:99], zipfile.ZIP_LZMA)
            archive.writestr("demo-1.0.dist-info/RECORD", "stored")
        yield output.getvalue()


def metadata():
    yield "Metadata-Version: 2.1\r\nName: demo\r\nRequires-Dist: a\r\n  >=1\r\nTag: py3-none-any\r\n\r\nA body.\n"
    yield 'demo/a.py,sha256=AAAA,12\n"demo/b,""c"".py",,\n'
    yield "demo-1.0+cu12-7x-cp311.cp312-abi3-manylinux_2_28_x86_64.whl"
    yield "Cuda_Toolkit[cudart, nvrtc] (>=13.0,!=13.1.*); extra == 'gpu' and sys_platform == \"linux\""
    yield from ("1!2.3rc4.post5.dev6+ROCm-7", "~=1.2, ==1.*, ===x, <2a1", "demo-1.0.data/platlib/demo/a.so")
    yield '\ufeffsource = "${A:-${B:-é}}/$${c}"\r\n'
    yield "Metadata-Version: 2.5\nImport-Name: a.b; private\nLicense-File: a/b\nProject-URL: A, b\nDynamic: Summary"
    yield from ("(mit OR GPL-2.0+ WITH LLVM-exception) AND LicenseRef-a", 'text/markdown (a); variant="GFM"')
    yield from ("https://a:b@[::1]:80/c", '"B, A" <a.b@example.org>', "[gui_scripts]\n; a\nb = c.d:e [f, g]\n  h\n")
    rule = {"needed_by": ["a/*"], "optional": False}
    record = {"format": 1, "exclude": ["libcuda.so.1"], "optional_members": ["a/b*"]}
    record["libraries"] = [{"name": "liba.so.1", "member": "a/liba.so.1", "aliases": ["liba.so"], **rule}]
    record["files"] = [{"dest": "a/bin", "members": ["a/bin/c"], "executable": True, "optional": False}]
    record["siblings"] = [{"distribution": "b", "via": ["c[d]"], "dir": "b/lib", "libraries": ["libb.so"], **rule}]
    yield json.dumps(record)


def index_page():
    name, digest = "demo-1.0%2Bcpu-py3-none-any.whl", "ab" * 32
    yield (
        f'<!DOCTYPE html><base href="/files/"><!-- <a href="x"> --><A HREF=\'../{name}#sha256={digest}\' data-yanked '
        f'data-requires-python="&gt;=3.9&#x2c;&lt;4" data-core-metadata=sha256={digest}>demo</a><script>"<a>"</script>'
    )
    file = {"filename": "demo-1.0-py3-none-any.whl", "url": name, "hashes": {"sha256": digest}, "yanked": "why"}
    yield json.dumps(
        {"meta": {"api-version": "1.1"}, "files": [{**file, "core-metadata": True, "requires-python": ""}]}
    )
    yield f'<a href="{"é" * 1300}.whl#md5={"%" * 300}">'  # Just under the limit on a link, once it is escaped.
    yield "bytes 100-199/500"
    yield zlib.compress(b"<html><a href=a>a</a></html>")
    yield "# escape=\\\nARG C=1 \\\n  D=\"two words\"\nFROM x\nRUN <<END\nARG A=no\nEND\narg A=${C:+${D:-e}}'$f'\n"


def loader():
    strings = b"liba.so.1\0/lib/liba.so.1\0"
    table = b"glibc-ld.so.cache1.1" + struct.pack("<II20xIIIIQ", 1, len(strings), 0x303, 72, 82, 0, 0) + strings
    yield table
    yield b"ld.so-1.7.0\0" + struct.pack("<I16x", 1) + table
    yield "/$ORIGIN.libs/../${LIB}/$PLATFORM-x/$ORIGIN_y/$"
    yield (
        "8:\tfile=libz.so.1 [0];  needed by /a.so [0]\n8:\t  trying file=/lib/libz.so.1\n"
        "8:\tfile=libz.so.1 [0];  generating link map\n8:\t  dynamic: 0x1  base: 0x10   size: 0x20\n"
        "8:\ttransferring control: x\n9:\tfile=$ORIGIN/b.so [0];  dynamically loaded by /a.so [0]\n"
    )


def store_pages():
    yield from index_page()
    yield from archives()
    name = "demo-1.0-py3-none-any.whl"
    yield (
        "<ListBucketResult><Name>b</Name><EncodingType>url</EncodingType><IsTruncated>true</IsTruncated>"
        f"<NextContinuationToken>t</NextContinuationToken><Contents><Key>whl%2F{name}</Key><Size>1</Size>"
        '<ETag>"e"</ETag></Contents><CommonPrefixes><Prefix>whl/a+b/</Prefix></CommonPrefixes></ListBucketResult>'
    )
    record = {"format": 1, "taken-in": ["x"], "stored": [[name, "e", "2026-01-02T03:04:05.000Z", "m"]]}
    yield json.dumps({"files": [{"filename": name, "url": f"../{name}", "size": 1}], "_truewheel": record})
    yield json.dumps({"projects": [{"name": "Demo_Pkg"}]})
    yield '<a href="demo/">demo</a><a href="https://example.org/simple/far/index.html">far</a>'
    yield "demo >=1.0,<2"


def patch():
    old = TEXT.decode().splitlines(keepends=True)[:8]
    diff = "".join(difflib.unified_diff(old, ["new\n", *old[1:-1]], "a/demo/x.py", "b/demo/x.py", n=1))
    yield f"Subject: a change\n\ndiff --git a/demo/x.py b/demo/x.py\nindex 1..2 100644\n{diff}\f{''.join(old)}"
    yield '--- /dev/null\n+++ "b/caf\\303\\251.py"\n@@ -0,0 +1 @@\n+made\n\\ No newline at end of file\n\f'


def profile():
    heading = "my prog 22/23 [001] 44004.614963:     250000 cpu-clock:u: "
    yield f"# a\r\n{heading}     7fc3f8029720 ns::f<long>+0x30 (/lib/libx-1a2b3c4d.so.1 (deleted)) insn: 48 3d\r\n"
    yield f"{heading}\n\t  169c g+0x1 (inlined)\n\t  169c f.cold (/libx.so)\n  x.c:1\n\t  11 h@plt (/libx.so)\n\n"
    yield "\ufeffpython;run (a.py:3);main (libx.so);[libx.so];ns::A::operator;t<[u8; 4]>;clear_[k] 12\nx`f;g 0.5\n"
    yield "void (*(anonymous namespace)::f<(1)>(2)>(int) const::{lambda()#1}::operator<< <int>())(long) [clone .a]"


def names():
    yield "import a.b as c, d\nfrom ..e import (f,\n g)\nif TYPE_CHECKING: import h; x = rb'''\\'\n'''\n"
    yield 'class A:\r\n  async def f(x): ctypes.CDLL(f"lib{x}.so", RTLD_GLOBAL)\r\nf("a"); import_module(".b")\\\n'
    yield 'if os.getenv("A"):\n\tsys.setdlopenflags(1)\nif __name__ == "__main__":\n\tload_library("*.so")'
    yield from ("_ZNK3c104cuda1AC2B5cxx11ERKSsPS1_", "_ZTVNSt7__cxx114listIiSaIiEEE", "_Z1fIiEvT_")


def rpm():
    yield "((perl(x) >= 2 and b) if (c or d) else (e unless f))"
    yield '{"format": 1, "packages": []}'


MAKERS = (
    rpm,
    elf,
    editor,
    debug_info,
    instructions,
    fatbin,
    amd,
    promises,
    loader,
    inflate,
    block_reuse,
    metadata,
    index_page,
    store_pages,
    patch,
    profile,
    names,
)
SEEDS = {maker.__name__: maker for maker in MAKERS} | {"zip": archives}

if __name__ == "__main__":
    for target, maker in SEEDS.items():
        folder = Path(sys.argv[1], target)
        folder.mkdir(parents=True, exist_ok=True)
        for number, seed in enumerate(maker()):
            (folder / f"seed-{number}").write_bytes(seed.encode() if isinstance(seed, str) else seed)
