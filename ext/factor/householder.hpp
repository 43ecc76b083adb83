// Householder reflectors H = I − τvvᴴ, with v₀ = 1.
#pragma once

#include "kernels/matvec.hpp"

namespace lanewise {

template <class E>
struct Reflector {
  E tau;
  Real<E> beta;
};

// The reflector with Hᴴx = βe₀ and β real. Overwrites x, of n ≥ 1 entries, with v.
// If x is a real multiple of e₀ already, H is the identity.
template <class E>
LW_INLINE Reflector<E> make_reflector(Index n, E* x) {
  using V = Real<E>;
  V tail = sum_of_squares(n - 1, x + 1), square = abs2(x[0]) + tail, unscale = 1;
  // Within this range no square that matters has underflowed, and no product below overflows.
  constexpr Base<E> kSmall = kSmallestNormal<E> / (kEpsilon<E> * kEpsilon<E>);
  const Truth<E> safe = (square >= V(kSmall)) & (square <= V(1 / kSmall));
  if (!all(safe)) [[unlikely]] {
    const V factor = select(safe, V(1), unit_scale(largest_magnitude(n, x)));
    scale(n, factor, x);
    unscale = unit_scale(factor);
    tail = sum_of_squares(n - 1, x + 1);
    square = abs2(x[0]) + tail;
  }
  const E alpha = x[0];
  const Truth<E> identity = (tail == V(0)) & (imag(alpha) == V(0));
  const V beta = -copysign(sqrt(square), real(alpha));  // this sign keeps α − β from cancelling
  const E gap = alpha - E(beta);
  const E inverse = kIsComplex<E> ? conj(gap) * (V(1) / abs2(gap)) : E(V(1) / real(gap));
  scale(n - 1, select(identity, E(0), inverse), x + 1);
  x[0] = 1;
  return {select(identity, E(0), -gap / beta), select(identity, real(alpha), beta) * unscale};
}

// A ← (I − τvvᴴ)·A, on contiguous columns. Pass conj(τ) to apply Hᴴ.
template <class E>
void reflect_columns(const E* v, const E& tau, const View<E>& matrix) {
  const View<E> a = matrix;
  const E factor = -tau;
  dot_column_groups(v, a, [&]<int Size>(Index j, E(&weights)[Size]) LW_INLINE_LAMBDA {
    LW_UNROLL for (int c = 0; c < Size; ++c) weights[c] *= factor;
    add_to_columns(v, weights, a, j);
  });
}

// A ← A·(I − τvvᴴ), on contiguous columns. `work` has room for one column.
template <class E>
void reflect_rows(const E* v, const E& tau, const View<E>& matrix, E* work) {
  const View<E> a = matrix;
  const E factor = -tau;
  set_zero(a.rows, work);
  add_columns<E>(a, [&](Index j) { return v[j]; }, work);
  add_outer_product(work, [&](Index j) { return factor * conj(v[j]); }, a);
}

}  // namespace lanewise
