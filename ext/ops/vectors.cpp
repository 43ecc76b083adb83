// Products of vectors, and the trace.
#include "core/tuning/reductions.hpp"
#include "ops/ops.hpp"
#include "stack/batches.hpp"

namespace lanewise::ops {
namespace {

// xᵢyⱼ − yᵢxⱼ with both products rounded alike, so that x × x is exactly zero.
template <class T>
LW_INLINE T cofactor(T xi, T yj, T yi, T xj) {
  return fma(xi, yj, T(0)) - fma(yi, xj, T(0));
}

template <class T>
void cross_products(const Place& place) {
  const Vectors<T> x = vectors_at<T>(place, 0), y = vectors_at<T>(place, 1);
  const Index x_stride = x.first.row_stride, y_stride = y.first.row_stride;
  const Index z_step = place.step<T>(2);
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

void vecdot(const Call& call) {
  with_scalar(call.dtype, [&]<class T>(T) {
    for_each_batch<T, T>(call, 2, [](const Place& place, T* dots) {
      reduce(Term::kProduct, vectors_at<T>(place, 0), vectors_at<T>(place, 1), place.count, dots);
    });
  });
}

void sum(const Call& call) {
  with_scalar(call.dtype, [&]<class T>(T) {
    for_each_batch<T, T>(call, 1, [](const Place& place, T* sums) {
      reduce<T>(Term::kEntry, vectors_at<T>(place, 0), {}, place.count, sums);
    });
  });
}

void outer(const Call& call) {
  with_scalar(call.dtype, [&]<class T>(T) {
    const auto operand = [&](int k) { return view_of<T>(call.operands[k], call.operands[k].data); };
    const View<T> x = operand(0), z = operand(2);
    Workspace workspace;
    T* const y = workspace.take<T>(z.cols);
    copy<T>(operand(1), as_column(y, z.cols));
    for_columns(z.t(), [=](Index i, T* row) {
      const T weight = x(i, 0);
      for_chunks<T>(z.cols, [&](Index j, auto extent) LW_INLINE_LAMBDA {
        store(row + j, load(y + j, extent) * weight, extent);
      });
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
