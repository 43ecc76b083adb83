// pybind11 and NumPy's C API, whose function table module.cpp owns.
#pragma once

#include <pybind11/pybind11.h>

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#define NPY_TARGET_VERSION NPY_2_0_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL lanewise_numpy_api
#ifndef LW_OWNS_NUMPY_API
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

namespace lanewise::python {

namespace py = pybind11;

inline PyArrayObject* as_array(py::handle object) {
  return reinterpret_cast<PyArrayObject*>(object.ptr());
}

// Takes over a new reference, or the error that a null one stands for.
inline py::object owned(void* reference) {
  if (!reference) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(static_cast<PyObject*>(reference));
}

}  // namespace lanewise::python
