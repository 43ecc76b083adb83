// Francis's implicit double shift: a bulge is raised at the top of a Hessenberg matrix and chased
// down its diagonal by reflectors of order three.
#pragma once

#include <cmath>

#include "core/chunk.hpp"
#include "spectral/balance.hpp"
#include "spectral/schur_blocks.hpp"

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

// Where a reflector goes: into H, as far as `reach` extends up and right, and into Z, whose column
// 0 stands for H's column `z_offset`.
template <class T>
struct Similarity {
  View<T> h;
  Range reach;
  View<T> z;
  Index z_offset;

  // For rows and columns from k on. H's rows below the reflector's own are left to the caller.
  template <int Order>
  LW_INLINE void apply(const ShortReflector<T, Order>& reflector, Index k, Range z_rows) const {
    const ShortReflector<T, Order> r = reflector;
    r.from_both_sides(h, k);
    r.from_left(h, k, {k + Order, reach.end});
    r.from_right(h, {reach.first, k}, k);
    r.from_right(z, z_rows, k - z_offset);
  }
};

template <class T>
struct Bulge {
  EigenvaluePair<T> shifts;
  ShortReflector<T, 3> last;

  // Step k, from block.first to block.end − 2, reflects rows and columns k … k + 2. What that does
  // to row k + 3 waits for the next step, which lets bulges follow each other only two rows apart
  // (Karlsson, Kressner and Lang).
  LW_INLINE void step(const Similarity<T>& s, Range block, Index k, Range z_rows) {
    const View<T>& h = s.h;
    if (k + 2 == block.end) {
      T x[2] = {h(k, k - 1), std::exchange(h(k + 1, k - 1), T(0))};
      const ShortReflector<T, 2> reflector(x);
      h(k, k - 1) = x[0];
      return s.apply(reflector, k, z_rows);
    }
    T x[3];
    if (k == block.first) {
      first_column(h.from(k, k), x);
    } else {
      last.from_right_few(h, {k + 2, k + 3}, k - 1);
      LW_UNROLL for (int i = 0; i < 3; ++i) x[i] = std::exchange(h(k + i, k - 1), T(0));
    }
    last = ShortReflector<T, 3>(x);
    if (k > block.first) h(k, k - 1) = x[0];
    s.apply(last, k, z_rows);
  }

 private:
  // A multiple of (H − σ₁)(H − σ₂)e₀ that does not underflow.
  LW_INLINE void first_column(const View<T>& h, T (&x)[3]) const {
    using C = Eigenvalue<T>;
    const C first = C(h(0, 0)) - shifts.first, second = C(h(0, 0)) - shifts.second;
    const Real<T> scale = unit_scale(abs1(second) + abs1(h(1, 0)));
    const T below = h(1, 0) * scale;
    x[0] = narrow<T>(first * (second * scale)) + h(0, 1) * below;
    x[1] = below * narrow<T>(first + (C(h(1, 1)) - shifts.second));
    x[2] = below * h(2, 1);
  }
};

}  // namespace lanewise
