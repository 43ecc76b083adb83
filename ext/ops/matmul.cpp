// Stacks of products: folded into one where an operand is shared, else in runs of small ones or one
// by one.
#include "ops/matmul.hpp"

#include <algorithm>
#include <utility>

#include "blas/epilogue.hpp"
#include "blas/narrow.hpp"
#include "blas/product.hpp"
#include "blas/words.hpp"
#include "core/tuning/products.hpp"
#include "stack/schedule.hpp"

namespace lanewise::ops {
namespace {

enum { kA, kB, kC };

// body(T()) for the type in which a result of this format is summed.
LW_INLINE void with_sum_type(Format result, auto body) {
  static_assert(int(Format::kFloat32) == int(DType::kFloat32) &&
                int(Format::kComplex128) == int(DType::kComplex128));
  const Format sum = sum_format(result);
  if (sum == Format::kInt32) return body(std::uint32_t());
  if (sum == Format::kInt64) return body(std::uint64_t());
  with_scalar(DType(sum), body);
}

template <class T>
T as(Number x) {
  if constexpr (kIsComplex<T>) {
    return {Base<T>(x.re), Base<T>(x.im)};
  } else {
    return std::is_integral_v<T> ? T(x.integer) : T(x.re);
  }
}

// Where B is the same along an axis of the stack, that axis joins the rows of A and C, if strides
// can express it. Likewise where A is the same, with the columns of B and C.
void fold_shared_axes(Call& call, const ProductOptions& options) {
  const auto fold = [&](const Axis& axis, int varying, Format format, Index Operand::* length,
                        Index Operand::* stride) {
    Operand &x = call.operands[varying], &c = call.operands[kC];
    const Index x_step = axis.strides[varying] / size_of(format);
    const Index c_step = axis.strides[kC] / size_of(options.c), count = c.*length;
    if (axis.strides[kA + kB - varying] != 0) return false;
    if (options.bias.*stride != 0 || options.scale.*stride != 0) return false;
    if (count == 1) x.*stride = x_step, c.*stride = c_step;
    if (x_step != count * x.*stride || c_step != count * c.*stride) return false;
    x.*length = c.*length = count * axis.length;
    return true;
  };
  for (int i = call.axis_count - 1; i >= 0; --i) {
    if (fold(call.axes[i], kA, options.a, &Operand::rows, &Operand::row_stride) ||
        (!options.panels &&
         fold(call.axes[i], kB, options.b, &Operand::cols, &Operand::col_stride))) {
      std::copy(call.axes + i + 1, call.axes + call.axis_count--, call.axes + i);
    }
  }
}

// Where B is shared and memory runs along the stack rather than within A, that axis changes roles
// with the rows of A and C, if it is the longer. Narrow formats are not gathered, so for them it is
// enough that it fills a register.
void turn_stack_into_rows(Call& call, const ProductOptions& options) {
  Operand &a = call.operands[kA], &c = call.operands[kC];
  if (options.bias.row_stride != 0 || options.scale.row_stride != 0) return;
  for (Axis* axis = call.axes; axis < call.axes + call.axis_count; ++axis) {
    const Index a_size = size_of(options.a), c_size = size_of(options.c);
    const Index least = is_narrow(options.a) ? min(a.rows, kChunk<Word>) : a.rows;
    if (axis->strides[kB] != 0 || axis->strides[kA] != a_size || axis->length <= least) continue;
    a.row_stride = std::exchange(axis->strides[kA], a.row_stride * a_size) / a_size;
    c.row_stride = std::exchange(axis->strides[kC], c.row_stride * c_size) / c_size;
    a.rows = c.rows = std::exchange(axis->length, a.rows);
    return;
  }
}

template <class T>
class Stack {
 public:
  Stack(const Call& call, const ProductOptions& options)
      : call_(call),
        options_(options),
        alpha_(as<T>(options.alpha)),
        beta_(as<T>(options.beta)),
        epilogue_{.activates = options.activates && !options.scale.data && !is_unsigned(options.c),
                  .slope = Base<T>(options.slope)} {
    if (options.bias.data) epilogue_.bias = view_of<const T>(options.bias, options.bias.data);
  }

  void multiply_all() const {
    const Operand& c = call_.operands[kC];
    const Index m = c.rows, n = c.cols, k = is_zero(alpha_) ? 0 : call_.operands[kA].cols;
    const double bytes = (double(m + n) * k + double(m) * n) * sizeof(T);
    const bool small = tuning::is_small_product<T>(m, n, k) && (c.col_stride == 1 || n == 1);
    const double flops = kFlops<T> * m * n * k + bytes * tuning::kFlopsPerByte;
    Index size = small ? max(Index(tuning::kRunBytes / bytes), 1) : 1;
    if (gathers_a_ || gathers_b_) {
      const Index share = ceil_div(longest_axis(call_).length, available_threads());
      const Index most = max(Index(tuning::kGatheredBytes / bytes), 1);
      size = round_up(size, min(min(kCacheLine / sizeof(T), share), most));
    }
    for_each_place(call_, int(size), flops, [&](const Place& place) {
      const Index* const steps = place.axis->strides;
      const auto entries = [](Index bytes, Format format) {
        return bytes >> __builtin_ctzll(size_of(format));
      };
      const Run run{place.count, entries(steps[kA], options_.a), entries(steps[kB], options_.b),
                    entries(steps[kC], options_.c)};
      if constexpr (std::is_same_v<T, float> || std::is_same_v<T, Word>) {
        if (is_narrow(options_.a)) return multiply_narrow_run(place, run, small);
      }
      multiply_run(place, run, small);
    });
  }

