// Matrix–vector kernels for a matrix with contiguous columns, on one thread.
#pragma once

#include "core/view.hpp"
#include "kernels/vector.hpp"

namespace lanewise {

// y ← finish(y + Σⱼ A(:, j)·weight(j)), with a strip of y in registers throughout.
template <class E>
LW_INLINE void add_columns(Input<E> a, auto weight, E* y, auto finish) {
  for_strips<E, tuning::kAccumulators<E>>(a.rows, [&](Index i, auto strip) LW_INLINE_LAMBDA {
    Chunk<E> sum[strip.kSize];
    LW_UNROLL for (int c = 0; c < strip.kSize; ++c) sum[c] = strip.load(y + i, c);
    const E* column = a.data + i;
    for (Index j = 0; j < a.cols; ++j, column += a.col_stride) {
      const E w = weight(j);
      LW_UNROLL for (int c = 0; c < strip.kSize; ++c) sum[c] =
          fma(strip.load(column, c), w, sum[c]);
    }
    LW_UNROLL for (int c = 0; c < strip.kSize; ++c) strip.store(y + i, c, finish(sum[c]));
  });
}

template <class E>
LW_INLINE void add_columns(Input<E> a, auto weight, E* y) {
  add_columns(a, weight, y, [](Chunk<E> sum) LW_INLINE_LAMBDA { return sum; });
}

// use(j, dots) for groups of columns, where dots[c] = xᴴ·A(:, j + c).
template <class E>
LW_INLINE void dot_column_groups(const E* x, Input<E> a, auto use) {
  for_groups<tuning::kColumnsAtOnce<E>>(a.cols, [&](Index j, auto size) LW_INLINE_LAMBDA {
    const E* first = a.data + j * a.col_stride;
    DotProduct<E> sums[size];
    for_chunks<E>(a.rows, [&](Index i, auto extent) LW_INLINE_LAMBDA {
      const auto xi = load(x + i, extent);
      LW_UNROLL for (int c = 0; c < size.value; ++c) {
        sums[c].add(xi, load(first + c * a.col_stride + i, extent));
      }
    });
    E dots[size];
    LW_UNROLL for (int c = 0; c < size.value; ++c) dots[c] = sums[c].total();
    use(j, dots);
  });
}

// use(j, xᴴ·A(:, j)) for each column.
template <class E>
LW_INLINE void dot_columns(const E* x, Input<E> a, auto use) {
  dot_column_groups(x, a, [&]<int Size>(Index j, E(&dots)[Size]) LW_INLINE_LAMBDA {
    LW_UNROLL for (int c = 0; c < Size; ++c) use(j + c, dots[c]);
  });
}

// A(:, j + c) += x·weights[c] for a group of columns.
template <class E, int Size>
LW_INLINE void add_to_columns(const E* x, const E (&weights)[Size], View<E> a, Index j) {
  E* first = a.data + j * a.col_stride;
  for_chunks<E>(a.rows, [&](Index i, auto extent) LW_INLINE_LAMBDA {
    const auto xi = load(x + i, extent);
    Chunk<E> sums[Size];  // all loads go first: one that overlaps a masked store must wait for it
    LW_UNROLL for (int c = 0; c < Size; ++c) {
      sums[c] = fma(xi, weights[c], load(first + c * a.col_stride + i, extent));
    }
    LW_UNROLL for (int c = 0; c < Size; ++c) store(first + c * a.col_stride + i, sums[c], extent);
  });
}

// A(:, j) += x·weight(j) for each column.
template <class E>
LW_INLINE void add_outer_product(const E* x, auto weight, View<E> a) {
  for_groups<tuning::kColumnsAtOnce<E>>(a.cols, [&](Index j, auto size) LW_INLINE_LAMBDA {
    E weights[size];
    LW_UNROLL for (int c = 0; c < size.value; ++c) weights[c] = weight(j + c);
    add_to_columns(x, weights, a, j);
  });
}

}  // namespace lanewise
