// The bindings of matmul, gemm and pack.
#pragma once

#include "python/numpy.hpp"

namespace lanewise::python {

void define_products(py::module_& module);

}  // namespace lanewise::python
