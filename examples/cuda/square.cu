// A kernel that nvcc compiles ahead of time.
#include <Python.h>

__global__ void square_kernel(double* value) {
  *value *= *value;
}

namespace {

PyObject* square(PyObject*, PyObject* argument) {
  double number = PyFloat_AsDouble(argument);
  if (PyErr_Occurred() != nullptr) return nullptr;
  double* value = nullptr;
  cudaError_t status = cudaMallocManaged(&value, sizeof number);
  if (status == cudaSuccess) {
    *value = number;
    square_kernel<<<1, 1>>>(value);
    status = cudaGetLastError();
    if (status == cudaSuccess) status = cudaDeviceSynchronize();
    if (status == cudaSuccess) number = *value;
    cudaFree(value);
  }
  if (status != cudaSuccess) return PyErr_Format(PyExc_RuntimeError, "%s", cudaGetErrorName(status));
  return PyFloat_FromDouble(number);
}

PyMethodDef functions[] = {{"square", square, METH_O, "Squares a number on the GPU."}, {}};
PyModuleDef module = {PyModuleDef_HEAD_INIT, "_square", nullptr, 0, functions};

}  // namespace

PyMODINIT_FUNC PyInit__square() {
  return PyModule_Create(&module);
}
