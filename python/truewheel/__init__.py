"""Locates the installed program and CMake package, and sets up CUDA for builds that run inside this process."""

from truewheel._cuda import CudaNotFoundError, use_cuda
from truewheel._install import cmake_dir, executable

__all__ = ["CudaNotFoundError", "cmake_dir", "executable", "use_cuda"]
