// Tells which instruction sets this CPU runs, before any code that needs them is loaded.
#include <Python.h>

namespace {

PyObject* supported(PyObject*, PyObject*) {
#if defined(__x86_64__)
#define LW_HAS __builtin_cpu_supports
  if (LW_HAS("avx2") && LW_HAS("fma") && LW_HAS("bmi") && LW_HAS("bmi2")) {
    if (LW_HAS("avx512f") && LW_HAS("avx512bw") && LW_HAS("avx512cd") && LW_HAS("avx512dq") &&
        LW_HAS("avx512vl")) {
      return Py_BuildValue("(sss)", "avx512", "avx2", "baseline");
    }
    return Py_BuildValue("(ss)", "avx2", "baseline");
  }
#endif
  return Py_BuildValue("(s)", "baseline");
}

PyMethodDef methods[] = {{"supported", supported, METH_NOARGS, "Instruction sets, best first."},
                         {}};
PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_probe", nullptr, 0, methods, {}, {}, {}, {}};

}  // namespace

PyMODINIT_FUNC PyInit__probe() { return PyModuleDef_Init(&definition); }
