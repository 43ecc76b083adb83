// What the bindings use of the Python package: the Array type, the options, and the rare paths.
#pragma once

#include "python/numpy.hpp"
#include "runtime/base.hpp"

namespace lanewise::python {

// Set once, at import, and never released.
struct Package {
  py::handle array_type, array_slot;
  py::handle options;           // a ContextVar that holds None or a Settings tuple
  py::handle as_floating;       // (function, *arguments) → ndarrays of one floating dtype
  py::handle resolve_failures;  // (function, inputs, variant, outputs, causes): mends or raises
  py::handle chunked;           // the exception for a Dask array; its `defer` makes lazy results
  unsigned long main_thread;
};
inline Package package;

struct Settings {
  int threads = 0;
  bool in_double = false;
  Index whole_stack = 0;
};
Settings current_settings();

// The ndarray inside an Array, which also sets `was_array`; anything else as it is.
py::object unwrap(py::handle argument, bool& was_array);

// An ndarray as the caller should get it: in an Array, or else as a NumPy scalar if it is 0-d.
py::object deliver(py::object ndarray, bool as_array);

// Runs a kernel, without the GIL unless it is about to touch only a few `entries`.
void run_kernel(int threads, double entries, FunctionRef<void()> kernel);

// call(); or, if that meets a Dask array, the lazy results of the binding `name` on its arguments.
py::object now_or_lazily(auto call, const char* name, const auto&... arguments) {
  try {
    return call();
  } catch (const py::error_already_set& error) {
    if (!error.matches(package.chunked)) throw;
  }
  return package.chunked.attr("defer")(name, arguments...);
}

// The number of kernels run so far.
Index call_count();

}  // namespace lanewise::python
