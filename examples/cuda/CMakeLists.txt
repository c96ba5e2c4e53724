cmake_minimum_required(VERSION 3.25)
project(kernels LANGUAGES CXX)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(TrueWheel CONFIG REQUIRED)
truewheel_find_cuda(REQUIRED COMPONENTS cudart nvrtc cublas cuda_driver)

python_add_library(_compiler MODULE WITH_SOABI compiler.cpp)
target_link_libraries(_compiler PRIVATE CUDA::cudart CUDA::nvrtc CUDA::cublas)

# Whatever links the driver loads only where there is one, so it has a module of its own.
python_add_library(_driver MODULE WITH_SOABI driver.cpp)
target_link_libraries(_driver PRIVATE CUDA::cuda_driver)

# NVIDIA ships nvcc as a wheel from CUDA 13 on.
if(TrueWheel_CUDA_nvcc_FOUND)
  set(CMAKE_CUDA_ARCHITECTURES 80 CACHE STRING "The GPUs to compile for")
  set(CMAKE_CUDA_RUNTIME_LIBRARY None)
  enable_language(CUDA)
  python_add_library(_square MODULE WITH_SOABI square.cu)
  target_link_libraries(_square PRIVATE CUDA::cudart)
  install(TARGETS _square DESTINATION kernels)
  truewheel_install_rpath(_square DESTINATION kernels)
endif()

install(TARGETS _compiler _driver DESTINATION kernels)
truewheel_install_rpath(_compiler _driver DESTINATION kernels)
truewheel_write_manifest()
