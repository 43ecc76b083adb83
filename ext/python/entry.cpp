// Gives a kernel module its name. It needs only Python's own header, so it compiles at once.
#include <Python.h>

extern "C" PyObject* PyInit_kernels();

extern "C" __attribute__((visibility("default"))) PyObject* LW_ENTRY() { return PyInit_kernels(); }
