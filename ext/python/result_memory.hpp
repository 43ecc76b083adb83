// Memory for large results.
#pragma once

#include "python/numpy.hpp"

namespace lanewise::python {

// A new, uninitialised, row-major ndarray that owns its data; or null, with the error set.
PyObject* new_result(int axes, const npy_intp* shape, int type);

}  // namespace lanewise::python
