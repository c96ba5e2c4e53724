// The driver API.
#include <Python.h>
#include <cuda.h>

namespace {

PyObject* device_count(PyObject*, PyObject*) {
  int count = 0;
  CUresult status = cuInit(0);
  if (status == CUDA_SUCCESS) status = cuDeviceGetCount(&count);
  if (status != CUDA_SUCCESS) return PyErr_Format(PyExc_RuntimeError, "CUDA driver error %d", status);
  return PyLong_FromLong(count);
}

PyMethodDef functions[] = {{"device_count", device_count, METH_NOARGS, "The number of GPUs."}, {}};
PyModuleDef module = {PyModuleDef_HEAD_INIT, "_driver", nullptr, 0, functions};

}  // namespace

PyMODINIT_FUNC PyInit__driver() {
  return PyModule_Create(&module);
}
