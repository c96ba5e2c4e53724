"""Compiles CUDA kernels. `kernels._driver` and `kernels._square` are for machines with a GPU."""

from kernels._compiler import compile_to_ptx, versions  # type: ignore[import-not-found]

__all__ = ["compile_to_ptx", "versions"]
