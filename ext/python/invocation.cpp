#include "python/invocation.hpp"

#include <cstring>

#include "python/result_memory.hpp"

namespace lanewise::python {
namespace {

// In the order of DType: bit 0 is double precision and bit 1 is complex.
constexpr int kTypes[] = {NPY_FLOAT, NPY_DOUBLE, NPY_CFLOAT, NPY_CDOUBLE};
constexpr int kDouble = 1, kComplex = 2;

int type_of(py::handle array) {
  for (int type = 0; type < 4; ++type) {
    if (PyArray_TYPE(as_array(array)) == kTypes[type]) return type;
  }
  return -1;
}

py::object converted(py::handle array, int type, int flags = 0) {
  return owned(PyArray_FromAny(array.ptr(), PyArray_DescrFromType(kTypes[type]), 0, 0,
                               NPY_ARRAY_FORCECAST | NPY_ARRAY_ALIGNED | flags, nullptr));
}

}  // namespace

bool is_addressable(PyArrayObject* array) {
  npy_intp strides = 0;
  for (int i = 0; i < PyArray_NDIM(array); ++i) strides |= PyArray_STRIDE(array, i);
  return PyArray_ISBEHAVED_RO(array) && strides % PyArray_ITEMSIZE(array) == 0;
}

Invocation::Invocation(const Function& function, const py::handle* arguments, int variant)
    : function_(function) {
  take_arguments(arguments);
  call_.dtype = DType(type_);
  call_.variant = variant;
  call_.whole_stack = settings_.whole_stack;
  call_.failures = &failures_;
  call_.operand_count = function.arguments;
  function.describe(*this);
  const Operand& first = call_.operands[0];
  if (first.rows > 0 && first.cols > 0) run([&](Call& call) { function.kernel(call); });
}

Invocation::Invocation(const Function& function, py::object first, py::object second)
    : function_(function), arrays_{std::move(first), std::move(second)} {
  call_.operand_count = function.arguments;
}

void Invocation::run(FunctionRef<void(Call&)> kernel) {
  double entries = 0;
  for (int k = function_.arguments; k < call_.operand_count; ++k) {
    entries += PyArray_SIZE(as_array(arrays_[k]));
  }
  if (entries == 0) return;
  describe_axes();
  for (int k = 0; k < function_.promoted; ++k) {
    entries += double(call_.count) * call_.operands[k].rows * call_.operands[k].cols;
  }
  run_kernel(settings_.threads, entries, [&] { kernel(call_); });
}

void Invocation::take_arguments(const py::handle* arguments) {
  for (int k = 0; k < function_.arguments; ++k) arrays_[k] = unwrap(arguments[k], as_array_);
  bool ready = true;
  for (int k = 0; k < function_.promoted; ++k) {
    ready = ready && PyArray_CheckExact(arrays_[k].ptr()) && type_of(arrays_[k]) >= 0 &&
            type_of(arrays_[k]) == type_of(arrays_[0]) && is_addressable(as_array(arrays_[k]));
  }
  if (!ready) {
    const py::tuple clean = package.as_floating(function_.name, *range(0, function_.promoted));
    for (int k = 0; k < function_.promoted; ++k) arrays_[k] = clean[k];
  }
  type_ = type_of(arrays_[0]);
  if (settings_.in_double && !(type_ & kDouble)) {
    rounds_to_single_ = true;
    type_ |= kDouble;
    for (int k = 0; k < function_.promoted; ++k) arrays_[k] = converted(arrays_[k], type_);
  }
}

void Invocation::declare(int operand, int core_axes) {
  PyArrayObject* const array = as_array(arrays_[operand]);
  const int first = PyArray_NDIM(array) - core_axes;
  const int shift = __builtin_ctzll(PyArray_ITEMSIZE(array));
  const auto length = [&](int i) { return i < core_axes ? PyArray_DIM(array, first + i) : 1; };
  const auto stride = [&](int i) {
    return length(i) > 1 ? PyArray_STRIDE(array, first + i) >> shift : 1;
  };
  core_axes_[operand] = core_axes;
  call_.operands[operand] = {PyArray_BYTES(array), length(0), length(1), stride(0), stride(1)};
}

Invocation::Shape Invocation::matrix(int input) {
  if (ndim(input) < 2) refuse("matrices, with at least two axes");
  declare(input, 2);
  return {call_.operands[input].rows, call_.operands[input].cols};
}

Index Invocation::square(int input) {
  const auto [rows, cols] = matrix(input);
  if (rows != cols) refuse("square matrices");
  return rows;
}

Index Invocation::vector(int input) {
  if (ndim(input) < 1) refuse("vectors, with at least one axis");
  declare(input, 1);
  return call_.operands[input].rows;
}

void Invocation::as_row(int operand) {
  Operand& o = call_.operands[operand];
  o = {o.data, o.cols, o.rows, o.col_stride, o.row_stride};
}

void Invocation::as_diagonal(int input, Index offset) {
  Operand& o = call_.operands[input];
  const Index i = min(max(-offset, 0), o.rows), j = min(max(offset, 0), o.cols);
  const Index start =
      (i * o.row_stride + j * o.col_stride) * PyArray_ITEMSIZE(as_array(arrays_[input]));
  o = {o.data + start, min(o.rows - i, o.cols - j), 1, o.row_stride + o.col_stride, 1};
}

void Invocation::optional_real_number(int input) {
  if (arrays_[input].is_none()) {
    call_.operands[input] = {};
    return;
  }
  arrays_[input] = converted(arrays_[input], type_ & kDouble);
  declare(input, 0);
}

void Invocation::broadcast() {
  stack_axes_ = 0;
  for (int k = 0; k < function_.arguments; ++k) {
    if (!arrays_[k].is_none()) stack_axes_ = std::max(stack_axes_, ndim(k) - core_axes_[k]);
  }
  std::fill_n(shape_, stack_axes_, 1);
  for (int k = 0; k < function_.arguments; ++k) {
    const int own = arrays_[k].is_none() ? 0 : ndim(k) - core_axes_[k];
    for (int i = 0; i < own; ++i) {
      const npy_intp length = PyArray_DIM(as_array(arrays_[k]), i);
      npy_intp& common = shape_[stack_axes_ - own + i];
      if (length != common && length != 1 && common != 1) refuse("stacks that broadcast together");
      if (length != 1) common = length;
    }
  }
}

std::span<const npy_intp> Invocation::result_shape(std::span<const Index> core) {
  if (stack_axes_ < 0) broadcast();
  std::ranges::copy(core, shape_ + stack_axes_);
  return {shape_, stack_axes_ + core.size()};
}

py::object Invocation::allocate(std::span<const npy_intp> shape, int numpy_type) const {
  PyObject* const array = new_result(int(shape.size()), shape.data(), numpy_type);
  if (!array && shape.size() <= kMaxAxes && PyErr_ExceptionMatches(PyExc_ValueError)) {
    PyErr_Format(PyExc_MemoryError, "%s: the result is too large to address",
                 function_.public_name());
  }
  return owned(array);
}

int Invocation::output(py::object array, int core_axes) {
  const int operand = call_.operand_count++;
  arrays_[operand] = std::move(array);
  declare(operand, core_axes);
  return operand;
}

void Invocation::output(Kind kind, std::initializer_list<Index> shape, Empty empty) {
  const int type = kind == Kind::kReal      ? type_ & kDouble
                   : kind == Kind::kComplex ? type_ | kComplex
                                            : type_;
  const int numpy_type = kind == Kind::kInteger ? NPY_INT64 : kTypes[type];
  const int operand = output(allocate(result_shape(shape), numpy_type), int(shape.size()));
  if (call_.operands[0].rows == 0 || call_.operands[0].cols == 0) fill_empty(operand, empty);
}

void Invocation::fill_empty(int operand, Empty empty) {
  PyArrayObject* const array = as_array(arrays_[operand]);
  std::memset(PyArray_DATA(array), 0, PyArray_NBYTES(array));
  if (empty == Empty::kZero) return;
  const Operand& o = call_.operands[operand];
  const py::int_ one = 1;
  for (Index start = 0; start < PyArray_SIZE(array); start += o.rows * o.cols) {
    for (Index i = 0; i < min(o.rows, o.cols); ++i) {
      PyArray_SETITEM(array, o.data + (start + i * (o.cols + 1)) * PyArray_ITEMSIZE(array),
                      one.ptr());
    }
  }
}

void Invocation::describe_axes() {
  call_.count = 1;
  call_.axis_count = 0;
  // Innermost first, so that an axis can merge into the one before it.
  for (int i = stack_axes_ - 1; i >= 0; --i) {
    if (shape_[i] == 1) continue;
    Axis axis{shape_[i], call_.count, {}};
    Axis* const inner = call_.axis_count ? &call_.axes[call_.axis_count - 1] : nullptr;
    bool merges = inner != nullptr;
    for (int k = 0; k < call_.operand_count; ++k) {
      if (arrays_[k].is_none()) continue;
      PyArrayObject* const array = as_array(arrays_[k]);
      const int own = i - stack_axes_ + ndim(k) - core_axes_[k];
      if (own >= 0 && PyArray_DIM(array, own) > 1) axis.strides[k] = PyArray_STRIDE(array, own);
      merges = merges && axis.strides[k] == inner->strides[k] * inner->length;
    }
    call_.count *= axis.length;
    if (merges) {
      inner->length *= axis.length;
    } else {
      call_.axes[call_.axis_count++] = axis;
    }
  }
  std::reverse(call_.axes, call_.axes + call_.axis_count);
}

void Invocation::refuse(const std::string& expectation) const {
  std::string message =
      std::string(function_.public_name()) + ": expected " + expectation + ", but ";
  for (int k = 0; k < function_.arguments && PyArray_Check(arrays_[k].ptr()); ++k) {
    const char* name = k >= function_.promoted   ? "the cutoff"
                       : function_.promoted == 1 ? "x"
                                                 : function_.names[k];
    message += std::string(k ? " and " : "") + name + " has shape " +
               std::string(py::str(arrays_[k].attr("shape")));
  }
  throw py::value_error(message);
}

py::tuple Invocation::range(int first, int last) const {
  py::tuple items(last - first);
  for (int k = first; k < last; ++k) items[k - first] = arrays_[k];
  return items;
}

py::object Invocation::causes() const {
  py::object array = owned(PyArray_ZEROS(stack_axes_, shape_, NPY_UINT8, 0));
  std::ranges::copy(failures_.causes(), static_cast<Cause*>(PyArray_DATA(as_array(array))));
  return array;
}

py::tuple Invocation::attempt() const {
  return py::make_tuple(range(function_.arguments, call_.operand_count), causes());
}

py::object Invocation::results() {
  const int first = function_.arguments, last = call_.operand_count;
  if (!failures_.causes().empty()) {
    package.resolve_failures(function_.name, range(0, first), call_.variant, *attempt());
  }
  for (int k = first; k < last; ++k) {
    if (rounds_to_single_ && type_of(arrays_[k]) >= 0) {
      arrays_[k] = converted(arrays_[k], type_of(arrays_[k]) & kComplex);
    }
    arrays_[k] = deliver(std::move(arrays_[k]), as_array_);
  }
  return last - first == 1 ? arrays_[first] : py::object(range(first, last));
}

}  // namespace lanewise::python
