#include "sdk/cuda/cuda_catalog.h"

#include <algorithm>

#include "base/errors/error.h"
#include "base/text/text.h"

namespace truewheel {

std::string CudaWheel::distribution(uint64_t major) const {
  return major >= 13 && !extra.empty() ? std::string(name) : fmt::format("{}-cu{}", name, major);
}

const std::vector<CudaWheel>& cuda_wheels() {
  static const std::vector<CudaWheel> wheels = {
      {"nvidia-cuda-runtime", "cudart"},
      {"nvidia-cuda-nvcc", "nvcc"},
      {"nvidia-cuda-crt", "crt", 13},
      {"nvidia-nvvm", "nvvm", 13},
      {"nvidia-cuda-cccl", "cccl"},
      {"nvidia-cuda-nvrtc", "nvrtc"},
      {"nvidia-cuda-cupti", "cupti"},
      {"nvidia-cuda-profiler-api", "profiler"},
      {"nvidia-cuda-cuxxfilt", "cuxxfilt"},
      {"nvidia-cuda-culibos", "culibos", 13},
      {"nvidia-cuda-cuobjdump", "cuobjdump", 13},
      {"nvidia-cuda-nvdisasm", "nvdisasm", 13},
      {"nvidia-nvptxcompiler", "nvptxcompiler", 13},
      {"nvidia-cublas", "cublas"},
      {"nvidia-cufft", "cufft"},
      {"nvidia-cufile", "cufile", 12},
      {"nvidia-curand", "curand"},
      {"nvidia-cusolver", "cusolver"},
      {"nvidia-cusparse", "cusparse"},
      {"nvidia-npp", "npp"},
      {"nvidia-nvfatbin", "nvfatbin", 12},
      {"nvidia-nvjitlink", "nvjitlink", 12},
      {"nvidia-nvjpeg", "nvjpeg"},
      {"nvidia-nvml-dev", "nvml"},
      {"nvidia-nvtx", "nvtx"},
      {"nvidia-nccl", ""},
      {"nvidia-cudnn", ""},
      {"nvidia-cusparselt", "", 12},
      {"nvidia-nvshmem", ""},
      {"nvidia-cudss", "", 12},
      {"cutensor", ""},
  };
  return wheels;
}

const std::vector<CudaComponent>& cuda_components() {
  static const std::vector<CudaComponent> components = {
      {"cudart", "nvidia-cuda-runtime", "cuda_runtime.h", "cudart", "", "crt"},
      {"cudart_static", "nvidia-cuda-runtime", "cuda_runtime.h", "", "lib/libcudart_static.a", "crt"},
      {"cuda_driver", "nvidia-cuda-runtime", "cuda.h"},
      {"nvml", "nvidia-nvml-dev", "nvml.h"},
      {"crt", "nvidia-cuda-crt", "crt/host_config.h"},
      {"cccl", "nvidia-cuda-cccl", "nv/target"},
      {"nvvm", "nvidia-nvvm", "", "", "nvvm/libdevice/libdevice.10.bc"},
      {"nvcc", "nvidia-cuda-nvcc", "", "", "bin/nvcc", "nvvm crt cccl"},
      {"ptxas", "nvidia-cuda-nvcc", "", "", "bin/ptxas"},
      {"nvrtc", "nvidia-cuda-nvrtc", "nvrtc.h", "nvrtc"},
      {"nvJitLink", "nvidia-nvjitlink", "nvJitLink.h", "nvJitLink", "", "", 12},
      {"nvfatbin", "nvidia-nvfatbin", "nvFatbin.h", "nvfatbin", "", "", 12},
      {"nvtx3", "nvidia-nvtx", "nvtx3/nvToolsExt.h"},
      {"profiler", "nvidia-cuda-profiler-api", "cuda_profiler_api.h", "", "", "crt"},
      {"cupti", "nvidia-cuda-cupti", "cupti.h", "cupti", "", "crt"},
      {"cublas", "nvidia-cublas", "cublas_v2.h", "cublas", "", "cublasLt crt cccl"},
      {"cublasLt", "nvidia-cublas", "cublasLt.h", "cublasLt", "", "crt cccl"},
      {"cufft", "nvidia-cufft", "cufft.h", "cufft", "", "crt"},
      {"cufftw", "nvidia-cufft", "cufftw.h", "cufftw", "", "cufft"},
      {"cuFile", "nvidia-cufile", "cufile.h", "cufile"},
      {"curand", "nvidia-curand", "curand.h", "curand", "", "crt"},
      {"cusparse", "nvidia-cusparse", "cusparse.h", "cusparse", "", "nvJitLink crt cccl"},
      {"cusolver", "nvidia-cusolver", "cusolverDn.h", "cusolver", "", "cublas cusparse"},
      {"nvjpeg", "nvidia-nvjpeg", "nvjpeg.h", "nvjpeg", "", "crt"},
      {"nppc", "nvidia-npp", "npp.h", "nppc", "", "crt"},
      {"nppial", "nvidia-npp", "npp.h", "nppial", "", "nppc"},
      {"nppicc", "nvidia-npp", "npp.h", "nppicc", "", "nppc"},
      {"nppidei", "nvidia-npp", "npp.h", "nppidei", "", "nppc"},
      {"nppif", "nvidia-npp", "npp.h", "nppif", "", "nppc"},
      {"nppig", "nvidia-npp", "npp.h", "nppig", "", "nppc"},
      {"nppim", "nvidia-npp", "npp.h", "nppim", "", "nppc"},
      {"nppist", "nvidia-npp", "npp.h", "nppist", "", "nppc"},
      {"nppisu", "nvidia-npp", "npp.h", "nppisu", "", "nppc"},
      {"nppitc", "nvidia-npp", "npp.h", "nppitc", "", "nppc"},
      {"npps", "nvidia-npp", "npp.h", "npps", "", "nppc"},
      {"nccl", "nvidia-nccl", "nccl.h", "nccl", "", "crt cccl"},
      {"cudnn", "nvidia-cudnn", "cudnn.h", "cudnn", "", "crt"},
      {"cusparseLt", "nvidia-cusparselt", "cusparseLt.h", "cusparseLt", "", "cusparse", 12},
      {"nvshmem", "nvidia-nvshmem", "nvshmem.h", "nvshmem_host", "", "crt cccl"},
      {"cudss", "nvidia-cudss", "cudss.h", "cudss", "", "cublas", 12},
      {"cutensor", "cutensor", "cutensor.h", "cutensor", "", "cublas"},
  };
  return components;
}

const CudaComponent& cuda_component(std::string_view name) {
  return *std::ranges::find(cuda_components(), name, &CudaComponent::name);
}

const CudaWheel& wheel_holding(const CudaComponent& component, uint64_t major) {
  // Until 13 the compiler's wheel held the crt headers and NVVM.
  const bool in_compiler = major < 13 && (component.name == "crt" || component.name == "nvvm");
  return *std::ranges::find(cuda_wheels(), in_compiler ? "nvidia-cuda-nvcc" : component.wheel, &CudaWheel::name);
}

std::vector<std::string> with_cuda_needs(std::vector<std::string> names, uint64_t major) {
  for (size_t i = 0; i < names.size(); ++i) {
    for (const std::string& need : split_list(cuda_component(names[i]).needs, " ")) {
      // cuda_fp16.h has included CCCL's <nv/target> since 12.0.
      if (major >= cuda_component(need).first_major && (need != "cccl" || major >= 12)) add_unique(names, need);
    }
  }
  return names;
}

}  // namespace truewheel
