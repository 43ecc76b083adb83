// The contents of a kernel module. This is compiled once, for the baseline instruction set, and
// linked into each.
#define LW_OWNS_NUMPY_API
#include <pthread.h>

#include "ops/ops.hpp"
#include "python/functions.hpp"
#include "python/products.hpp"
#include "runtime/cpu.hpp"
#include "runtime/pool.hpp"

namespace lanewise::python {
namespace {

// Each takes its arrays and then its variant.
void define(py::module_& module, const Function& function) {
  const auto run = [&function](int variant, auto... arrays) {
    const py::handle arguments[] = {arrays...};
    return now_or_lazily([&] { return Invocation(function, arguments, variant).results(); },
                         function.name, arrays..., variant);
  };
  if (function.arguments == 1) {
    module.def(function.name, [run](py::handle a, int variant) { return run(variant, a); });
  } else if (function.arguments == 2) {
    module.def(function.name,
               [run](py::handle a, py::handle b, int variant) { return run(variant, a, b); });
  } else {
    module.def(function.name, [run](py::handle a, py::handle b, py::handle c, int variant) {
      return run(variant, a, b, c);
    });
  }
}

py::tuple attempt(const std::string& name, const py::tuple& inputs, int variant) {
  const auto function = std::ranges::find(functions(), name, &Function::name);
  if (function == functions().end() || int(inputs.size()) != function->arguments) {
    throw py::value_error("no operation " + name + " takes these inputs");
  }
  const std::vector<py::handle> arguments(inputs.begin(), inputs.end());
  return Invocation(*function, arguments.data(), variant).attempt();
}

void connect(py::object array_type, py::object options, py::object as_floating,
             py::object resolve_failures, py::object chunked) {
  py::object slot = array_type.attr("_array");
  const auto main_thread = py::module_::import("threading").attr("main_thread")().attr("ident");
  package = {array_type.release(),
             slot.release(),
             options.release(),
             as_floating.release(),
             resolve_failures.release(),
             chunked.release(),
             main_thread.cast<unsigned long>()};
  pthread_atfork(nullptr, nullptr, [] { package.main_thread = PyThread_get_thread_ident(); });
}

py::dict configuration() {
  using namespace py::literals;
  const ops::Blocking b = ops::blocking();
  return py::dict("vector_bytes"_a = b.vector_bytes,
                  "tile"_a = py::make_tuple(b.tile_rows, b.tile_cols),
                  "block"_a = py::make_tuple(b.depth, b.cols),
                  "caches"_a = py::make_tuple(caches().l1, caches().l2, caches().l3));
}

void define_module(py::module_& module) {
  if (PyArray_ImportNumPyAPI() < 0) throw py::error_already_set();
  for (const Function& function : functions()) define(module, function);
  define_products(module);
  module.def("attempt", attempt);
  module.def("connect", connect);
  module.def("configuration", configuration);
  module.def("call_count", call_count);
  module.def("fma_peak", ops::fma_peak, py::arg("single"));
  module.def("get_num_threads", default_threads);
  module.def("set_num_threads", set_default_threads);
}

}  // namespace
}  // namespace lanewise::python

PYBIND11_MODULE(kernels, module) { lanewise::python::define_module(module); }

// For threadpoolctl.
extern "C" PYBIND11_EXPORT int lanewise_get_num_threads() { return lanewise::default_threads(); }
extern "C" PYBIND11_EXPORT void lanewise_set_num_threads(int threads) {
  lanewise::set_default_threads(threads);
}
