// NVRTC, and the calls of the runtime and cuBLAS that need no GPU.
#include <Python.h>
#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <nvrtc.h>

#include <string>

namespace {

PyObject* compile_to_ptx(PyObject*, PyObject* argument) {
  const char* source = PyUnicode_AsUTF8(argument);
  if (source == nullptr) return nullptr;
  nvrtcProgram program;
  nvrtcResult status = nvrtcCreateProgram(&program, source, "kernel.cu", 0, nullptr, nullptr);
  if (status != NVRTC_SUCCESS) return PyErr_Format(PyExc_RuntimeError, "%s", nvrtcGetErrorString(status));

  status = nvrtcCompileProgram(program, 0, nullptr);
  const bool compiled = status == NVRTC_SUCCESS;
  size_t size = 0;
  (compiled ? nvrtcGetPTXSize : nvrtcGetProgramLogSize)(program, &size);
  std::string text(size, '\0');
  (compiled ? nvrtcGetPTX : nvrtcGetProgramLog)(program, &text[0]);
  nvrtcDestroyProgram(&program);
  if (!compiled) return PyErr_Format(PyExc_RuntimeError, "%s\n%s", nvrtcGetErrorString(status), text.c_str());
  return PyUnicode_FromString(text.c_str());
}

PyObject* versions(PyObject*, PyObject*) {
  int nvrtc_major = 0;
  int nvrtc_minor = 0;
  int cublas_major = 0;
  nvrtcVersion(&nvrtc_major, &nvrtc_minor);
  cublasGetProperty(MAJOR_VERSION, &cublas_major);
  return Py_BuildValue("{s:i,s:i,s:i,s:s}", "headers", CUDART_VERSION / 1000, "nvrtc", nvrtc_major, "cublas",
                       cublas_major, "cudart", cudaGetErrorName(cudaSuccess));
}

PyMethodDef functions[] = {
    {"compile_to_ptx", compile_to_ptx, METH_O, "The PTX for CUDA C++ source."},
    {"versions", versions, METH_NOARGS, "What each library says of itself."},
    {},
};
PyModuleDef module = {PyModuleDef_HEAD_INIT, "_compiler", nullptr, 0, functions};

}  // namespace

PyMODINIT_FUNC PyInit__compiler() {
  return PyModule_Create(&module);
}
