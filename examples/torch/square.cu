// The operator `squares::square`, for tensors of floats on the CPU and on a GPU.
#include <ATen/core/Tensor.h>
#include <Python.h>
#include <c10/cuda/CUDAException.h>
#include <c10/cuda/CUDAGuard.h>
#include <torch/library.h>

__global__ void square_kernel(float* values, int64_t count) {
  for (int64_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    values[i] *= values[i];
  }
}

namespace {

at::Tensor square(const at::Tensor& input) {
  if (!input.is_cuda()) return input.mul(input);
  const c10::cuda::CUDAGuard guard(input.device());
  at::Tensor output = input.clone(at::MemoryFormat::Contiguous);
  square_kernel<<<256, 256, 0, c10::cuda::getCurrentCUDAStream()>>>(output.data_ptr<float>(), output.numel());
  C10_CUDA_KERNEL_LAUNCH_CHECK();
  return output;
}

PyModuleDef module = {PyModuleDef_HEAD_INIT, "_C"};

}  // namespace

TORCH_LIBRARY(squares, library) {
  library.def("square", square);
}

PyMODINIT_FUNC PyInit__C() {
  return PyModule_Create(&module);
}
