"""The table of components against NVIDIA's real wheels: each one's flags alone compile its header and link."""

import pytest
from support.cache import environment
from support.gpu_sdks import bare, sdk, sdk_json, write

pytestmark = pytest.mark.slow

TOOLKIT = "cudart,nvcc,cccl,nvrtc,cublas,cufft,cufile,cupti,curand,cusolver,cusparse,npp,nvfatbin,nvjitlink,nvjpeg"
WHEELS = {
    12: (
        f"cuda-toolkit[{TOOLKIT},nvml,nvtx,profiler]==12.8.1",
        *("nvidia-nccl-cu12==2.27.5", "nvidia-cudnn-cu12==9.10.2.21", "nvidia-cusparselt-cu12==0.7.1"),
        *("nvidia-nvshmem-cu12==3.4.5", "nvidia-cudss-cu12==0.6.0.5", "cutensor-cu12==2.2.0"),
    ),
    13: (
        f"cuda-toolkit[{TOOLKIT},nvml,nvtx,profiler]==13.2.2",
        *("nvidia-nccl-cu13==2.32.3", "nvidia-cudnn-cu13==9.28.1.4", "nvidia-cusparselt-cu13==0.8.1.post1"),
        *("nvidia-nvshmem-cu13==3.8.0", "nvidia-cudss-cu13==1.0.0.35", "cutensor-cu13==2.8.1"),
    ),
}
USES = {
    "cudart": ("cuda_runtime.h", "cudaFree"),
    "cuda_driver": ("cuda.h", "cuLaunchKernel"),
    "nvml": ("nvml.h", "nvmlInit"),
    "nvrtc": ("nvrtc.h", "nvrtcVersion"),
    "nvJitLink": ("nvJitLink.h", "nvJitLinkVersion"),
    "nvfatbin": ("nvFatbin.h", "nvFatbinVersion"),
    "nvtx3": ("nvtx3/nvToolsExt.h", "nvtxRangePop"),
    "profiler,cudart": ("cuda_profiler_api.h", "cudaProfilerStop"),
    "cupti": ("cupti.h", "cuptiGetVersion"),
    "cublas": ("cublas_v2.h", "cublasCreate"),
    "cublasLt": ("cublasLt.h", "cublasLtCreate"),
    "cufft": ("cufft.h", "cufftCreate"),
    "cufftw": ("cufftw.h", "fftw_execute"),
    "cuFile": ("cufile.h", "cuFileDriverOpen"),
    "curand": ("curand.h", "curandGetVersion"),
    "cusparse": ("cusparse.h", "cusparseCreate"),
    "cusolver": ("cusolverDn.h", "cusolverDnCreate"),
    "nvjpeg": ("nvjpeg.h", "nvjpegCreateSimple"),
    "npps": ("npp.h", "nppsMalloc_8u"),
    "nccl": ("nccl.h", "ncclGetVersion"),
    "cudnn": ("cudnn.h", "cudnnCreate"),
    "cusparseLt": ("cusparseLt.h", "cusparseLtInit"),
    "nvshmem": ("nvshmem.h", "nvshmem_my_pe"),
    "cudss": ("cudss.h", "cudssCreate"),
    "cutensor": ("cutensor.h", "cutensorCreate"),
}


@pytest.mark.parametrize("major", WHEELS)
@pytest.mark.parametrize("component", USES)
def test_a_component_compiles_and_links(tmp_path, major, component):
    header, function = USES[component]
    write(tmp_path / "ext.cpp", f"#include <{header}>\nvoid* address() {{ return (void*)&{function}; }}")
    request = ["--python", environment(*WHEELS[major]) / "bin/python", "--components", component]
    flags = sdk("cuda", *request, "--home", tmp_path / "home", "--cflags", "--ldflags").stdout
    bare("sh", "-c", f"g++ -shared -fPIC -Wl,--no-undefined ext.cpp {flags}", cwd=tmp_path)


def test_siblings_hold_sonames_that_outlast_a_minor_release_and_come_with_the_wheel_that_requires_them():
    found = sdk_json("cuda", "--python", environment(*WHEELS[13]) / "bin/python", "--components", "nvrtc,cusparse")
    assert [(wheel["via"], wheel["libraries"]) for wheel in found["siblings"]] == [
        ("cuda-toolkit[nvrtc]", ["libnvrtc.so.13"]),
        ("cuda-toolkit[cusparse]", ["libcusparse.so.12"]),
        ("cuda-toolkit[cusparse]", ["libnvJitLink.so.13"]),
    ]
