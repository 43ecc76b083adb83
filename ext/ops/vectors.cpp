// Products of vectors, and the trace.
#include "blas/product.hpp"
#include "core/tuning/reductions.hpp"
#include "ops/ops.hpp"
#include "stack/batches.hpp"

namespace lanewise::ops {
namespace {

// x·y, rounded in the same way as y·x so that x × x is exactly zero.
template <class T>
LW_INLINE Vec<Base<T>> rounded_product(Chunk<T> x, Chunk<T> y) {
  using V = Vec<Base<T>>;
  if constexpr (kIsComplex<T>) {
    const Pairs<Base<T>> alike{fma(x.v, y.v, V(0))}, unlike{fma(x.v, y.swapped(), V(0))};
    const Truth<V> is_real = Chunk<T>::alternating(1, 0) == V(1);
    return select(is_real, alike.v - alike.swapped(), unlike.v + unlike.swapped());
  } else {
    return fma(x, y, V(0));
  }
}

// The components become columns, so that a register holds the same one of several vectors.
template <class T>
void cross_products(const Place& place) {
  Workspace workspace;
  const auto vectors = [&](int operand) {
    const View<T> first = view_of<T>(place.call->operands[operand], place.data[operand]);
    return View<T>{first.data, place.count, 3, place.step<T>(operand), first.row_stride};
  };
  const auto in_columns = [&](const View<T>& given) {
    if (given.has_contiguous_cols()) return given;
    const View<T> copy = column_major<T>(workspace, place.count, 3);
    copy_on_this_thread<T>(given, copy);
    return copy;
  };
  const View<T> x = in_columns(vectors(0)), y = in_columns(vectors(1));
  const View<T> z = column_major<T>(workspace, place.count, 3);
  for_chunks<T>(place.count, [&](Index v, auto extent) LW_INLINE_LAMBDA {
    LW_UNROLL for (int k = 0; k < 3; ++k) {
      const auto term = [&](int i, int j) LW_INLINE_LAMBDA {
        return rounded_product<T>(load(x.at(0, i % 3) + v, extent),
                                  load(y.at(0, j % 3) + v, extent));
      };
      store(z.at(0, k) + v, Chunk<T>{term(k + 1, k + 2) - term(k + 2, k + 1)}, extent);
    }
  });
  copy_on_this_thread<T>(z, vectors(2));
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
    if (z.cols < kChunk<T>) return multiply<T>(1, x, operand(1).t(), 0, z);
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
    for_each_place(call, tuning::kCrossBytes / sizeof(T), 9 * sizeof(T) * tuning::kFlopsPerByte,
                   [](const Place& place) { cross_products<T>(place); });
  });
}

}  // namespace lanewise::ops