 private:
  // Whether memory runs along the stack, rather than within an operand's matrices.
  bool is_interleaved(int operand) const {
    const Operand& x = call_.operands[operand];
    if (call_.axis_count == 0 || double(x.rows) * x.cols * sizeof(T) > tuning::kGatheredBytes)
      return false;
    const Index step = distance(longest_axis(call_).strides[operand]) / Index(sizeof(T));
    return step != 0 && x.rows * x.cols > 1 && !is_narrow(options_.a) &&
           (x.rows == 1 || step < distance(x.row_stride)) &&
           (x.cols == 1 || step < distance(x.col_stride));
  }

  // A copy whose memory runs along the rows or down the columns, as the operand's does.
  static Conjugable<T> gathered(const Conjugable<T>& x, Index count, Index& step, Workspace& room) {
    return x.runs_along_rows() ? dense_copies(x, count, step, room)
                               : dense_copies(x.t(), count, step, room).t();
  }

  void multiply_run(const Place& place, Run run, bool small) const {
    const auto view = [&](int k) { return view_of<T>(call_.operands[k], place.data[k]); };
    Product<T> p{alpha_, view(kA), view(kB), beta_, view(kC)};
    Workspace workspace;
    if (gathers_a_) p.a = gathered(p.a, run.count, run.a, workspace);
    if (gathers_b_) p.b = dense_copies(p.b, run.count, run.b, workspace);
    if (!small) {
      const Extras<T> extras{static_cast<const T*>(options_.panels),
                             epilogue_.is_idle() ? nullptr : &epilogue_};
      for (Index s = 0; s < run.count; ++s) multiply(p.along(run, s), extras);
      return;
    }
    multiply_small(p, run);
    if (epilogue_.is_idle()) return;
    for (Index s = 0; s < run.count; ++s) epilogue_(p.along(run, s).c);
  }

  void multiply_narrow_run(const Place& place, const Run& run, bool small) const {
    const auto grid = [&](int k, Format format) {
      const Operand& o = call_.operands[k];
      return Grid{place.data[k], o.rows, o.cols, o.row_stride, o.col_stride, format};
    };
    Grid a = grid(kA, options_.a), b = grid(kB, options_.b), c = grid(kC, options_.c);
    const Word* panels = static_cast<const Word*>(options_.panels);
    if (is_zero(alpha_)) a.cols = b.rows = 0, panels = nullptr;
    if (!small) {
      return multiply_narrow<T>(a, b, panels, [&](Index i, Index j, const View<T>& sums) {
        store(i, j, sums, c.block(i, j, sums.rows, sums.cols));
      });
    }
    Workspace workspace;
    const View<T> sums = multiply_small_narrow<T>(a, b, run, workspace);
    const Index size = c.rows * c.cols;
    if (run.c == size && (c.rows == 1 || c.row_stride == c.cols) && !options_.bias.data &&
        !options_.scale.data) {
      const Index total = run.count * size;
      return store(0, 0, {sums.data, 1, total, total, 1}, {c.data, 1, total, total, 1, c.format});
    }
    for (Index s = 0; s < run.count; ++s, c.data += place.axis->strides[kC]) {
      store(0, 0, sums.row_range(s * c.rows, c.rows), c);
    }
  }

  // Turns sums of AB into the block of C whose corner is (i, j).
  void store(Index i, Index j, const View<T>& sums, const Grid& c) const {
    for (Index r = 0; r < sums.rows && alpha_ != 1; ++r) scale(sums.cols, alpha_, sums.at(r, 0));
    if (beta_ != 0) {
      Workspace workspace;
      const View<T> old = row_major<T>(workspace, c.rows, c.cols);
      widen(c, old);
      for (Index r = 0; r < c.rows; ++r) axpy(c.cols, beta_, old.at(r, 0), sums.at(r, 0));
    }
    if (!epilogue_.is_idle()) epilogue_.from(i, j)(sums);
    if constexpr (std::is_same_v<T, Word>) {
      if (const Operand& scales = options_.scale; scales.data) {
        return requantise(sums,
                          {view_of<const double>(scales, scales.data).from(i, j),
                           options_.activates ? options_.slope : 1, options_.zero_point},
                          c);
      }
    }
    narrow(sums, c);
  }

  const Call& call_;
  const ProductOptions& options_;
  const bool gathers_a_ = is_interleaved(kA), gathers_b_ = is_interleaved(kB);
  const T alpha_, beta_;
  Epilogue<T> epilogue_;
};

}  // namespace

void product(Call& call, const ProductOptions& options) {
  fold_shared_axes(call, options);
  turn_stack_into_rows(call, options);
  with_sum_type(options.c, [&]<class T>(T) { Stack<T>(call, options).multiply_all(); });
}

Index packed_bytes(const Grid& b) {
  if (is_narrow(b.format)) {
    return b.rows <= tuning::kMostWordDepth && fits_words(b) ? word_panels_size(b) * sizeof(Word)
                                                             : 0;
  }
  return b.rows * round_up(b.cols * size_of(b.format), tuning::kTileChunks * native::kBytes);
}

void pack(const Grid& b, void* room) {
  if (is_narrow(b.format)) return pack_word_panels(b, static_cast<Word*>(room));
  with_sum_type(b.format,
                [&]<class T>(T) { pack_panels<T>(view_of<T>(b, b.data), static_cast<T*>(room)); });
}

}  // namespace lanewise::ops
