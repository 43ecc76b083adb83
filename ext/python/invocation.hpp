// One call from Python: checks the arguments, broadcasts their stacks, allocates the results and
// describes it all to a kernel.
#pragma once

#include <initializer_list>
#include <span>
#include <string>

#include "python/package.hpp"
#include "stack/call.hpp"

namespace lanewise::python {

class Invocation;

struct Function {
  const char* name;
  int arguments;  // arrays passed; the first `promoted` of them decide the dtype
  int promoted;
  void (*describe)(Invocation&);  // declares each input, then each output
  void (*kernel)(const Call&);
  const char* names[2] = {"x1", "x2"};  // of two promoted arguments, for messages

  // As the user spelled it.
  const char* public_name() const {
    constexpr std::string_view kPair = "generalized_";
    return std::string_view(name).starts_with(kPair) ? name + kPair.size() : name;
  }
};

// Whether kernels can read it where it is.
bool is_addressable(PyArrayObject* array);

// The dtype of a result, given the inputs' common one.
enum class Kind { kSame, kReal, kComplex, kInteger };
// What a result is when the first input has no entries.
enum class Empty { kZero, kIdentity };

class Invocation {
 public:
  struct Shape {
    Index rows, cols;
  };

  // Runs the kernel.
  Invocation(const Function& function, const py::handle* arguments, int variant);

  // ---- for Function::describe

  int variant() const { return call_.variant; }
  const char* name(int input) const { return function_.names[input]; }
  int ndim(int input) const { return PyArray_NDIM(as_array(arrays_[input])); }

  Shape matrix(int input);
  Index square(int input);
  Index vector(int input);  // as one column
  void as_diagonal(int input, Index offset);
  void optional_real_number(int input);
  void output(Kind kind, std::initializer_list<Index> shape, Empty empty = Empty::kZero);

  // Raises ValueError, with the inputs' shapes.
  [[noreturn]] void refuse(const std::string& expectation) const;

  // ---- for a caller that picks the types, the result and the kernel itself

  // The two ndarrays are addressable. Nothing is run yet.
  Invocation(const Function& function, py::object first, py::object second);
  // The stack's axes, then `core`.
  std::span<const npy_intp> result_shape(std::span<const Index> core);
  py::object allocate(std::span<const npy_intp> shape, int numpy_type) const;
  // Returns the operand's number.
  int output(py::object array, int core_axes);
  void as_row(int operand);
  // Does nothing if the results have no entries.
  void run(FunctionRef<void(Call&)> kernel);

  // ---- afterwards

  // The one result or a tuple of them, with failures mended or raised.
  py::object results();
  // The ndarrays just as the kernel left them, and each matrix's Cause.
  py::tuple attempt() const;

 private:
  void take_arguments(const py::handle* arguments);
  void declare(int operand, int core_axes);
  void broadcast();
  void describe_axes();
  void fill_empty(int operand, Empty empty);
  py::tuple range(int first, int last) const;
  py::object causes() const;

  const Function& function_;
  Settings settings_ = current_settings();
  py::object arrays_[kMaxOperands];
  int core_axes_[kMaxOperands];
  int type_;
  bool as_array_ = false, rounds_to_single_ = false;
  int stack_axes_ = -1;
  npy_intp shape_[kMaxAxes + 2];
  Failures failures_;
  Call call_;
};

}  // namespace lanewise::python
