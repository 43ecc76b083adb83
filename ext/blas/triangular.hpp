// Triangular systems with any number of right-hand sides.
#pragma once

#include "blas/gemm.hpp"

namespace lanewise {

enum class Diagonal { kStored, kUnit };

// B ← A⁻¹B by substitution, a few columns at a time. Any element, any strides.
template <class E>
LW_INLINE void substitute(Triangle triangle, Diagonal diagonal, Factor<E> a, View<E> b) {
  if (triangle == Triangle::kUpper) {
    a = {a.reversed(), a.conjugate};
    b = b.rows_reversed();
  }
  constexpr int kTogether = LaneElement<E> ? tuning::kAccumulators<E> : tuning::kNarrowSolve;
  for_groups<kTogether>(b.cols, [&](Index j, auto size) LW_INLINE_LAMBDA {
    for (Index i = 0; i < b.rows; ++i) {
      E x[size];
      LW_UNROLL for (int c = 0; c < size.value; ++c) x[c] = b(i, j + c);
      for (Index k = 0; k < i; ++k) {
        const E weight = -a(i, k);
        LW_UNROLL for (int c = 0; c < size.value; ++c) x[c] = fma(weight, b(k, j + c), x[c]);
      }
      if (diagonal == Diagonal::kStored) {
        const Divisor<E> pivot(a(i, i));
        LW_UNROLL for (int c = 0; c < size.value; ++c) x[c] = pivot.divide(x[c]);
      }
      LW_UNROLL for (int c = 0; c < size.value; ++c) b(i, j + c) = x[c];
    }
  });
}

// B ← A⁻¹B, reading only one triangle of A. Any strides.
template <ScalarElement T>
void solve_triangular(Triangle triangle, Diagonal diagonal, const Factor<T>& a, const View<T>& b);

template <LaneElement E>
void solve_triangular(Triangle triangle, Diagonal diagonal, const Factor<E>& a, const View<E>& b) {
  substitute(triangle, diagonal, a, b);
}

}  // namespace lanewise
