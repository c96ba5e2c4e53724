"""Groups of real libraries and programs, from Debian, conda-forge and PyPI, each with the loaders that it is for."""

import os
import re
import shutil
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from elftools.elf.elffile import ELFFile

from support.cache import cached, download, environment, site_packages
from support.conda import conda
from support.debian import unpacked_packages
from support.loaders import MACHINES, MUSL, Loader

SAMPLE_PACKAGES = [
    "libc6-dev",
    "libstdc++6",
    "libgomp1",
    "libgfortran5",
    "libssl3",
    "libsqlite3-0",
    "libxml2",
    "bash",
    "gzip",
    "grep",
]
# Debian is not built for big-endian POWER, but has its compilers' libraries.
PPC64_PACKAGES = [f"{name}-ppc64-cross" for name in ("libc6-dev", "libstdc++6", "libgomp1", "libgfortran5", "libitm1")]
OLD_GLIBC = {
    "x86_64": "sysroot_linux-64 ==2.17 h0157908_18",
    "aarch64": "sysroot_linux-aarch64 ==2.17 h68829e0_18",
    "ppc64le": "sysroot_linux-ppc64le ==2.17 hb9c6658_18",
}
CONDA_PACKAGES = ["python=3.12.15", "libgdal-core=3.13.3", "sqlite=3.53.4", "xorg-libx11=1.8.13", "ripgrep=15.2.0"]
# CUDA 13, and the parts of CUDA 12.1 that are small. Those are built for glibc 2.17.
NVIDIA_WHEELS = [
    "nvidia-cublas==13.4.3.11",
    "nvidia-cuda-cupti==13.2.86",
    "nvidia-cuda-nvrtc==13.2.86",
    "nvidia-cuda-runtime==13.2.86",
    "nvidia-cudnn-cu13==9.28.1.4",
    "nvidia-cufft==12.2.0.57",
    "nvidia-cufile==1.17.1.22",
    "nvidia-cusolver==12.2.0.11",
    "nvidia-cusparse==12.7.10.12",
    "nvidia-cusparselt-cu13==0.8.1.post1",
    "nvidia-nccl-cu13==2.32.3",
    "nvidia-nvjitlink==13.5.79",
    "nvidia-nvshmem-cu13==3.8.0",
    "nvidia-nvtx==13.2.86",
    "nvidia-cuda-cuobjdump==13.5.76",
    "nvidia-cuda-nvcc-cu12==12.1.105",
    "nvidia-cuda-nvrtc-cu12==12.1.105",
    "nvidia-cuda-runtime-cu12==12.1.105",
    "nvidia-curand-cu12==10.3.2.106",
    "nvidia-nvjitlink-cu12==12.1.105",
    "nvidia-nvtx-cu12==12.1.105",
]
# Most of their libraries have been through patchelf.
WHEELS = [
    "apsw==3.55.0.0",
    "ninja==1.13.2",
    "numpy==2.5.5",
    "orjson==3.13.0",
    "pillow==13.0.0",
    "psycopg2-binary==2.9.13",
    "pyzmq==27.3.0",
    "shapely==2.2.0",
]
GLIBC_LOADER = re.compile(r"ld(-linux.*|64)\.so\.\d")


@dataclass
class Binary:
    """A dynamic ELF file, as pyelftools reads it."""

    path: Path
    kind: str  # "library", "program", or "static": one that relocates itself, as the loader and a static PIE do.
    soname: str | None
    search_path: list[str]
    needs: list[str]  # Those with versions come first.
    symbols: list[str]  # A sample of what it exports.


