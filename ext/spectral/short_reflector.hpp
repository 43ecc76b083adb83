// Householder reflectors of order two and three, from which the Schur iteration is made.
#pragma once

#include <cmath>

#include "core/chunk.hpp"
#include "core/view.hpp"
#include "spectral/index_range.hpp"

namespace lanewise {

// I − τvvᴴ with v₀ = 1, of order 2 or 3, held in registers.
template <class T, int Order>
struct ShortReflector {
  T v[Order], tau;

  ShortReflector() = default;
  LW_INLINE ShortReflector(const T (&vector)[Order], T tau) : tau(tau) {
    LW_UNROLL for (int i = 0; i < Order; ++i) v[i] = vector[i];
  }

  // The one whose adjoint takes x to βe₀. Overwrites x₀ with β.
  LW_INLINE explicit ShortReflector(T (&x)[Order]) {
    using R = Real<T>;
    R square = abs2(x[0]), unscale = 1;
    LW_UNROLL for (int i = 1; i < Order; ++i) square += abs2(x[i]);
    if (square < kSmallestNormal<R> / kEpsilon<R>) [[unlikely]] {
      R largest = square = 0;
      LW_UNROLL for (int i = 0; i < Order; ++i) largest = max(largest, abs1(x[i]));
      LW_UNROLL for (int i = 0; i < Order; ++i) square += abs2(x[i] *= unit_scale(largest));
      unscale = unit_scale(unit_scale(largest));
      if (largest == 0) x[0] = square = 1, unscale = 0;
    }
    const R beta = std::copysign(sqrt(square), -real(x[0]));
    const T gap = x[0] - T(beta);
    const T inverse = kIsComplex<T> ? conj(gap) * (1 / abs2(gap)) : T(1 / real(gap));
    LW_UNROLL for (int i = 0; i < Order; ++i) v[i] = i == 0 ? T(1) : x[i] * inverse;
    tau = -gap / beta;
    x[0] = beta * unscale;
  }

  // Rows i … of the given columns ← Hᴴ·those rows.
  LW_INLINE void from_left(const View<T>& a, Index i, Range cols) const {
    const Weights weights = this->weights(true);
    T* p = a.data + i + cols.first * a.col_stride;
    for (Index j = cols.size(), stride = a.col_stride; j > 0; --j, p += stride) weights.at(p, 1);
  }

  // The diagonal block at (k, k) ← Hᴴ·block·H, in registers, since the next reflector waits on it.
  LW_INLINE void from_both_sides(const View<T>& a, Index k) const {
    T* const corner = a.data + k + k * a.col_stride;
    T block[Order * Order];
    const auto entry = [&](int e) -> T& { return corner[e % Order + e / Order * a.col_stride]; };
    LW_UNROLL for (int e = 0; e < Order * Order; ++e) block[e] = entry(e);
    LW_UNROLL for (int j = 0; j < Order; ++j) weights(true).at(block + j * Order, 1);
    LW_UNROLL for (int i = 0; i < Order; ++i) weights(false).at(block + i, Order);
    LW_UNROLL for (int e = 0; e < Order * Order; ++e) entry(e) = block[e];
  }

  // Columns j … of the given rows ← those columns·H, entry by entry.
  LW_INLINE void from_right_few(const View<T>& a, Range rows, Index j) const {
    const Weights weights = this->weights(false);
    T* const p = a.data + j * a.col_stride;
    for (Index i = rows.first; i < rows.end; ++i) weights.at(p + i, a.col_stride);
  }

  // The same by chunks. The last overlaps its neighbour, for a masked store would hold up the loads
  // of the entries just below it, on which the next reflector waits.
  LW_INLINE void from_right(const View<T>& a, Range rows, Index j) const {
    if (rows.size() < kChunk<T>) return from_right_few(a, rows, j);
    const Weights weights = this->weights(false);
    const Index stride = a.col_stride;
    T *p = a.data + rows.first + j * stride, *const last = p + rows.size() - kChunk<T>;
    Chunk<T> tail[Order], x[Order];
    LW_UNROLL for (int c = 0; c < Order; ++c) tail[c] = load(last + c * stride);
    for (; p < last; p += kChunk<T>) {
      LW_UNROLL for (int c = 0; c < Order; ++c) x[c] = load(p + c * stride);
      weights.apply(x);
      LW_UNROLL for (int c = 0; c < Order; ++c) store(p + c * stride, x[c]);
    }
    weights.apply(tail);
    LW_UNROLL for (int c = 0; c < Order; ++c) store(last + c * stride, tail[c]);
  }

 private:
  // x ← x + (x·gather)·scatter
  struct Weights {
    T gather[Order], scatter[Order];

    template <class X>
    LW_INLINE void apply(X (&x)[Order]) const {
      X sum = x[0];
      LW_UNROLL for (int c = 1; c < Order; ++c) sum = fma(x[c], gather[c], sum);
      LW_UNROLL for (int c = 0; c < Order; ++c) x[c] = fma(sum, scatter[c], x[c]);
    }
    LW_INLINE void at(T* p, Index stride) const {
      T x[Order];
      LW_UNROLL for (int c = 0; c < Order; ++c) x[c] = p[c * stride];
      apply(x);
      LW_UNROLL for (int c = 0; c < Order; ++c) p[c * stride] = x[c];
    }
  };

  LW_INLINE Weights weights(bool adjoint) const {
    Weights w;
    LW_UNROLL for (int c = 0; c < Order; ++c) {
      w.gather[c] = conj_if(adjoint, v[c]);
      w.scatter[c] = conj_if(adjoint, c == 0 ? -tau : -tau * conj(v[c]));
    }
    return w;
  }
};

}  // namespace lanewise
