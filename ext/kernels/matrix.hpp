// Whole-matrix operations that only move or scan data. Large matrices are spread over the threads.
#pragma once

#include "core/view.hpp"
#include "kernels/vector.hpp"

namespace lanewise {

// body(j, width) for blocks of a's columns; in parallel if a is large.
template <class E>
LW_INLINE void for_column_blocks(const View<E>& a, auto body) {
  if constexpr (ScalarElement<std::remove_const_t<E>>) {
    if (const int team = team_for_bytes(double(a.rows) * a.cols * sizeof(E)); team > 1) {
      return parallel_parts(a.cols, round_up(ceil_div(a.cols, 4 * team), 16), team, body);
    }
  }
  body(Index(0), a.cols);
}

// body(j, column) for each column of a.
template <class E>
LW_INLINE void for_columns(const View<E>& a, auto body) {
  for_column_blocks(a, [&](Index first, Index width) {
    for (Index j = first; j < first + width; ++j) body(j, a.data + j * a.col_stride);
  });
}

// a or its transpose, whichever has contiguous columns, and longer ones if both do.
template <class E>
LW_INLINE View<E> along_memory(const View<E>& a) {
  return !a.has_contiguous_cols() || (a.rows == 1 && a.col_stride == 1) ? a.t() : a;
}

// to ← from, for any strides. The two must not overlap.
template <ScalarElement T>
void copy(const Input<T>& from, const View<T>& to);

template <ScalarElement T>
void copy_on_this_thread(const Input<T>& from, const View<T>& to);

template <LaneElement E>
void copy(const Input<E>& from, const View<E>& to) {
  for (Index j = 0; j < to.cols; ++j) {
    for (Index i = 0; i < to.rows; ++i) to(i, j) = from(i, j);
  }
}

// The same for one triangle, diagonal included; entries just beyond it may be copied too.
template <ScalarElement T>
void copy_triangle(Triangle triangle, const Input<T>& from, const View<T>& to);

// ---- the rest need contiguous rows or contiguous columns

template <class E>
void set_zero(const View<E>& matrix) {
  const View<E> a = along_memory(matrix);
  for_columns(a, [&](Index, E* column) { set_zero(a.rows, column); });
}

// Zeroes all that lies outside a triangle and the diagonal.
template <class E>
void keep_triangle(Triangle triangle, const View<E>& matrix) {
  const bool transposed = !matrix.has_contiguous_cols();
  const View<E> a = transposed ? matrix.t() : matrix;
  const bool lower = (triangle == Triangle::kLower) != transposed;
  for_columns(a, [&](Index j, E* column) {
    if (lower) {
      set_zero(min(j, a.rows), column);
    } else if (j + 1 < a.rows) {
      set_zero(a.rows - j - 1, column + j + 1);
    }
  });
}

template <class E>
void set_identity(const View<E>& a) {
  set_zero(a);
  for (Index i = 0; i < min(a.rows, a.cols); ++i) a(i, i) = 1;
}

template <class E>
void scale(Real<E> alpha, const View<E>& matrix) {
  const View<E> a = along_memory(matrix);
  for_columns(a, [&](Index, E* column) { scale(a.rows, alpha, column); });
}

template <class E>
void conjugate(const View<E>& matrix) {
  if constexpr (kIsComplex<E>) {
    const View<E> a = along_memory(matrix);
    for_columns(a, [&](Index, E* column) { conjugate(a.rows, column); });
  }
}

// The largest |re| or |im| over rows first(j) … last(j) − 1 of each contiguous column j, or NaN.
template <class E>
LW_INLINE Real<E> largest_in_columns(const View<E>& a, auto first, auto last) {
  const auto scan = [&](Index start, Index width) {
    Largest<E> largest;
    for (Index j = start; j < start + width; ++j) {
      largest.add(last(j) - first(j), a.data + j * a.col_stride + first(j));
    }
    return largest.value();
  };
  if constexpr (ScalarElement<E>) {
    if (const int team = team_for_bytes(double(a.rows) * a.cols * sizeof(E)); team > 1) {
      constexpr Index kMostParts = 64;
      Real<E> found[kMostParts] = {};
      const Index part = ceil_div(a.cols, min(4 * team, kMostParts));
      parallel_parts(a.cols, part, team, [&](Index j, Index w) { found[j / part] = scan(j, w); });
      return largest_magnitude(kMostParts, found);
    }
  }
  return scan(0, a.cols);
}

template <class E>
Real<E> largest_magnitude(const View<E>& matrix) {
  const View<E> a = along_memory(matrix);
  if (a.col_stride == a.rows && a.rows < 16) return largest_magnitude(a.rows * a.cols, a.data);
  return largest_in_columns(a, [](Index) { return 0; }, [&](Index) { return a.rows; });
}

// The same over one triangle and the diagonal.
template <class E>
Real<E> largest_magnitude(Triangle triangle, const View<E>& matrix) {
  const bool transposed = !matrix.has_contiguous_cols();
  const View<E> a = transposed ? matrix.t() : matrix;
  const bool lower = (triangle == Triangle::kLower) != transposed;
  return largest_in_columns(
      a, [&](Index j) { return lower ? min(j, a.rows) : 0; },
      [&](Index j) { return lower ? a.rows : min(j + 1, a.rows); });
}

}  // namespace lanewise
