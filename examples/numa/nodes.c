// An extension that opens libnuma with dlopen. No list of needs shows that, so a plain repair leaves the library out.
#include <Python.h>
#include <dlfcn.h>

static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_nodes", NULL, -1, NULL};

PyMODINIT_FUNC PyInit__nodes(void) {
  void* numa = dlopen("libnuma.so.1", RTLD_NOW);
  int (*max_node)(void) = numa ? (int (*)(void))dlsym(numa, "numa_max_node") : NULL;
  if (!max_node) return PyErr_Format(PyExc_ImportError, "%s", dlerror());

  PyObject* module = PyModule_Create(&definition);
  if (module && PyModule_AddIntConstant(module, "nodes", max_node() + 1) < 0) Py_CLEAR(module);
  return module;
}