def read_binary(path):
    with open(path, "rb") as file:
        if file.read(4) != b"\x7fELF":
            return None
        elf = ELFFile(file)
        sections = {section["sh_type"]: section for section in elf.iter_sections()}
        if "SHT_DYNAMIC" not in sections:
            return None
        tags = list(sections["SHT_DYNAMIC"].iter_tags())
        soname = next((tag.soname for tag in tags if hasattr(tag, "soname")), None)
        paths = [getattr(tag, name) for name in ("runpath", "rpath") for tag in tags if hasattr(tag, name)]
        needs = [tag.needed for tag in tags if hasattr(tag, "needed")]
        versions = sections.get("SHT_GNU_verneed")
        versioned = {need.name for need, _ in versions.iter_versions()} if versions else set()
        needs.sort(key=lambda name: name not in versioned)

        table = sections["SHT_DYNSYM"]
        count = table.num_symbols()
        sample = [table.get_symbol(index) for index in range(count - 1, 0, -1 - count // 16)]
        symbols = [s.name for s in sample if s["st_shndx"] != "SHN_UNDEF" and s["st_info"]["type"] == "STT_FUNC"]

        is_pie = any(tag["d_tag"] == "DT_FLAGS_1" and tag["d_val"] & 0x8000000 for tag in tags)
        has_interpreter = any(elf.iter_segments("PT_INTERP"))
        if (is_pie and not has_interpreter) or GLIBC_LOADER.fullmatch(soname or ""):
            kind = "static"
        else:
            kind = "program" if has_interpreter and (is_pie or ".so" not in path.name) else "library"
    return Binary(path, kind, soname, paths[0].split(":") if paths else [], needs, symbols)


def regular_files(folder):
    paths = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return sorted(path for path in paths if not path.is_symlink())


def libraries_in(folder):
    """Each library in the folder by the names that others may need it under. A shallow one hides a deep one."""
    found = {}
    for path in sorted(folder.rglob("*.so*"), key=lambda path: (len(path.parts), path)):
        target = folder / os.readlink(path).lstrip("/") if path.is_symlink() and path.readlink().is_absolute() else path
        if target.is_file():
            found.setdefault(path.name, target.resolve())
    return found


@dataclass
class Group:
    folder: Path
    loader: Loader
    old_loader: Loader | None = None
    libraries_only: bool = False
    left_out: str = r"$^"  # A pattern for paths.
    needed_from: Path | None = None  # A folder with more libraries that the files need.
    binaries: list[Binary] = field(init=False)

    def __post_init__(self):
        self.folder = self.folder.resolve()
        paths = [path for path in regular_files(self.folder) if not re.search(self.left_out, self.name_of(path))]
        paths = [path for path in paths if ".so" in path.name or not self.libraries_only]
        self.binaries = [binary for path in paths if (binary := read_binary(path))]

    def name_of(self, path):
        return str(path.relative_to(self.folder))

    def libraries(self, loader):
        """What that loader is to find. An old glibc must hide the one that came with the files."""
        folders = [self.loader.root, self.needed_from, self.folder, loader.root if loader is self.old_loader else None]
        return {name: path for folder in filter(None, folders) for name, path in libraries_in(folder.resolve()).items()}


def old_glibc(architecture):
    if architecture not in OLD_GLIBC:
        return None
    (root,) = conda(OLD_GLIBC[architecture]).glob("*-conda-linux-gnu/sysroot")
    return Loader("glibc 2.17", MACHINES[architecture], root)


def debian_install(port):
    """What Debian's installer calls a standard system, with the C library's headers."""
    priorities = ",".join(f"?priority({name})" for name in ("required", "important", "standard"))
    return unpacked_packages("bookworm", port, f"?and(?architecture({port}),?or({priorities}))", "libc6-dev")


def _in_root(architecture, root, **options):
    return Group(root, Loader("glibc", MACHINES[architecture], root), old_glibc(architecture), **options)


def _install(architecture, port, **options):
    return _in_root(architecture, debian_install(port), **options)


# glibc has some 250 converters of character sets, all built alike. A sample keeps those for UTF.
MOST_CONVERTERS = r"gconv/(?!UTF)"


def _sample(architecture, release, port):
    return _in_root(architecture, unpacked_packages(release, port, *SAMPLE_PACKAGES), left_out=MOST_CONVERTERS)


def _ppc64():
    return _in_root("ppc64", unpacked_packages("bookworm", "amd64", *PPC64_PACKAGES) / "usr/powerpc64-linux-gnu")


def _on_debian(folder, **options):
    return Group(folder, Loader("glibc", MACHINES["x86_64"], debian_install("amd64")), old_glibc("x86_64"), **options)


def _nvidia():
    """Some need MPI and InfiniBand. conda-forge's libstdc++ runs on glibc 2.17 too."""
    prefix = conda("openmpi=5.0.8", "libstdcxx=16.2.0")
    return _on_debian(site_packages(environment(*NVIDIA_WHEELS, deps=False)), needed_from=prefix)


def _centos():
    loader = old_glibc("x86_64")
    return Group(loader.root, loader, left_out=MOST_CONVERTERS)


def _unpacked_wheels(*platforms):
    def unpack(folder):
        pip = ["--only-binary=:all:", "--python-version=3.12", *(f"--platform={name}" for name in platforms)]
        for requirement in WHEELS:
            shutil.unpack_archive(download(requirement, *pip), folder, "zip")

    return cached(f"wheels {platforms} {WHEELS}", unpack)


def _musl():
    loader = Loader("musl", MUSL, unpacked_packages("trixie", "amd64", "musl-dev"))
    return Group(_unpacked_wheels("musllinux_1_2_x86_64"), loader)


GROUPS = {
    "debian-amd64": partial(_install, "x86_64", "amd64"),
    "debian-arm64": partial(_install, "aarch64", "arm64", libraries_only=True),
    "debian-i386": partial(_install, "i686", "i386", libraries_only=True),
    "armv7l": partial(_sample, "armv7l", "bookworm", "armhf"),
    "ppc64le": partial(_sample, "ppc64le", "bookworm", "ppc64el"),
    "big-endian-s390x": partial(_sample, "s390x", "bookworm", "s390x"),
    "big-endian-ppc64": _ppc64,
    "riscv64": partial(_sample, "riscv64", "trixie", "riscv64"),
    "loongarch64": partial(_sample, "loongarch64", "sid", "loong64"),
    "centos-7": _centos,
    "musl": _musl,
    "manylinux": lambda: _on_debian(_unpacked_wheels("manylinux_2_28_x86_64", "manylinux2014_x86_64")),
    "conda-forge": lambda: _on_debian(conda(*CONDA_PACKAGES)),
    "nvidia": _nvidia,
}
