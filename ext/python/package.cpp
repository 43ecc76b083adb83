#include "python/package.hpp"

#include <unistd.h>

#include "runtime/arithmetic.hpp"
#include "runtime/pool.hpp"

namespace lanewise::python {
namespace {

// Below this, a call is over before another Python thread could wake.
constexpr double kEntriesWorthReleasing = 500;

Index kernels_run = 0;  // guarded by the GIL

// The state that this thread gave up with the GIL.
thread_local PyThreadState* released = nullptr;

// At interpreter exit, Python before 3.14 ends a daemon thread here by unwinding its stack, which
// would release our arrays without the GIL. The thread sleeps instead, as it does in 3.14.
void retake_gil(PyThreadState* state) {
  struct Guard {
    bool returned = false;
    ~Guard() {
      while (!returned) pause();
    }
  } guard;
  PyEval_RestoreThread(state);
  guard.returned = true;
}

void raise_pending_signal() {
  retake_gil(released);
  std::exception_ptr signal;
  if (PyErr_CheckSignals() != 0) signal = std::make_exception_ptr(py::error_already_set());
  released = PyEval_SaveThread();
  if (signal) std::rethrow_exception(signal);
}

}  // namespace

Settings current_settings() {
  PyObject* found = nullptr;
  PyContextVar_Get(package.options.ptr(), nullptr, &found);
  const py::object settings = owned(found);
  if (settings.is_none()) return {};
  return {settings.attr("threads").cast<int>(), settings.attr("in_double").cast<bool>(),
          settings.attr("whole_stack").cast<Index>()};
}

py::object unwrap(py::handle argument, bool& was_array) {
  if (!py::type::handle_of(argument).is(package.array_type)) {
    return py::reinterpret_borrow<py::object>(argument);
  }
  was_array = true;
  PyObject* const slot = package.array_slot.ptr();
  return owned(Py_TYPE(slot)->tp_descr_get(slot, argument.ptr(), nullptr));
}

py::object deliver(py::object ndarray, bool as_array) {
  if (!as_array) return owned(PyArray_Return(python::as_array(ndarray.release())));
  auto* const type = reinterpret_cast<PyTypeObject*>(package.array_type.ptr());
  py::object array = owned(type->tp_alloc(type, 0));
  PyObject* const slot = package.array_slot.ptr();
  if (Py_TYPE(slot)->tp_descr_set(slot, array.ptr(), ndarray.ptr()) != 0) {
    throw py::error_already_set();
  }
  return array;
}

void run_kernel(int threads, double entries, FunctionRef<void()> kernel) {
  ++kernels_run;
  const StandardArithmetic arithmetic;
  if (entries < kEntriesWorthReleasing) {
    const CallScope scope(1, nullptr);
    return kernel();
  }
  const bool handles_signals = PyThread_get_thread_ident() == package.main_thread;
  const CallScope scope(threads, handles_signals ? raise_pending_signal : nullptr);
  PyThreadState* const state = released = PyEval_SaveThread();
  std::exception_ptr failure;
  try {
    kernel();
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  retake_gil(state);
  if (failure) std::rethrow_exception(failure);
}

Index call_count() { return kernels_run; }

}  // namespace lanewise::python
