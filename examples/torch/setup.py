from setuptools import setup  # type: ignore[import-untyped]
from torch.utils.cpp_extension import BuildExtension, CUDAExtension  # type: ignore[import-not-found]

setup(ext_modules=[CUDAExtension("squares._C", ["square.cu"])], cmdclass={"build_ext": BuildExtension})
