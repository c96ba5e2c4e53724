"""Input past a stated limit is refused by name, in little memory. docs/reference/limits.md has the limits."""

import gzip
import struct
import zipfile

import pytest
from support import elf
from support.repairs import EXTENSION, refused
from support.soundness import section
from support.tool import TRUEWHEEL, run
from support.web import NO_PROXIES, Site
from support.wheels import make_wheel, with_members

MIB = 1 << 20
METADATA = "demo-1.0.dist-info/METADATA"
DT_STRSZ, DT_VERNEED = 10, 0x6FFFFFFE


def capped(mib=256):
    """The tool with a cap on its memory. The cap on processor time only ends a run that would never end."""
    return ["prlimit", f"--data={mib * MIB}", "--cpu=60", TRUEWHEEL]


def assert_wheel_refused(wheel, folder, fact, *flags, mib=256):
    refused(wheel, folder, "-j", "2", *flags, command=capped(mib), naming=[fact])
    result = run(*capped(mib), "check", *flags, wheel, status=1)
    assert fact in result.stdout + result.stderr


def assert_refused(fact, *arguments, mib=256):
    result = run(*capped(mib), *arguments, status=None, env=NO_PROXIES)
    assert result.returncode in (1, 2)
    assert fact in result.stderr


def written(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def sparse(path, size):
    with written(path, "").open("wb") as file:
        file.truncate(size)
    return path


def with_zeros(wheel, folder, member, mib, **claims):
    """A copy with a member of zeros, about which the central directory may make false `claims`."""
    path = with_members(wheel, folder, {member: None})
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open(member, "w") as file:
            for _ in range(mib):
                file.write(bytes(MIB))
        for field, value in claims.items():
            setattr(archive.getinfo(member), field, value)
    return path


@pytest.fixture(scope="module")
def wheel(job, tmp_path_factory):
    return make_wheel(tmp_path_factory.mktemp("small"), {EXTENSION: job.ext})


@pytest.mark.parametrize(
    ("count", "size", "fact"), [(2_000_001, 100, "limit of 2000000"), (1, 512 * MIB + 1, "limit of 512 MiB")]
)
def test_the_central_directory(count, size, fact, wheel, tmp_path):
    data = wheel.read_bytes()
    end64 = struct.pack("<4sQ12xQQQQ", b"PK\6\6", 44, count, count, size, 0)
    locator = struct.pack("<4sIQI", b"PK\6\7", 0, len(data) - 22, 1)
    (tmp_path / wheel.name).write_bytes(data[:-22] + end64 + locator + data[-22:])
    assert_wheel_refused(tmp_path / wheel.name, tmp_path, fact)


@pytest.mark.parametrize(
    ("claims", "fact"),
    [
        ({"file_size": 257 << 30, "compress_size": 1 << 30}, "limit of 256 GiB"),
        ({"file_size": 1 << 30}, "cannot hold"),
        ({"file_size": 10}, "demo/zeros"),
    ],
    ids=["expanded-size", "ratio", "longer-than-claimed"],
)
def test_the_size_of_members(claims, fact, wheel, tmp_path):
    assert_wheel_refused(with_zeros(wheel, tmp_path, "demo/zeros", 4, **claims), tmp_path, fact)


def test_members_that_share_their_data(wheel, tmp_path):
    assert_wheel_refused(with_zeros(wheel, tmp_path, "demo/zeros", 1, header_offset=0), tmp_path, "overlaps")


def test_metadata_is_limited_and_other_members_are_streamed(wheel, tmp_path):
    large = with_zeros(wheel, tmp_path / "large", METADATA, 257)
    assert_wheel_refused(large, tmp_path, "limit of 256 MiB")
    renamed = large.read_bytes().replace(METADATA.encode(), b"demo/".ljust(len(METADATA), b"x"))
    large.write_bytes(renamed)
    with zipfile.ZipFile(large, "a") as archive, zipfile.ZipFile(wheel) as small:
        archive.writestr(METADATA, small.read(METADATA))
    run(*capped(), "repair", "-j", "2", "-w", tmp_path / "out", large)


@pytest.mark.parametrize(
    ("member", "text", "fact"),
    [("d/" * 2048 + "x", "", "limit of 4096 bytes"), ("demo-1.0.dist-info/truewheel.json", "[" * MIB, "64 levels")],
    ids=["name", "declarations"],
)
def test_names_and_nesting_in_a_wheel(member, text, fact, job, tmp_path):
    assert_wheel_refused(make_wheel(tmp_path, {EXTENSION: job.ext, member: text}), tmp_path, fact)


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """It has a section full of fours, 300 imports, and one symbol with a name of a megabyte."""
    imports = ", ".join(f"import{number}" for number in range(300))
    source = f"""
        asm(".section .fours,\\"a\\"; .fill 300000, 4, 4; .data; .quad {imports}; .text");
        int getpid(void); int {"n" * MIB}(void) {{ return getpid(); }}"""
    return elf.library(tmp_path_factory.mktemp("tables") / "library.so", source, "-s", "-Wl,--hash-style=sysv")


def set_tag(data, library, tag, value):
    header, table = section(library, ".dynamic")
    index = [entry for entry, _ in struct.iter_unpack("<QQ", table)].index(tag)
    struct.pack_into("<Q", data, header.sh_offset + 16 * index + 8, value)


def huge_string_table(data, library):
    set_tag(data, library, DT_STRSZ, 256 * MIB + 1)
    return "string table is over the limit of 256 MiB"


def huge_symbol_table(data, library):
    struct.pack_into("<I", data, section(library, ".hash")[0].sh_offset + 4, 0xFFFFFFFF)
    return "symbol table is over the limit of 256 MiB"


def endless_version_records(data, library):
    set_tag(data, library, DT_VERNEED, section(library, ".fours")[0].sh_addr)
    return "over 32768 version records"


def endless_dynamic_table(data, library):
    fours = section(library, ".fours")[0]
    header = next(at for at in range(64, 1024, 56) if data[at : at + 4] == b"\2\0\0\0")
    struct.pack_into("<5Q", data, header + 8, fours.sh_offset, fours.sh_addr, 0, fours.sh_size, fours.sh_size)
    return "the dynamic table"


def one_long_name_for_every_import(data, library):
    symbols, long_name = section(library, ".dynsym")[0], section(library, ".dynstr")[1].index(b"nnnn")
    for at in range(symbols.sh_offset, symbols.sh_offset + symbols.sh_size, 24):
        struct.pack_into("<I", data, at, long_name)
    return "imported names is over the limit of 256 MiB"


@pytest.mark.parametrize(
    "spoil",
    [
        huge_string_table,
        huge_symbol_table,
        endless_version_records,
        endless_dynamic_table,
        one_long_name_for_every_import,
    ],
)
def test_elf_tables(spoil, library, tmp_path):
    data = bytearray(library.read_bytes())
    fact = spoil(data, library)
    assert_wheel_refused(make_wheel(tmp_path, {EXTENSION: bytes(data)}), tmp_path, fact, mib=512)


MANIFESTS = {
    "limit of 4 MiB": "#" * (4 * MIB + 1),
    "over 2000 dots": "a" + ".a" * 100_000 + " = 1",
    "nested value depth": "exclude = " + "[" * 100_000,
    "limit of 8 levels": 'exclude = ["' + "${A:-" * 100_000 + '"]',
}


@pytest.mark.parametrize("fact", MANIFESTS)
def test_a_manifest(fact, wheel, tmp_path):
    manifest = written(tmp_path / "truewheel.toml", MANIFESTS[fact])
    assert_refused(fact, "repair", "--manifest", manifest, "-w", tmp_path / "out", wheel)


def test_the_depth_of_a_declared_folder(wheel, tmp_path):
    written(tmp_path / ("d/" * 34 + "file"), "")
    manifest = written(tmp_path / "truewheel.toml", '[[file]]\nsource = "d"\ndest = "demo/d"')
    assert_refused("over 32 folders deep", "repair", "--manifest", manifest, "-w", tmp_path / "out", wheel)


def test_a_patch(wheel, tmp_path):
    start, hunk = "--- a/demo/zeros\n+++ b/demo/zeros\n", "@@ -1 +1 @@\n-a\n+b\n"
    edit = ["edit", with_zeros(wheel, tmp_path, "demo/zeros", 65), "-w", tmp_path / "out", "--patch"]
    assert_refused("limit of 16 MiB", *edit, sparse(tmp_path / "huge.patch", 16 * MIB + 1))
    assert_refused("limit of 10000 hunks", *edit, written(tmp_path / "many.patch", start + hunk * 10_001))
    assert_refused("`demo/zeros` is over the limit", *edit, written(tmp_path / "one.patch", start + hunk))


@pytest.fixture
def site():
    with Site() as server:
        yield server


PAGES = {
    "500000 files": lambda: ('<a href="http://127.0.0.1/p-1.zip">' * 500_001, 200, {}),
    "8192 bytes": lambda: (f'<a href="{"x" * 8192}/p-1.zip">', 200, {}),
    "32 levels": lambda: ("[" * MIB, 200, {"Content_Type": "application/vnd.pypi.simple.v1+json"}),
    "larger than the limit": lambda: (gzip.compress(bytes(257 * MIB), 1), 200, {"Content_Encoding": "gzip"}),
    "redirects": lambda: ("", 302, {"Location": "/p/"}),
    "headers": lambda: ("", 200, {f"Filler_{number}": "x" * 50_000 for number in range(22)}),
}


@pytest.mark.parametrize("fact", [pytest.param(fact, marks=[pytest.mark.slow] * ("files" in fact)) for fact in PAGES])
def test_an_index_page(fact, site):
    content, status, headers = PAGES[fact]()
    site.serve("/p/", content, status, **headers)
    assert_refused(fact, "index", "list", "-i", site.url, "p", mib=1024)


DOCKERFILES = {
    "limit of 4 MiB": "#" * (4 * MIB + 1),
    "limit of 1000 arguments": "".join(f"ARG A{number}=1\n" for number in range(1001)),
    "limit of 16 levels": "ARG A=" + "${B:-" * 1000 + "}" * 1000,
    "limit of 65536 bytes": "ARG A0=1\n" + "".join(f"ARG A{n + 1}=$A{n}$A{n}\n" for n in range(60)) + "ARG A=$A60",
}


@pytest.mark.parametrize("fact", DOCKERFILES)
def test_a_dockerfile(fact, site, tmp_path):
    dockerfile = written(tmp_path / "Dockerfile", DOCKERFILES[fact])
    assert_refused(fact, "index", "links", "-i", site.url, "--dockerfile", dockerfile, "p==${A}")


@pytest.mark.slow
def test_a_list_of_symbols(tmp_path):
    symbols = written(tmp_path / "hot.txt", "".join(f"f{number}\n" for number in range(1_000_001)))
    assert_refused("more than 1000000 functions", "sdk", "order", "--linker", "lld", symbols, mib=512)


def test_an_rpm_repository_and_its_lock_file(tmp_path):
    sparse(tmp_path / "repo/repodata/repomd.xml", 16 * MIB + 1)
    sysroot = ["sysroot", "--repo", tmp_path / "repo", "-d", tmp_path / "root"]
    assert_refused("repomd.xml` is over the limit of 16 MiB", *sysroot, "a")
    assert_refused("lock` is over the limit of 16 MiB", *sysroot, "--lock", sparse(tmp_path / "lock", 16 * MIB + 1))
    assert_refused("64 levels", *sysroot, "--lock", written(tmp_path / "lock", "[" * MIB))
