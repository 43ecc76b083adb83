// Arguments that are ready go straight to the kernel; lanewise.linalg._product_arguments converts
// or refuses the rest.
#include "python/products.hpp"

#include <optional>
#include <string_view>

#include "ops/matmul.hpp"
#include "python/invocation.hpp"
#include "python/result_memory.hpp"

namespace lanewise::python {
namespace {

constexpr Function kMatmul{"matmul", 2, 2, nullptr, nullptr};
constexpr Function kGemm{"gemm", 2, 2, nullptr, nullptr, {"a", "b"}};

py::handle rare_paths;  // the module; set once, at import, and never released

py::object descriptor(py::handle array) {
  return py::reinterpret_borrow<py::object>(
      reinterpret_cast<PyObject*>(PyArray_DESCR(as_array(array))));
}

std::optional<Format> format_of(py::handle dtype) {
  auto* const descr = reinterpret_cast<PyArray_Descr*>(dtype.ptr());
  const int type = descr->type_num;
  // clang-format off
  switch (type) {
    case NPY_FLOAT: return Format::kFloat32;
    case NPY_DOUBLE: return Format::kFloat64;
    case NPY_CFLOAT: return Format::kComplex64;
    case NPY_CDOUBLE: return Format::kComplex128;
    case NPY_HALF: return Format::kFloat16;
    case NPY_BOOL: return Format::kBool;
  }
  // clang-format on
  if (PyTypeNum_ISINTEGER(type)) {
    const Format smallest = PyTypeNum_ISSIGNED(type) ? Format::kInt8 : Format::kUInt8;
    return Format(int(smallest) + __builtin_ctzll(PyDataType_ELSIZE(descr)));
  }
  if (std::string_view(descr->typeobj->tp_name).ends_with("bfloat16")) return Format::kBFloat16;
  return {};
}

// The format of an ndarray that kernels can read where it is.
std::optional<Format> ready_format(py::handle x) {
  if (!PyArray_CheckExact(x.ptr()) || !is_addressable(as_array(x))) return {};
  return format_of(descriptor(x));
}

// Whether two ndarrays lie in separate ranges of memory.
bool lie_apart(py::handle x, py::handle y) {
  const auto bounds = [](PyArrayObject* array) {
    std::pair range{PyArray_BYTES(array), PyArray_BYTES(array) + PyArray_ITEMSIZE(array)};
    for (int i = 0; i < PyArray_NDIM(array); ++i) {
      const npy_intp reach = (PyArray_DIM(array, i) - 1) * PyArray_STRIDE(array, i);
      (reach < 0 ? range.first : range.second) += reach;
    }
    return range;
  };
  const auto p = bounds(as_array(x)), q = bounds(as_array(y));
  return p.second <= q.first || q.second <= p.first;
}

class ProductCall {
 public:
  ops::ProductOptions options;

  ProductCall(const Function& function, py::handle a, py::handle b, py::handle panels,
              py::handle out_dtype = Py_None, bool requantises = false)
      : function_(function), a_(unwrap(a, as_array_)), b_(unwrap(b, as_array_)) {
    const py::object given_b = b_;
    const auto first = ready_format(a_), second = ready_format(b_);
    const bool plain = out_dtype.is_none() && !requantises;
    if (first && first == second && plain) {
      dtype_ = descriptor(a_);
      options.a = options.b = options.c = *first;
    } else {
      const char* const* names = function.names;
      if (!first) a_ = rare_paths.attr("as_numbers")(function.name, names[0], a_);
      if (!second) b_ = rare_paths.attr("as_numbers")(function.name, names[1], b_);
      const py::tuple dtypes =
          rare_paths.attr("product_dtypes")(descriptor(a_), descriptor(b_), out_dtype, requantises);
      options.a = *format_of(dtypes[0]), options.b = *format_of(dtypes[1]);
      options.c = *format_of(dtype_ = dtypes[2]);
      if (first != options.a) a_ = rare_paths.attr("addressable")(a_, dtypes[0]);
      if (second != options.b) b_ = rare_paths.attr("addressable")(b_, dtypes[1]);
    }
    result_dtype_ = dtype_;
    const bool single = options.c == Format::kFloat32 || options.c == Format::kComplex64;
    if (single && current_settings().in_double) {
      const py::tuple wide = rare_paths.attr("in_double")(a_, b_, dtype_);
      a_ = wide[0], b_ = wide[1], dtype_ = wide[2];
      options.a = options.b = options.c = *format_of(dtype_);
    }
    if (!panels.is_none() && b_.is(given_b)) options.panels = PyArray_DATA(as_array(panels));
  }

