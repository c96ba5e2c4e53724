"""torch for CUDA builds, real and as a stand-in, and the Python package as pip would lay it out."""

import shutil

from support.gpu_sdks import install_stand_in
from support.tool import PREFIX, REPO

# Each with what a JIT build needs beside it. PyTorch's own requirements lack the compiler's headers.
_BUILD_TOOLS = (
    "pip==26.3.1",
    "setuptools==84.2.1",
    "ninja==1.13.2",
    "numpy==2.4.6",
    "pybind11==3.0.1",
    "packaging==26.4",
)
REAL_TORCH = {
    12: ("torch==2.10.0", "cuda-toolkit[nvcc,cccl]==12.8.1", *_BUILD_TOOLS),
    13: ("torch==2.16.0", "cuda-toolkit[nvcc,cccl]==13.2.2", *_BUILD_TOOLS),
}
# As the real module does, it reads the variable once.
_CPP_EXTENSION = "import os\nCUDA_HOME = os.environ.get('CUDA_HOME')\n"


def torch_stand_in(site, cuda, hip=None):
    version = f"__version__ = '2.9.0'\ncuda: str = {cuda!r}\nhip = {hip!r}\n"
    files = {
        "version.py": version,
        "__init__.py": "",
        "utils/__init__.py": "",
        "utils/cpp_extension.py": _CPP_EXTENSION,
    }
    install_stand_in(site, "torch", "2.9.0", {f"torch/{name}": text for name, text in files.items()})
    return site


def python_package(folder):
    """A folder for `PYTHONPATH` that holds the package `truewheel`, laid out as `pip install --target` does."""
    shutil.copytree(REPO / "python/truewheel", folder / "truewheel", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("bin", "share"):
        (folder / name).symlink_to(PREFIX / name)
    return folder
