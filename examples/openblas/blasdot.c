// An extension that links the system's OpenBLAS. As built, its wheel works only where that library is installed.
#define PY_SSIZE_T_CLEAN
#include <Python.h>

// Distributions keep cblas.h in different folders.
double cblas_ddot(int count, const double* x, int x_stride, const double* y, int y_stride);

static int holds_doubles(const Py_buffer* view) {
  return view->ndim == 1 && strcmp(view->format, "d") == 0 && view->shape[0] <= INT_MAX;
}

static PyObject* dot(PyObject* module, PyObject* arguments) {
  PyObject *first, *second, *result = NULL;
  Py_buffer x = {0}, y = {0};
  if (PyArg_ParseTuple(arguments, "OO", &first, &second) &&
      PyObject_GetBuffer(first, &x, PyBUF_ND | PyBUF_FORMAT) == 0 &&
      PyObject_GetBuffer(second, &y, PyBUF_ND | PyBUF_FORMAT) == 0) {
    if (holds_doubles(&x) && holds_doubles(&y) && x.len == y.len) {
      result = PyFloat_FromDouble(cblas_ddot((int)x.shape[0], x.buf, 1, y.buf, 1));
    } else {
      PyErr_SetString(PyExc_ValueError, "dot() takes two arrays of doubles of the same length");
    }
  }
  PyBuffer_Release(&x);
  PyBuffer_Release(&y);
  return result;
}

static PyMethodDef methods[] = {{"dot", dot, METH_VARARGS, "The dot product of two arrays of doubles."}, {NULL}};
static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "blasdot", NULL, -1, methods};

PyMODINIT_FUNC PyInit_blasdot(void) {
  return PyModule_Create(&definition);
}