  ops::Number coefficient(const char* name, py::handle x) const {
    if (is_integer(options.c) && PyLong_CheckExact(x.ptr())) {
      return {0, 0, PyLong_AsUnsignedLongLongMask(x.ptr())};
    }
    const bool real = PyFloat_CheckExact(x.ptr()) || PyLong_CheckExact(x.ptr());
    if (is_integer(options.c) ||
        !(real || (is_complex(options.c) && PyComplex_CheckExact(x.ptr())))) {
      return coefficient(name, rare_paths.attr("as_coefficient")(name, x, dtype_));
    }
    const Py_complex value = PyComplex_AsCComplex(x.ptr());
    if (PyErr_Occurred()) throw py::error_already_set();
    return {value.real, value.imag, 0};
  }

  void take_terms(py::handle bias, py::handle scale) {
    scale_ = py::reinterpret_borrow<py::object>(scale);
    bias_ = unwrap(bias, as_array_);
    if (!bias_.is_none() && ready_format(bias_) != sum_format(options.c)) {
      bias_ = rare_paths.attr("as_bias")(bias_, dtype_);
    }
  }

  const py::object& dtype() const { return dtype_; }

  py::object run(py::handle out) {
    Invocation invocation(function_, a_, b_);
    const bool row = invocation.ndim(0) < 2, column = invocation.ndim(1) < 2;
    const auto [m, k] = row ? Invocation::Shape{1, invocation.vector(0)} : invocation.matrix(0);
    const auto [depth, n] =
        column ? Invocation::Shape{invocation.vector(1), 1} : invocation.matrix(1);
    if (k != depth) {
      invocation.refuse(std::string("as many columns in ") + function_.names[0] + " as rows in " +
                        function_.names[1]);
    }
    if (row) invocation.as_row(0);
    options.bias = broadcast("bias", bias_, {m, n}, row, column);
    options.scale = broadcast("scale", scale_, {m, n}, row, column);

    const Index sides[] = {m, n};
    const std::span<const Index> core(sides + row, sides + 2 - column);
    const std::span<const npy_intp> shape = invocation.result_shape(core);
    const int type = reinterpret_cast<PyArray_Descr*>(dtype_.ptr())->type_num;
    py::object target = out.is_none() ? invocation.allocate(shape, type) : checked(out, shape);
    const bool in_place = out.is_none() || (!rounds() && is_addressable(as_array(target)));
    const py::object c = in_place ? target : target.attr("astype")(dtype_, "C");
    const int operand = invocation.output(c, int(core.size()));
    if (row) invocation.as_row(operand);
    invocation.run([&](Call& call) { ops::product(call, options); });
    if (!in_place && PyArray_CopyInto(as_array(target), as_array(c)) < 0)
      throw py::error_already_set();
    if (out.is_none() && rounds()) target = target.attr("astype")(result_dtype_);
    return out.is_none() ? deliver(std::move(target), as_array_)
                         : py::reinterpret_borrow<py::object>(out);
  }

 private:
  // Whether the product is computed in double precision, for a result in single.
  bool rounds() const { return !result_dtype_.is(dtype_); }

  // `x` against one matrix of the result, which lacks the axis of a `row` or `column` operand.
  static Operand broadcast(const char* name, py::handle x, Invocation::Shape shape, bool row,
                           bool column) {
    if (x.is_none()) return {};
    PyArrayObject* const array = as_array(x);
    Operand spread{PyArray_BYTES(array), shape.rows, shape.cols, 0, 0};
    int axis = PyArray_NDIM(array);
    bool fits = true;
    const auto match = [&](Index length, Index& stride) {
      if (--axis < 0 || PyArray_DIM(array, axis) == 1) return;
      fits = fits && PyArray_DIM(array, axis) == length;
      stride = PyArray_STRIDE(array, axis) / PyArray_ITEMSIZE(array);
    };
    if (!column) match(shape.cols, spread.col_stride);
    if (!row) match(shape.rows, spread.row_stride);
    if (!fits || axis > 0) {
      rare_paths.attr("refuse_terms")(name, x, row ? py::object(py::none()) : py::int_(shape.rows),
                                      column ? py::object(py::none()) : py::int_(shape.cols));
    }
    return spread;
  }

