"""GPU SDKs for tests: NVIDIA's real wheels, small stand-ins with the same layouts, and a machine with neither."""

import json
import shutil
from pathlib import Path

from support.cache import environment
from support.elf import library
from support.install import hidden
from support.tool import TRUEWHEEL, run

REAL_CUDA = {
    11: "cuda-toolkit[cudart,nvcc,cccl,nvrtc]==11.8.0",
    12: "cuda-toolkit[cudart,nvcc,cccl,nvrtc,cublas]==12.8.1",
    13: "cuda-toolkit[cudart,nvcc,cccl,crt,nvvm,nvrtc,cublas]==13.2.2",
}
_STEERING = (
    *("CUDA_HOME", "CUDA_PATH", "CUDAToolkit_ROOT", "CUDACXX", "ROCM_HOME", "ROCM_PATH", "CPATH", "LDFLAGS"),
    *(f"{product}_{suffix}" for product in ("NCCL", "CUDNN") for suffix in ("ROOT", "HOME", "PATH")),
)
UNSET = dict.fromkeys(_STEERING)


def real_cuda(major):
    """The interpreter of an environment that has NVIDIA's wheels."""
    return environment(REAL_CUDA[major]) / "bin" / "python"


def without_toolkit():
    """The start of a command that sees no CUDA toolkit and no driver."""
    programs = [Path(folder, "nvcc") for folder in ("/usr/bin", "/usr/local/bin")] + [shutil.which("nvcc") or "/none"]
    folders = [*Path("/usr/local").glob("cuda*"), Path("/opt/cuda"), Path("/usr/lib/wsl"), Path("/usr/local/nvidia")]
    outside = [path for path in programs if not str(Path(path).resolve()).startswith("/usr/local/cuda")]
    drivers = [*Path("/usr/lib").glob("*/libcuda.so*"), *Path("/usr/lib64").glob("libcuda.so*")]
    return hidden(*folders, *outside, *drivers)


def bare(*command, env=None, **options):
    """Runs a command on what looks like a machine that has never had CUDA."""
    return run(*without_toolkit(), *command, env={**UNSET, **(env or {})}, **options)


def sdk(*arguments, **options):
    return bare(TRUEWHEEL, "sdk", *arguments, **options)


def sdk_json(*arguments, **options):
    return json.loads(sdk(*arguments, "--json", **options).stdout)


def write(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def stand_in_library(path, cc="gcc", value=1):
    """`libx.so.1` defines `int x_value(void)`."""
    name = path.name.removeprefix("lib").split(".")[0].replace("-", "_")
    return library(path, f"int {name}_value(void) {{ return {value}; }}", "-nostdlib", cc=cc)


def install_stand_in(site, name, version, files, cc="gcc"):
    """Lays out an installed wheel. `files` maps paths to text, or to None for a shared library."""
    for path, text in files.items():
        stand_in_library(site / path, cc) if text is None else write(site / path, text)
    info = site / f"{name.replace('-', '_')}-{version}.dist-info"
    write(info / "METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
    write(info / "RECORD", "".join(f"{path},,{(site / path).stat().st_size}\n" for path in files))


def _runtime_headers(major, minor):
    return {
        "include/cuda_runtime_api.h": f"#define CUDART_VERSION  {major * 1000 + minor * 10}\n",
        "include/cuda_runtime.h": '#include "crt/host_config.h"\nint cudart_value(void);\n',
        "include/cuda.h": "int cuInit(unsigned);\n",
    }


def cuda_stand_ins(site, major, *parts, minor=2, cc="gcc"):
    """Stand-ins for NVIDIA's wheels, by default those that `cudart` needs."""
    compiler = "cuda-crt" if major >= 13 else "cuda-nvcc"
    wheels = {
        "runtime": ("cuda-runtime", {**_runtime_headers(major, minor), f"lib/libcudart.so.{major}": None}),
        "crt": (compiler, {"include/crt/host_config.h": ""}),
        "nvcc": ("cuda-nvcc", {"bin/nvcc": "", "bin/ptxas": ""}),
        "nvvm": ("nvvm", {"nvvm/libdevice/libdevice.10.bc": ""}),
        "cccl": ("cuda-cccl", {"include/nv/target": "", "include/cccl/thrust/version.h": ""}),
        "nvrtc": ("cuda-nvrtc", {"include/nvrtc.h": "int nvrtc_value(void);", f"lib/libnvrtc.so.{major}": None}),
        "nccl": ("nccl", {"include/nccl.h": "int nccl_value(void);", "lib/libnccl.so.2": None}),
        "cudnn": ("cudnn", {"include/cudnn.h": "int cudnn_value(void);", "lib/libcudnn.so.9": None}),
    }
    for part in parts or ("runtime", "crt"):
        name, files = wheels[part]
        merged = major >= 13 and part not in ("nccl", "cudnn")
        folder = f"nvidia/cu{major}" if merged else f"nvidia/{name.replace('-', '_')}"
        distribution = f"nvidia-{name}" if merged else f"nvidia-{name}-cu{major}"
        install_stand_in(site, distribution, f"{major}.{minor}.7", {f"{folder}/{p}": t for p, t in files.items()}, cc)
    return site


def toolkit_stand_in(root, major, *libraries, minor=4):
    """A toolkit without nvcc, whose cudart answers 100."""
    for path, text in {**_runtime_headers(major, minor), "include/crt/host_config.h": ""}.items():
        write(root / path, text)
    write(root / "version.txt", f"CUDA Version {major}.{minor}.0\n")
    for name in ("cudart", *libraries):
        real = stand_in_library(root / "lib64" / f"lib{name}.so.{major}", value=100)
        (root / "lib64" / f"lib{name}.so").symlink_to(real.name)
        write(root / "include" / f"{name}.h")
    return root


def rocm_stand_in(prefix, libraries=("amdhip64",), headers=("hip/hip_runtime_api.h",)):
    for name in libraries:
        stand_in_library(prefix / "lib" / f"lib{name}.so.7")
    for header in headers:
        write(prefix / "include" / header, "int amdhip64_value(void);\n")
    if "hip/hip_runtime_api.h" in headers:
        write(prefix / "include/hip/hip_version.h", "#define HIP_VERSION_MAJOR 7\n#define HIP_VERSION_MINOR 1\n")
    return prefix


def rocm_wheel_stand_ins(site):
    """TheRock's core, libraries and one device wheel, and a devel wheel that has not been expanded."""
    rocm_stand_in(site / "_rocm_sdk_core")
    rocm_stand_in(site / "_rocm_sdk_libraries", ["rocblas"], [])
    for name in ("core", "libraries", "device-gfx942"):
        install_stand_in(site, f"rocm-sdk-{name}", "7.14.0", {})
    install_stand_in(site, "rocm-sdk-devel", "7.14.0", {"rocm_sdk_devel/_devel.tar": ""})
    return site


def snapshot(folder):
    """Changes when anything in `folder` is added, removed or written."""
    return {path: path.lstat().st_mtime_ns for path in [folder, *folder.rglob("*")]}
