// Norms, and dot and cross products. All but small matrices' row and column sums read the caller's
// arrays where they are.
#include "core/tuning/reductions.hpp"
#include "ops/entrywise_norm.hpp"
#include "stack/schedule.hpp"

namespace lanewise::ops {
namespace {

// Entries from one member of the stack to the next, along the place's axis.
template <class T>
Index step_of(const Place& place, int operand) {
  return place.axis->strides[operand] / Index(sizeof(T));
}

template <class T>
Vectors<T> vectors_at(const Place& place, int operand) {
  const Operand& o = place.call->operands[operand];
  return {
      {reinterpret_cast<const T*>(place.data[operand]), o.rows, o.cols, o.row_stride, o.col_stride},
      step_of<T>(place, operand)};
}

// A batch lies along the stack axis that is contiguous, if there is enough of it.
template <class T>
const Axis& batch_axis(const Call& call, Index length) {
  for (int i = 0; i < call.axis_count; ++i) {
    const Axis& axis = call.axes[i];
    if (axis.strides[0] == sizeof(T) && axis.length * length >= tuning::kEntriesWorthABatch) {
      return axis;
    }
  }
  return longest_axis(call);
}

// compute(place, totals) gives a T for each vector of a batch. The last operand gets its leading
// Result, which is all of it or its real part.
template <class T, class Result>
void for_each_batch(const Call& call, int inputs, FunctionRef<void(const Place&, T*)> compute) {
  const int output = call.operand_count - 1;
  const Index length = call.operands[0].rows * call.operands[0].cols;
  const Axis& along = batch_axis<T>(call, length);
  const Place origin{&call, &along, {call.operands[0].data, call.operands[1].data}, 0, 1};
  const Index size = min(
      along.length,
      batch_size(vectors_at<T>(origin, 0), inputs > 1 ? vectors_at<T>(origin, 1) : Vectors<T>{}));
  double flops = (double(length) * inputs + 4) * sizeof(T) * tuning::kFlopsPerByte;
  // A few batches of long vectors go one at a time, each on all the threads.
  const bool long_vectors = length > 16 * tuning::kLeafTerms * (size > 1 ? 1 : kChunk<T>);
  if (long_vectors && call.count < 2 * size * team_for(flops * call.count)) flops = 0;
  for_each_place(call, along, int(size), flops, [&](const Place& place) {
    Workspace workspace;
    T* const totals = workspace.take<T>(round_up(place.count, kChunk<T>));
    compute(place, totals);
    copy_on_this_thread<Result>(
        {reinterpret_cast<Result*>(totals), place.count, 1, sizeof(T) / sizeof(Result), 0},
        {reinterpret_cast<Result*>(place.data[output]), place.count, 1,
         step_of<Result>(place, output), 0});
  });
}

// `order` is a real number of the call's precision, or null for 2.
void norms_of_vectors(const Call& call, const char* order) {
  with_scalar(call.dtype, [&]<class T>(T) {
    const Real<T> p = order ? *reinterpret_cast<const Real<T>*>(order) : 2;
    for_each_batch<T, Real<T>>(call, 1, [&](const Place& place, T* norms) {
      vector_norms(vectors_at<T>(place, 0), place.count, p, norms);
    });
  });
}

// xᵢyⱼ − yᵢxⱼ with both products rounded alike, so that x × x is exactly zero.
template <class T>
LW_INLINE T cofactor(T xi, T yj, T yi, T xj) {
  return fma(xi, yj, T(0)) - fma(yi, xj, T(0));
}

template <class T>
void cross_products(const Place& place) {
  const Vectors<T> x = vectors_at<T>(place, 0), y = vectors_at<T>(place, 1);
  const Index x_stride = x.first.row_stride, y_stride = y.first.row_stride;
  const Index z_step = step_of<T>(place, 2);
  const T *p = x.first.data, *q = y.first.data;
  T* z = reinterpret_cast<T*>(place.data[2]);
  for (int left = place.count; left > 0; --left, p += x.step, q += y.step, z += z_step) {
    const T x0 = p[0], x1 = p[x_stride], x2 = p[2 * x_stride];
    const T y0 = q[0], y1 = q[y_stride], y2 = q[2 * y_stride];
    z[0] = cofactor(x1, y2, y1, x2);
    z[1] = cofactor(x2, y0, y2, x0);
    z[2] = cofactor(x0, y1, y0, x1);
  }
}

}  // namespace

void vector_norm(const Call& call) { norms_of_vectors(call, call.operands[1].data); }

void matrix_norm(const Call& call) {
  const Norm kind = Norm(call.variant);
  if (needs_singular_values(call)) return spectral_norm(call);
  if (kind == Norm::kFrobenius) return norms_of_vectors(call, nullptr);
  for_each_group(call, tuning::kNormLanes, 0, [&]<class E>(Group<E>& group) {
    if constexpr (ScalarElement<E>) {
      group.store_number(1, entrywise_norm(kind, group.original(0)));
    } else {
      group.store_number(1, entrywise_norm(kind, group.load(0)));
    }
  });
}

void vecdot(const Call& call) {
  with_scalar(call.dtype, [&]<class T>(T) {
    for_each_batch<T, T>(call, 2, [](const Place& place, T* dots) {
      reduce(Term::kProduct, vectors_at<T>(place, 0), vectors_at<T>(place, 1), place.count, dots);
    });
  });
}

void cross(const Call& call) {
  with_scalar(call.dtype, [&]<class T>(T) {
    for_each_place(call, tuning::kCrossProducts, 9 * sizeof(T) * tuning::kFlopsPerByte,
                   [](const Place& place) { cross_products<T>(place); });
  });
}

}  // namespace lanewise::ops