  // The ndarray of `out`, if it can take the result.
  py::object checked(py::handle out, std::span<const npy_intp> shape) const {
    bool was_array;
    const py::object x = unwrap(out, was_array);
    PyArrayObject* const array = as_array(x);
    const auto apart = [&](py::handle input) { return input.is_none() || lie_apart(x, input); };
    if (!rounds() && ready_format(x) == options.c && PyArray_ISCARRAY(array) &&
        std::ranges::equal(shape, std::span(PyArray_DIMS(array), PyArray_NDIM(array))) &&
        apart(a_) && apart(b_) && apart(bias_) && apart(scale_)) {
      return x;
    }
    const py::object expected = owned(PyArray_IntTupleFromIntp(int(shape.size()), shape.data()));
    return rare_paths.attr("as_out")(function_.name, x, expected, result_dtype_, a_, b_, bias_,
                                     scale_);
  }

  const Function& function_;
  bool as_array_ = false;
  py::object a_, b_, dtype_, result_dtype_, bias_ = py::none(), scale_ = py::none();
};

py::object matmul(py::handle a, py::handle b, py::handle panels, py::handle out) {
  return now_or_lazily([&] { return ProductCall(kMatmul, a, b, panels).run(out); }, kMatmul.name, a,
                       b, out);
}

// `scale` is None or a contiguous float64 ndarray, and `slope` is None without an activation.
py::object gemm(py::handle a, py::handle b, py::handle panels, py::handle out, py::handle alpha,
                py::handle beta, py::handle bias, py::handle slope, py::handle out_dtype,
                py::handle scale, int zero_point) {
  ProductCall call(kGemm, a, b, panels, out_dtype, !scale.is_none());
  ops::ProductOptions& options = call.options;
  options.alpha = call.coefficient("alpha", alpha);
  options.beta = call.coefficient("beta", beta);
  options.activates = !slope.is_none();
  options.slope = options.activates ? slope.cast<double>() : 0;
  options.zero_point = zero_point;
  const bool reads_out = options.beta.re != 0 || options.beta.im != 0 || options.beta.integer != 0;
  if (reads_out && out.is_none())
    throw py::value_error("gemm: beta multiplies out, but out is None");
  if (is_integer(options.c) || is_complex(options.c)) {
    const bool scaled = reads_out || options.alpha.integer != 1 || !bias.is_none();
    rare_paths.attr("check_epilogue")(call.dtype(), scaled, slope, !scale.is_none());
  }
  call.take_terms(bias, scale);
  return call.run(out);
}

// The panels of a matrix that is ready, as bytes that start a cache line; or None.
py::object pack(py::handle b) {
  constexpr Index kLine = 64;
  PyArrayObject* const array = as_array(b);
  const auto stride = [&](int i) { return PyArray_STRIDE(array, i) / PyArray_ITEMSIZE(array); };
  const Grid grid{
      PyArray_BYTES(array),   PyArray_DIM(array, 0), PyArray_DIM(array, 1), stride(0), stride(1),
      ready_format(b).value()};
  const Index bytes = ops::packed_bytes(grid);
  if (bytes == 0) return py::none();
  const npy_intp length = bytes + kLine;
  const py::object room = owned(new_result(1, &length, NPY_UINT8));
  char* const start = PyArray_BYTES(as_array(room));
  const Index skipped = -reinterpret_cast<std::uintptr_t>(start) % kLine;
  run_kernel(current_settings().threads, bytes, [&] { ops::pack(grid, start + skipped); });
  return owned(PySequence_GetSlice(room.ptr(), skipped, skipped + bytes));
}

}  // namespace

void define_products(py::module_& module) {
  module.def("matmul", matmul);
  module.def("gemm", gemm);
  module.def("pack", pack);
  module.def("connect_products", [](py::object helpers) { rare_paths = helpers.release(); });
}

}  // namespace lanewise::python
